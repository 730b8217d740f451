"""Scores for genomes, in small tanks where nobody is born, starves, fills up or grows old.

The other fish in a scored arena have all their weights at zero, so they wander and react to nothing.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from operator import attrgetter
from types import SimpleNamespace
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.worlds.fishtank.measures import distances, places, schooling
from evolarium.worlds.fishtank.params import LONGEST_TIME
from evolarium.worlds.fishtank.state import FULL, SPECIES, Fish, chromosome, with_weights
from evolarium.worlds.fishtank.tank import Tank

SHELTER_RADIUS = 30.0
_TICKS = 300
_SAMPLE = 50
_PREDATORS = 8

_Stage = Callable[[str, kit.Array, kit.Arena], Tank]
_Observe = Callable[[str, Tank], float]


def _scripted(species: str, arena: kit.Arena, weights: Mapping[str, float]) -> kit.Array:
    genome = chromosome(species, arena.params)
    return with_weights(genome, np.zeros((1, genome.length), np.int8), weights)


def _tank(
    arena: kit.Arena, side: float, counts: Mapping[str, int], genes: Mapping[str, kit.Array], food: float = 0
) -> Tank:
    changes: dict[str, Any] = {"tank.width": side, "tank.height": side, "food.rate": food}
    for name in SPECIES:
        timeless = {"metabolism": 0, "lifespan": LONGEST_TIME, "meal": 0, "hungry_below": FULL}
        changes[name] = {"founders": counts.get(name, 0), **timeless}
    tank: Tank = arena.stage({name: _scripted(name, arena, {}) for name in counts} | dict(genes), changes)
    return tank


def _alone(species: str, genomes: kit.Array, arena: kit.Arena) -> Tank:
    return _tank(arena, 300, {species: 100}, {species: genomes})


def _menu(species: str) -> tuple[float, dict[str, int], float]:
    """The side of the tank in which a species feeds, who is in it, and how fast plant food falls."""
    if species == SPECIES[0]:
        return 300, {species: _SAMPLE}, 4
    return 900, {species: _SAMPLE, SPECIES[SPECIES.index(species) - 1]: 200}, 0


def _with_food(species: str, genomes: kit.Array, arena: kit.Arena) -> Tank:
    side, counts, food = _menu(species)
    return _tank(arena, side, counts, {species: genomes}, food)


def _with_residents(species: str, genomes: kit.Array, arena: kit.Arena) -> Tank:
    """As `_with_food`, but the prey carry the residents' genes, and a predator with residents comes too."""
    side, counts, food = _menu(species)
    if species != SPECIES[-1] and (predator := SPECIES[SPECIES.index(species) + 1]) in arena.residents:
        counts[predator] = _PREDATORS
    genes = {name: arena.residents[name] for name in counts if name in arena.residents}
    genes[species] = arena.company(species, genomes, _SAMPLE)
    scale = math.ceil(len(genomes) / _SAMPLE)
    return _tank(replace(arena, params=arena.params.changed({"scale": scale})), side, counts, genes, food)


def _with_sharks(species: str, genomes: kit.Array, arena: kit.Arena) -> Tank:
    return _tank(arena, 500, {species: 100, "shark": 8}, {species: genomes})


def _polarisation(species: str, tank: Tank) -> float:
    tank.run(_TICKS - 100)
    return float(np.mean([schooling(tank.run(10), tank.shoals[species]).polarisation for _ in range(10)]))


def _meal_rate(species: str, tank: Tank) -> float:
    """Pauses after a bite are left out: they are the same for all genes, and would hide the difference."""
    fish, searching, usual_step = tank.shoals[species].fish, SimpleNamespace(ticks=0), tank.step

    @kit.phase
    def step(tank: Tank) -> kit.Calls:
        yield kit.call(_count_searching, fish, add_to=tank.live.read(searching, "ticks"))
        yield usual_step

    tank.replace(step=step).run(_TICKS)
    return float(1000 * fish.meals.sum() / searching.ticks)


@kit.kernel
def _count_searching(fish: Fish) -> int:
    count = 0
    for row in range(len(fish)):
        count += not fish.busy[row]
    return count


def _time_sheltered(species: str, tank: Tank) -> float:
    tank.run(_TICKS - 100)
    fish = tank.shoals[species].fish
    gaps = []
    for _ in range(30):
        tank.run(10)
        gaps.append(distances(places(fish), places(tank.sharks)).min(axis=1))
    return float(100 * np.mean(np.array(gaps) <= SHELTER_RADIUS))


def _assay(
    name: str,
    species: str,
    stage: _Stage,
    observe: _Observe,
    *,
    unit: str,
    headline: bool,
    scripts: Mapping[str, Mapping[str, float]],
    knock_out: tuple[str, ...],
    against: str = "",
    episode: kit.Episode | None = None,
) -> kit.Assay:
    def score(genomes: kit.Array, arena: kit.Arena) -> float:
        return observe(species, stage(species, genomes, arena))

    def scripted(weights: Mapping[str, float], arena: kit.Arena) -> float:
        return score(_scripted(species, arena, weights), arena)

    def without(gene: str, genomes: kit.Array, arena: kit.Arena) -> float:
        return score(with_weights(chromosome(species, arena.params), genomes, {gene: 0}), arena)

    return kit.Assay(
        name,
        species,
        score,
        unit=unit,
        headline=headline,
        sample_size=_SAMPLE,
        against=against,
        yardsticks={
            label: partial(scripted, weights) for label, weights in {"wandering": {}, **scripts}.items()
        },
        knockouts={f"{gene.replace('_', ' ')} gene zeroed": partial(without, gene) for gene in knock_out},
        show=partial(stage, species),
        episode=episode,
    )


SCHOOLING = {
    species: _assay(
        "schooling",
        species,
        _alone,
        _polarisation,
        unit="polarisation",
        headline=species == "tetra",
        scripts={"scripted flocking": {"cohesion": 2, "separation": 4, "alignment": 4}},
        knock_out=("alignment", "cohesion"),
    )
    for species in SPECIES
}
FEEDING = {
    species: _assay(
        "foraging" if species == "tetra" else "hunting",
        species,
        _with_food,
        _meal_rate,
        unit="meals in 1,000 ticks of searching",
        headline=species != "tetra",
        scripts={"heading straight for food": {"food": 7}},
        knock_out=("food",),
        against={"angelfish": "wandering tetras", "shark": "wandering angelfish"}.get(species, ""),
        episode=kit.Episode(
            ticks=_TICKS, gain=attrgetter("meals"), unit="meals", stage=partial(_with_residents, species)
        ),
    )
    for species in SPECIES
}
SHELTERING = _assay(
    "sheltering",
    "tetra",
    _with_sharks,
    _time_sheltered,
    unit="per cent of the time near a shark",
    headline=False,
    scripts={},
    knock_out=("shark_cohesion",),
    against="wandering sharks",
)
ASSAYS = (*SCHOOLING.values(), *FEEDING.values(), SHELTERING)
