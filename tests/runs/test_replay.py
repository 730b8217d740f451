"""A replayed tick is the tick that happened, or it is refused."""

import shutil
from pathlib import Path

import pytest
from support.meadow import Meadow
from support.moths import MothWood
from support.runs import assert_same_past, make_run, start

import evolarium
from evolarium import InputError, kit
from evolarium.runs import replay
from evolarium.runs.events import Change, Press
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.folder.writer import Run, branch
from evolarium.runs.record import ReplayError
from evolarium.settings.settings import Length

RUN = Path("run")
MINE = "--plugin mine.py"


def edit(old, new):
    text = Path("mine.py").read_text()
    assert old in text
    Path("mine.py").write_text(text.replace(old, new))


@pytest.fixture
def mine(cli):
    """A run of the starter world, to tick 60."""
    cli("new mine.py")
    return cli("run mine.py --seed 1 --ticks 60 --set scale=0.2 --out run --json").json


def test_after_an_edit_a_tick_between_checkpoints_is_refused_and_the_run_goes_on(cli, mine):
    edit("energy -= 0.01", "energy -= 0.03")
    for command in ("fork run --at 59 --out fork", "record run --from 59 -o a.png", "verify run --since 59"):
        refusal = cli(f"{command} {MINE}")
        assert refusal.status == 2 and "other code" in refusal.err and "tick 0 or 60" in refusal.err
    assert not Path("fork").exists()
    assert cli(f"fork run --at 60 --out fork {MINE} --json").json["digest"] == mine["digest"]
    resumed = cli(f"resume run --ticks 90 {MINE} --json")
    assert resumed.json["tick"] == 90 and "has changed since this run was saved at tick 60" in resumed.err
    assert "changed at tick 60" in cli(f"export run stats -o a.csv {MINE}").err
    later = cli(f"fork run --at 75 --out later {MINE} --json")
    assert later.json["digest"] == cli(f"resume fork --ticks 75 {MINE} --json").json["digest"]
    rerun = cli(f"rerun run {MINE}")
    assert rerun.status == 1 and "changed at tick 60" in rerun.err.splitlines()[-1]


def test_a_verdict_says_that_the_rules_changed(monkeypatch):
    make_run(world=MothWood, ticks=20)
    monkeypatch.setattr(MothWood, "rules_version", 2)
    assert "changed at tick 20" in " ".join(evolarium.verify(RUN, workers=1)["notes"])


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("# All that lasts", "\n\n    # Everything that lasts", False),
        ('"#0b2230"', '"#000000"', False),
        ("pond.run(100)", "pond.run(50)", False),
        ("kit.param(25.0", "kit.param(30.0", True),
        ("eaten.target, 0.5", "eaten.target, 0.6", True),
        ("nudge_by=0.2", "nudge_by=0.3", True),
        ("default=1.0", "default=1.5", True),
    ],
)
def test_only_an_edit_that_can_bear_on_the_rules_counts(cli, mine, old, new, counts):
    edit(old, new)
    assert ("has changed" in cli(f"info run {MINE}").err) == counts
    assert RunFolder(RUN).world_was_edited(type(evolarium.load(RUN).world)) == counts


def test_an_edit_that_leaves_the_run_as_it_was_costs_no_replay(cli, mine):
    expected = cli(f"fork run --at 33 --out before {MINE} --json").json["digest"]
    edit("energy -= 0.01", "energy += -0.01")
    assert cli(f"fork run --at 33 --out after {MINE} --json").json["digest"] == expected


def test_a_renamed_column_is_named_and_stays_in_the_checkpoint(cli, mine):
    original = Path("mine.py").read_text()
    edit("energy", "fuel")
    told = cli(f"resume run {MINE}").err
    assert "left out: swimmers.energy" in told and "default: swimmers.fuel" in told
    Path("mine.py").write_text(original)
    shown = cli(f"info run {MINE} --json")
    assert (shown.json["digest"], shown.err) == (mine["digest"], "")


def test_a_new_gene_leads_to_a_fresh_run(cli, mine):
    edit('"north"]', '"north", "up"]')
    refusal = cli(f"resume run {MINE}")
    assert refusal.status == 2 and "--fresh" in refusal.err and "damaged" not in refusal.err


class Weather(Meadow):
    """It reads a file, which no look at its code can know of. `hidden` is in no statistic."""

    name = "weather"
    hidden = kit.State(0)

    def step(self):
        super().step()
        sun, rain = map(int, Path("weather.txt").read_text().split())
        self.voles.energy += sun
        self.hidden += rain * (self.tick == 12)


@pytest.fixture
def weather():
    Path("weather.txt").write_text("0 0")
    return RunFolder(make_run(world=Weather, ticks=40, checkpoint_every=20))


