import numpy as np
import pytest
from support.meadow import Meadow
from support.runs import MEADOW, start

import evolarium
from evolarium import EvolariumError, InputError
from evolarium.runs.events import DropFood, Kill, Press, Release, parse_event


def test_a_world_is_made_by_name_class_or_file():
    targets = ("meadow", " Meadow", Meadow)
    assert len({evolarium.make(target, seed=np.int64(4)).step(5).digest() for target in targets}) == 1
    assert evolarium.make(MEADOW).world.name == "seasons"
    assert len({evolarium.make("meadow").seed for _ in range(4)}) > 1


def test_steps_count_from_now():
    simulation = start("seasons")
    assert simulation.step().step(0).step("1e1").tick == 11
    assert (simulation.step(generations=2).generation, simulation.tick) == (3, 21)


@pytest.mark.parametrize("length", [{"ticks": -1}, {"ticks": 1.5}, {"ticks": True}, {"generations": 1}])
def test_a_length_that_makes_no_sense_is_refused(length):
    with pytest.raises(InputError, match=next(iter(length))):
        start().step(**length)


def test_tables_show_the_world_and_are_copies():
    simulation = start().step(12)
    voles = simulation.population("vole")
    assert simulation.stats()["tick"].to_pylist() == [0, 5, 10, 12]
    assert voles["genes"].to_pylist() == simulation.world.voles.inherited().tolist()
    ids = voles["id"].to_pylist()
    simulation.step(20)
    assert voles["id"].to_pylist() == ids
    with pytest.raises(InputError, match="Did you mean 'vole'"):
        simulation.population("voles")


def test_a_scheduled_change_comes_after_its_tick():
    scheduled, by_hand = start(schedule=[{"tick": 7, "set": {"grass.rate": 9}}]), start().step(7)
    by_hand.change({"grass": {"rate": 9}})
    assert scheduled.step(6).params["grass.rate"] == 1.5
    assert scheduled.step(6).digest() == by_hand.step(5).digest() != start().step(12).digest()


@pytest.mark.parametrize(
    "event",
    [
        Kill(id=999),
        Press(key="z"),
        DropFood(x=1, y=1),
        Release(species="vole", genomes=[[0.5]], count=1),
        Release(species="owl", genomes=[[0.5, 0.5]], count=1),
        parse_event({"kind": "change", "params": {"founders": 3}}),
        parse_event({"kind": "change", "params": {"fewest": 99}}),
    ],
)
def test_a_refused_event_leaves_no_trace(event):
    simulation = start()
    with pytest.raises(InputError):
        simulation.intervene(event)
    assert (simulation.step(3).digest(), simulation.events) == (start().step(3).digest(), [])


def test_a_tick_broken_off_half_way_is_never_saved(monkeypatch):
    simulation = start()
    monkeypatch.setattr(Meadow, "step", lambda world: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        simulation.step()
    for use in (simulation.step, lambda: simulation.save("a.evo")):
        with pytest.raises(EvolariumError, match="middle of a tick"):
            use()


@pytest.mark.parametrize("path", ["", ".", "a" * 300, "nul\0", "folder", "file/a.evo"])
def test_a_name_that_no_file_can_have_is_refused(path, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "file").touch()
    for use in (start().save, evolarium.load):
        with pytest.raises(EvolariumError):
            use(path)
    assert len(list(tmp_path.rglob("*"))) == 2
