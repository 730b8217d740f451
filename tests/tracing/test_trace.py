"""Lines of descent, and the changes that mattered."""

import json
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from support import snails
from support.moths import MothWood
from support.runs import make_run, start

import evolarium
from evolarium import kit
from evolarium.jobs.tasks import TaskRunner
from evolarium.plugins import registry
from evolarium.tracing import search
from evolarium.tracing.line import Ancestor, line_of
from evolarium.tracing.scores import Scores

SWITCHES = Path(__file__).parents[2] / "validation" / "switches.py"


def trace(run, *page, **options):
    result = evolarium.trace(run, *page, workers=1, **options)
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    for step in result["steps"]:
        for prefix in ("", "undone_"):
            low, high = step[f"{prefix}interval"]
            assert (step[f"{prefix}verdict"] == "mattered") == (not low <= 0 <= high)
            assert low <= step[prefix.strip("_") or "effect"] <= high
    return result


def flips(result):
    line = result["ancestors"]
    return {
        (child["id"], gene.replace("_", " "))
        for parent, child in pairwise(line)
        for gene, value in child["genes"].items()
        if gene.startswith("switch") and (value > 0.8) != (parent["genes"][gene] > 0.8)
    }


def mattered(result):
    steps = (step for step in result["steps"] if step["verdict"] == "mattered")
    return {(step["id"], " ".join(step["change"].split()[:2])) for step in steps}


@pytest.mark.parametrize("params", [{"noise": 0}, {"noise": 0.1}, {"noise": 0.1, "idle": 400}])
def test_it_names_the_mutations_that_matter_without_scoring_the_whole_line(params):
    result = trace(start(SWITCHES, params=params | {"mutation": 0.01, "advantage": 5}).step(300))
    assert mattered(result) == flips(result) and len(mattered(result)) >= 3
    assert all(
        abs(abs(step["effect"]) - 1) < 0.2 for step in result["steps"] if step["verdict"] == "mattered"
    )
    assert len(result["ancestors"]) == 301
    if params["noise"]:
        assert sum(one["score"] is not None for one in result["ancestors"]) < 100


def test_with_two_parents_a_gain_is_found_that_a_loss_in_the_same_birth_hides():
    genome = kit.RealGenes(["early", "hidden", "idle"], 0, 1)
    line = [np.float32([10 <= at < 100 or at >= 150, at >= 100, at / 200]) for at in range(200)]
    ancestors = [Ancestor(0, 0, line[0])] + [
        Ancestor(at, at, genes, changes=tuple(genome.changes(parent, genes)), other_parent=1000)
        for at, (parent, genes) in enumerate(pairwise(line), 1)
    ]
    assay = kit.Assay("sum", "moth", lambda genomes, arena: genomes[0, :2].sum())
    arena = kit.Arena(MothWood, MothWood.params_type(), 0)
    scores = Scores(assay, arena, range(search.MOST_ARENAS), TaskRunner(), lambda: None)
    proposed = [(one.ancestor.id, one.change.text) for one in search.propose(ancestors, genome, scores)]
    assert proposed == [(10, "early 0 → 1"), (100, "hidden 0 → 1"), (150, "early 0 → 1")]


def test_the_tests_use_no_arena_of_the_search():
    calls = []

    def score(genomes, arena):
        calls.append(arena.seed)
        return genomes[0, 0] + kit.Random(arena.seed).normal("luck", 1)[0]

    result = trace(start(MothWood).step(60), assay=kit.Assay("own", "moth", score))
    first_tested = next(at for at in range(len(calls)) if not set(calls[:at]) & set(calls[at:]) and at > 2)
    assert result["steps"] and len(set(calls[first_tested:])) == 12
    assert len(set(calls[:first_tested])) <= search.MOST_ARENAS


def test_where_nothing_is_shown_it_says_so():
    run = start(MothWood).step(40)
    assert "No change is shown" in trace(run, assay=kit.Assay("flat", "moth", lambda *_: 1.0))["conclusion"]
    broken = trace(run, assay=kit.Assay("nan", "moth", lambda *_: np.nan))
    assert "did not give a number" in str(broken) and not broken["steps"]
    assert "no assay for vole" in str(trace(start().step(20)))
    assert "is a founder" in str(trace(run, id=0))


