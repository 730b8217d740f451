"""Strides, threads, restoring, and the far ends of the parameters."""

import contextlib
import math

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from worlds.gravitoids.scenes import empty, started

from evolarium.engine import threads
from evolarium.engine.model.params import parameters
from evolarium.engine.state import capture, digest, restore
from evolarium.errors import InputError
from evolarium.worlds.gravitoids import Gravitoids, GravitoidsParams
from evolarium.worlds.gravitoids.assays import finish_generations

QUICK = {"trial.cap": 150, "trial.count": 3, "ship.count": 300}


@pytest.mark.parametrize(
    "changes", [QUICK, QUICK | {"trial.cap": 0, "ship.count": 7}, QUICK | {"selection": False}]
)
def test_strides_give_the_state_of_stepping_singly(changes):
    single, striding = started(changes), started(changes)
    for limit in np.random.default_rng(0).choice([1, 2, 17, 60, 400], 40):
        before = striding.tick
        striding.advance(int(limit))
        assert 1 <= striding.tick - before <= limit
        flying = 0
        for _ in range(striding.tick - before):
            flying += single.ships.flying.sum()
            single.tick += 1
            single.step()
        assert digest(single) == digest(striding)
        assert striding.agent_steps == flying
        striding.agent_steps = 0
    assert striding.generation >= 2


def test_a_stride_stops_at_the_end_of_a_generation():
    world = started(QUICK)
    while world.generation == 0:
        world.advance(10**9)
    assert (world.generation, world.trial, world.trial_tick) == (1, 0, 0)


def test_a_stride_is_bounded_with_no_cap_and_shorter_with_more_ships():
    few, many = empty({"trial.cap": 0}), empty({"trial.cap": 0, "ship.count": 20_000})
    for world in few, many:
        world.advance(10**12)
    assert many.tick < 1000 < few.tick < 10**6


def test_threads_change_nothing(monkeypatch):
    splits = []
    pool = threads._pool
    monkeypatch.setattr(threads, "_pool", lambda process: splits.append(process) or pool(process))
    one, two = (started(QUICK | {"scale": 10}, threads=count).run(1000) for count in (1, 2))
    assert splits and one.generation == 2
    assert (digest(one), one.agent_steps) == (digest(two), two.agent_steps)


def look_at(world):
    rows = range(min(2, len(world.ships)))
    return world.scene({}), world.measure(), [world.inspect(world.ships, row) for row in rows]


def test_a_world_restored_in_mid_trial_looks_the_same_and_goes_on_the_same():
    world, unwatched = started(QUICK).run(500), started(QUICK).run(1100)
    assert world.generation == 1 and 0 < world.ships.flying.sum() < 300
    copy = Gravitoids(world.params, world.seed)
    restore(copy, capture(world))
    assert repr(look_at(copy)) == repr(look_at(world))
    assert digest(copy.run(600)) == digest(world.run(600)) == digest(unwatched)


def test_a_variant_that_changes_step_sees_every_tick():
    class Draggy(Gravitoids):
        def step(self):
            self.ships.vx *= 0.5
            super().step()

    world = Draggy(empty().params, 1).start({"ship": np.zeros((1, 28))})
    world.ships.vx[:] = 8
    assert world.run(3).ships.x[0] == 407


@pytest.mark.parametrize("changes", [{"ship.count": 0}, {"ship.count": 1}, {"scale": 0.01, "ship.count": 3}])
def test_it_runs_on_with_no_ship_or_one(changes):
    world = finish_generations(started(changes), 3)
    look_at(world)
    assert len(world.ships) == len(world.specimens(world.ships)) == min(1, changes["ship.count"])


@pytest.mark.parametrize("preset", Gravitoids.presets.values(), ids=Gravitoids.presets)
def test_presets_run_and_fill_every_chart(preset):
    world = started(preset.params)
    charted = {column for chart in world.charts for column in chart.lines.values()}
    assert set(world.measure()) == charted and all(map(math.isnan, world.measure().values()))
    assert all(map(math.isfinite, finish_generations(world, 2).measure().values()))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"planets.most": 3}, "planets.fewest"),
        ({"planets.min_radius": 50}, "planets.max_radius"),
        ({"planets.clearance": 500}, "no room"),
        ({"universe.height": 100, "planets.max_radius": 60}, "no room"),
    ],
)
def test_impossible_universes_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        GravitoidsParams().changed(changes)


def values_of(parameter):
    if parameter.kind is bool:
        return st.booleans()
    high = {"scale": 2.0, "ship.count": 300}.get(parameter.key, parameter.high)
    within = st.integers if parameter.kind is int else st.floats
    return st.sampled_from([parameter.low, high]) | within(parameter.low, high)


CHANGE = st.sampled_from(list(parameters(GravitoidsParams()))).flatmap(
    lambda parameter: st.tuples(st.just(parameter.key), values_of(parameter))
)


@settings(max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(CHANGE, min_size=1, max_size=25))
def test_any_allowed_settings_run(changes):
    params = GravitoidsParams().changed({"trial.count": 2, "trial.cap": 100})
    for key, value in changes:
        with contextlib.suppress(InputError):
            params = params.changed({key: value})
    world = Gravitoids(params, 1).start().run(300)
    look_at(world)
    assert all(np.isfinite(values).all() for values in capture(world).values())
    assert len(world.ships) == params.fleet_size
