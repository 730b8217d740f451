"""Intervals and comparisons hold for the population, and agree with the verdict beside them."""

from dataclasses import replace

import numpy as np
import pytest
from support.cells import cells, only_test, verify
from support.runs import workplace  # noqa: F401

from evolarium import kit
from evolarium.arenas.arena import FIRST_ARENA_SEED
from evolarium.evidence.effect import Effect
from evolarium.significance import GeneDrop

SELECTING = {"genes": 4, "mutation": 0.05, "advantage": 5}


def luck(role, arena):
    return float(kit.Random(arena.seed).uniform(role, 1, 0, 2)[0])


def quality(score, **details):
    return kit.Assay(
        "quality", "cell", lambda genomes, arena: score(genomes[:, :-1].mean(), arena), **details
    )


def test_the_interval_covers_the_effect_over_arenas_that_differ():
    """Chance inheritance gives 0.5, and an arena multiplies the score by 1 on average."""
    assay, covered = quality(lambda mean, arena: mean * (2 * luck("reward", arena) - 1)), 0
    for seed in range(60):
        simulation = cells(12, seed, size=200, sexual=True, **SELECTING)
        low, high = only_test(simulation, assays=assay)["interval"]
        covered += low <= simulation.world.cells.genes[:, :-1].mean() - 0.5 <= high
    assert covered >= 51


@pytest.mark.parametrize("runs", [1, 2, 5])
def test_verdict_and_interval_agree(runs):
    """Selection is weak, so that many results are close, and the second test makes some fail."""
    seen = set()
    for seed in range(0, 100, 5):
        options = SELECTING | {"advantage": 0.6 / runs, "noise": 0.02}
        simulations = [cells(seed=seed + number, **options) for number in range(runs)]
        for test in verify(simulations, assays=["quality", "level"])["tests"]:
            low, high = test["interval"]
            is_clear = low > 0 or (high < 0 and test["higher_is_better"] is None)
            assert is_clear == (test["verdict"] == "selected") == (test["p_adjusted"] <= 0.05)
            assert low <= test["effect"] <= high
            seen.add(test["verdict"])
    assert seen == {"selected", "not shown"}


def test_a_narrow_selected_has_an_interval_over_zero():
    drops = [GeneDrop(190.5, np.arange(199.0))]
    (low, high), _ = Effect(drops, [[80, 90, 100, 95]], True, 9999).interval(is_selected=True)
    assert (low, high) == (1.5, 189.5)


def test_a_lead_in_one_arena_alone_is_not_selection():
    assay = quality(lambda mean, arena: mean if arena.seed == FIRST_ARENA_SEED else luck(str(mean), arena))
    tests = [only_test(cells(seed=seed, **SELECTING), assays=assay) for seed in range(3)]
    for test in tests:
        assert test["p"] <= 0.05 < test["p_adjusted"] == test["p_trials"] and test["interval"][0] < 0
        assert test["verdict"] == "not shown" and "the luck of the sample and the arena" in test["sentence"]


def test_a_few_runs_that_differ_speak_only_for_themselves():
    drops = [GeneDrop(real, np.linspace(-1, 1, 99)) for real in (3, 30)]
    effect = Effect(drops, [[2.9, 3.1], [29, 31]], True, 9999)
    (low, high), is_general = effect.interval(is_selected=True)
    assert 0 < low < 16.5 < high and not is_general
    test = only_test([cells(seed=seed, **SELECTING) for seed in range(8)])
    assert test["holds_for_other_runs"] and "too few" not in test["sentence"]


@pytest.mark.parametrize("runs", [1, 5])
def test_an_equal_rival_is_seldom_called_different(runs):
    assay = quality(
        lambda mean, arena: luck(str(mean), arena),
        yardsticks={"an equal": lambda arena: luck("script", arena), "the best": lambda arena: 9.0},
        knockouts={"no change": lambda genomes, arena: luck(f"numb {genomes.sum()}", arena)},
    )
    said = []
    for seed in range(0, 100, 5):
        test = only_test([cells(5, seed + number) for number in range(runs)], assays=assay)
        equal, best, numb = test["comparisons"]
        assert best["verdict"] == "different" and best["interval"][1] < 0 and numb["type"] == "knockout"
        assert ("not shown to differ from “an equal”" in test["sentence"]) == (
            equal["verdict"] == "not shown"
        )
        assert ("not shown to differ with no change" in test["sentence"]) == (numb["verdict"] == "not shown")
        said += [equal["verdict"], numb["verdict"]]
    assert said.count("different") <= 5


def test_where_lower_is_better_a_lower_score_beats_a_yardstick():
    flaws = quality(lambda mean, arena: 1 - mean, higher_is_better=False, yardsticks={"a": lambda arena: 1.0})
    flaws = replace(flaws, knockouts={"luck": lambda genomes, arena: 0.0})
    sentence = only_test(cells(**SELECTING), assays=flaws)["sentence"]
    assert "They beat “a”" in sentence and "do better with luck" in sentence


def test_an_assay_gains_nothing_from_the_real_samples_relatives_among_the_residents():
    def likeness(genomes, arena):
        return -float(abs(genomes.mean(axis=0) - arena.residents["cell"].mean(axis=0)).sum())

    drifted = cells(30, 1, genes=8, mutation=0.05, advantage=0)
    test = only_test(drifted, assays=kit.Assay("likeness", "cell", likeness))
    assert (test["verdict"], test["effect"]) == ("not shown", 0)
