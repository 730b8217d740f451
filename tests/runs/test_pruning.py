"""When the history budget fills, lines that have died out go first."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from support.meadow import Meadow
from support.runs import assert_lines_of_the_living, contents, flip_bit, make_run, start

import evolarium
from evolarium import kit
from evolarium.plugins import registry
from evolarium.runs import history, replay
from evolarium.runs.events import Release
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.folder.writer import Run
from evolarium.settings.settings import Length

RUN = Path("run")
TICKS = 500


class Marsh(Meadow):
    """Voles bud, newts have two parents, and the herons die out early and come back late."""

    name = "marsh"
    newts = kit.Species("newt", kit.Organisms, kit.RealGenes(2))
    herons = kit.Species("heron", kit.Organisms, kit.RealGenes(2))

    def populate(self):
        super().populate()
        self.found(self.newts, 4)
        self.found(self.herons, 3)

    def step(self):
        super().step()
        if self.tick % 10 == 0:
            self.mate(self.newts, [0, 1], [2, 3], twins=True)
            self.remove(self.newts, [0, 1, 2, 3])
        if self.tick < 20:
            self.breed(self.herons, [0, 1])
            self.remove(self.herons, [0, 1])
        elif self.tick == 20:
            self.remove(self.herons, np.arange(3))
        elif self.tick == TICKS - 20:
            self.rescue(self.herons, 2)


@pytest.fixture(autouse=True)
def small_budget(workplace, monkeypatch):
    """With `history_mb = 1` there is then room for 2,250 births, and the run has more."""
    registry.register(Marsh)
    monkeypatch.setattr(history, "_SHARES", history._SHARES | {"births": 0.126, "deaths": 0.04})


def marsh(history_mb=1, **options):
    return start("marsh", history_mb=history_mb, checkpoint_every=50, **options)


def pruned_run():
    return make_run(world="marsh", history_mb=1, checkpoint_every=50, ticks=TICKS)


def whole(ticks=TICKS):
    return marsh(1000).step(ticks)


@pytest.mark.parametrize("kept", ["in memory", "in a folder", "in a file", "in a folder from a file"])
def test_the_ancestors_of_the_living_reach_tick_0(kept):
    simulation = marsh().step(TICKS) if kept == "in memory" else evolarium.load(pruned_run())
    if "file" in kept:
        simulation.save("saved.evo")
        simulation = evolarium.load("saved.evo")
    if kept == "in a folder from a file":
        Run.create(simulation, Path("opened")).close()
        simulation = evolarium.load("opened")
    assert simulation.pedigree().start_tick > 0
    assert assert_lines_of_the_living(simulation, whole()) == 0
    assert assert_lines_of_the_living(simulation.step(100), whole(TICKS + 100)) == 0


def test_the_full_pedigree_has_everybody_since_its_start():
    pedigree, expected = evolarium.load(pruned_run()).pedigree(), whole().pedigree()
    assert 0 < pedigree.start_tick < TICKS
    expected = expected.since(whole(pedigree.start_tick).world)
    np.testing.assert_equal((pedigree.births, pedigree.deaths), (expected.births, expected.deaths))


def test_those_released_together_all_stay():
    simulations = marsh(), marsh(1000)
    for simulation in simulations:
        simulation.step(5).intervene(Release(species="vole", genomes=[[0.5, 0.25], [0.1, 0.2]], count=9))
        simulation.step(TICKS)
    assert assert_lines_of_the_living(*simulations) == 0
    assert np.count_nonzero(simulations[0].pedigree(ancestors_of=np.arange(0)).births["tick"] == 5) == 9


@pytest.mark.parametrize("tick", [50, 60, 410])
def test_an_earlier_tick_has_its_own_ancestors_and_so_has_a_branch_from_it(cli, tick):
    before = contents(pruned_run())
    earlier = replay.state_at(evolarium.load(RUN), tick)
    assert assert_lines_of_the_living(earlier, whole(tick)) == 0
    earlier.leave_record()
    assert assert_lines_of_the_living(earlier.step(TICKS), whole(tick + TICKS)) == 0
    assert cli("fork run --out branch --set grass.rate=3 --at", tick).status == 0
    assert contents(RUN) == before
    assert "missing" not in cli("resume branch").err
    expected = marsh(1000, schedule=[{"tick": tick, "set": {"grass.rate": 3}}]).step(TICKS)
    assert assert_lines_of_the_living(evolarium.load("branch"), expected) == 0


def test_a_reader_finds_the_ancestors_that_the_writer_has_moved_since(caplog):
    with Run.create(marsh(), RUN) as run:
        run.run_to(Length(ticks=100))
        reader = evolarium.load(RUN)
        run.run_to(Length(ticks=TICKS))
    assert assert_lines_of_the_living(reader, whole(100)) == 0
    assert "goes without" not in caplog.text


@pytest.mark.parametrize("loss", [flip_bit, Path.unlink])
def test_without_a_file_of_ancestors_the_span_starts_later(cli, loss):
    pruned_run()
    loss(max(Path("run/ancestors/births").iterdir()))
    assert 0 < assert_lines_of_the_living(evolarium.load(RUN), whole()) < TICKS
    cli("resume run --ticks 700")
    assert 0 < assert_lines_of_the_living(evolarium.load(RUN), whole(700)) < TICKS


def test_a_run_that_loses_its_later_checkpoints_makes_its_ancestors_again(cli):
    for tick, file in RunFolder(pruned_run()).checkpoints().items():
        if tick > 50:
            file.unlink()
    assert cli("resume run").status == 0
    assert assert_lines_of_the_living(evolarium.load(RUN), whole()) == 0
    assert cli("info run").err == ""


@pytest.mark.parametrize("in_folder", [False, True])
def test_when_the_ancestors_do_not_fit_there_is_still_a_span_to_test(monkeypatch, in_folder):
    shares = {"births": 0.005, "deaths": 0.002, "stats": 0.1, "checkpoints": 0}
    monkeypatch.setattr(history, "_SHARES", shares)
    simulation, expected = marsh(), marsh(1000)
    subject = Run.create(simulation, RUN) if in_folder else simulation
    for tick in range(100, 701, 100):
        for one in (subject, expected):
            one.run_to(Length(ticks=tick))
        first = assert_lines_of_the_living(simulation, expected)
        assert np.mean(simulation.world.voles.born > first) > 0.5
    assert first > 300 and len(simulation.history.checkpoints) <= 6
    assert simulation.history.ancestors.tables["births"].size < 60_000
    simulation.save("saved.evo")
    assert assert_lines_of_the_living(evolarium.load("saved.evo"), expected) == first
    earlier = sorted(simulation.history.checkpoints)[1]
    assert assert_lines_of_the_living(replay.at(simulation, earlier), whole(earlier)) < earlier


def test_a_pruned_run_of_this_format_opens_whole(caplog):
    shutil.copytree(Path(__file__).parents[1] / "fixtures/version-2-pruned", "stored")
    for source in ("stored/run", "stored/saved.evo"):
        simulation = evolarium.load(source)
        assert simulation.pedigree().start_tick > 0
        assert assert_lines_of_the_living(simulation, whole(simulation.tick)) == 0
    assert caplog.text == ""
