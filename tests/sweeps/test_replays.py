"""Sweeps that start from ticks of a run."""

import csv
from pathlib import Path

import pytest
from support.moths import MothWood
from support.runs import cli, make_run, start, workplace  # noqa: F401

import evolarium
from evolarium.sweeps.shares import share_interval

PLAN = {"start": "run", "start_ticks": [0, 20], "ticks": 40, "replicates": 3}


@pytest.fixture(autouse=True)
def run(workplace):  # noqa: F811
    schedule = [{"tick": 10, "set": {"frost": 0.05}}, {"tick": 30, "set": {"birds": 0.3}}]
    return evolarium.load(make_run("run", MothWood, ticks=35, schedule=schedule))


def sweep(out=None, **more):
    return evolarium.sweep(PLAN | more, out, workers=1).to_pylist()


@pytest.mark.parametrize("keep_runs", [False, True])
def test_each_replay_is_the_fork_with_its_seed_and_settings(run, keep_runs):
    cases = [{"name": "same"}, {"name": "mild", "set": {"frost": 0.05}}]
    rows = sweep("out", vary={"mutation": [0.1, 0.5]}, case=cases, keep_runs=keep_runs)
    assert len({row["digest"] for row in rows if row["start_tick"] == 0}) == 12
    assert {row["seed"] for row in rows} == {2, 3, 4} and {row["tick"] for row in rows} == {40}
    for row in rows:
        changes = {"mutation": row["mutation"]} | ({"frost": 0.05} if row["case"] == "mild" else {})
        fork = run.fork(at=row["start_tick"], seed=row["seed"], params=changes)
        assert fork.step(40 - row["start_tick"]).digest() == row["digest"]
    evolarium.export("out", "stats", "courses.csv")
    courses = list(csv.DictReader(Path("courses.csv").read_text("utf-8-sig").splitlines()))
    assert min(int(row["tick"]) for row in courses if row["start_tick"] == "20") == 20


def test_it_gives_the_share_in_which_something_happened(cli):  # noqa: F811
    Path("plans").mkdir()
    Path("plans/tape.toml").write_text(
        'start = "../run"\nstart_ticks = [0, 35]\nticks = 45\nreplicates = 8\n'
        'until = "moth_gene_darkness > 0.92"'
    )
    shares = cli("sweep plans/tape.toml --out tape --workers 1 --json").json["shares"]
    rows = evolarium.sweep("plans/tape.toml", "tape", workers=1).to_pylist()
    for share in shares:
        own = [row["moth_gene_darkness"] > 0.92 for row in rows if row["start_tick"] == share["start_tick"]]
        assert (share["happened"], share["runs"]) == (sum(own), 8)
        assert share["interval"] == list(share_interval(sum(own), 8))
    assert 0 < sum(share["happened"] for share in shares) < 16
    compared = evolarium.compare("tape", "start_tick", workers=1)
    assert compared["shares"] == shares and compared["comparisons"][0]["mean_b"] == shares[1]["share"]
    assert (
        evolarium.compare("tape", measures="moth_camouflage_score", workers=1)["comparisons"][0]["pairs"] == 8
    )
    page = evolarium.report("tape", "tape.html", workers=1).read_text("utf-8")
    assert "How often it happened again" in page and "start_ticks = [0, 35]" in page


def test_the_interval_is_clopper_and_pearsons():
    assert share_interval(0, 10) == pytest.approx((0, 0.3085), abs=1e-4)
    assert share_interval(7, 20) == pytest.approx((0.1539, 0.5922), abs=1e-4)


def test_replays_are_pooled_from_the_tick_at_which_they_part(run):
    sweep("out", keep_runs=True)
    result = evolarium.verify("out", workers=1)
    assert [test["since"] for test in result["tests"]] == [0, 20] and "share a past" in str(result)
    assert "covers ticks 0 to 40, starting from the real genes" in " ".join(result["notes"])
    forks = [run.fork(at=20, seed=seed).step(20) for seed in (7, 8)]
    assert evolarium.verify([run, *forks], since=20, workers=1)["runs"] == 3
    for runs, since in ((forks, 19), (forks, None), ([forks[0], run.fork(at=10, seed=7).step(30)], 20)):
        with pytest.raises(evolarium.InputError, match="Cannot pool"):
            evolarium.verify(runs, since=since, workers=1)


def test_replays_of_another_run_are_not_mixed_in(run):
    sweep("out")
    Path("run").rename("renamed")
    assert len(sweep("out", start="renamed", replicates=4)) == 8
    with pytest.raises(evolarium.InputError, match="the run or the ticks that it starts from"):
        sweep("out", start=start(MothWood, seed=9).step(35), seeds=[2, 3, 4, 5], replicates=None)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"start": "nowhere"}, "start: .*nowhere"),
        ({"start": "moths"}, "start: .*moths"),
        ({"start": 5}, "Name a run"),
        ({"start_ticks": [0, 36]}, "36, which is past the run's end at tick 35"),
        ({"start_ticks": [5, 5]}, "different ticks"),
        ({"ticks": 20}, "nothing to do"),
        ({"world": "meadow"}, "is a run of moths"),
        ({"preset": "mild"}, "take no preset"),
        ({"params": {"founders": 9}}, "founders"),
        ({"vary": {"sexual": [True, False]}}, "sexual"),
        ({"schedule": [{"tick": 15, "set": {"birds": 0}}]}, "too soon"),
        ({"start": None, "world": "moths"}, "Name it too"),
    ],
)
def test_what_is_wrong_is_named(more, message):
    with pytest.raises(evolarium.InputError, match=message):
        sweep("out", **more)
    assert not Path("out").exists()
