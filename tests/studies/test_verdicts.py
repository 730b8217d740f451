import itertools

import numpy as np
import pytest
from scipy import stats

from evolarium.significance import GeneDrop, pooled_p
from evolarium.studies.sentences import chance, figure
from evolarium.studies.verdicts import drops_needed, effect_interval, holm
from evolarium.studies.wording import Context, _effect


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


def test_intervals():
    assert effect_interval([drop(300, *range(201))]) == pytest.approx([105, 295])
    runs = [drop(real, 0, 2) for real in (4, 6, 11)]
    assert effect_interval(runs) == pytest.approx(stats.ttest_1samp([3, 5, 10], 0).confidence_interval())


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
