"""Planets, physics and the brain, rule by rule and against the plain reference."""

import itertools
import math

import numpy as np
import pytest
from worlds.gravitoids import reference
from worlds.gravitoids.scenes import FLEES_NEAREST, INERT, empty, genome, place, put_planet, started

from evolarium.worlds.gravitoids import GravitoidsParams, flight, sky
from evolarium.worlds.gravitoids.universe import draw_planets

INSTANT = {"ship.thrust_change": 40}


def thrust(world, row=0):
    return reference.ship_of(world, row).thrust


def test_universes_have_the_stated_planets_and_a_clear_middle():
    universes = [draw_planets(5, number, GravitoidsParams()) for number in range(300)]
    assert {len(planets) for planets in universes} == {5, 6, 7, 8, 9, 10}
    x, y, vx, vy, radius, mass, free = np.concatenate(universes)[:, : len(sky.PLANET_COLUMNS)].T
    assert 10 <= radius.min() < 11 and 34 < radius.max() <= 35
    assert mass == pytest.approx(0.2 * radius**2, rel=1e-5)
    assert 1 - free.mean() == pytest.approx(0.3, abs=0.04)
    speed = np.hypot(vx, vy)
    assert not speed[free == 0].any() and 2.9 < speed.max() <= 3
    assert 120 <= (np.hypot(x - 400, y - 300) - radius).min() < 122
    assert (np.minimum(np.minimum(x, 800 - x), np.minimum(y, 600 - y)) >= radius).all()
    for planets in universes:
        for one, other in itertools.combinations(planets, 2):
            assert math.dist(one[:2], other[:2]) >= one[sky.RADIUS] + other[sky.RADIUS]


def test_planets_that_find_no_room_are_left_out():
    crowded = {"planets.fewest": 30, "planets.most": 30, "planets.min_radius": 100, "planets.max_radius": 100}
    assert 0 < len(started(crowded).planets) < 30


def test_ships_start_at_rest_in_the_exact_centre():
    world = started()
    assert len(world.ships) == 200 and world.ships.flying.all()
    assert {reference.ship_of(world, row) for row in range(200)} == {(400 + 300j, 0, 0)}


def test_gravity_is_softened_newtonian():
    world = empty()
    put_planet(world, 500, 300, mass=200)
    world.run(1)
    pull = 6 * 200 * 100 / (100**2 + 20**2) ** 1.5
    assert reference.ship_of(world, 0) == pytest.approx((400 + pull + 300j, pull, 0), rel=1e-6)


def test_a_pinned_planet_pulls_but_never_moves():
    world = empty({"trial.cap": 0})
    put_planet(world, 100, 100, mass=50)
    put_planet(world, 200, 100, mass=50, free=True)
    world.run(20)
    pinned, free = reference.planets_of(world)
    assert (pinned.place, pinned.velocity) == (100 + 100j, 0)
    assert free.place.real < 199


@pytest.mark.parametrize("gravity", [0, 1.0])
@pytest.mark.parametrize("count", [0, 1, 2, 7, 16, 17])
def test_shared_planets_move_bit_for_bit_as_others_do(count, gravity):
    """Few places and speeds, so that planets line up, and zeros of both signs meet."""
    world, draw = started({"universe.gravity": gravity}), np.random.default_rng(count).choice
    plain, fast = sky.empty_skies(1), sky.empty_skies(1)
    places, speeds = [5, 100, 333.3], [-0.0, 0.0, 2.7, -40]
    for field, values in enumerate([places, places, speeds, speeds, [10, 30], [0, 20, 180], [0, 1]]):
        plain.tables[0, :count, field] = fast.tables[0, :count, field] = draw(values, (count, 1))
    plain.counts[0] = fast.counts[0] = count
    for _ in range(50):
        flight.move_planets(world.ships, *plain, world.params.universe, False)
        flight.move_planets(world.ships, *fast, world.params.universe, True)
        assert fast.tables.tobytes() == plain.tables.tobytes()


def test_planets_bounce_off_the_edges_and_pass_through_each_other():
    world = empty()
    put_planet(world, 22, 100, vx=-5, free=True)
    put_planet(world, 100, 578, vy=5, free=True)
    put_planet(world, 43, 100)
    world.run(11)
    first, second, _ = reference.planets_of(world)
    assert (first.place, first.velocity) == (73 + 100j, 5)
    assert (second.place, second.velocity) == (100 + 527j, -5j)


@pytest.mark.parametrize(
    ("start", "ticks"),
    [
        ({"x": 13.5, "vx": -1}, 11),
        ({"x": 786.5, "vx": 1}, 11),
        ({"y": 8.5, "vy": -1}, 6),
        ({"y": 590.5, "vy": 1}, 7),
    ],
)
def test_a_ship_that_touches_a_wall_is_out_but_stays_in_the_generation(start, ticks):
    world = empty(genes=[INERT, INERT])
    place(world, 0, **start)
    world.run(20)
    assert world.ships.flying.tolist() == [False, True]
    assert world.ships.survived.tolist() == world.ships.fitness.tolist() == [ticks, 20]
    assert world.agent_steps == ticks + 20 and world.ships.deaths == 0


@pytest.mark.parametrize(("aside", "crashes"), [(0, True), (7.9, True), (8.1, False)])
def test_a_fast_ship_cannot_jump_a_small_planet(aside, crashes):
    world = empty(genes=[INERT, INERT])
    put_planet(world, 150, 100 + aside, radius=5)
    place(world, 0, x=100, y=100, vx=100)
    assert world.run(1).ships.flying.tolist() == [not crashes, True]


