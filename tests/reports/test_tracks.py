"""`export tracks`."""

# ruff: noqa: F811
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from support.moths import MothWood
from support.runs import cli, make_run, start, workplace  # noqa: F401

import evolarium
from evolarium import kit
from evolarium.plugins.registry import world_names
from evolarium.reports import tracks as tracks_module
from evolarium.runs.events import Kill


class Walkers(kit.Organisms):
    x = kit.Column()
    tick = kit.Column(np.int8, 7)
    feelers = kit.Column(width=2, scratch=True)
    stride = kit.Column(scratch=True)


class Walk(kit.World[kit.Params]):
    """Walker 0 dies in tick 3 before it can decide, and walker 1 after it has."""

    name = "walk"
    walkers = kit.Species("walker", Walkers, senses={"feelers": (0, 99)}, actions={"stride": (0, 99)})

    def populate(self):
        self.found(self.walkers, 3)

    def step(self):
        walkers = self.walkers
        self.remove(walkers, (walkers.id == 0) & (self.tick == 3))
        walkers.feelers = np.stack([walkers.x, walkers.id], axis=1)
        self.decide(walkers)
        walkers.x += walkers.stride
        self.remove(walkers, (walkers.id == 1) & (self.tick == 3))

    def decide(self, kind):
        kind.stride = kind.feelers.sum(axis=1)

    def scene(self, switches):
        return kit.Scene(1, 1, [])


def tracks(run, **options):
    return pq.read_table(evolarium.export(run, "tracks", "tracks.parquet", **options))


def test_a_row_has_the_state_and_the_decision_that_follows(monkeypatch):
    monkeypatch.setattr(tracks_module, "_ROWS_AT_ONCE", 2)
    table = tracks(start(Walk).step(3), from_tick=2, ticks=2)
    names = ["tick", "id", "own_tick", "x", "sense_feelers_0", "sense_feelers_1", "action_stride"]
    assert [list(row.values()) for row in table.select(names).to_pylist()] == [
        [2, 0, 7, 0, None, None, None],
        [2, 1, 7, 3, 3, 1, 4],
        [2, 2, 7, 6, 6, 2, 8],
        [3, 2, 7, 14, 14, 2, 16],
    ]


@pytest.mark.parametrize("world", world_names())
def test_tracks_are_the_run_as_it_was(world):
    simulation, direct = start(world).step(25), start(world).step(24)
    digest, table = simulation.digest(), tracks(simulation, from_tick=15, ticks=10)
    assert simulation.digest() == digest and pc.unique(table["tick"]).to_pylist() == list(range(15, 25))
    for species in direct.world.species:
        rows = table.filter((pc.field("tick") == 24) & (pc.field("species") == species))
        expected = direct.population(species).sort_by("id").select(["id", "x", "y"])
        assert rows.select(["id", "x", "y"]).to_pylist() == expected.to_pylist()
        actions = [rows[name] for name in rows.column_names if name.startswith("action_")]
        assert actions and all(len(pc.unique(action)) > 1 for action in actions)


def test_events_and_extinctions_are_in_them(cli):
    simulation = start(MothWood, params={"frost": 0, "birds": 0}).step(2)
    simulation.intervene(Kill(id=5))
    simulation.change({"frost": 1})
    simulation.step(3).save("run.evo")
    assert cli("export run.evo tracks --ticks 6 -o tracks.csv").status == 0
    table = pyarrow.csv.read_csv("tracks.csv")
    assert table.filter(pc.field("id") == 5)["tick"].to_pylist() == [0, 1]
    assert pc.max(table["tick"]).as_py() == 2 and not tracks(simulation, from_tick=4, ticks=1)


def test_a_past_that_cannot_be_replayed_writes_nothing(monkeypatch):
    simulation = start(Walk).step(9)
    monkeypatch.setattr(Walk, "decide", lambda world, kind: kind.stride.fill(1))
    with pytest.raises(evolarium.EvolariumError):
        tracks(simulation, ticks=3)
    assert not Path("tracks.parquet").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("tracks", "--ticks 100"),
        ("tracks --from 11 --ticks 1", "ends at tick 10"),
        ("tracks --from 5 --ticks 7", "has 6 ticks"),
        ("tracks --ticks 0", "ticks must be"),
        ("tracks --ticks 1 --species mouth", "Did you mean 'moth'"),
        ("stats --ticks 1", "tracks alone"),
    ],
)
def test_a_mistake_gets_a_message(cli, options, message):
    make_run(world=MothWood, ticks=10)
    result = cli(f"export run {options} -o out.csv")
    assert result.status == 2 and message in result.err and not Path("out.csv").exists()
