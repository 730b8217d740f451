"""Arenas on the world's own rules: small tanks where nobody is born, starves, fills up or grows old.

The other fish in a scored arena have all their weights at zero, so they wander and react to nothing.
"""

import math
from collections.abc import Mapping
from typing import Any

from evolarium import kit
from evolarium.worlds.fishtank.params import LONGEST_TIME
from evolarium.worlds.fishtank.rules import Rules
from evolarium.worlds.fishtank.scripts import WANDERING, scripted
from evolarium.worlds.fishtank.shoals import Shoal
from evolarium.worlds.fishtank.state import FULL, SPECIES, Fish

SAMPLE = 50
_PREY, _PREDATORS = 200, 8
_RULES = "advance", *(name for name in vars(Rules) if not name.startswith("__"))


def _tank(
    arena: kit.Arena, side: float, counts: Mapping[str, int], genes: Mapping[str, kit.Array], **more: float
) -> Rules:
    changes: dict[str, Any] = {"tank.width": side, "tank.height": side, "food.rate": 0, **more}
    for name in SPECIES:
        timeless = {"metabolism": 0, "lifespan": LONGEST_TIME, "meal": 0, "hungry_below": FULL}
        changes[name] = {"founders": counts.get(name, 0), **timeless}
    tank: Rules = arena.stage(
        {name: scripted(name, arena, WANDERING) for name in counts} | dict(genes), changes
    )
    return tank


def alone(species: str, genomes: kit.Array, arena: kit.Arena) -> Rules:
    return _tank(arena, 300, {species: 100}, {species: genomes})


def with_food(species: str, genomes: kit.Array, arena: kit.Arena) -> Rules:
    """Any residents are the prey, and bring their predators. More than `SAMPLE` fish get a larger tank."""
    place, counts = SPECIES.index(species), {species: SAMPLE}
    if place > 0:
        counts[SPECIES[place - 1]] = _PREY
    if place + 1 < len(SPECIES) and SPECIES[place + 1] in arena.residents:
        counts[SPECIES[place + 1]] = _PREDATORS
    genes = {name: arena.residents[name] for name in counts if name in arena.residents}
    side, food = (900, 0) if place > 0 else (300, 4)
    changes = {"food.rate": food, "scale": math.ceil(len(genomes) / SAMPLE)}
    return _tank(arena, side, counts, genes | {species: genomes}, **changes)


def with_sharks(species: str, genomes: kit.Array, arena: kit.Arena) -> Rules:
    return _tank(arena, 500, {species: 100, "shark": 8}, {species: genomes})


def spare_the_wanderers(species: str, tank: Rules) -> None:
    """For speed alone: fish of other species neither sense nor decide, since all their weights are zero.

    Under any rule of a variant's own, their senses might count after all.
    """
    if kit.is_variant(type(tank), *_RULES):
        return
    tested, usual_sense, usual_decide = tank.shoals[species], tank.sense, tank.decide

    @kit.phase
    def sense(tank: Rules, shoal: Shoal) -> kit.Calls:
        if shoal is tested:
            yield kit.call(usual_sense, shoal)

    @kit.phase
    def decide(tank: Rules, fish: Fish) -> kit.Calls:
        if fish is tested.fish:
            yield kit.call(usual_decide, fish)

    tank.replace(sense=sense, decide=decide)
