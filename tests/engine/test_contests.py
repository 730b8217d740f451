import numpy as np
import pytest

from evolarium import kit

GENERATOR = np.random.default_rng(1)
IDS, PRIZES = GENERATOR.permutation(500), GENERATOR.integers(0, 90, 500)


def test_each_prize_has_as_many_winners_as_places_whatever_the_order_of_rows():
    places = np.arange(90) % 7
    won = kit.winners(kit.Random(1), "meal", IDS, PRIZES, places[PRIZES])
    assert np.array_equal(np.bincount(PRIZES, won), np.minimum(np.bincount(PRIZES), places))
    backwards = kit.winners(kit.Random(1), "meal", IDS[::-1], PRIZES[::-1], places[PRIZES[::-1]])
    assert np.array_equal(backwards[::-1], won)


def plain_winners(random, ids, prizes, places):
    draws, places = random.uniform("meal", ids), np.broadcast_to(places, ids.shape)
    is_ahead = (prizes[:, None] == prizes) & (draws < draws[:, None]) & (places > 0)
    return is_ahead.sum(axis=1) < places


@pytest.mark.parametrize(
    "prizes",
    [PRIZES, IDS, 0 * PRIZES, PRIZES - 40, PRIZES << 40, PRIZES / 2, PRIZES.astype(np.uint8), PRIZES > 9],
)
def test_any_prizes_and_places_give_the_plain_contests_winners(prizes):
    for places in (0, 1, 200, 1.5, np.inf, IDS % 5 - 1, IDS % 2 == 0):
        won = kit.winners(kit.Random(1), "meal", IDS, prizes, places)
        assert won.tolist() == plain_winners(kit.Random(1), IDS, prizes, places).tolist()


def test_rivals_win_equally_often():
    wins = sum(kit.winners(kit.Random(seed), "meal", [4, 5, 6], [0, 0, 0]) for seed in range(900))
    assert wins == pytest.approx([300] * 3, abs=50)


def test_a_kernel_finds_the_same_winners():
    holders = np.zeros(91, np.int64)
    kit.kernel(kit.award)(kit.Random(1).key("meal"), IDS, PRIZES, holders)
    won = kit.winners(kit.Random(1), "meal", IDS, PRIZES)
    assert sorted(holders[holders >= 0]) == np.flatnonzero(won).tolist() and holders[90] == -1


def test_nobody_may_enter_and_shapes_must_agree():
    assert kit.winners(kit.Random(1), "meal", IDS[:0], PRIZES[:0]).tolist() == []
    with pytest.raises(ValueError, match="each of 500 ids"):
        kit.winners(kit.Random(1), "meal", IDS, PRIZES[:3])