def test_a_difference_in_the_statistics_stops_a_replay_at_once_and_for_good(weather):
    Path("weather.txt").write_text("1 0")
    past = weather.before(18)
    for _ in range(2):
        with pytest.raises(ReplayError, match="at tick 5, energy is"):
            past.run_to(Length(ticks=18))
    assert past.tick == 5


def test_a_difference_that_no_statistic_shows_is_found_at_the_next_checkpoint(weather):
    evolarium.load(RUN).save("saved.evo")
    Path("weather.txt").write_text("0 1")
    for attempt in (
        lambda: weather.at(13),
        lambda: replay.at(evolarium.load("saved.evo"), 13),
        lambda: branch(weather.before(13).run_to(Length(ticks=13)), RUN, Path("fork")),
    ):
        with pytest.raises(ReplayError, match="hidden is not what the run had"):
            attempt()
    assert weather.at(25).tick == 25


def test_a_resumed_run_that_takes_another_course_keeps_the_old_one_aside(weather, cli):
    weather.checkpoint_file(40).unlink()
    Path("weather.txt").write_text("1 0")
    resumed = cli("resume run --json")
    assert resumed.json["tick"] == 40 and "at tick 25, energy is" in resumed.err
    assert list(Path("run/stats").glob("*.parquet.abandoned"))
    expected = weather.checkpoint(20).step(20)
    assert_same_past(evolarium.load(RUN), expected)


@pytest.mark.parametrize("log", [None, "", '{"tick": 7, "kind": "press", "key": "f"}\n'])
def test_the_checkpoints_events_count_whatever_became_of_the_log(cli, log):
    expected = start()
    with Run.create(start(), RUN) as run:
        for subject in (run, expected):
            subject.run_to(Length(ticks=10))
            subject.intervene(Change(params={"grass.rate": 7.0}))
        run.run_to(Length(ticks=30))
    run.folder.events_file.unlink() if log is None else run.folder.events_file.write_text(log)
    forked = cli("fork run --at 20 --out fork --json")
    assert forked.json["digest"] == expected.step(10).digest() and "events.jsonl" in forked.err


def test_a_saved_file_forks_at_any_tick(cli):
    simulation = start().step(10)
    simulation.intervene(Press(key="f"))
    simulation.step(7).save("early.evo")
    simulation.step(20).save("saved.evo")
    assert cli("fork saved.evo --at 17 --out fork").status == 0
    assert_same_past(evolarium.load("fork"), evolarium.load("early.evo"))
    assert_same_past(RunFolder(Path("fork")).at(4), start().step(4))
    with pytest.raises(InputError, match="reached tick 37"):
        replay.at(simulation, 38)


@pytest.mark.parametrize("checkpoint_every", [None, 20])
def test_a_fork_from_before_the_budget_ran_out_has_its_whole_pedigree(cli, checkpoint_every):
    options = {"params": {"founders": 600, "most": 600}, "history_mb": 1}
    make_run(ticks=300, checkpoint_every=checkpoint_every, **options)
    assert evolarium.load(RUN).pedigree().start_tick > 50
    assert cli("fork run --at 50 --out fork").status == 0
    forked, direct = evolarium.load("fork").pedigree(), start(**options).step(50).pedigree()
    assert (forked.start_tick, forked.roots) == (0, {})
    for name, values in direct.births.items():
        assert forked.births[name].tolist() == values.tolist()


def test_a_loaded_run_is_the_same_from_any_folder(monkeypatch):
    simulation = evolarium.load(make_run(ticks=30))
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    make_run(seed=2, ticks=30)
    simulation.save("saved.evo")
    assert_same_past(evolarium.load("saved.evo"), start().step(30))


def test_a_loaded_run_takes_no_rows_from_another_in_its_place(caplog):
    simulation = evolarium.load(make_run(ticks=30))
    shutil.rmtree(RUN)
    make_run(ticks=30, preset="lush")
    assert simulation.stats()["tick"].to_pylist() == [30]
    assert "no longer holds the run" in caplog.text


def test_the_statistics_end_with_the_state_that_the_run_ended_in(cli):
    ended = cli("run meadow --seed 1 --ticks 23 --out run --json").json
    cli("export run stats -o stats.csv")
    assert Path("stats.csv").read_text().splitlines()[-1].startswith(f"23,{ended['population']['vole']},")
    cli("resume run --ticks 30")
    assert evolarium.load(RUN).stats().equals(start().step(30).stats())


def test_a_simulation_replays_by_its_own_class_after_a_notebook_has_defined_another():
    first = type("Own", (Meadow,), {"name": "own"})
    simulation = evolarium.make(first, seed=1).step(30)
    evolarium.make(type("Own", (Meadow,), {"name": "own", "step": lambda world: None}))
    assert_same_past(replay.at(simulation, 12), start().step(12))
