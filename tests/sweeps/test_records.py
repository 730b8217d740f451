"""Cases, and what a sweep keeps beside its rows."""

# ruff: noqa: F811
import csv
import errno
import json
import shutil
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support import finches
from support.finches import Finches
from support.runs import cli, contents, flip_bit, workplace  # noqa: F401

import evolarium
from evolarium import EvolariumError, InputError
from evolarium.sweeps.folder import SweepFolder
from evolarium.sweeps.verify import kept_runs

FIXTURES = Path(__file__).parents[1] / "fixtures"
CASES = """
world = "finches"
replicates = 2

[params]
bounty = 2

[vary]
weather = [1, 2]

[[case]]
preset = "drought"

[[case]]
name = "late, mild"
set = { advantage = 1 }
schedule = [{ tick = 4, set = { advantage = 30 } }]
"""


@pytest.fixture
def sweep(cli):
    def run(text, options="--json"):
        Path("sweep.toml").write_text(text)
        return cli(f"sweep sweep.toml --out out --workers 1 {options} --plugin", finches.__file__)

    return run


def rows(file="out/results.parquet"):
    return pq.read_table(file).to_pylist()


def courses(folder="out"):
    return rows(evolarium.export(folder, "stats", "stats.parquet"))


def test_each_case_is_run_with_the_whole_grid(sweep):
    assert sweep(CASES).json["ok"] == 8
    assert [(row["case"], row["weather"], row["seed"]) for row in rows()] == [
        (case, weather, seed) for case in ("drought", "late, mild") for weather in (1, 2) for seed in (1, 2)
    ]
    drought = evolarium.make("finches", seed=2, preset="drought", params={"weather": 2}).step(12)
    late = evolarium.make("finches", seed=1, params={"weather": 1, "bounty": 2, "advantage": 1}).step(4)
    late.change({"advantage": 30})
    assert (rows()[3]["digest"], rows()[4]["digest"]) == (drought.digest(), late.step(8).digest())
    assert "differs in [[case]]." in sweep(CASES.replace("advantage = 1 ", "advantage = 2 ")).err


def test_a_case_has_its_own_founders_from_beside_the_file():
    Path("study").mkdir()
    evolved = evolarium.make(Finches, seed=5, preset="drought").step(30)
    evolarium.export(evolved, "genes", "study/deep.json")
    text = 'world = "finches"\nticks = 0\n[[case]]\nname = 1\n[[case]]\nname = 2\ngenes = "deep.json"'
    Path("study/sweep.toml").write_text(text)
    wild, deep = evolarium.sweep("study/sweep.toml", workers=1)["finch_gene_beak"].to_pylist()
    assert wild != deep == pytest.approx(evolved.stats()["finch_gene_beak"][-1].as_py())


@pytest.mark.parametrize(
    ("old", "new", "options", "cause"),
    [
        ('preset = "drought"', "", "", "Case 1 needs a name"),
        ('"late, mild"', '"Drought"', "", "Two cases are named"),
        ('"drought"', '"draught"', "", "The case 'draught': Unknown preset"),
        ("set = { advantage = 1 }", "advantage = 1", "", "Parameters go in its line set"),
        ("set = { advantage = 1 }", "keep_runs = true", "", "keep_runs belongs at the top"),
        ("set = { advantage = 1 }", "set = { weather = 1 }", "", "which [vary] varies"),
        ("weather = [1, 2]", 'preset = ["drought"]', "", "give each a [[case]]"),
        ("replicates = 2", "keep_runs = 7", "", "keep_runs must be true or false"),
        ("replicates = 2", 'until = "finch is few"', "", "A condition is a column"),
        ("replicates = 2", 'until = "finsh < 3"', "", "Did you mean 'finch'"),
        ("set = { advantage = 1 }", 'until = "finch < 3"', "", "until belongs at the top"),
        ("", "", "--set advantage=3", "--set cannot fix it"),
        ("", "", "--preset drought", "--preset cannot replace"),
    ],
)
def test_a_wrong_case_is_refused(sweep, old, new, options, cause):
    result = sweep(CASES.replace(old, new), options)
    assert (result.status, cause in result.err, Path("out").exists()) == (2, True, False), result.err


