"""The choice of mates, and several random numbers for each id."""

import numpy as np
import pytest

from evolarium import kit


class Frogs(kit.Organisms):
    x, y = kit.Column(), kit.Column()


class Pool(kit.World[kit.Params]):
    frogs = kit.Species("frog", Frogs)


def pool(x):
    world = Pool(kit.Params(), 1)
    world.found(world.frogs, len(x), x=x, y=5)
    return world, world.frogs


def test_a_mates_chance_goes_as_its_weight_however_small_all_weights_are():
    world, frogs = pool(np.zeros(3004))
    log_weights = np.append(np.log([1, 2, 3, 4]) - 5000, np.full(3000, -np.inf))
    choosers = np.arange(4, 1004)
    first, second = kit.choose_mates(world.random, frogs, choosers, lambda one, other: log_weights[other])
    assert np.array_equal(first, choosers)
    assert np.bincount(second) / 1000 == pytest.approx([0.1, 0.2, 0.3, 0.4], abs=0.04)


def test_only_another_within_the_radius_is_chosen_and_one_with_nobody_waits():
    world, frogs = pool([1, 99, 50, 20, 20])
    space = kit.Space(100, 100, wrap=True)
    pairs = kit.choose_mates(world.random, frogs, frogs.x != 99, space=space, radius=5)
    assert np.transpose(pairs).tolist() == [[0, 1], [3, 4], [4, 3]]
    assert np.shape(kit.choose_mates(world.random, frogs, [], space=space, radius=5)) == (2, 0)
    assert np.shape(kit.choose_mates(world.random, frogs, [0], lambda one, other: -np.inf)) == (2, 0)


def test_the_order_of_rows_decides_nothing():
    world, frogs = pool(np.zeros(30))

    def couples():
        return {
            *map(tuple, frogs.id[np.transpose(kit.choose_mates(world.random, frogs, frogs.id < 20))].tolist())
        }

    before = couples()
    frogs.id[:] = frogs.id[::-1].copy()
    assert couples() == before and len({other for _, other in before}) > 10


def test_a_wrong_weight_or_a_radius_with_no_space_is_refused():
    world, frogs = pool([1, 2, 3])
    for weight in (np.nan, np.inf, [1, 2, 3]):
        with pytest.raises(ValueError, match="for each of 2 pairs"):
            kit.choose_mates(world.random, frogs, [0], lambda one, other, weight=weight: weight)
    with pytest.raises(TypeError, match="needs a space"):
        kit.choose_mates(world.random, frogs, [0], radius=5)


def test_each_id_gets_several_numbers_that_begin_with_its_usual_one():
    random, ids = kit.Random(1), np.arange(2000)
    for draw in (random.uniform, random.normal):
        several = draw("luck", ids, each=3)
        assert np.array_equal(several[:, 0], draw("luck", ids))
        assert np.array_equal(several[7], draw("luck", np.array([7]), each=3)[0])
        assert np.corrcoef(several.T) == pytest.approx(np.eye(3), abs=0.08)
    assert random.chance("luck", ids, np.array([0, 1]), each=2).mean(axis=0).tolist() == [0, 1]
