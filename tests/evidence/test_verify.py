import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import cells, moths
from support.moths import CAMOUFLAGE, MothWood
from support.ponds import write_pond
from support.processes import dask_cluster
from support.runs import make_run, start, workplace  # noqa: F401

import evolarium
from evolarium import kit
from evolarium.evidence.requests import read_seeds
from evolarium.plugins.registry import world_names
from evolarium.runs.events import Kill, Reseed, Select


def verify(target=MothWood, **options):
    return cells.verify(target, **options)


def only_test(*target, **options):
    [test] = verify(*target, **options)["tests"]
    return test


def variant(**attributes):
    return type("Variant", (MothWood,), {"name": "variant", **attributes})


def test_it_finds_selection_in_one_run_and_changes_nothing():
    simulation, steps = start(MothWood).step(100), []
    digest = simulation.digest()
    test = only_test(simulation, progress=lambda *step: steps.append(step))
    assert (test["verdict"], test["p"], test["p_adjusted"]) == ("selected", 0.005, 0.005)
    assert test["evolved"] > 0.85 and test["neutral"] == pytest.approx(0.5, abs=0.05)
    assert test["founders"] == pytest.approx(start(MothWood).world.moths.inherited()[:, 0].mean())
    assert 0 < test["interval"][0] < test["effect"] < test["interval"][1]
    assert steps == [(done, len(steps) - 1) for done in range(len(steps))]
    assert simulation.digest() == digest


def test_a_yardstick_that_searches_does_so_once_and_gives_what_a_plain_one_would():
    searched, assay = [], MothWood.assays[0]

    def find(world_type, params, number):
        searched.append(number)
        return np.full((1, world_type.moths.genome(params).length), number / 4, np.float32)

    search = kit.Search(find, 3, assay.score)
    simulation = start(MothWood).step(100)
    shared = only_test(simulation, assays=[replace(assay, yardsticks={"searching": search})])
    assert searched == [0, 1, 2]
    plain = replace(assay, yardsticks={"searching": lambda arena: search(arena)})
    assert shared == only_test(simulation, assays=[plain])
    assert shared["comparisons"][0]["name"] == "searching"


def test_the_sentence_has_effect_interval_p_and_yardsticks():
    result = verify(start(MothWood).step(100))
    test, text = result["tests"][0], " ".join(str(result).split())
    low, high = test["interval"]
    assert "Moths, camouflage: selected Selection improved the moths' camouflage." in text
    assert f"better by {test['effect']:.2f} (95% interval {low:.2f} to {high:.2f})" in text
    assert "in 0 of 199 tries (p = 0.005)" in text
    after = f"{test['after']:.2f}"
    assert (
        f"They beat “white” ({after} against 0.00); they fall short of “ink” ({after} against 2.00)" in text
    )
    assert f"{test['before']:.2f} among the founders and {test['after']:.2f} at the end" in text
    assert f"The same genes do worse with wings bleached (0.12 against {after})" in text


def test_the_direction_is_the_assays_own():
    simulation = start(MothWood).step(100)
    lower = only_test(simulation, assays=["pallor"])
    assert lower["verdict"] == "selected" and lower["effect"] < 0 and "better by" in lower["sentence"]
    backwards = variant(assays=[replace(CAMOUFLAGE, higher_is_better=False)])
    wrong_way = only_test(start(backwards).step(100))
    assert wrong_way["p"] == 1 and "worse by" in wrong_way["sentence"]


def test_several_tests_are_corrected():
    tests = verify(start(MothWood).step(100), assays=["moth.camouflage", "Pallor"])["tests"]
    assert [(test["p"], test["p_adjusted"]) for test in tests] == [(0.005, 0.01)] * 2


@pytest.mark.parametrize("params", [{"selection": False}, {"birds": 0, "sexual": False}])
def test_with_no_selection_p_is_uniform(params):
    test = only_test(seeds=range(200), ticks=20, params=params)
    ps = np.array([run["p"] for run in test["by_run"]])
    assert len(ps) == 200 and 2 <= np.sum(ps <= 0.05) <= 20 and 0.46 < ps.mean() < 0.59
    four_standard_errors = test["interval"][1] - test["interval"][0]
    assert test["verdict"] == "not shown" and abs(test["effect"]) < four_standard_errors


def test_a_rise_by_biased_mutation_is_not_taken_for_selection():
    test = only_test(seeds="1..10", params={"birds": 0, "soot": 0.05})
    assert test["evolved"] > test["founders"] + 0.15 and test["verdict"] == "not shown"


def test_fresh_runs_are_the_runs_of_their_seeds():
    result = verify(seed=3, ticks=30)
    assert (result["runs"], result["seeds"], result["claims"]) == (5, [3, 4, 5, 6, 7], [])
    alone = only_test(make_run(world=MothWood, seed=4, ticks=30))
    assert result["tests"][0]["by_run"][1]["drops"] == alone["by_run"][0]["drops"][:39]
    assert only_test(seeds=4, ticks=30) == alone


@pytest.mark.parametrize(
    ("params", "ticks", "reason"),
    [
        ({}, 0, "too short"),
        ({}, 2, "too short"),
        ({"frost": 1}, 5, "died out"),
        ({"founders": 0}, 5, "no moths"),
    ],
)
def test_a_run_that_cannot_be_tested_says_why(params, ticks, reason):
    for test in (
        only_test(start(MothWood, params=params).step(ticks)),
        only_test(seeds="1..3", params=params, ticks=ticks),
    ):
        assert (test["verdict"], test["p"], test["evolved"]) == ("not shown", 1, None)
        assert reason in test["reason"] and test["reason"] in test["sentence"]