@pytest.mark.parametrize("checkpoint_every", [7, 1000])
def test_a_line_follows_the_parent_that_gave_more(checkpoint_every):
    run = evolarium.load(
        make_run(
            "run",
            SWITCHES,
            ticks=30,
            params={"sexual": True, "mutation": 0.1},
            checkpoint_every=checkpoint_every,
        )
    )
    result, births = trace(run), run.pedigree().births
    line = result["ancestors"]
    assert line[0]["origin"] == "founder" and "had two parents" in " ".join(result["notes"])
    for parent, child in pairwise(line):
        both = [int(births[name][child["id"]]) for name in ("parent", "other_parent")]
        apart = abs(run.genomes(both).astype(float) - run.genomes([child["id"]]))
        differences = np.count_nonzero(apart, axis=1)
        nearer = np.lexsort([apart.sum(axis=1), differences])[0]
        assert parent["id"] == both[nearer] and len(child["changes"]) == differences.min()
        assert child["other_parent"] == (None if both[0] == both[1] else both[1 - nearer])


def test_a_line_that_cannot_be_followed_back_says_why():
    checkpoint = max((make_run("run", MothWood, ticks=40) / "checkpoints").iterdir())
    Path("alone.evo").write_bytes(checkpoint.read_bytes())
    result = trace(evolarium.load("alone.evo").step(30))
    assert not result["reaches_founder"] and result["ancestors"][0]["born"] <= 40
    assert "a checkpoint by itself holds no births" in result["notes"][0]


@cache
def origins():
    """With the kind into which each animal was born."""
    run, kinds = start("origins", seed=3, params={"scale": 0.4, "mutation.step": 0.25}), {}
    animals = run.world.animals
    for _ in range(14):
        for ticks in (125, 124, 1):  # Those who are born in the tick of a census are not noted.
            born = run.tick
            run.step(ticks)
            if ticks > 1:
                rows = animals.born > born
                kinds |= zip(
                    animals.id[rows].tolist(), map(animals.taxa.name, animals.taxon[rows]), strict=True
                )
    return run, kinds


def test_each_ancestor_has_the_kind_that_it_was_born_into():
    (run, kinds), flat = origins(), kit.Assay("flat", "animal", lambda *_: 0.0)
    taxa, seen = run.world.animals.taxa, set()
    for taxon in range(len(taxa)):
        *older, last = trace(run, kind=taxa.name(taxon).upper(), assay=flat)["ancestors"]
        assert last["kind"] == taxa.name(taxon)
        assert all(one["kind"] == kinds.get(one["id"], one["kind"]) for one in older)
        seen |= {one["kind"] for one in older if one["id"] in kinds}
    assert len(seen) > 1 and len(taxa.living) < len(taxa)


def test_the_command_prints_sentences_and_writes_a_page(cli):
    make_run("run", MothWood, ticks=40)
    printed = cli("trace run --workers 1 -o line.html")
    page, document = Path("line.html").read_text("utf-8"), cli("trace run --workers 1 --json").json
    step = document["steps"][0]
    assert f"Mattered: {step['change']}" in printed.out and step["sentence"] in page
    assert page.count("★") >= 2 * len(document["steps"]) > 0 and "<script" not in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--id 999999", "no individual 999999"),
        ("--id abc", "id must be a whole number"),
        ("--id 1 --kind x", "not both"),
        ("--kind hunter", "tracks no kinds"),
        ("--species mouth", "Did you mean 'moth'"),
        ("--assay flying", "Unknown assay"),
        ("-o line.csv", ".html"),
    ],
)
def test_what_is_wrong_is_named(cli, options, message):
    make_run("run", MothWood, ticks=5)
    status, _, error = cli(f"trace run {options}")
    assert status == 2 and message in error


def test_an_unknown_kind_is_named():
    with pytest.raises(evolarium.InputError, match=r"Unknown kind 'omnivor'\. Did you mean 'omnivore'"):
        trace(origins()[0], kind="omnivor")


def test_founders_that_turned_out_to_be_one_kind_have_that_kind():
    class Mixed(snails.Shore):
        name = "mixed"
        snails = kit.Species("snail", snails.Snails, kit.RealGenes(["shell", "foot"], 0, 4))

        def populate(self):
            self.found(self.snails, 100)

        def step(self):
            self.mate(self.snails, *kit.choose_mates(self.random, self.snails, np.arange(20)))
            self.remove(self.snails, self.random.order("death", self.snails.id)[:20])

    registry.register(Mixed)
    assert len(start(Mixed).world.snails.taxa) > 1
    run = evolarium.load(make_run("run", Mixed, ticks=30))
    lines = [line_of(run, identity) for identity in [*range(0, 100, 10), *run.world.snails.id[-10:].tolist()]]
    assert {one.taxon for line in lines for one in line.ancestors} == {0}
