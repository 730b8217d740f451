"""What a verdict may say: whether the score rose, and whose score it is."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from support.cells import cells, only_test, verify
from support.moths import CAMOUFLAGE, MothWood
from support.runs import start, workplace  # noqa: F401

from evolarium import kit
from evolarium.evidence.trials import LOOKS, Difference, pooled_difference

PERFECT = np.ones((1, 11))
DECAYING = {"founders": PERFECT, "genes": 10, "mutation": 0.02}


def mean_gene(genomes, arena):
    return genomes[:, :-1].mean()


def opening(test):
    return test["sentence"].split(". ")[0]


def test_a_rise_by_selection_is_an_improvement():
    test = only_test(cells(genes=3, advantage=5, mutation=0.02))
    assert (test["verdict"], test["change"]) == ("selected", "improved")
    assert opening(test) == "Selection improved the cells' quality"
    low, high = test["change_interval"]
    assert 0 < low < test["after"] - test["before"] < high and test["before"] == pytest.approx(0.5, abs=0.06)


def test_perfect_genes_that_decay_have_declined():
    test = only_test(cells(150, advantage=100, **DECAYING))
    assert (test["verdict"], test["change"], test["before"]) == ("selected", "declined", 1)
    assert opening(test) == "The cells' quality fell, though less than by chance"
    assert "improved" not in test["sentence"] and "among the founders" in test["sentence"]


def test_a_score_that_selection_holds_is_maintained():
    is_good = kit.Assay("health", "cell", lambda genomes, arena: float(mean_gene(genomes, arena) > 0.7))
    test = only_test(
        cells(200, advantage=100, size=300, sexual=True, **DECAYING | {"mutation": 0.01}), assays=is_good
    )
    assert (test["verdict"], test["change"], test["change_interval"]) == ("selected", "maintained", [0, 0])
    assert opening(test) == "Selection kept up the cells' health; no rise is shown"


@pytest.mark.parametrize(
    ("founders", "advantage", "change", "words"),
    [
        (PERFECT, 0, "declined", "fell, and chance could have done that"),
        (PERFECT * 0, 0, "improved", "rose, but chance could have done that"),
        (PERFECT / 2, -0.9, "declined", "fell, and chance inheritance does better"),
    ],
)
def test_without_selection_it_says_what_happened(founders, advantage, change, words):
    options = DECAYING | {"founders": founders, "advantage": advantage, "size": 300}
    test = only_test([cells(40, seed, **options) for seed in range(5)])
    assert (test["verdict"], test["change"], opening(test)) == (
        "not shown",
        change,
        f"The cells' quality {words}",
    )


def test_where_lower_is_better_a_rise_is_a_decline():
    flaws = kit.Assay("flaws", "cell", lambda *given: 1 - mean_gene(*given), higher_is_better=False)
    test = only_test(cells(150, advantage=100, **DECAYING), assays=flaws)
    assert test["change"] == "declined" and test["after"] > test["before"] and "got worse" in opening(test)


@pytest.mark.parametrize(("advantage", "deed"), [(5, "raised"), (-0.9, "lowered")])
def test_a_two_sided_assay_finds_either_way(advantage, deed):
    test = only_test(cells(genes=5, advantage=advantage, mutation=0.02, sexual=True), assays="level")
    assert (test["verdict"], test["p"], test["change"]) == ("selected", 0.01, "improved")
    assert opening(test) == f"Selection {deed} the cells' level"
    assert not {"better", "worse", "improved"} & set(test["sentence"].split())


def test_the_order_of_a_sum_is_no_change():
    copies = np.random.default_rng(0).random((7, 2))
    world = type("Still", (MothWood,), {"name": "still", "step": one_copy_each})
    test = only_test(start(world, params={"founders": 7}, genes={"moth": copies}).step(3))
    assert test["change"] == "maintained" and "showed no clear change" in opening(test)
    assert opening(test).endswith("and no effect of selection is shown")


def one_copy_each(self):
    parents = np.arange(len(self.moths))
    self.breed(self.moths, parents, mutate=False)
    self.remove(self.moths, parents)


def test_founders_that_cannot_be_scored_give_no_change():
    picky = replace(
        CAMOUFLAGE, score=lambda genomes, arena: genomes[:, 0].mean() if genomes.any() else np.nan
    )
    test = only_test(start(MothWood, genes={"moth": [[0, 0]]}).step(100), assays=picky)
    assert (test["verdict"], test["change"]) == ("selected", None) and "improved" not in test["sentence"]


def test_the_two_looks_share_one_chance_in_twenty():
    assert sum(2 * stats.t.sf(t, pairs - 1) for pairs, t in LOOKS.items()) == pytest.approx(0.05, abs=1e-4)


def test_runs_are_the_unit_unless_a_few_all_agree():
    def rises(*sizes):
        return [Difference(1, 1 + size, (size - 0.5, size + 0.5), 4) for size in sizes]

    assert pooled_difference(rises(1, 2, 3)).interval == (0.5, 3.5)
    for sizes in ((0.2, 2, 3), (5, 5.1, 5.3)):
        expected = stats.ttest_1samp(sizes, 0).confidence_interval()
        assert pooled_difference(rises(*sizes)).interval == pytest.approx(expected)


def test_the_sentence_names_who_was_scored():
    simulation = start(MothWood).step(50)
    best = replace(CAMOUFLAGE, sample_size=1, choose=lambda world: world.moths.genes[:, 0].argmax()[None])
    for assay, words in [
        (CAMOUFLAGE, "A random 20 of the 60 living moths score"),
        (replace(CAMOUFLAGE, sample_size=99), "The 60 living moths score"),
        (best, "The moth that the assay picks scores"),
        (
            replace(best, chosen="the champion", against="owls"),
            "The champion scores 1.00 darkness against owls",
        ),
        (replace(best, chosen="the champion"), "among the founders and 1.00 for the champion,"),
    ]:
        assert words in only_test(simulation, assays=assay)["sentence"]
    pooled = only_test(MothWood, seeds="1..20", params={"founders": 4, "frost": 0.25}, ticks=30)
    assert pooled["scored"] == "random samples of the living moths (or else the last to die)"


def test_a_takeover_asks_for_more_runs():
    assert "more runs, not longer" in " ".join(verify(cells(200, size=20))["notes"])
    assert not verify(cells(3))["notes"]
