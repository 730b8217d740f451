"""Arenas on the world's own rules. Brains are tried in standard bodies, so that a score is one of behaviour.

Nobody is born, tires or ages, and the killed start again elsewhere. So the tested stay in the first rows.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evolarium import kit
from evolarium.worlds.origins.body import BIRTH_ENERGY
from evolarium.worlds.origins.params import BiteParams, LandParams
from evolarium.worlds.origins.rules import Rules
from evolarium.worlds.origins.scripts import AMBLING, CHASING, STRAIGHT, Script
from evolarium.worlds.origins.state import Animals

TICKS = 400
GRAZERS, HUNTERS = 240, 16
GRAZER_BODY, HUNTER_BODY = (0.6, 0.0, 0.0, 3.5, 45.0), (1.8, 1.0, 0.0, 3.0, 45.0)
"""Size, diet, gut, top speed and sight."""
_BODY = slice(len(GRAZER_BODY))
_FED, _GRAZED_SHORT = 0.6, 0.15


class Trial(NamedTuple):
    """Who is tested, and whom they meet."""

    body: tuple[float, ...]
    tested: int
    scale: float
    others_body: tuple[float, ...] = GRAZER_BODY
    others: int = 0
    others_script: Script = STRAIGHT
    """A knock-out blinds the others too, so their script must use none of the senses that it takes."""


PASTURE = Trial(GRAZER_BODY, GRAZERS, 1.0)
HUNTED = Trial(GRAZER_BODY, GRAZERS, 0.25, HUNTER_BODY, HUNTERS, CHASING)
HUNT = Trial(HUNTER_BODY, HUNTERS, 0.25, GRAZER_BODY, GRAZERS // 2, AMBLING)


@kit.kernel
def _restart(animals: Animals, width: float, height: float, key: int) -> None:
    for row in range(len(animals)):
        animals.energy[row] = _FED * BIRTH_ENERGY * animals.size[row] * animals.size[row]
        if animals.dead[row]:
            across, down = kit.uniform_pair(key, animals.id[row], 0)
            animals.x[row], animals.y[row], animals.dead[row] = across * width, down * height, False
            animals.restarts[row] += 1


def stage(trial: Trial, genomes: kit.Array, arena: kit.Arena) -> Rules:
    """The tested carry these genomes in turn. If they are too many, the whole trial grows."""
    times = math.ceil(len(genomes) / trial.tested)
    trial = trial._replace(
        tested=times * trial.tested, scale=times * trial.scale, others=times * trial.others
    )
    cast = np.resize(genomes, (trial.tested + trial.others, genomes.shape[1])).astype(np.float32)
    cast[: trial.tested, _BODY], cast[trial.tested :, _BODY] = trial.body, trial.others_body
    changes = {
        "scale": trial.scale,
        "founders": round(len(cast) / trial.scale),
        "land": LandParams(plants=1, cover=1.0).model_dump(),
        "bite": BiteParams(meal=10).model_dump(),
    }
    world: Rules = arena.stage({"animal": cast}, changes)
    world.land.height *= _GRAZED_SHORT
    world.control("animal", after=trial.others_script.for_rows(trial.tested, len(cast)))
    usual_scene = world.scene

    @kit.phase
    def die(world: Rules) -> kit.Calls:
        yield kit.call(_restart, world.animals, world.width, world.height, world.live.key("restart"))

    def scene(world: Rules, switches: dict[str, bool]) -> kit.Scene:
        readings = {"Kills": world.kills} if trial.others else {"Energy grazed": round(grazed(world), 1)}
        return replace(usual_scene(switches), readings=readings)

    return world.replace(die=die, scene=scene)


def grazed(world: Rules) -> float:
    """The mean energy that its animals have had from plants."""
    return float(world.animals.clover.mean(dtype=np.float64))
