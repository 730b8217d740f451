"""How the genomes of Origins are scored: by their bodies, and by what their brains do in an arena."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.worlds.origins import arenas
from evolarium.worlds.origins.arenas import HUNT, HUNTED, PASTURE, TICKS, Script, stage
from evolarium.worlds.origins.params import DIET, GUT, LINKS, genome
from evolarium.worlds.origins.roles import LEAST_HUNTER_DIET

DRIVING_STRAIGHT, BLIND_TO_FOOD, SILENCED = "driving straight", "no sense of food", "hidden neurons silenced"
Lost = tuple[str, ...]


def specialisation(diet: kit.Array, gut: kit.Array) -> float:
    """1 for a pure hunter or a pure grazer of one plant, and 0.4 for a founder."""
    return float(np.maximum(diet, (1 - diet) * abs(2 * gut - 1)).mean(dtype=np.float64))


def _specialisation(genomes: kit.Array, arena: kit.Arena) -> float:
    return specialisation(genomes[:, DIET], genomes[:, GUT])


def _links(genomes: kit.Array, arena: kit.Arena) -> float:
    return float(genomes[:, LINKS].mean(dtype=np.float64))


def _grazing(genomes: kit.Array, arena: kit.Arena, script: Script | None = None, without: Lost = ()) -> float:
    return arenas.grazed(stage(PASTURE, genomes, arena, script, without).run(TICKS))


def _fleeing(genomes: kit.Array, arena: kit.Arena, script: Script | None = None, without: Lost = ()) -> float:
    """Against the same animals blinded, since speed that evolved for grazing also saves lives."""
    seeing, blind = (
        stage(HUNTED, genomes, arena, script, lost).run(TICKS).kills
        for lost in (without, (*without, "stronger"))
    )
    return 100 * (blind - seeing) / max(blind, 1)


def _most_carnivorous(genomes: kit.Array) -> kit.Array:
    """Chosen inside the score, so that each gene drop has its own chosen in the same way."""
    return genomes[np.argsort(-genomes[:, DIET], kind="stable")[: HUNT.tested]]


def _hunting(genomes: kit.Array, arena: kit.Arena, script: Script | None = None, without: Lost = ()) -> float:
    seeing, blind = (
        stage(HUNT, _most_carnivorous(genomes), arena, script, lost).run(TICKS).kills
        for lost in (without, (*without, "weaker"))
    )
    return (seeing - blind) / HUNT.tested


def _hunters(genomes: kit.Array) -> kit.Array:
    """Those who are scored, but for any grazers that only fill up the places of too few hunters."""
    scored = _most_carnivorous(genomes)
    hunters = scored[scored[:, DIET] > LEAST_HUNTER_DIET]
    return hunters if len(hunters) else scored


def _show_hunt(genomes: kit.Array, arena: kit.Arena) -> Any:
    return stage(HUNT, _most_carnivorous(genomes), arena)


def _scripted(score: Callable[..., float], script: Script, arena: kit.Arena) -> float:
    return score(np.zeros((1, genome(arena.params).length), np.float32), arena, script)


def _episode(trial: arenas.Trial, **details: Any) -> kit.Episode:
    return kit.Episode(
        ticks=TICKS, deaths=attrgetter("restarts"), stage=partial(arenas.join, trial), **details
    )


def _behaviour(name: str, score: Callable[..., float], script: Script, **details: Any) -> kit.Assay:
    return kit.Assay(
        name,
        "animal",
        score,
        headline=False,
        sample_size=arenas.GRAZERS,
        yardsticks={
            DRIVING_STRAIGHT: partial(_scripted, score, arenas.STRAIGHT),
            f"scripted {name}": partial(_scripted, score, script),
        },
        knockouts={
            BLIND_TO_FOOD: partial(score, without=("food",)),
            SILENCED: partial(score, without=("hidden",)),
        },
        **details,
    )


SPECIALISATION = kit.Assay(
    "specialisation", "animal", _specialisation, unit="out of 1", sample_size=arenas.GRAZERS
)
GRAZING = _behaviour(
    "grazing", _grazing, arenas.FORAGING, unit=f"energy grazed in {TICKS} ticks",
    show=partial(stage, PASTURE), episode=_episode(PASTURE, gain=attrgetter("clover"), unit="energy grazed"),
)  # fmt: skip
FLEEING = _behaviour(
    "fleeing", _fleeing, arenas.FLEEING, unit="percent fewer deaths than when blind to hunters",
    show=partial(stage, HUNTED), episode=_episode(HUNTED),
)  # fmt: skip
HUNTING = _behaviour(
    "hunting",
    _hunting,
    arenas.CHASING,
    unit=f"more kills than when blind to prey, for each of the {HUNT.tested} most carnivorous",
    show=_show_hunt,
    episode=_episode(
        HUNT, gain=attrgetter("kills"), unit="kills", rivals=_hunters, rivals_name="most carnivorous"
    ),
)
BRAIN_SIZE = kit.Assay(
    "brain-size", "animal", _links, unit="links", headline=False, sample_size=arenas.GRAZERS
)
ASSAYS = (SPECIALISATION, GRAZING, FLEEING, HUNTING, BRAIN_SIZE)
