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
