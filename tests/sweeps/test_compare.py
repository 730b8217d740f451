# ruff: noqa: F811
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy import stats
from support import finches
from support.finches import Finches
from support.runs import cli, workplace  # noqa: F401

import evolarium
from evolarium import InputError
from evolarium.plugins import registry
from evolarium.sweeps.paired import paired_test

BEAK, SCORE = "finch_gene_beak", "finch_cracking_score"


def swept(vary, replicates=8, world=Finches, **more):
    evolarium.sweep({"world": world, "replicates": replicates, "vary": vary} | more, "out", workers=1)
    return pq.read_table("out/results.parquet")


def compared(by=None, **options):
    return evolarium.compare("out", by, workers=1, **options)


def by_scipy(a, b):
    exact = stats.permutation_test(
        (b, a), lambda x, y, axis: np.mean(x - y, axis), permutation_type="samples", n_resamples=np.inf
    )
    low, high = stats.ttest_rel(b, a).confidence_interval()
    if exact.pvalue > 0.05:
        low, high = min(low, 0), max(high, 0)
    return exact.statistic, low, high, exact.pvalue


@pytest.mark.parametrize("pairs", [2, 5, 9])
@pytest.mark.parametrize("ties", [False, True])
def test_the_paired_test_agrees_with_scipy(pairs, ties):
    generator = np.random.default_rng(pairs)
    a, b = generator.integers(0, 4, (2, pairs)) if ties else generator.normal(size=(2, pairs))
    test = paired_test([*a, np.nan], [*(b + 1), 0])
    assert (test.difference, *test.interval, test.p) == pytest.approx(by_scipy(a, b + 1))
    assert test.pairs == pairs


@pytest.mark.parametrize(("pairs", "tolerance"), [(32, 1e-9), (60, 0.015)])
def test_differences_of_one_size_give_the_sign_test(pairs, tolerance):
    wins = pairs // 2 + 6
    p = paired_test(np.zeros(pairs), np.where(np.arange(pairs) < wins, 0.1, -0.1)).p
    assert p == pytest.approx(stats.binomtest(wins, pairs).pvalue, abs=tolerance)


def test_too_little_to_test():
    assert paired_test([], []) == (0, None, None, 1)
    assert paired_test([1], [3]) == (1, 2, None, 1)
    assert paired_test([1, 2], [1, 2]) == (2, 0, [0, 0], 1)


def test_it_agrees_with_scipy_on_the_exported_rows(cli):
    beaks = swept({"advantage": [0, 20, 1]}, 9)[BEAK].to_numpy().reshape(3, 9)
    found = cli(f"compare out --by Advantage --measure {BEAK} --json").json["comparisons"]
    assert [(one["a"], one["b"], one["pairs"]) for one in found] == [(0, 20, 9), (0, 1, 9), (20, 1, 9)]
    for one, (a, b) in zip(found, [(0, 1), (0, 2), (1, 2)], strict=True):
        assert (one["difference"], *one["interval"], one["p"]) == pytest.approx(by_scipy(beaks[a], beaks[b]))
        assert (one["verdict"] == "different") == (one["p_adjusted"] <= 0.05)
    assert min(one["p_adjusted"] for one in found) == pytest.approx(3 * min(one["p"] for one in found))
    assert f"With advantage = 20, {BEAK} is higher than with advantage = 0" in found[0]["sentence"]


def test_other_keys_are_averaged_within_a_seed_or_held():
    beaks = swept({"weather": [1, 2], "advantage": [0, 9]}, 4)[BEAK].to_numpy().reshape(2, 2, 4)
    averaged, held = compared("advantage", measures=BEAK), compared(measures=BEAK, where={"weather": "2"})
    for document, sides in ((averaged, beaks.mean(axis=0)), (held, beaks[1])):
        [one] = document["comparisons"]
        assert (one["difference"], *one["interval"], one["p"]) == pytest.approx(by_scipy(*sides))
    assert "averaged over weather" in str(averaged) and "with weather = 2" in str(held)
    assert "That takes 6 pairs" in " ".join(held["notes"])


def test_a_setting_that_changes_only_the_assay_makes_no_difference_in_the_common_arena():
    own = swept({"bounty": [2, 4]})[SCORE].to_numpy().reshape(2, 8)
    assert own[1] == pytest.approx(2 * own[0])
    usual, rich = compared(), compared(arena={"bounty": 8}, measures=SCORE)
    assert (usual["arena"], rich["arena"]) == ({"bounty": 1}, {"bounty": 8})
    assert "common arena, which has bounty = 8" in rich["notes"][0]
    for document, bounty in ((usual, 1), (rich, 8)):
        one = document["comparisons"][0]
        assert (one["measure"], one["difference"], one["verdict"]) == (SCORE, 0, "not shown")
        assert [pair["b"] for pair in one["by_seed"]] == pytest.approx(own[0] / 2 * bounty)


def test_cases_are_compared_on_any_assay_and_the_arena_keeps_what_they_share():
    cases = [{"name": "calm"}, {"name": "hard", "set": {"advantage": 20}}]
    songs = swept({}, case=cases, params={"bounty": 7})["finch_gene_song0"].to_numpy().reshape(2, 8)
    document = compared("case", measures=[SCORE, "finch_singing_score"])
    cracking, singing = document["comparisons"]
    assert (cracking["a"], cracking["b"], cracking["mean_b"] > 5) == ("calm", "hard", True)
    assert singing["difference"] == pytest.approx(np.mean(songs[1] - songs[0]), abs=1e-6)
    assert document["arena"] == {"advantage": 0}


