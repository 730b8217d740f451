"""Only what changed the world counts as interference."""

import pytest

import evolarium
from evolarium.evidence.cases import take_case
from evolarium.runs.events import DropFood, Kill, Reseed, Select
from evolarium.runs.interventions import effective_events, interventions


def make(world):
    small = {"scale": 0.1} if world == "strangeworld" else {}
    simulation = evolarium.make(world, seed=4, params=small, threads=1)
    return simulation, next(iter(simulation.world.species.values())).id.tolist()


def ticks(events):
    return [event.tick for event in events]


@pytest.mark.parametrize("world", ["strangeworld", "fishtank", "gravitoids", "origins"])
def test_a_click_counts_in_just_those_worlds_that_it_can_change(world):
    (clicked, ids), (untouched, _) = make(world), make(world)
    for simulation in (clicked, untouched):
        members = next(iter(simulation.world.species.values()))
        for column in {"health", "energy"} & set(dir(members)):
            getattr(members, column)[0] = 0  # About to starve, unless the click saves it.
    clicked.intervene(Select(id=ids[0]))
    clicked.step(30).intervene(Select(id=None))
    has_changed = clicked.digest() != untouched.step(30).digest()
    assert has_changed == (world == "strangeworld")
    assert len(interventions(clicked)) == has_changed
    assert take_case(clicked, []).circumstances.interventions == ({"select": 1} if has_changed else {})


def test_a_selection_counts_once_a_tick_has_passed_with_it():
    simulation, ids = make("strangeworld")
    for event in (Select(id=ids[0]), Select(id=ids[1]), Select(id=None)):
        simulation.intervene(event)
    simulation.step(2).intervene(Select(id=ids[2]))
    assert effective_events(simulation) == []
    simulation.step(2)
    assert interventions(simulation) == [Select(id=ids[2], tick=2)]

    for event in (Select(id=None), Select(id=ids[2])):
        simulation.intervene(event)
    simulation.step(2).intervene(Select(id=None))
    simulation.step(2).intervene(Reseed(seed=9))
    assert ticks(effective_events(simulation)) == [2, 6, 8]
    assert ticks(interventions(simulation)) == [2]


def test_feeding_and_killing_count_at_once_but_not_the_click_before_a_kill():
    simulation, ids = make("strangeworld")
    for event in (DropFood(x=1, y=1), Select(id=ids[0]), Kill(id=ids[0])):
        simulation.intervene(event)
    simulation.step(2)
    assert [event.kind for event in interventions(simulation)] == ["drop_food", "kill"]
    assert [event.kind for event in interventions(simulation, skip=1)] == ["kill"]
