"""Where chance starts from: founders that were given their genes, releases, and later spans."""

import html
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.cells import CELLS, cells, only_test, verify
from support.moths import CAMOUFLAGE, MothWood
from support.runs import cli, make_run, start, workplace  # noqa: F401

import evolarium
from evolarium.ancestry.lineage import Lineage
from evolarium.evidence import genedrop
from evolarium.evidence.genedrop import Descent
from evolarium.runs.events import Release

# ruff: noqa: F811
ONE_IN_TEN = np.eye(10)[:, [0, 0]]


def test_selection_among_given_founders_is_seen():
    test = only_test(CELLS, seeds="1..10", ticks=15, genes={"cell": ONE_IN_TEN}, params={"advantage": 1})
    assert (test["verdict"], test["change"]) == ("selected", "improved")
    assert test["evolved"] > 0.9 and test["neutral"] == pytest.approx(0.1, abs=0.03)


def test_genomes_are_shuffled_only_among_those_that_came_together(monkeypatch):
    simulation = start(
        MothWood, params={"founders": 3, "birds": 0, "frost": 0}, genes={"moth": ONE_IN_TEN[:3]}
    )
    simulation.step(1).intervene(Release(species="moth", genomes=[[0.25, 0], [0.75, 0]], count=2))
    lineage = Lineage.of(simulation.pedigree(), MothWood, "moth")
    descent = Descent(lineage, lineage.id, 1)
    drops = np.array(list(descent.dropped(range(60))))[:, :, 0]
    assert (np.sort(drops[:, :3]) == [0, 0, 1]).all() and (np.sort(drops[:, 3:]) == [0.25, 0.75]).all()
    assert len(np.unique(drops, axis=0)) == 6
    monkeypatch.setattr(genedrop, "_BATCH_BYTES", 1)
    np.testing.assert_array_equal(np.array(list(descent.dropped(range(50, 60))))[:, :, 0], drops[50:])


def test_a_release_that_takes_over_gets_no_false_counterfactual():
    simulation = cells(5, founders=[[0, 0]], advantage=5)
    simulation.intervene(Release(species="cell", genomes=[[1, 1]], count=10))
    result = verify(simulation.step(20))
    [test] = result["tests"]
    assert (test["verdict"], test["change"], test["neutral"]) == ("not shown", "improved", 1)
    assert "no part" not in test["sentence"] and "could have done" not in test["sentence"]
    assert "cannot see one such group beating another" in " ".join(result["notes"])


def test_a_later_span_sees_only_what_was_selected_in_it():
    options = {"genes": 8, "mutation": 0.02, "sexual": True, "size": 200}
    early, late = (
        cells(50, advantage=first, schedule=[{"tick": 25, "set": {"advantage": 20 - first}}], **options)
        for first in (20, 0)
    )
    assert only_test(early)["verdict"] == "selected" and only_test(early, since=0) == only_test(early)
    assert (only_test(early, since=25)["verdict"], only_test(early, since=25)["change"]) == (
        "not shown",
        "declined",
    )
    result = verify(late, since=25)
    [test] = result["tests"]
    assert (test["verdict"], test["change"], test["since"]) == ("selected", "improved", 25)
    assert "after tick 25." in test["sentence"] and "no part" not in test["sentence"]
    assert "covers ticks 25 to 50" in result["notes"][0] and "mutations" in result["notes"][0]


def test_a_later_span_starts_from_real_genomes_unshuffled():
    simulation = cells(12, founders=ONE_IN_TEN, advantage=1)
    test = only_test(simulation, since=3)
    assert set(test["by_run"][0]["drops"]) == {test["evolved"]}
    then = cells(3, founders=ONE_IN_TEN, advantage=1).world.cells.genes[:, 0].mean()
    assert test["before"] == pytest.approx(then, abs=0.15) and test["after"] > 0.9


def test_a_champion_is_compared_with_the_champion_of_that_time():
    best = replace(CAMOUFLAGE, sample_size=1, choose=lambda world: world.moths.genes[:, 0].argmax()[None])
    test = only_test(start(MothWood).step(60), since=2, assays=best)
    assert test["before"] == start(MothWood).step(2).world.moths.genes[:, 0].max()


def test_a_later_span_is_the_same_wherever_the_run_is_kept(cli):
    simulation = start(MothWood).step(60)
    simulation.save("moths.evo")
    expected = verify(simulation, since=25)
    make_run(world=MothWood, ticks=60, checkpoint_every=20)
    for target in ("run", "moths.evo", "moths --seeds 1 --ticks 60"):
        assert cli(f"verify {target} --since 25 --workers 1 --json").json == expected


def test_a_report_can_cover_a_later_span(cli):
    sentence = only_test(make_run(world=MothWood, ticks=60), since=25)["sentence"]
    assert cli("report run --since 25 --workers 1 -o later.html").status == 0
    page = html.unescape(Path("later.html").read_text("utf-8"))
    assert sentence in page and "Ancestors at tick 25" in page and "covers ticks 25 to 60" in page


def test_a_span_cannot_start_before_the_record_or_at_the_end():
    trimmed = start(MothWood, params={"founders": 2000}, history_mb=1).step(150)
    assert verify(trimmed, since=1) == verify(trimmed)
    assert "already there at tick 149" in only_test(trimmed, since=149)["reason"]
    for target, since in ((trimmed, 150), (trimmed, -1), (MothWood, 60)):
        with pytest.raises(evolarium.InputError, match="since"):
            verify(target, since=since)