def test_a_fast_planet_cannot_jump_a_ship():
    world = empty(genes=[INERT, INERT])
    put_planet(world, 80, 100, radius=2, vx=40, free=True)
    place(world, 0, x=100, y=100)
    assert world.run(1).ships.flying.tolist() == [False, True]


def test_ships_neither_see_nor_touch_one_another():
    crowd = started().run(40)
    row = int(crowd.ships.flying.nonzero()[0][-1])
    alone = started({"ship.count": 1}, genes=crowd.ships.genes[row]).run(40)
    assert reference.ship_of(alone, 0) == reference.ship_of(crowd, row)


def test_thrust_has_momentum():
    world = empty(genes=FLEES_NEAREST)
    put_planet(world, 450, 300)
    assert [thrust(world.run(1)) for _ in range(3)] == pytest.approx([-0.1, -0.2, -0.3], abs=1e-6)


@pytest.mark.parametrize(("turn", "expected"), [(0, -2), (0.5, -2j), (1, 2)])
def test_steering_is_a_turn_from_straight_away(turn, expected):
    world = empty(INSTANT, FLEES_NEAREST + genome(turn_c=turn))
    put_planet(world, 450, 300)
    assert thrust(world.run(1)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("angle", np.linspace(-3, 3, 7))
def test_absolute_headings_ignore_the_threat_until_genes_use_its_bearing(angle):
    world = empty(
        INSTANT | {"ship.absolute_headings": True},
        [FLEES_NEAREST, FLEES_NEAREST + genome(turn_b=1, turn_c=1)],
    )
    toward = complex(math.cos(angle), math.sin(angle))
    put_planet(world, 400 + 60 * toward.real, 300 + 60 * toward.imag)
    world.run(1)
    assert thrust(world, 0) == pytest.approx(2, abs=1e-5)
    assert thrust(world, 1) == pytest.approx(-2 * toward, abs=2 * math.radians(4.1))


@pytest.mark.parametrize(("gene", "share"), [(1, 1), (0, 0.75), (-1, 0.5)])
def test_the_runner_up_gets_a_share_but_never_more_than_the_most_feared(gene, share):
    world = empty(INSTANT, FLEES_NEAREST + genome(share=gene - 1))
    put_planet(world, 400, 400)
    put_planet(world, 450, 300)
    assert thrust(world.run(1)) == pytest.approx(-2 * share - 2j * (1 - share), abs=1e-5)


def test_thrust_never_falls_as_fear_rises():
    fears = np.linspace(-1, 1, 9)
    falling = {"strength_a": -1, "strength_b": -1, "strength_c": 0.1, "share": 1}
    world = empty(INSTANT, [genome(distance_c=fear, wall_c=fear, **falling) for fear in fears]).run(1)
    strengths = [abs(thrust(world, row)) for row in range(len(fears))]
    assert strengths == sorted(strengths) and (strengths[0], strengths[-1]) == pytest.approx((0.2, 2))


@pytest.mark.parametrize(("calm", "strength"), [(0, 0), (-1.5, 0.5), (-3, 1)])
def test_thrust_rises_with_the_fear_above_calm(calm, strength):
    world = empty(INSTANT | {"ship.calm": calm}, genome(strength_b=0.5, share=1))
    assert abs(thrust(world.run(1))) == pytest.approx(strength, abs=1e-5)


@pytest.mark.parametrize(("restless", "strength"), [(False, 0), (True, 0.5)])
def test_a_restless_ship_thrusts_whatever_the_sign_of_its_gene(restless, strength):
    world = empty(INSTANT | {"ship.restless": restless}, genome(strength_c=-0.25, share=1))
    assert abs(thrust(world.run(1))) == pytest.approx(strength, abs=1e-5)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"ship.absolute_headings": True},
        {"planets.most": 30, "ship.thrust_change": 3},
        {"ship.calm": -2, "ship.restless": True, "ship.swerve": 0.25},
    ],
)
def test_every_tick_matches_the_plain_reference(changes):
    world = started({"ship.count": 40} | changes, seed=3)
    compared = crashes = 0
    for _ in range(70):
        planets, trial = reference.planets_of(world), world.trial
        ships = {row: reference.ship_of(world, row) for row in world.ships.flying.nonzero()[0]}
        if world.run(1).trial != trial:
            continue
        moved = reference.next_planets(planets, world.params)
        assert np.array(reference.planets_of(world)) == pytest.approx(np.array(moved), abs=1e-3)
        for row, ship in ships.items():
            genes = world.ships.genes[row]
            fears = [
                threat.fear
                for threat in reference.ranked(reference.threats(ship, genes, planets, world.params))
            ]
            if any(0 < one - other < 1e-4 for one, other in itertools.pairwise(fears[:3])):
                continue  # Single precision may rank these either way.
            expected = reference.next_ship(ship, genes, planets, world.params)
            assert reference.ship_of(world, row) == pytest.approx(expected, abs=1e-3)
            gap = reference.least_gap(ship, expected, planets, moved, world.params)
            assert abs(gap) < 0.01 or world.ships.flying[row] == (gap > 0)
            compared, crashes = compared + 1, crashes + (gap < 0)
    assert compared > 1000 and crashes > 10