def test_prey_in_the_common_arena_come_from_every_setting():
    class Rivals(Finches):
        name = "rivals"
        assays = [
            evolarium.kit.Assay("rivalry", "finch", lambda _, arena: arena.residents["finch"][:, 0].mean())
        ]

    results = swept({"advantage": [0, 20]}, 3, Rivals)
    [one] = compared(measures="finch_rivalry_score")["comparisons"]
    assert (one["difference"], one["mean_a"]) == (0, pytest.approx(results[BEAK].to_numpy().mean()))


def test_extinct_and_failed_runs_are_counted_and_named():
    swept({}, case=[{"name": "a", "set": {"broken": 1}}, {"name": "b", "set": {"doomed": 3}}])
    document = compared()
    score, population = document["comparisons"]
    assert (score["pairs"], population["pairs"], population["difference"]) == (6, 7, pytest.approx(-20 / 7))
    assert score["left_out"] == [
        {"seed": 1, "setting": {"case": "a"}, "reason": "failed"},
        {"seed": 3, "setting": {"case": "b"}, "reason": "extinct"},
    ]
    assert "1 run in which the species died out (seed 3 with b)" in score["sentence"]
    assert "The finch population ended at 0 in 1 run (seed 3 with b)." in document["notes"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "Say which to compare with --by"),
        ("--by wether", "Did you mean 'weather'"),
        ("--by weather --measure finch_gene_bek", f"Did you mean '{BEAK}'"),
        ("--by weather --measure digest", "Unknown measure 'digest'"),
        ("--by broken", "no seed in common"),
        ("--by weather --where weather=1", "a comparison takes two"),
        ("--by weather --where broken=7", "no runs with broken = '7'. Choose from: 0, 99"),
        ("--by weather --arena bounty", "--arena takes KEY=VALUE"),
        ("--by weather --arena bonty=1", "Did you mean 'bounty'"),
        ("--by weather --arena songs=2", "genomes of different sizes"),
        ("--by weather --arena bounty=1 --measure finch", "An arena is for an assay's score"),
    ],
)
def test_a_wrong_comparison_names_its_cause(cli, options, cause):
    swept({"weather": [1, 2], "broken": [0, 99]}, 2, ticks=1)
    result = cli(f"compare out --workers 1 {options}")
    assert (result.status, cause in result.err) == (2, True), result.err


def test_there_must_be_a_sweep_with_two_settings():
    with pytest.raises(InputError, match="out does not exist"):
        compared()
    swept({}, 1)
    with pytest.raises(InputError, match="one setting"):
        compared()


def test_scores_need_the_world_that_ran(cli):
    world = Path("world.py")
    world.write_text(Path(finches.__file__).read_text())
    swept({"weather": [1, 2]}, 2, world)
    registry._registered.clear()
    document = cli("compare out --json").json
    assert [one["measure"] for one in document["comparisons"]] == ["finch"]
    assert "add --plugin" in document["notes"][-1]
    world.write_text(world.read_text().replace("bounty * ", "bounty + "))
    assert "have changed since" in cli(f"compare out --measure {SCORE} --plugin world.py").err


def test_an_interval_is_clear_of_zero_just_where_the_swaps_show_a_difference():
    generator, seen = np.random.default_rng(0), set()
    for pairs in [3, 6, 8, 12] * 100:
        differences = generator.choice([-1, 1]) * (generator.lognormal(0, 1.5, pairs) - 0.3)
        test = paired_test(np.zeros(pairs), differences)
        low, high = test.interval
        assert (low > 0 or high < 0) == (test.p <= 0.05) and low <= test.difference <= high
        seen.add((test.p <= 0.05, stats.ttest_1samp(differences, 0).pvalue <= 0.05))
    assert len(seen) == 4


def test_a_difference_that_the_correction_takes_away_has_an_interval_that_reaches_zero():
    swept({"advantage": [0, 100]}, 6)
    [alone] = compared(measures=[BEAK])["comparisons"]
    corrected, _ = compared(measures=[BEAK, "finch_gene_song0"])["comparisons"]
    assert alone["verdict"] == "different" and alone["interval"][0] > 0
    assert corrected["verdict"] == "not shown" and corrected["interval"] == [0, alone["interval"][1]]


def test_the_interval_holds_over_arenas():
    """An arena favours deep beaks or shallow ones by luck, and neither on average."""

    def fickle(genomes, arena):
        return float(evolarium.kit.Random(arena.seed).normal("taste", 1)[0] * genomes[:, 0].mean())

    world = type(
        "Fickle", (Finches,), {"name": "fickle", "assays": [evolarium.kit.Assay("luck", "finch", fickle)]}
    )
    swept({"advantage": [0, 100]}, 12, world)
    [one] = compared(measures=["finch_luck_score"])["comparisons"]
    assert one["verdict"] == "not shown" and {pair["b"] > 0 for pair in one["by_seed"]} == {True, False}


def test_a_second_look_says_so():
    swept({"advantage": [0, 100]}, 5)
    for _ in range(2):
        first = compared(measures=[BEAK])
        assert first["look"] == 1 and "look" not in str(first)
    swept({"advantage": [0, 100]}, 6)
    second = compared(measures=[BEAK])
    assert second["look"] == 2 and "a second look" in second["notes"][0]
    assert "there were 10 of them" in second["notes"][0] and f"{BEAK} is in doubt" in second["notes"][0]
