from types import SimpleNamespace

import numpy as np
import pytest

from evolarium.kit import Space

WIDTH, HEIGHT = 100.0, 40.0


def scattered(count, seed):
    x, y = np.random.default_rng(seed).random((2, count), np.float32)
    return SimpleNamespace(x=x * WIDTH, y=y * HEIGHT)


def offsets(seekers, targets, wrap):
    dx, dy = targets.x - seekers.x[:, None], targets.y - seekers.y[:, None]
    if wrap:
        dx, dy = dx - WIDTH * np.round(dx / WIDTH), dy - HEIGHT * np.round(dy / HEIGHT)
    return dx, dy


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("radius", [0, 3, 19, 20, 45, np.inf])
@pytest.mark.parametrize("targets", [None, 0, 1, 70])
def test_queries_match_brute_force(wrap, radius, targets):
    seekers = scattered(50, 1)
    others = seekers if targets is None else scattered(targets, 2)
    dx, dy = offsets(seekers, others, wrap)
    distance = np.hypot(dx, dy)
    if others is seekers:
        np.fill_diagonal(distance, np.nan)
    near = distance <= radius
    space = Space(WIDTH, HEIGHT, wrap=wrap)

    pairs = space.pairs(seekers, others, radius)
    assert sorted(zip(pairs.seeker, pairs.target, strict=True)) == list(zip(*near.nonzero(), strict=True))
    assert pairs.dx == pytest.approx(dx[pairs.seeker, pairs.target], abs=1e-4)
    assert pairs.dy == pytest.approx(dy[pairs.seeker, pairs.target], abs=1e-4)

    nearest = space.nearest(seekers, others, radius)
    assert nearest.seeker.tolist() == near.any(axis=1).nonzero()[0].tolist()
    assert nearest.target.tolist() == [np.nanargmin(distance[row]) for row in nearest.seeker]


@pytest.mark.parametrize(("wrap", "expected"), [(False, [0, 50, 100]), (True, [95, 50, 5])])
def test_confine_brings_strays_back(wrap, expected):
    things = SimpleNamespace(x=np.array([-5.0, 50, 105]), y=np.zeros(3))
    Space(WIDTH, HEIGHT, wrap=wrap).confine(things)
    assert things.x.tolist() == expected


@pytest.mark.parametrize("side", [100, 0.3, np.sqrt(7000)])
def test_on_a_torus_nobody_ends_on_the_far_edge(side):
    things = SimpleNamespace(x=np.array([-1e-9, side, -1e-30], np.float32), y=np.full(3, -1e-20))
    Space(side, side, wrap=True).confine(things)
    assert all(0 <= place < side for place in [*things.x.tolist(), *things.y.tolist()])


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("largest", [9, 19, 60])
def test_each_seeker_may_have_a_radius_of_its_own(wrap, largest):
    seekers, targets, radii = scattered(50, 1), scattered(70, 2), np.linspace(0, largest, 50)
    distance = np.hypot(*offsets(seekers, targets, wrap))
    near, space = distance <= radii[:, None], Space(WIDTH, HEIGHT, wrap=wrap)
    pairs, nearest = space.pairs(seekers, targets, radii), space.nearest(seekers, targets, radii)
    assert sorted(zip(pairs.seeker, pairs.target, strict=True)) == list(zip(*near.nonzero(), strict=True))
    assert nearest.target.tolist() == distance.argmin(axis=1)[near.any(axis=1)].tolist()


def test_arrays_of_different_lengths_are_refused():
    space, whole, ragged = Space(WIDTH, HEIGHT), scattered(9, 1), SimpleNamespace(x=np.ones(9), y=np.ones(2))
    for arguments in ((whole, ragged, 5), (ragged, whole, 5), (whole, whole, np.ones(2))):
        with pytest.raises(ValueError, match=r"one length|each of 9"):
            space.pairs(*arguments)
