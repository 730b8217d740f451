"""The assays tell good genes from bad, and each claim can go either way."""

import math

import numpy as np
import pytest
from worlds.fishtank.scenes import started

from evolarium import kit
from evolarium.arenas.arena import FIRST_ARENA_SEED
from evolarium.worlds.fishtank import FishTank, TankParams, claims
from evolarium.worlds.fishtank.assays import FEEDING, SCHOOLING, SHELTERING
from evolarium.worlds.fishtank.state import SPECIES, chromosome, with_weights

SHELTER = TankParams().changed(FishTank.presets["shelter"].params)
ARENA = kit.Arena(FishTank, SHELTER, FIRST_ARENA_SEED)


def genomes(species, **weights):
    return with_weights(chromosome(species, SHELTER), np.zeros((3, 8), np.int8), weights)


def test_a_variant_that_never_swims_catches_about_nothing():
    class Frozen(FishTank):
        def swim(self, shoal):
            shoal.fish.vx = shoal.fish.vy = 0

    hunters, hunting = genomes("shark", food=7), FEEDING["shark"]
    frozen = hunting.score(hunters, kit.Arena(Frozen, SHELTER, FIRST_ARENA_SEED))
    assert frozen < hunting.score(hunters, ARENA) / 10


@pytest.mark.parametrize("assay", [FEEDING["angelfish"], FEEDING["shark"], SHELTERING])
def test_sparing_the_wanderers_changes_no_score_and_a_variant_keeps_their_senses(assay):
    sensed = set()

    class Watched(FishTank):
        @kit.phase
        def swim(self, shoal):
            yield kit.call(lambda: shoal.fish.urges.any() and sensed.add(shoal.fish.name))
            yield from FishTank.swim.calls(self, shoal)

    keen = genomes(assay.species, food=6, cohesion=2)
    plain = assay.score(keen, kit.Arena(Watched, SHELTER, FIRST_ARENA_SEED))
    assert assay.score(keen, ARENA) == plain > 0
    assert len(sensed) == 2


def test_each_species_has_one_headline_assay():
    headlines = [(assay.species, assay.name) for assay in FishTank.assays if assay.headline]
    assert headlines == [("tetra", "schooling"), ("angelfish", "hunting"), ("shark", "hunting")]


@pytest.mark.parametrize("species", SPECIES)
def test_schooling_rests_on_alignment(species):
    assay, aligning = SCHOOLING[species], genomes(species, alignment=4, separation=3, cohesion=1)
    assert assay.score(aligning, ARENA) == assay.score(aligning, ARENA) > 0.7
    assert abs(assay.knockouts["alignment gene zeroed"](aligning, ARENA)) < 0.25
    assert abs(assay.yardsticks["wandering"](ARENA)) < 0.1


@pytest.mark.parametrize("species", SPECIES)
def test_feeding_rests_on_the_food_gene(species):
    assay, keen = FEEDING[species], genomes(species, food=6)
    blind = assay.knockouts["food gene zeroed"](keen, ARENA)
    assert assay.score(keen, ARENA) > 1.3 * blind > 0
    assert blind == assay.yardsticks["wandering"](ARENA)


def test_sheltering_rests_on_the_gene_for_sharks():
    drawn = genomes("tetra", shark_cohesion=4)
    assert SHELTERING.score(drawn, ARENA) > 3 * SHELTERING.knockouts["shark cohesion gene zeroed"](
        drawn, ARENA
    )


def test_the_schooling_arena_holds_100_adults_who_neither_mate_nor_die():
    tank = SCHOOLING["tetra"].show(genomes("tetra", mate=7), ARENA).run(300)
    assert (tank.width, tank.height, tank.tetras.births, tank.tetras.deaths) == (300, 300, 0, 0)
    assert sum(map(len, tank.populations.values())) == len(tank.tetras) == 100


@pytest.mark.parametrize(("pull", "low", "high"), [(0, 0.7, 1.3), (5, 2, 100)])
def test_density_near_sharks_is_one_by_chance(pull, low, high):
    calm = {"angelfish.founders": 0, "shark.founders": 12, "shark.metabolism": 0, "mating.energy": 100}
    genes = {"tetra": genomes("tetra", food=4, shark_cohesion=pull), "shark": genomes("shark")}
    tank = FishTank(SHELTER.changed(calm | {"tetra.lifespan": 10_000}), 1).start(genes)
    assert low < claims.density_near_sharks(tank) < high


BETTER, NO_BETTER = kit.GeneDrop(9.0, np.arange(19) / 19), kit.GeneDrop(0.5, np.arange(19) / 19)
AS_REPORTED = claims.History(
    founder_schooling=0.1,
    schooling={"tetra": 0.8, "angelfish": 0.5, "shark": 0.0},
    clever_at={"tetra": 500, "angelfish": 3000, "shark": math.inf},
    angelfish_weights=(6, 6),
    angelfish_hunting=BETTER,
    meal_ratios=(0.7, 1.3),
    shelter=claims.Shelter(BETTER, 2.4, 2.0, 1.2),
)


@pytest.mark.parametrize(
    ("otherwise", "failing"),
    [
        ({}, []),
        ({"founder_schooling": 0.4}, [0]),
        ({"schooling": {"tetra": math.nan, "angelfish": 0.5, "shark": 0.0}}, [0, 1]),
        ({"schooling": {"tetra": 0.8, "angelfish": 0.5, "shark": 0.3}}, [1]),
        ({"clever_at": dict.fromkeys(SPECIES, math.inf)}, [2]),
        ({"meal_ratios": (0.7, 1.0)}, [3]),
        ({"angelfish_hunting": NO_BETTER}, [4]),
        ({"shelter": claims.Shelter(NO_BETTER, 2.4, 2.0, 1.2)}, [5, 6]),
        ({"shelter": claims.Shelter(BETTER, 2.4, 1.0, 1.2)}, [5, 6]),
        ({"shelter": claims.Shelter(BETTER, 2.4, 2.0, 2.2)}, [5, 6]),
    ],
)
def test_a_claim_fails_when_its_own_measurement_does(otherwise, failing):
    run = AS_REPORTED._replace(**otherwise)
    stated = [claim for claim in FishTank.claims if claim.preset != "original"]
    findings = [claim.judge([run.shelter if claim.preset else run] * 5) for claim in stated]
    assert [number for number, finding in enumerate(findings) if not finding.reproduced] == failing


def test_tetras_learn_to_school():
    tank, assay = started(1), SCHOOLING["tetra"]
    arena = kit.Arena(FishTank, tank.params, FIRST_ARENA_SEED)
    before = assay.score(tank.tetras.inherited()[:100], arena)
    assert assay.score(tank.run(5000).tetras.inherited()[:100], arena) > before + 0.3
