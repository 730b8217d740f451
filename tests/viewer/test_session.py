"""Time and interventions, with no server: what is watched, replayed or branched keeps its digest."""

import contextlib
import math

import numpy as np
import pytest
from support.rooms import background, session_of

import evolarium
from evolarium.engine.model.params import parameters
from evolarium.engine.world import default_switches
from evolarium.errors import InputError
from evolarium.plugins.registry import find_world
from evolarium.runs import events
from evolarium.runs.folder.writer import Run
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import resolve
from evolarium.viewer.modes.mode import Look
from evolarium.viewer.modes.then_and_now import ThenAndNow, founders_and_living
from evolarium.viewer.payloads import charts
from evolarium.viewer.room.tab import Tab

WORLDS = ("strangeworld", "gravitoids", "fishtank")


@pytest.fixture
def begin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with contextlib.ExitStack() as sessions:

        def start(world, **settings):
            session = session_of(Run.create(Simulation.start(resolve(world, seed=3, **settings))))
            sessions.callback(session.close)
            return session

        yield start


def go_to(session, tick):
    session.seek(tick)
    while session.is_moving:
        session.work(0.01, hurry=False)
    assert session.shown.tick == tick
    return session.shown.digest()


def somebody(session):
    return int(next(iter(session.shown.world.species.values())).id[0])


@pytest.mark.parametrize("world", WORLDS)
def test_looking_in_every_way_changes_nothing(begin, world):
    session, tab = begin(world), Tab(lambda: None)
    flipped = {key: not on for key, on in default_switches(find_world(world)).items()}
    for tick in range(7, 300, 29):
        go_to(session, tick)
        tab.look = Look(switches=flipped, inspected=somebody(session), details=True)
        tab.show(session)
        tab.draw()
        assert tab.frame
        tab.frame, tab.frames_drawn = None, tick
        session.series.charts(recent=False)
    for species in session.shown.world.species:
        ThenAndNow(founders_and_living(session.shown, species), background()).step()
    session.intervene(events.Select(id=None))
    session.readers.discard(session.copy())
    assert go_to(session, 400) == evolarium.make(world, seed=3).step(400).digest()
    assert not session.run.simulation.events


@pytest.mark.parametrize("world", WORLDS)
def test_a_rewind_shows_exactly_the_earlier_state_with_all_that_was_done(begin, world):
    session = begin(world, checkpoint_every=100)
    live = next(p for p in parameters(session.shown.world.params) if p.live and p.kind is float and p.value)
    interventions = {
        30: lambda: events.Select(id=somebody(session)),
        100: lambda: events.Change(params={live.key: 0.9 * live.value}),
        150: lambda: events.Kill(id=somebody(session)),
        220: lambda: events.Select(id=somebody(session)),
    }
    digests = {0: go_to(session, 0)}
    for tick, event in interventions.items():
        go_to(session, tick)
        session.intervene(event())
        digests[tick], digests[tick + 17] = session.shown.digest(), go_to(session, tick + 17)
    end = go_to(session, 300)
    assert end != evolarium.make(world, seed=3).step(300).digest()
    for tick in (237, 30, 47, 0, 220, 117, 100, 150, 167):
        assert go_to(session, tick) == digests[tick]
    assert go_to(session, 300) == end and session.past is None

    replayed = session.run.folder.before(0)
    assert replayed.step(300).digest() == end


def test_the_past_cannot_be_changed_and_a_branch_leaves_the_original_whole(begin):
    session = begin("strangeworld")
    earlier, end = go_to(session, 80), go_to(session, 200)
    go_to(session, 80)
    with pytest.raises(InputError, match="past cannot be changed"):
        session.intervene(events.Kill(id=somebody(session)))
    with session.branch() as branch:
        assert branch.simulation.digest() == earlier
        branch.intervene(events.DropFood(x=100, y=100))
        assert branch.simulation.step(120).digest() != end
    session.close()
    assert evolarium.load(session.run.folder.path).digest() == end


