import itertools

import numpy as np
import pytest
from scipy import stats

from evolarium.evidence.measuring import drops_needed
from evolarium.evidence.phrases import chance, figure, interval
from evolarium.evidence.verdict_text import Context, _effect
from evolarium.significance import Estimate, GeneDrop, drop_interval, holm, pooled_p


def drop(real, *neutral):
    return GeneDrop(real, np.array(neutral, float))


def test_one_run_counts_the_drops_that_do_at_least_as_well():
    assert pooled_p([drop(5, 1, 2, 5, 9)]) == 3 / 5
    assert pooled_p([drop(5, 1, 2, 5, 9)], higher_is_better=False) == 4 / 5
    assert pooled_p([drop(5, 5, 5)]) == 1


def test_several_runs_agree_with_counting_every_pick():
    runs = [drop(3, 1, 2, 4), drop(10, 7, 12, 9), drop(0, 0, -1, -2)]
    picks = itertools.product(*([run.real, *run.neutral] for run in runs))
    assert pooled_p(runs) == pytest.approx(np.mean([sum(pick) >= 13 for pick in picks]), abs=0.015)


@pytest.mark.parametrize("runs", [1, 3])
def test_a_score_that_is_no_number_is_no_evidence(runs):
    assert pooled_p([drop(np.nan, *range(19))] * runs) == 1


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.005]) == [0.06, 0.03, 0.06, 0.02]
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []


@pytest.mark.parametrize(("tests", "runs"), list(itertools.product([1, 2, 3, 6], [1, 2, 3, 10])))
def test_a_corrected_p_can_reach_one_in_a_hundred(tests, runs):
    best = pooled_p([drop(1, *[0] * drops_needed(tests, runs))] * runs)
    assert max(holm([best] * tests)) <= 0.01


@pytest.mark.parametrize("runs", [1, 3])
def test_the_drops_interval_ends_where_their_test_changes_its_mind(runs):
    generator = np.random.default_rng(runs)
    drops = [drop(generator.normal(2), *generator.normal(size=99)) for _ in range(runs)]
    low, high = drop_interval(drops, 0.05, 0.01)

    def p(effect, is_higher):
        return pooled_p([GeneDrop(real - effect, neutral) for real, neutral in drops], is_higher)

    assert p(low - 1e-9, True) <= 0.05 < p(low + 1e-9, True)
    assert p(high + 1e-9, False) <= 0.01 < p(high - 1e-9, False)


def test_estimates_agree_with_scipy():
    one, other = np.array([3, 5, 10.0]), np.array([1, 2, 2.5, 4, 1])
    expected = stats.ttest_1samp(one, 0)
    assert Estimate.of([one]).interval() == pytest.approx(expected.confidence_interval())
    assert Estimate.of([one]).p() == pytest.approx(expected.pvalue)
    assert Estimate.of([one, other]).p() == pytest.approx(
        stats.ttest_ind(one, -other, equal_var=False).pvalue
    )
    assert (Estimate.of([[2, 2]]).p(), Estimate.of([[0, 0]]).p()) == (0, 1)


def test_the_end_of_an_interval_keeps_its_sign():
    assert interval([0.0031, 0.41], 0.8) == "0.0031 to 0.41" and interval([0, 0.41], 0.8) == "0.00 to 0.41"


def test_figures():
    values = (1142.4, 27.44, 0.8324, 0, -0.5, None, 3e-7)
    assert list(map(figure, values)) == ["1,142", "27.4", "0.83", "0", "-0.50", "–", "3e-07"]
    assert figure(-0.001, beside=0.8) == "0.00"
    assert list(map(chance, (0.0001, 0.005, 0.05, 0.05004, 0.5, 1))) == [
        *("0.0001", "0.005", "0.05", "0.051", "0.5", "1")
    ]


@pytest.mark.parametrize(("effect", "words"), [(-0.0031, "worse by 0.0031 "), (0.031, "better by 0.03 ")])
def test_a_small_difference_is_not_rounded_to_nothing(effect, words):
    test = {"evolved": 0.55, "neutral": 0.55 - effect, "effect": effect, "interval": [-0.2, 0.2]}
    assert words in _effect(test | {"higher_is_better": True, "by_run": [], "unit": "seeds"}, Context("mice"))
