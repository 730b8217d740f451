"""A sweep's table holds one world's runs, and all that its file asks for."""

import json
import shutil
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pyarrow.parquet as pq
import pytest
from support.meadow import Meadow
from support.runs import cli, contents, workplace  # noqa: F401

import evolarium
from evolarium import EvolariumError, InputError, kit
from evolarium.plugins import fingerprint
from evolarium.sweeps.plan import read_plan

SCRIPT = """
from support.meadow import Meadow, kit
COST, BONUS, LAST, COLOUR = {cost}, {bonus}, {last}, {colour}

class Taxed(Meadow):
    name = "taxed"
    assays = [kit.Assay("size", "vole", lambda genomes, arena: genomes.mean() + BONUS)]

    def step(self):
        self.voles.energy -= COST
        super().step()

    def finished(self):
        return self.tick >= LAST

    def scene(self, switches):
        return kit.Scene(10, 10, [], background=COLOUR)
"""
FIRST = {"cost": 0.0, "bonus": 0, "last": 50, "colour": "'#000000'"}


@pytest.fixture
def script(monkeypatch):
    def run(**edits):
        module = ModuleType("study")
        monkeypatch.setitem(sys.modules, "study", module)
        exec(SCRIPT.format(**FIRST | edits), vars(module))
        return module

    return run


def sweep(module, seeds):
    return evolarium.sweep({"world": module.Taxed, "ticks": 10, "replicates": seeds}, "out", workers=1)


def assert_refused(module):
    before = contents("out")
    with pytest.raises(InputError, match="differs in the world's code"):
        sweep(module, 4)
    assert contents("out") == before


@pytest.mark.parametrize("edit", [{"cost": 0.3}, {"bonus": 1}, {"last": 5}])
def test_an_edited_constant_of_the_rules_the_scores_or_the_end_is_refused(script, edit):
    sweep(script(), 2)
    assert_refused(script(**edit))
    assert sweep(script(colour="'#ffffff'"), 4).num_rows == 4


def test_a_constant_that_a_notebook_sets_again_is_refused(script):
    notebook = script()
    sweep(notebook, 2)
    notebook.COST = 0.3
    assert_refused(notebook)
    notebook.COST = 0.0
    assert sweep(notebook, 4).num_rows == 4


@pytest.mark.parametrize("has_fingerprint", [False, True])
def test_an_older_versions_sweep_goes_on_only_if_its_runs_repeat(script, monkeypatch, has_fingerprint):
    with monkeypatch.context() as older:
        older.setattr(fingerprint, "toolchain", lambda: "older")
        sweep(script(), 2)
    if not has_fingerprint:
        stored = json.loads(Path("out/sweep.json").read_text())
        del stored["code"]
        Path("out/sweep.json").write_text(json.dumps(stored))
    assert_refused(script(cost=0.3))
    assert sweep(script(), 4).num_rows == 4


FAMINE = [{"tick": 2000, "set": {"grass.rate": 0}}]


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"schedule": FAMINE}, "tick 2,000 would have no effect, since the runs end at tick 100"),
        ({"schedule": FAMINE, "ticks": 2000}, "tick 2,000 would have no effect"),
        ({"case": [{"name": "plenty"}, {"name": "famine", "schedule": FAMINE}]}, "'famine'.*tick 2,000"),
        ({"schedule": [{"tick": 0, "set": {"most": 5}}], "vary": {"most": [1, 2]}}, "tick 0 sets most"),
        ({"case": [{"preset": "lush"}], "vary": {"grass.rate": [1, 2]}}, "'lush' would have no effect"),
        ({"preset": "lush", "params": {"grass.rate": 1.5}}, "undo its preset"),
        ({"seed": 5, "seeds": [1, 2]}, "seed goes with replicates"),
        ({"checkpoint_every": 5}, "Add keep_runs"),
        ({"vary": {"grass.rate": [0.3, np.float64(0.1) * 3]}}, "a value twice"),
    ],
)
def test_what_would_have_no_effect_is_refused(plan, cause):
    with pytest.raises(InputError, match=cause):
        evolarium.sweep({"world": "meadow"} | plan, "out", workers=1)
    assert not Path("out").exists()


@pytest.mark.parametrize("length", [{"generations": 2}, {"ticks": 3000, "until": "tick > 5"}])
def test_runs_that_turn_out_to_end_before_a_change_are_counted(caplog, length):
    cases = [{"name": "plenty"}, {"name": "famine", "schedule": FAMINE}]
    evolarium.sweep({"world": "seasons", "replicates": 2, "case": cases} | length, workers=1)
    assert caplog.messages == [
        "2 of the 2 runs of the case 'famine' ended before the change scheduled for tick 2,000 "
        "could have any effect."
    ]


def test_a_dict_adds_to_the_config_that_it_names():
    Path("a.toml").write_text('world = "seasons"\nseed = 3\ngenerations = 2\n[params]\nfounders = 7')
    base = read_plan({"world": "a.toml", "ticks": 5, "seeds": [1], "params": {"most": 9}}).base
    assert (base.params.founders, base.params.most, base.length.ticks) == (7, 9, 5)


def sweep_while_replaced(monkeypatch, take_away):
    """In the middle of its second run, another sweep takes the name of its folder."""
    plan = {"world": "meadow", "ticks": 10, "replicates": 3, "keep_runs": True}
    step, stranger = Meadow.step, {}

    def step_and_replace(world):
        if (world.seed, world.tick) == (2, 5) and not stranger:
            take_away("out")
            evolarium.sweep(plan | {"seed": 7}, "out", workers=1)
            stranger.update(contents("out"))
        step(world)

    monkeypatch.setattr(Meadow, "step", step_and_replace)
    try:
        evolarium.sweep(plan, "out", workers=1)
    finally:
        assert stranger and contents("out") == stranger


@pytest.mark.skipif(sys.platform == "win32", reason="Windows lets nobody move a folder that is in use")
def test_a_sweep_follows_its_folder_when_that_is_renamed(monkeypatch):
    sweep_while_replaced(monkeypatch, lambda folder: Path(folder).rename("moved"))
    rows = pq.read_table("moved/results.parquet").to_pylist()
    assert [row["seed"] for row in rows] == [1, 2, 3]
    assert all(evolarium.load(Path("moved", row["run_dir"])).digest() == row["digest"] for row in rows)
    assert not list(Path("moved").glob("*.partial"))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows lets nobody delete a folder that is in use")
def test_a_sweep_stops_when_its_folder_is_deleted(monkeypatch):
    with pytest.raises(EvolariumError, match="out was deleted"):
        sweep_while_replaced(monkeypatch, shutil.rmtree)


@pytest.mark.parametrize(("is_older", "arenas"), [(False, 3), (True, 1)])
def test_a_sweep_goes_on_in_the_arenas_that_it_began_with(is_older, arenas, monkeypatch):
    luck = kit.Assay("luck", "vole", lambda genomes, arena: arena.seed % 1000)
    monkeypatch.setattr(Meadow, "assays", [luck])
    plan = {"world": "meadow", "ticks": 2}
    evolarium.sweep(plan | {"seeds": [0]}, "out", workers=1)  # Seed 0 has the arena that all once had.
    if is_older:
        stored = json.loads(Path("out/sweep.json").read_text())
        del stored["arena_per_seed"]
        Path("out/sweep.json").write_text(json.dumps(stored))
    evolarium.sweep(plan | {"seeds": [0, 1]}, "out", workers=1)
    table = evolarium.sweep(plan | {"seeds": [0, 1, 2]}, "out", workers=1)
    assert len(set(table["vole_luck_score"].to_pylist())) == arenas