def test_extinct_runs_are_kept_among_others():
    result = verify(seeds="1..20", params={"founders": 4, "frost": 0.25}, ticks=30)
    flaws = [run["flaw"] for run in result["tests"][0]["by_run"]]
    assert len(flaws) == 20 and 0 < flaws.count("extinct") < 20
    assert f"died out in {flaws.count('extinct')} of 20 runs" in " ".join(result["notes"])


def test_a_score_that_is_no_number_gives_no_verdict():
    world = variant(assays=[replace(CAMOUFLAGE, score=lambda genomes, arena: np.nan)])
    assert "not a number" in only_test(start(world).step(30))["reason"]


def test_inheritance_behind_the_records_back_gives_no_verdict():
    simulation = start(MothWood).step(10)
    simulation.world.change({"mutation": 1})
    assert "do not account" in only_test(simulation.step(30))["reason"]


def test_a_run_that_fails_is_named_and_not_left_out():
    world = variant(measure=lambda self: {"share": 1 / (self.seed - 2)})
    with pytest.raises(evolarium.EvolariumError, match="seed 2: ZeroDivisionError"):
        verify(world, seeds="1..3")


def test_an_assay_may_spoil_its_sample():
    def spoil(genomes, arena):
        score, genomes[:] = genomes[:, 0].mean(), 0
        return score

    world = variant(assays=[replace(CAMOUFLAGE, score=spoil, knockouts={"a": spoil, "b": spoil})])
    test = only_test(start(world).step(30))
    assert test["knockouts"] == {"a": test["evolved"], "b": test["evolved"]} and test["evolved"] > 0


def test_what_a_reader_should_know_stands_beside_the_verdict():
    simulation = start(MothWood).step(30)
    simulation.intervene(Reseed(seed=9))
    simulation.intervene(Select(id=None))
    assert not verify(simulation)["interfered"] and not verify(simulation)["notes"]
    simulation.intervene(Kill(id=int(simulation.world.moths.id[0])))
    simulation.change({"birds": 0.2})
    result = verify(simulation)
    assert result["interfered"] and "interfered with this run (1 kill and 1 change" in str(result)
    trimmed = start(MothWood, params={"founders": 2000}, history_mb=1).step(150)
    first = trimmed.pedigree(ancestors_of=trimmed.world.moths.id).start_tick
    assert f"covers ticks {first} to 150" in verify(trimmed)["notes"][0]
    control = start(MothWood, params={"selection": False}, genes={"moth": [[0.5, 0.5]]}).step(30)
    first, second = verify(control)["notes"]
    assert "control" in first and "gene files" in second


def test_claims_of_the_defaults_and_of_presets_stand_apart():
    def verdicts(**options):
        result = verify(seeds="1..5", claims=True, **options)
        return [(claim["preset"], claim["verdict"]) for claim in result["claims"]]

    assert verdicts() == [(None, "reproduced"), ("safe", "not reproduced")]
    assert verdicts(preset="safe") == [("safe", "not reproduced")]
    assert verdicts(preset="mild") == [("mild", "reproduced")]
    assert verdicts(params={"selection": False})[0] == (None, "not reproduced")


def test_claims_share_the_runs_of_an_experiment():
    seeds = []
    claim = replace(
        moths.DARKENING,
        experiment=lambda lab: seeds.append(lab.seed) or lab.seed,
        judge=lambda results: evolarium.kit.Finding(True, str(results)),
    )
    result = verify(variant(claims=[claim, claim], assays=[]), seeds=[3, 1], claims=True)
    assert seeds == [3, 1] and [claim["seen"] for claim in result["claims"]] == ["[3, 1]"] * 2


def test_processes_and_a_cluster_give_the_same_result(tmp_path):
    world, options = Path(moths.__file__), {"seeds": "1..3", "claims": True}
    simulation = evolarium.make(world, seed=1).step(40)
    assert verify(simulation, workers=2) == verify(simulation)
    with dask_cluster(tmp_path / "cluster", workers=1) as (address, _, _):
        assert verify(world, workers=None, scheduler=address, **options) == verify(world, **options)


def test_it_works_from_a_plain_script_that_defines_its_world():
    ending = "import evolarium\nprint('once')\n"
    ending += "print(evolarium.verify(evolarium.make(MothWood, seed=1).step(100), workers=2))\n"
    Path("script.py").write_text(Path(moths.__file__).read_text("utf-8") + ending, "utf-8")
    command = [sys.executable, "-X", "utf8", "script.py"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "camouflage: selected" in done.stdout and (done.stdout + done.stderr).count("once") == 1


@pytest.mark.parametrize("world", world_names())
def test_every_world_is_too_short_at_first(world):
    tests = verify(start(world).step(1))["tests"]
    assert tests and all("too short" in test["reason"] for test in tests)


def test_seeds_as_people_write_them():
    assert read_seeds("1..3") == read_seeds(" 1 - 3") == read_seeds("1, 2..3") == [1, 2, 3]
    assert read_seeds(np.arange(2)) == [0, 1]


@pytest.mark.parametrize(
    "seeds",
    ["", "3..1", "a..b", "1..", "-1", "1,1", "1..3,2", "0..99999999999", "1.5", "9" * 40, [], [-1], 0.5],
)
def test_bad_seeds_are_refused(seeds):
    with pytest.raises(evolarium.InputError, match="seed"):
        read_seeds(seeds)


def test_a_saved_world_of_ones_own_is_verified_with_its_plugin():
    evolarium.make(write_pond(), seed=1).save("pond.evo")
    script = "import evolarium; print(evolarium.verify('pond.evo', plugin='variant.py', workers=1)['world'])"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "variant\n", done.stderr
