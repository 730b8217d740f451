"""The scores of Then and now."""

from dataclasses import replace

from support.cells import only_test
from support.moths import CAMOUFLAGE, MothWood
from support.processes import wait_for
from support.rooms import background
from support.runs import start, workplace  # noqa: F401

import evolarium
from evolarium.engine.world import default_switches
from evolarium.viewer.modes.then_and_now import ThenAndNow, founders_and_living


def described(simulation, species="moth"):
    comparison = ThenAndNow(founders_and_living(simulation, species), background())
    wait_for(lambda: comparison.describe()["error"] or comparison.describe()["scores"] != [None, None])
    return comparison.describe()


def with_assay(**changes):
    return type("Variant", (MothWood,), {"name": "variant", "assays": [replace(CAMOUFLAGE, **changes)]})


def test_its_scores_are_the_verdicts_and_say_whose_they_are():
    best = with_assay(
        sample_size=1, choose=lambda world: [world.moths.genes[:, 0].argmax()], chosen="the best"
    )
    for world, name in ((MothWood, "a random 20 of the 100 living moths"), (best, "the best")):
        simulation = start(world, params={"founders": 100}).step(40)
        shown, test = described(simulation), only_test(simulation)
        assert shown["scores"] == [test["founders"], test["evolved"]]
        assert shown["scored"] == ["a random 60 of the 100 founders", name] and test["scored"] == name


def test_after_an_extinction_it_shows_the_last_to_die():
    shown = described(start(MothWood, params={"frost": 1}).step(3))
    assert shown["titles"][1] == "The last to die"
    assert shown["scored"] == ["the founders", "the last 16 moths to die"]


def test_an_assay_that_fails_says_so():
    shown = described(start(with_assay(score=lambda genomes, arena: 1 // 0)))
    assert "ZeroDivisionError" in shown["error"] and shown["scores"] == [None, None]


def test_in_gravitoids_it_names_the_champion():
    shown = described(start("gravitoids").step(generations=1), "ship")
    assert shown["scored"] == ["a random 60 of the 200 founders", "the champion"]


def test_origins_arenas_show_no_generation_or_kinds_to_be_taken_for_the_runs():
    simulation = evolarium.make("origins", seed=1).step(300)
    then_and_now = ThenAndNow(founders_and_living(simulation, "animal"), background())
    switches = default_switches(type(simulation.world))
    assert simulation.world.scene(switches).readings["Generation"] > 0
    assert [world.scene(switches).readings for world in then_and_now.worlds] == [{}, {}]
