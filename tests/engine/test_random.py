import numpy as np
import pytest
from scipy import stats

from evolarium.compiler.kernels import kernel
from evolarium.engine.random import Random, make_key, philox, uniform


@kernel
def compiled_philox(key, low, high):
    return philox(key, low, high)


# The known answers published with Random123: counter, key, result.
@pytest.mark.parametrize(
    ("counter", "key", "expected"),
    [
        ([0] * 4, [0] * 2, [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
        ([0xFFFFFFFF] * 4, [0xFFFFFFFF] * 2, [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
        (
            [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
            [0xA4093822, 0x299F31D0],
            [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
        ),
    ],
)
@pytest.mark.parametrize("generator", [philox, compiled_philox])
def test_philox_gives_the_published_answers(generator, counter, key, expected):
    pairs = np.array(key + counter, "<u4").view("<u8")
    assert np.array(generator(*pairs), "<u8").view("<u4").tolist() == expected


def test_a_number_follows_the_id_and_not_its_position():
    random, ids = Random(1), np.array([5, 2**40, 7])
    assert random.uniform("a", ids).tolist() == random.uniform("a", ids[::-1])[::-1].tolist()
    assert random.uniform("a", ids)[1] == uniform(random.key("a"), 2**40, 0)


@pytest.mark.parametrize("count", [0, 1, 2, 37, 38])
def test_draws_for_many_ids_are_those_made_one_by_one(count):
    random, ids = Random(1), 2**31 + 7 * np.arange(count)
    plain = [uniform(random.key("a"), identity, 0) for identity in ids]
    assert random.uniform("a", ids).tolist() == plain == random.uniform("a", ids, each=2)[:, 0].tolist()


def test_seed_tick_and_purpose_each_change_the_key():
    keys = {
        make_key(seed, tick, purpose) for seed in (0, 1, 2**40) for tick in (0, 1, 2**40) for purpose in "ab"
    }
    assert len(keys) == 18


def test_draws_have_their_distributions():
    random = Random(3)
    assert stats.kstest(random.uniform("u", 20_000, -2, 4), stats.uniform(-2, 6).cdf).pvalue > 0.001
    assert stats.kstest(random.normal("n", 20_000, 1, 3), stats.norm(1, 3).cdf).pvalue > 0.001
    assert random.chance("c", 20_000, 0.2).mean() == pytest.approx(0.2, abs=0.01)
    assert sorted(random.order("o", 50)) == list(range(50)) != random.order("o", 50).tolist()


def test_rounding_keeps_a_rate_on_average():
    counts = [Random(seed).round("food", 1.25) for seed in range(4000)]
    assert set(counts) == {1, 2}
    assert np.mean(counts) == pytest.approx(1.25, abs=0.03)