def test_the_long_table_holds_each_runs_statistics(sweep, cli):
    sweep(CASES)
    alone = evolarium.make("finches", seed=2, preset="drought", params={"weather": 1}).step(12).stats()
    assert courses()[7:14] == [
        {"seed": 2, "case": "drought", "weather": 1} | row for row in alone.to_pylist()
    ]
    cli("export out stats -o stats.csv")
    cli("export out stats -o stats.json")
    with Path("stats.csv").open(newline="") as file:
        header, *lines = csv.reader(file)
    assert (header[:4], len(lines)) == (["seed", "case", "weather", "tick"], 8 * 7)
    assert json.loads(Path("stats.json").read_text()) == courses()
    assert "one of the runs that it has kept" in cli("export out genes -o genes.csv").err


@pytest.mark.parametrize("keep_runs", [False, True])
def test_a_long_course_is_thinned_evenly_and_keeps_its_end(keep_runs):
    class Dense(Finches):
        name, sample_every = "dense", 1

    plan = {"world": Dense, "ticks": 1003, "keep_runs": keep_runs, "params": {"doomed": 1}}
    evolarium.sweep(plan, "out", workers=1)
    assert [row["tick"] for row in courses()] == [*range(0, 1003, 4), 1003]
    assert (courses()[0]["case"], courses()[-1]["finch_gene_beak"]) == (None, None)


def test_a_generational_course_has_a_row_for_each_generation():
    evolarium.sweep({"world": "seasons", "generations": 3}, "out", workers=1)
    assert [(row["generation"], row["tick"]) for row in courses()] == [(0, 0), (1, 7), (2, 14), (3, 21)]


def test_seeds_are_added_without_repeating_a_run(sweep):
    sweep(CASES)
    assert sweep(CASES.replace("replicates = 2", "replicates = 3")).json["ran"] == 4
    assert sweep(CASES.replace("replicates = 2", "seeds = [9, 3, 2, 1]")).json["ran"] == 4
    assert rows() == evolarium.sweep("sweep.toml", "fresh", workers=1).to_pylist()
    assert courses() == courses("fresh")
    assert "To add seeds, list those that it has" in sweep(CASES.replace("replicates = 2", "seeds = [4]")).err


