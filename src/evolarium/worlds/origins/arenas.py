"""Arenas on the world's own rules. Brains are tried in standard bodies, so that a score is one of behaviour.

Nobody is born, tires or ages, and the killed start again elsewhere. So the tested stay in the first rows.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evolarium import kit
from evolarium.worlds.origins.body import BIRTH_ENERGY
from evolarium.worlds.origins.params import LINKS, BiteParams, LandParams
from evolarium.worlds.origins.rules import Rules
from evolarium.worlds.origins.state import Animals

TICKS = 400
GRAZERS, HUNTERS = 240, 16
GRAZER_BODY, HUNTER_BODY = (0.6, 0.0, 0.0, 3.5, 45.0), (1.8, 1.0, 0.0, 3.0, 45.0)
"""Size, diet, gut, top speed and sight."""
_FED, _GRAZED_SHORT = 0.6, 0.15


class Script(NamedTuple):
    """A fixed pace, and a turn in proportion to three senses."""

    pace: float
    to_food: float = 0.0
    to_weaker: float = 0.0
    to_stronger: float = 0.0


STRAIGHT, AMBLING = Script(0.0), Script(-0.4)
FORAGING, CHASING, FLEEING = Script(-0.4, to_food=8), Script(1.0, to_weaker=8), Script(1.0, to_stronger=-8)


class Trial(NamedTuple):
    """Who is tested, and whom they meet."""

    body: tuple[float, ...]
    tested: int
    scale: float
    others_body: tuple[float, ...] = GRAZER_BODY
    others: int = 0
    others_script: Script = STRAIGHT


PASTURE = Trial(GRAZER_BODY, GRAZERS, 1.0)
HUNTED = Trial(GRAZER_BODY, GRAZERS, 0.25, HUNTER_BODY, HUNTERS, CHASING)
HUNT = Trial(HUNTER_BODY, HUNTERS, 0.25, GRAZER_BODY, GRAZERS // 2, AMBLING)


@kit.kernel
def _obey(
    animals: Animals, start: int, stop: int, pace: float, to_food: float, to_weaker: float, to_stronger: float
) -> None:
    for row in range(start, min(stop, len(animals))):
        turn = to_food * animals.food_right[row] + to_weaker * animals.weaker_right[row]
        turn += to_stronger * animals.stronger_right[row]
        animals.pace[row], animals.turn[row] = pace, min(max(turn, -1.0), 1.0)


@kit.kernel
def _blind(animals: Animals, tested: int, food: bool, weaker: bool, stronger: bool, hidden: bool) -> None:
    for row in range(min(tested, len(animals))):
        if food:
            animals.food_here[row] = animals.food_ahead[row] = animals.food_right[row] = 0
        if weaker:
            animals.weaker_ahead[row] = animals.weaker_right[row] = 0
        if stronger:
            animals.stronger_ahead[row] = animals.stronger_right[row] = 0
        for neuron in range(animals.memory.shape[1] if hidden else 0):
            animals.memory[row, neuron] = 0


@kit.kernel
def _restart(animals: Animals, width: float, height: float, key: int) -> None:
    for row in range(len(animals)):
        animals.energy[row] = _FED * BIRTH_ENERGY * animals.size[row] * animals.size[row]
        if animals.dead[row]:
            across, down = kit.uniform_pair(key, animals.id[row], 0)
            animals.x[row], animals.y[row], animals.dead[row] = across * width, down * height, False
            animals.restarts[row] += 1


def stage(
    trial: Trial,
    genomes: kit.Array,
    arena: kit.Arena,
    script: Script | None = None,
    without: tuple[str, ...] = (),
) -> Rules:
    """`without` names what the tested have lost: "food", "weaker", "stronger" or "hidden"."""
    cast = np.resize(genomes, (trial.tested + trial.others, genomes.shape[1])).astype(np.float32)
    cast[: trial.tested, :LINKS], cast[trial.tested :, :LINKS] = trial.body, trial.others_body
    changes = {
        "scale": trial.scale,
        "founders": round(len(cast) / trial.scale),
        "land": LandParams(plants=1, cover=1.0).model_dump(),
        "bite": BiteParams(meal=10).model_dump(),
    }
    world: Rules = arena.stage({"animal": cast}, changes)
    world.land.height *= _GRAZED_SHORT
    usual_decide: Callable[..., None] = world.decide
    usual_scene = world.scene

    @kit.phase
    def decide(world: Rules, kind: Animals) -> kit.Calls:
        if without:
            yield kit.call(
                _blind,
                kind,
                trial.tested,
                *(lost in without for lost in ("food", "weaker", "stronger", "hidden")),
            )
        yield kit.call(usual_decide, kind)
        if script:
            yield kit.call(_obey, kind, 0, trial.tested, *map(float, script))
        yield kit.call(_obey, kind, trial.tested, len(cast), *map(float, trial.others_script))

    @kit.phase
    def die(world: Rules) -> kit.Calls:
        yield kit.call(_restart, world.animals, world.width, world.height, world.live.key("restart"))

    def scene(world: Rules, switches: dict[str, bool]) -> kit.Scene:
        readings = {"Kills": world.kills} if trial.others else {"Energy grazed": round(grazed(world), 1)}
        return replace(usual_scene(switches), readings=readings)

    return world.replace(decide=decide, die=die, scene=scene)


def join(trial: Trial, genomes: kit.Array, arena: kit.Arena) -> Rules:
    """These genomes are the first of the tested. If they are too many, the whole trial grows."""
    times = math.ceil(len(genomes) / trial.tested)
    grown = trial._replace(
        tested=times * trial.tested, scale=times * trial.scale, others=times * trial.others
    )
    return stage(grown, arena.company("animal", genomes, grown.tested), arena)


def grazed(world: Rules) -> float:
    """The mean energy that its animals have had from plants."""
    return float(world.animals.clover.mean(dtype=np.float64))