def test_the_past_plays_forward_into_the_present_and_beyond(begin):
    session = begin("strangeworld")
    go_to(session, 100)
    go_to(session, 60)
    session.skip(90)
    while session.is_moving:
        session.work(0.01, hurry=False)
    assert (
        session.past is None
        and session.shown.digest() == evolarium.make("strangeworld", seed=3).step(150).digest()
    )


def test_the_pace_is_kept_and_arrears_are_forgiven(begin, monkeypatch):
    session, now = begin("strangeworld"), [1e9]
    monkeypatch.setattr("evolarium.viewer.playback.session.time.perf_counter", lambda: now[0])
    session.work(1, hurry=False)
    first, end = session.shown.tick, now[0] + 2
    while now[0] < end:
        now[0] += session.work(1, hurry=False) + 0.001
    assert session.shown.tick - first == pytest.approx(120, abs=2)
    assert session.status()["rate"] == pytest.approx(60, abs=3)
    first, now[0] = session.shown.tick, now[0] + 3600
    session.work(1, hurry=False)
    assert session.shown.tick - first < 10


def test_it_pauses_in_the_very_tick_of_a_rescue_if_asked(begin):
    starving = {"carnivore.living_cost": 50, "carnivore.meal": 0}
    session, plain = (
        begin("strangeworld", params=starving),
        evolarium.make("strangeworld", seed=3, params=starving),
    )
    session.pause_on_extinction, session.speed = True, None
    session.work(math.inf, hurry=False)
    while not plain.world.species["carnivore"].rescues:
        plain.step()
    assert session.paused and session.shown.tick == plain.tick
    assert session.halted == f"Paused: the carnivores had to be rescued at tick {plain.tick}."


def test_charts_stay_small_and_show_true_rows_from_the_first_to_the_last(begin, monkeypatch):
    monkeypatch.setattr(charts, "MOST_ROWS", 16)
    monkeypatch.setattr(charts, "RECENT_ROWS", 10)
    session = begin("strangeworld", checkpoint_every=300)
    for tick in (50, 60, 700, 1234, 2020):
        go_to(session, tick)
        whole, recent = (session.series.charts(recent=flag) for flag in (False, True))
    stats = session.shown.stats().to_pydict()
    population = dict(zip(stats["tick"], stats["herbivore"], strict=True))
    ticks = whole[0]["x"]
    assert (
        8 <= len(ticks) <= 17 and ticks[0] == 0 and ticks[-1] == 2020 and len(set(np.diff(ticks[:-1]))) == 1
    )
    assert whole[0]["lines"][0]["y"] == [population[tick] for tick in ticks]
    assert recent[0]["x"] == stats["tick"][-10:]
    births = next(chart for chart in recent if chart["title"] == "Births")
    so_far = dict(zip(stats["tick"], stats["herbivore_births"], strict=True))
    assert births["lines"][0]["y"][-1] == so_far[2020] - so_far[1920]


def test_then_and_now_stages_real_founders_and_the_living_from_the_same_start(begin):
    session = begin("fishtank")
    founders = set(map(bytes, session.shown.world.species["tetra"].inherited()))
    go_to(session, 1500)
    living = set(map(bytes, session.shown.world.species["tetra"].inherited()))
    then, now = (
        world.species["tetra"]
        for world in ThenAndNow(founders_and_living(session.shown, "tetra"), background()).worlds
    )
    assert set(map(bytes, then.inherited())) <= founders
    assert set(map(bytes, now.inherited())) <= living and not set(map(bytes, now.inherited())) <= founders
    assert np.array_equal(then.x, now.x)


def test_then_and_now_keep_the_same_planets_however_soon_one_side_crashes(begin):
    session = begin("gravitoids")
    go_to(session, 100_000)
    comparison, skies, was_one_sided = (
        ThenAndNow(founders_and_living(session.shown, "ship"), background()),
        set(),
        False,
    )
    for _ in range(3100):
        comparison.step()
        then, now = comparison.worlds
        assert np.array_equal(then.planets.x, now.planets.x)
        was_one_sided |= bool(then.ships) != bool(now.ships)
        if then.tick == 1:
            skies.add(then.planets.x.tobytes())
    assert was_one_sided and len(skies) >= 3
