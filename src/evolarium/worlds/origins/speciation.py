"""What the preset `sexual` is meant to show, as measurements with fixed thresholds."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from evolarium import kit
from evolarium.worlds.origins import roles
from evolarium.worlds.origins.claims import FEW_RUNS, FEWEST_GRAZERS, FEWEST_HUNTERS, MOST_RUNS, SIGNIFICANCE
from evolarium.worlds.origins.params import CHOOSINESS
from evolarium.worlds.origins.rules import Rules
from evolarium.worlds.origins.state import Animals

TICKS = 50_000
FEWEST_MATINGS, MOST_CROSSING, PLANT_EATERS_DIET = 30, 0.02, 0.5
THREE_ROLES = {roles.CLOVER_GRAZER, roles.HEATHER_GRAZER, roles.HUNTER}


def hunters_matings(world: Rules) -> tuple[int, int]:
    """Of the recent matings: those of a hunter, whoever chose, and how many were with an eater of plants."""
    animals = world.animals
    diets = animals.mated_genes()["diet"][animals.recent_matings.tick > world.tick - animals.mating_memory]
    of_hunters = diets[diets.max(axis=1) > roles.LEAST_HUNTER_DIET]
    return len(of_hunters), int(np.count_nonzero(of_hunters.min(axis=1) < PLANT_EATERS_DIET))


def has_three_species(world: Rules) -> bool:
    """By each animal's own genes and matings, whatever the observer says of them."""
    count, (matings, crossing) = (
        roles.plain_count(world.animals.diet, world.animals.gut),
        hunters_matings(world),
    )
    return (
        count["hunters"] >= FEWEST_HUNTERS
        and min(count["clover_grazers"], count["heather_grazers"]) >= FEWEST_GRAZERS
        and matings >= FEWEST_MATINGS
        and crossing < MOST_CROSSING * matings
    )


def names_three_species(animals: Animals) -> bool:
    return set(map(animals.role_of, animals.taxa.living)) >= THREE_ROLES


class Outcome(NamedTuple):
    had_species: bool
    had_them_named: bool
    most_kinds: int


class Runs(NamedTuple):
    """One seed, both ways."""

    choosing: Outcome
    at_random: Outcome
    choosiness: kit.GeneDrop


def _outcome(world: Rules) -> Outcome:
    animals, censuses = world.animals, []
    while world.tick < TICKS:
        world.run(animals.census_every)
        has_species = has_three_species(world)
        censuses.append((has_species, has_species and names_three_species(animals), len(animals.taxa.living)))
    return Outcome(*map(max, zip(*censuses, strict=True)))


def _choosiness(genomes: kit.Array, arena: kit.Arena) -> float:
    return float(genomes[:, CHOOSINESS].mean(dtype=np.float64))


def _evolve(lab: kit.Lab) -> Runs:
    world, assay = lab.start(), kit.Assay("choosiness", "animal", _choosiness, sample_size=240)
    return Runs(_outcome(world), _outcome(lab.start({"mating.strength": 0.0})), lab.gene_drop(world, assay))


def _species_arise(runs: Sequence[Runs]) -> kit.Finding:
    named = sum(run.choosing.had_them_named for run in runs)
    return kit.Finding(named >= MOST_RUNS * len(runs), f"Three species in {named} of {len(runs)} runs.")


def _none_at_random(runs: Sequence[Runs]) -> kit.Finding:
    arose = sum(run.at_random.had_species for run in runs)
    single = sum(run.at_random.most_kinds == 1 for run in runs)
    return kit.Finding(
        arose <= FEW_RUNS * len(runs) and single >= MOST_RUNS * len(runs),
        f"Three species in {arose} of {len(runs)} runs, and one kind at every census in {single}.",
    )


def _choosiness_is_selected(runs: Sequence[Runs]) -> kit.Finding:
    drops = [run.choosiness for run in runs]
    real, chance = fmean(drop.real for drop in drops), fmean(drop.neutral.mean() for drop in drops)
    p = kit.pooled_p(drops)
    return kit.Finding(
        p <= SIGNIFICANCE, f"A choosiness of {real:.2f}, against {chance:.2f} by chance; p = {p:.2g}."
    )


CLAIMS = (
    kit.Claim(
        "Species arise that do not interbreed.",
        f"By tick {TICKS:,}, {MOST_RUNS:.0%} of runs have had a census with {FEWEST_HUNTERS} hunters and "
        f"{FEWEST_GRAZERS} grazers of each sort, all three named in the tree, at which under "
        f"{MOST_CROSSING:.0%} of {FEWEST_MATINGS} or more recent matings of hunters were with a diet under "
        f"{PLANT_EATERS_DIET}.",
        _evolve,
        _species_arise,
        preset="sexual",
    ),
    kit.Claim(
        "They do not arise under random mating.",
        f"With mating.strength = 0, {FEW_RUNS:.0%} of runs at most have had those three by tick "
        f"{TICKS:,}, named or not, and {MOST_RUNS:.0%} have had one kind at every census.",
        _evolve,
        _none_at_random,
        preset="sexual",
    ),
    kit.Claim(
        "Choosiness is selected beyond what mutation gives.",
        f"At tick {TICKS:,} the gene drop of mean choosiness gives p ≤ {SIGNIFICANCE}.",
        _evolve,
        _choosiness_is_selected,
        preset="sexual",
    ),
)
