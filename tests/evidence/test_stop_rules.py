"""A run that stopped on its genes is tested as a copy that has run on."""

import numpy as np
import pytest
from support.cells import only_test, verify
from support.moths import MothWood
from support.runs import workplace  # noqa: F401

import evolarium
from evolarium.evidence.cases import take_case

DARK = "moth_gene_darkness > 0.6"


def moths(world=MothWood, **options):
    return evolarium.make(world, seed=1, threads=1, **options)


class Ending(MothWood):
    name = "ending"

    def finished(self):
        return bool(self.moths) and self.moths.genes[:, 0].mean() > 0.6


@pytest.mark.parametrize("options", [{"until": DARK}, {"world": Ending}])
def test_the_verdict_is_that_of_the_run_as_first_planned(options):
    stopped = moths(**options).step(60)
    tick, digest = stopped.tick, stopped.digest()
    result = verify(stopped, per_gene=True)
    planned = verify(moths().step(60), per_gene=True)
    assert tick < 60 and (result["tests"], result["genes"]) == (planned["tests"], planned["genes"])
    assert (
        f"stopped this run at tick {tick}," in result["notes"][0]
        and "ran on to tick 60" in result["notes"][0]
    )
    assert (stopped.tick, stopped.digest()) == (tick, digest) and stopped.stopped_by


def test_a_longer_goal_is_the_plan_and_outlasts_a_save():
    moths(until=DARK).step(90).save("stopped.evo")
    assert only_test("stopped.evo") == only_test(moths().step(90))


def test_a_stop_that_the_family_tree_decides_needs_no_copy():
    stopped = moths(until="moth_births > 300").step(60)
    assert stopped.tick < 60 and not verify(stopped)["notes"]
    assert only_test(stopped) == only_test(moths().step(stopped.tick))


@pytest.mark.parametrize(
    ("tick", "column", "tested"), [(20, "spread", 60), (70, "spread", 240), (20, "moth", 20)]
)
def test_a_viewers_pause_is_a_stop_rule_too(tick, column, tested):
    simulation = moths().step(tick)
    simulation.paused_on = column
    simulation.save("saved.evo")
    assert take_case(evolarium.load("saved.evo"), MothWood.assays).circumstances.tick == tested
    assert take_case(simulation.step(1), MothWood.assays).circumstances.tick == tick + 1


def test_a_species_that_dies_out_in_the_copy_is_tested_by_its_last():
    frost = [{"tick": 55, "set": {"frost": 1}}]
    test = only_test(moths(until=DARK, schedule=frost).step(60))
    assert test["reason"] is None and test["scored"].startswith("the last")


def test_a_world_that_cannot_go_on_gets_no_verdict():
    class Stuck(Ending):
        name = "stuck"

        def step(self):
            assert self.tick < 55
            super().step()

    test = only_test(moths(Stuck).step(60))
    assert test["verdict"] == "not shown" and "ended itself" in test["reason"]


def test_stopping_on_luck_gives_no_more_false_alarms():
    neutral = {"birds": 0, "founders": 20, "mutation": 0.5}
    runs = [evolarium.make(Ending, seed=seed, params=neutral).step(60) for seed in range(60)]
    assert sum(run.tick < 60 for run in runs) > 15
    assert np.sum([run["p"] <= 0.05 for run in only_test(runs)["by_run"]]) <= 7
