"""How the genomes of the fish tank are scored: by schooling, feeding and sheltering."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.worlds.fishtank import arenas, scripts
from evolarium.worlds.fishtank.measures import distances, places, schooling
from evolarium.worlds.fishtank.rules import Rules
from evolarium.worlds.fishtank.state import SPECIES, Fish

SHELTER_RADIUS = 30.0
_TICKS = 300

_Stage = Callable[[str, kit.Array, kit.Arena], Rules]
_Observe = Callable[[str, Rules], float]


def _polarisation(species: str, tank: Rules) -> float:
    tank.run(_TICKS - 100)
    return float(np.mean([schooling(tank.run(10), tank.shoals[species]).polarisation for _ in range(10)]))


def _meal_rate(species: str, tank: Any) -> float:
    """Pauses after a bite are left out: they are the same for all genes, and would hide the difference."""
    tank.ticks_searched = 0
    fish = tank.run(_TICKS).shoals[species].fish
    return float(1000 * fish.meals.sum() / tank.ticks_searched)


def _count_ticks_searched(species: str, tank: Any) -> None:
    fish, usual_step, tank.ticks_searched = tank.shoals[species].fish, tank.step, 0

    @kit.phase
    def step(tank: Rules) -> kit.Calls:
        yield kit.call(_count_searching, fish, add_to=tank.live.ticks_searched)
        yield usual_step

    tank.replace(step=step)


@kit.kernel
def _count_searching(fish: Fish) -> int:
    count = 0
    for row in range(len(fish)):
        count += not fish.busy[row]
    return count


def _time_sheltered(species: str, tank: Rules) -> float:
    tank.run(_TICKS - 100)
    fish = tank.shoals[species].fish
    gaps = []
    for _ in range(30):
        tank.run(10)
        gaps.append(distances(places(fish), places(tank.sharks)).min(axis=1))
    return float(100 * np.mean(np.array(gaps) <= SHELTER_RADIUS))


def _for_scoring(species: str, adapt: Callable[[Any], None] | None, tank: Rules) -> None:
    arenas.spare_the_wanderers(species, tank)
    if adapt:
        adapt(tank)


def _assay(
    name: str,
    species: str,
    stage: _Stage,
    observe: _Observe,
    *,
    unit: str,
    headline: bool,
    yardsticks: Mapping[str, scripts.Weights],
    knock_out: tuple[str, ...],
    adapt: Callable[[Any], None] | None = None,
    against: str = "",
    episode: kit.Episode | None = None,
) -> kit.Assay:
    for_scoring = partial(_for_scoring, species, adapt)

    def show(genomes: kit.Array, arena: kit.Arena) -> Rules:
        """With no residents, so that a score does not depend on how the other species have evolved."""
        scored = episode.take_part(genomes) if episode else genomes
        return stage(species, scored, replace(arena, residents={}))

    def score(genomes: kit.Array, arena: kit.Arena) -> float:
        return observe(species, show(genomes, arena.reusing(for_scoring)))

    def scripted(weights: scripts.Weights, arena: kit.Arena) -> float:
        return score(scripts.scripted(species, arena, weights), arena)

    def without(gene: str, genomes: kit.Array, arena: kit.Arena) -> float:
        return score(scripts.without(gene, species, genomes, arena), arena)

    yardsticks = {"wandering": scripts.WANDERING, **yardsticks}
    return kit.Assay(
        name,
        species,
        score,
        unit=unit,
        headline=headline,
        sample_size=arenas.SAMPLE,
        against=against,
        yardsticks={label: partial(scripted, weights) for label, weights in yardsticks.items()},
        knockouts={f"{gene.replace('_', ' ')} gene zeroed": partial(without, gene) for gene in knock_out},
        show=show,
        episode=episode,
    )


SCHOOLING = {
    species: _assay(
        "schooling",
        species,
        arenas.alone,
        _polarisation,
        unit="polarisation",
        headline=species == "tetra",
        yardsticks={"scripted flocking": scripts.FLOCKING},
        knock_out=("alignment", "cohesion"),
    )
    for species in SPECIES
}
FEEDING = {
    species: _assay(
        "foraging" if species == "tetra" else "hunting",
        species,
        arenas.with_food,
        _meal_rate,
        unit="meals in 1,000 ticks of searching",
        headline=species != "tetra",
        yardsticks={"heading straight for food": scripts.FOR_FOOD},
        knock_out=("food",),
        adapt=partial(_count_ticks_searched, species),
        against={"angelfish": "wandering tetras", "shark": "wandering angelfish"}.get(species, ""),
        episode=kit.Episode(
            ticks=_TICKS,
            gain=attrgetter("meals"),
            unit="meals",
            stage=partial(arenas.with_food, species),
            places=arenas.SAMPLE,
        ),
    )
    for species in SPECIES
}
SHELTERING = _assay(
    "sheltering",
    "tetra",
    arenas.with_sharks,
    _time_sheltered,
    unit="per cent of the time near a shark",
    headline=False,
    yardsticks={},
    knock_out=("shark_cohesion",),
    against="wandering sharks",
)
ASSAYS = (*SCHOOLING.values(), *FEEDING.values(), SHELTERING)