@pytest.mark.parametrize("keep_runs", ["false", "true"])
def test_a_run_stops_where_its_condition_first_holds(sweep, cli, keep_runs):
    text = f'world = "finches"\nreplicates = 3\nkeep_runs = {keep_runs}\n[vary]\nadvantage = [0, 50]'
    sweep(text, "--until finch_gene_beak>0.75")
    assert {row["stopped_by"] for row in rows()} == {None, "until"}
    for row in rows():
        alone = evolarium.make("finches", seed=row["seed"], params={"advantage": row["advantage"]})
        while alone.tick < 12 and alone.stats()["finch_gene_beak"][-1].as_py() <= 0.75:
            alone.step(2)
        assert (row["tick"], row["digest"]) == (alone.tick, alone.digest())
    assert len(courses()) == sum(row["tick"] // 2 + 1 for row in rows())
    compared = cli("compare out --workers 1 --json").json
    assert "tick" in [one["measure"] for one in compared["comparisons"]]
    assert "A stop rule ended" in " ".join(compared["notes"])
    assert sweep('until = "finch_gene_beak > 0.75"\n' + text).json["ran"] == 0
    assert "differs in until" in sweep(text).err
    assert cli("report out -o out.html --workers 1").status == 0


def test_a_world_that_has_finished_stops_its_run():
    class Brief(Finches):
        name = "brief"

        def finished(self):
            return self.tick >= 4

    [row] = evolarium.sweep({"world": Brief}, workers=1).to_pylist()
    assert (row["tick"], row["stopped_by"]) == (4, "finished")


def test_whenever_it_stops_the_settings_have_had_equal_turns():
    plan = {"world": Finches, "ticks": 0, "replicates": 3, "vary": {"weather": list(range(20))}}
    evolarium.sweep(plan, "out", workers=1)
    order = [entry["setting"] for entry in SweepFolder(Path("out")).entries()]
    for stop in range(len(order)):
        turns = Counter(order[:stop])
        assert {turns[setting] for setting in range(20)} <= {stop // 20, stop // 20 + 1}
    assert order[:20] not in (sorted(order[:20]), order[20:40])


def test_kept_runs_are_whole_and_can_be_asked_for_later(sweep, cli):
    sweep(CASES)
    before, unkept = rows(), courses()
    with pytest.raises(InputError, match="keep_runs = true"):
        kept_runs(SweepFolder(Path("out")))
    assert sweep("keep_runs = true" + CASES).json["ran"] == 8
    assert (rows()[-1], courses()) == (before[-1] | {"run_dir": "runs/4-late-mild-2-seed-2"}, unkept)
    assert cli(f"resume out/{rows()[-1]['run_dir']} --ticks 20 --json").json["tick"] == 20
    shutil.rmtree(Path("out", rows()[-2]["run_dir"]))
    last = kept_runs(SweepFolder(Path("out")))[-1]
    assert (last.label, last.missing) == ("late, mild, weather = 2", {1: "not kept"})
    assert last.runs[0].load().digest() == before[-1]["digest"]
    assert sweep("keep_runs = true" + CASES).json["ran"] == 1
    assert not list(Path("out").rglob("*.partial"))


def test_a_full_disk_stops_the_sweep_and_fails_no_run(monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    plan = {"world": Finches, "keep_runs": True}
    with monkeypatch.context() as patch, pytest.raises(EvolariumError, match="No space left"):
        evolarium.sweep(plan, "out", workers=1, progress=lambda *_: patch.setattr("os.fsync", full))
    assert evolarium.sweep(plan, "out", workers=1)["status"].to_pylist() == ["ok"]


def test_a_damaged_course_is_noticed_and_can_be_made_anew(sweep, cli):
    sweep(CASES)
    whole, (first, second, *_) = courses(), sorted(Path("out/courses").iterdir())
    flip_bit(first)
    assert "is damaged" in cli("export out stats -o stats.csv").err
    shutil.copy(second, first)
    assert "belongs to another run. Delete it" in cli("export out stats -o stats.csv").err
    first.unlink()
    second.write_bytes(b"")
    assert (sweep(CASES).json["ran"], courses()) == (2, whole)


def test_a_sweep_of_the_first_format_is_finished_extended_and_reported(cli):
    shutil.copytree(FIXTURES / "sweep-1-unfinished", "out")
    plan = {"world": "strangeworld", "ticks": 40, "params": {"scale": 0.03}, "vary": {"food.rate": [1, 2]}}
    assert "kept no time courses" in cli("export out stats -o stats.csv").err
    done = []
    results = evolarium.sweep(
        plan | {"replicates": 3}, "out", workers=1, progress=lambda n, _: done.append(n)
    )
    assert done == [3, 4, 5, 6]
    same = ["seed", "food.rate", "digest", "herbivore"]
    assert results.select(same) == evolarium.sweep(plan | {"replicates": 3}, workers=1).select(same)
    assert "3 were made by an older Evolarium" in cli("export out stats -o stats.csv").err
    assert "Scores are not compared" in cli("compare out --workers 1").out
    assert cli("report out -o out.html --workers 1").status == 0


def test_a_parameter_that_the_world_has_gained_does_not_make_another_sweep():
    class Gained(finches.FinchParams):
        wind: float = evolarium.kit.param(0.0, "New")

    class Later(Finches):
        name = "later"

    evolarium.sweep({"world": Later}, "out", workers=1)
    Later.params_type = Gained
    with pytest.raises(InputError, match="differs in params"):
        evolarium.sweep({"world": Later, "params": {"wind": 1}}, "out", workers=1)
    assert len(evolarium.sweep({"world": Later, "replicates": 2}, "out", workers=1)) == 2


def test_the_second_format_still_opens(cli):
    folder = shutil.copytree(FIXTURES / "sweep-2", Path("out"))
    before = contents(folder)
    assert Counter((row["case"], row["seed"]) for row in courses()) == {
        (case, seed): 3 for case in ("plain", "famine") for seed in (1, 2)
    }
    [one] = cli("compare out --measure herbivore --json").json["comparisons"]
    assert [look.name for look in (folder / "looks").iterdir()] == ["4"]
    shutil.rmtree(folder / "looks")  # The one thing that comparing adds.
    assert (one["a"], one["b"], one["pairs"], contents(folder)) == ("plain", "famine", 2, before)
