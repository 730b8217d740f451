from pathlib import Path

import pytest
from support.meadow import Meadow
from support.runs import assert_same_past, start

import evolarium
from evolarium import InputError, kit
from evolarium.settings.conditions import Condition

UNTIL = "vole_deaths >= 100"


def first_tick_with(deaths):
    return next(row["tick"] for row in start().step(200).stats().to_pylist() if row["vole_deaths"] >= deaths)


@pytest.mark.parametrize("typed", ["vole>=2", " Vole ≥ 2,0 ", "“vole => 2e0”"])
def test_a_condition_is_read_as_meant(typed):
    condition = Condition.parse(typed)
    assert [condition.holds({"vole": value}) for value in (1, 2, 3, float("nan"))] == [
        False,
        True,
        True,
        False,
    ]
    assert Condition.parse(str(condition)) == condition


@pytest.mark.parametrize(
    "typed", ["", "vole", "vole >", "> 3", "1 < vole < 3", "vole > nan", "vole > exit()", 3]
)
def test_what_is_no_condition_is_refused(typed):
    with pytest.raises(InputError, match="condition"):
        evolarium.make("meadow", until=typed or " ")


def test_an_unknown_column_is_refused_before_there_is_a_folder(cli):
    refusal = cli("run meadow --out run --until", "vole_death > 3")
    assert (refusal.status, Path("run").exists()) == (2, False)
    assert "Did you mean 'vole_deaths'" in refusal.err


def test_a_run_stops_at_the_first_row_where_its_condition_holds_and_goes_on_only_when_asked(cli):
    tick = first_tick_with(100)
    for summary in (
        cli("run meadow --seed 1 --out run --json --until", UNTIL).json,
        cli("info run --json").json,
        cli("resume run --json").json,
        cli("run run/settings.toml --out again --json").json,
    ):
        assert (summary["tick"], summary["stopped_by"]) == (tick, "until")
    assert "stopped by itself" in cli("resume run").err
    assert cli("resume run --json --until", "vole_deaths >= 200").json["tick"] == first_tick_with(200) < 100
    assert cli("resume run --ticks 100 --json").json["stopped_by"] is None
    assert_same_past(evolarium.load("run"), start().step(100))


def test_a_condition_outlasts_a_pause_and_a_fork_goes_on_past_it(cli):
    assert cli("run meadow --seed 1 --out run --ticks 7 --json --until", UNTIL).json["stopped_by"] is None
    assert cli("resume run --ticks 100 --json").json["tick"] == first_tick_with(100)
    assert cli("fork run --out fork --json").json["stopped_by"] is None


def test_a_condition_can_hold_from_the_start(cli):
    summary = cli("run meadow --json --until", "vole = 30").json
    assert (summary["tick"], summary["stopped_by"]) == (0, "until")


def test_stepping_stops_once():
    simulation = evolarium.make("meadow", seed=1, until=UNTIL).step(1000)
    assert (simulation.tick, simulation.stopped_by) == (first_tick_with(100), "until")
    assert (simulation.step(50).tick, simulation.stopped_by) == (first_tick_with(100) + 50, None)


def test_a_world_can_finish():
    class Brief(Meadow):
        name = "brief"

        def finished(self):
            return self.tick >= 12

    simulation = evolarium.make(Brief).step(100)
    assert (simulation.tick, simulation.summary()["stopped_by"]) == (15, "finished")


def test_a_world_may_have_a_state_called_finished():
    race = type("Race", (Meadow,), {"name": "race", "finished": kit.State(3)})
    assert evolarium.make(race).step(20).tick == 20


def test_a_stop_remembers_the_length_that_was_asked_for(cli):
    cli("run meadow --seed 1 --out run --ticks 7 --until", UNTIL)
    cli("resume run --ticks 900")
    stopped = evolarium.load("run")
    assert (stopped.stopped_by, stopped.stopped_short_of.ticks) == ("until", 900)
    assert stopped.step(1).stopped_short_of is None
    assert evolarium.make("meadow", seed=1, until=UNTIL).step(800).stopped_short_of.ticks == 800
