"""The survival assay, with its yardsticks and knock-outs."""

from functools import lru_cache, partial
from typing import Any, Final

import numpy as np

from evolarium import kit
from evolarium.kit import Array
from evolarium.worlds.gravitoids import arenas, state
from evolarium.worlds.gravitoids.arenas import horizon, survival_times
from evolarium.worlds.gravitoids.params import RANDOM_SEARCH, USUAL_SHIPS, GravitoidsParams, TrialParams
from evolarium.worlds.gravitoids.scripts import script

UNIVERSES: Final = 200
SEARCH_GENERATIONS: Final = 50
SEARCHES: Final = 5
"""One random search can do twice as well as another, so the yardstick is a mean."""
SEARCH_SEED: Final = 2**53
"""The seed of the first arena, which no run can have. Every arena scores the ships of the same searches."""

SCRIPTS: Final = {
    "never thrust": script(flee=0.0, brake=0.0),
    "flee nearest": script(flee=0.1, brake=0.0),
    "flee and brake": script(flee=0.25, brake=0.15),
}
"""Each has the best settings of a coarse grid in the default universe, so that none is a straw man."""


def finish_generations(world: Any, total: int) -> Any:
    """Fly on until `total` generations have finished."""
    while world.generation < total:
        world.advance(horizon(world.params))
    return world


def _survival(attempt: kit.Attempt) -> float:
    """Mean ticks survived by each genome, alone, in each of the arena's universes."""
    arena = attempt.arena
    times = (
        survival_times(arena.world_type, arena.params, arena.seed, UNIVERSES, genome, attempt.control)
        for genome in attempt.genomes
    )
    # Added in order: Python's own `sum` rounds otherwise from 3.12 on.
    return float(np.cumsum([own.mean() for own in times])[-1]) / len(attempt.genomes)


@lru_cache(maxsize=8 * SEARCHES)  # Searching costs more than all other scores together.
def _random_search(world_type: Any, params: GravitoidsParams, number: int) -> Array:
    """The best ship found with no breeding, in as many flights as a default run makes."""
    budget = {"ship.count": USUAL_SHIPS, "trial.count": TrialParams().count, "trial.cap": horizon(params)}
    world = world_type(params.changed(RANDOM_SEARCH | budget), SEARCH_SEED + number).start()
    return finish_generations(world, SEARCH_GENERATIONS).specimens(world.ships)  # type: ignore[no-any-return]


def _survival_of(genomes: Array, arena: kit.Arena) -> float:
    return SURVIVAL.score(genomes, arena)


def _survival_without(quadratics: tuple[int, ...], genomes: Array, arena: kit.Arena) -> float:
    """The score when these quadratics no longer depend on their input."""
    numbed = np.array(genomes)
    for first_gene in quadratics:
        numbed[:, first_gene : first_gene + 2] = 0
    return SURVIVAL.score(numbed, arena)


def _champion(world: Any) -> Array:
    return world.champion_rows()  # type: ignore[no-any-return]


def _crashes(ships: state.Ships) -> Array:
    return np.logical_not(ships.flying)


SURVIVAL: Final[kit.Assay] = kit.episode_assay(
    "survival",
    "ship",
    kit.Episode(
        ticks=horizon,
        deaths=_crashes,
        stage=arenas.together,
        apart=arenas.apart,
        score=_survival,
        scripts=SCRIPTS,
    ),
    sample_size=1,
    choose=_champion,
    chosen="the champion",
    yardsticks={"random search": kit.Search(_random_search, SEARCHES, _survival_of)},
    knockouts={
        "fear blind to distance": partial(_survival_without, (state.DISTANCE,)),
        "fear blind to motion": partial(_survival_without, (state.DIRECTION, state.CLOSING)),
        "fear blind to mass and size": partial(_survival_without, (state.MASS, state.SIZE)),
    },
    show=arenas.exhibit,
)
ASSAYS = (SURVIVAL,)
