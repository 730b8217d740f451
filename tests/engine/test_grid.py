"""The grid and the queries on it against brute force."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.toy import Dots, Toy, ToyParams

from evolarium import InputError, kit
from evolarium.kit import lanes


def dots(x, y):
    things = Dots("dots", None)
    Toy(ToyParams(), 0).add(things, len(x), x=x, y=y)
    return things


def brute_offsets(space, seekers, targets):
    dx, dy = targets.x - seekers.x[:, None], targets.y - seekers.y[:, None]
    if space.wrap:
        dx, dy = (
            dx - space.width * np.round(dx / space.width),
            dy - space.height * np.round(dy / space.height),
        )
    return dx, dy, np.hypot(dx, dy)


@settings(deadline=None, derandomize=True, max_examples=150)
@given(
    seed=st.integers(0, 999),
    counts=st.tuples(st.integers(0, 60), st.integers(0, 200)),
    radius=st.sampled_from([0.3, 3.1, 12.3, 19.9]),
    wrap=st.booleans(),
    spread=st.sampled_from([1, 0.05]),
    same=st.booleans(),
)
def test_pairs_and_nearest_match_brute_force(seed, counts, radius, wrap, spread, same):
    generator, space = np.random.default_rng(seed), kit.Space(64, 40, wrap=wrap)
    # Whole numbers put things on cell borders, on edges and on top of one another, and keep sums exact.
    seekers, targets = (
        dots(*(np.round(generator.uniform(-spread, spread, n) * side) % (side + 1) for side in (64, 40)))
        for n in counts
    )
    targets = seekers if same else targets
    dx, dy, distance = brute_offsets(space, seekers, targets)
    if same:
        np.fill_diagonal(distance, np.inf)

    pairs = space.pairs(seekers, targets, radius)
    assert sorted(zip(pairs.seeker, pairs.target, strict=True)) == list(
        map(tuple, np.argwhere(distance <= radius))
    )
    assert pairs.dx.tolist() == dx[pairs.seeker, pairs.target].tolist()
    assert pairs.dy.tolist() == dy[pairs.seeker, pairs.target].tolist()

    nearest, least = space.nearest(seekers, targets, radius), distance.min(axis=1, initial=np.inf)
    assert nearest.seeker.tolist() == np.flatnonzero(least <= radius).tolist()
    assert distance[nearest.seeker, nearest.target].tolist() == least[nearest.seeker].tolist()


@kit.kernel
def sum_near(grid, x, y, radius):
    kinds, carried = lanes.full(0), lanes.full(0)
    for band in kit.bands_near(grid, y, radius):
        for slot in kit.slots_near(grid, band, x, radius):
            dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
            near = dx * dx + dy * dy <= radius * radius
            kinds += np.where(near, lanes.load(grid.kind, slot), 0)
            carried += np.where(near, lanes.load(grid.id, slot), 0)
    return lanes.total(kinds), lanes.total(carried)


def test_kinds_and_carried_columns_reach_across_a_corner():
    grid = kit.Grid(100, 100, 10, wrap=True, carry=["id"])
    assert sum_near(grid, 1.0, 1.0, 10.0) == (0, 0)
    grid.fill(dots([50, 2], [50, 2]), dots([50, 50, 99, 99], [50, 1, 99, 1]))
    assert sum_near(grid, 1.0, 1.0, 10.0) == (2, 1 + 2 + 3)


def test_things_at_no_place_are_never_found_and_do_no_harm():
    grid = kit.Grid(100, 100, 10, wrap=True, carry=["id"])
    grid.fill(dots([np.nan, np.inf, -1e30, 1], [1, -np.inf, np.nan, 1]))
    assert sum_near(grid, 1.0, 1.0, 10.0) == (0, 3)
    assert sum_near(grid, np.nan, np.inf, 10.0) == (0, 0)


def test_a_torus_too_small_for_the_radius_is_refused():
    with pytest.raises(InputError, match="too small for a radius of 30"):
        kit.Grid(100, 50, 30, wrap=True)


def test_a_vast_world_gets_larger_cells():
    grid = kit.Grid(1e7, 1e7, 1, carry=["id"])
    grid.fill(dots([5e6, 5e6 + 1, 5e6 + 3], [7, 7, 7]))
    assert sum_near(grid, 5e6, 7.0, 1.0) == (0, 1)


def test_blank_arrays_have_room_for_every_slot_and_are_left_to_the_world():
    toy, grid = Toy(ToyParams(), 1), kit.Grid(100, 100, 10, blank=("mark",))
    toy.add(toy.dots, 300, x=np.linspace(0, 100, 300), y=50)
    slots = grid.fill(toy.dots)
    assert np.count_nonzero(grid.row[:slots] >= 0) == 300
    grid.mark[:slots] = 7
    assert grid.fill(toy.dots) == np.count_nonzero(grid.mark == 7)


@kit.kernel
def announce(grid, x, y, radius):
    kit.look_ahead(grid, lanes.load(x, 0), lanes.load(y, 0), radius)


@kit.kernel
def count_differences(grid, x, y, radius):
    boxes, differences = lanes.scratch(64), 0
    kit.boxes_near(grid, lanes.load(x, 0), lanes.load(y, 0), radius, boxes)
    for lane in range(lanes.WIDTH):
        bands, expected_bands = kit.bands_in(boxes, lane), kit.bands_near(grid, y[lane], radius)
        differences += bands.start != expected_bands.start or bands.stop != expected_bands.stop
        for band in expected_bands:
            slots = kit.slots_in(grid, band, boxes, lane)
            expected = kit.slots_near(grid, band, x[lane], radius)
            differences += slots.start != expected.start or slots.stop != expected.stop
    return differences


def test_sixteen_searches_at_once_have_the_candidates_of_single_ones():
    draws = np.random.default_rng(1)
    edges = [0, 3.3, 7, 13.6, 100, -50, 1e30, -np.inf, np.nan]
    for wrap, cell, radius in ((True, None, 10.3), (False, (3.3, 7), 7.0), (True, (40, 1), 0.0)):
        grid = kit.Grid(100, 100, 10.3, wrap=wrap, cell=cell)
        grid.fill(dots(*draws.uniform(0, 100, (2, 2000))))
        for _ in range(50):
            x, y = draws.choice([*edges, *draws.uniform(0, 100, 9)], (2, 16)).astype(np.float32)
            assert count_differences(grid, x, y, radius) == 0


def test_a_grid_large_enough_to_prefetch_finds_the_same():
    places = np.random.default_rng(1).integers(0, 2000, (2, 450_000))
    things, grid = dots(*places), kit.Grid(2000, 2000, 10, wrap=True, carry=["id"])
    slots = grid.fill(things)
    assert set(grid.row[:slots].tolist()) == {-1, *range(len(things))}
    odd = np.array([0, 2000, -50, 1e30, np.nan], np.float32)
    announce(grid, odd, odd[::-1].copy(), 10.0)
    for x, y in ((0, 0), (1999, 700), (1000, 1000)):
        offsets = (places - [[x], [y]] + 1000) % 2000 - 1000
        near = np.square(offsets).sum(axis=0) <= 9
        assert near.any()
        assert sum_near(grid, float(x), float(y), 3.0) == (0, things.id[near].sum())
