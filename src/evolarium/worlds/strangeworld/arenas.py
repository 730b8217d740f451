"""Arenas on the world's own rules, with fixed numbers: nobody is born, and the dead restart elsewhere."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.worlds.strangeworld import targets
from evolarium.worlds.strangeworld.body import PLACING, place_anew
from evolarium.worlds.strangeworld.params import StrangeParams
from evolarium.worlds.strangeworld.rules import Rules
from evolarium.worlds.strangeworld.scripts import DECIDED_IN, STRAIGHT
from evolarium.worlds.strangeworld.state import BLUE, GREEN, Animals

TICKS, PREY_SPEED = 1000, 3.0
SHOWN_ANIMALS = 8
"""How many share thirty targets, where they are not alone."""
IN_THE_WILD = {"herbivore": 300, "carnivore": 64}
_TORUS = {"scale": 1, "field": {"width": targets.SIDE, "height": targets.SIDE, "walls": False}}


def meals_of(world: Rules, species: str) -> int:
    return world.herbivores_eaten if species == "carnivore" else world.food_eaten


def wild(species: str, genomes: kit.Array, arena: kit.Arena) -> Rules:
    """The run's own field. The other species is the run's or, with no run, random."""
    residents = {name: np.asarray(theirs) for name, theirs in arena.residents.items() if len(theirs)}
    founders = {f"{name}.founders": count for name, count in IN_THE_WILD.items()}
    return _shared_field(arena, residents | {species: genomes}, founders)


def among_targets(
    species: str, genomes: kit.Array, arena: kit.Arena, scale: int = 1, animals: int = SHOWN_ANIMALS
) -> Rules:
    """The lone arena's targets as real food or prey, with a few animals that share them."""
    hunts = species == "carnivore"
    food = 0 if hunts else targets.TARGETS
    changes: dict[str, Any] = _TORUS | {
        "scale": scale,
        "food": {"initial": food, "cap": food, "rate": food},
        "herbivore.founders": targets.TARGETS if hunts else animals,
        "carnivore.founders": animals if hunts else 0,
    }
    if hunts:
        changes["herbivore"] = {"top_speed": PREY_SPEED, "living_cost": 0, "move_cost": 0}
    world = _shared_field(arena, {species: genomes}, changes)
    return world.control("herbivore", after=STRAIGHT, around=DECIDED_IN) if hunts else world


def room_among_targets(species: str, genomes: kit.Array, arena: kit.Arena) -> Rules:
    """Targets enough for an animal of each genome, and none of those animals yet."""
    return among_targets(species, genomes, arena, math.ceil(len(genomes) / SHOWN_ANIMALS), animals=0)


@kit.kernel
def _revive(animals: Animals) -> int:
    """List the dead in `due`, as living, and count them."""
    count = 0
    for row in range(len(animals)):
        if animals.dead[row]:
            animals.dead[row], animals.due[count] = False, row
            animals.restarts[row] += 1
            count += 1
    return count


def _shared_field(arena: kit.Arena, genes: Mapping[str, kit.Array], changes: Mapping[str, Any]) -> Rules:
    world: Rules = arena.stage(genes, {**changes, "cannibalism.allowed": False})
    usual_scene = world.scene

    def restart(animals: Animals, count: int) -> None:
        world.settle(animals, animals.due[:count].copy())

    @kit.phase
    def bury(world: Rules, animals: Animals) -> kit.Calls:
        dead = kit.call(_revive, animals)
        yield dead
        if kit.is_variant(world, "settle"):
            yield kit.call(restart, animals, dead, when=dead)
        else:
            keys = map(world.live.key, PLACING)
            yield kit.call(place_anew, animals, dead, world.traits(animals), world.field, *keys, when=dead)

    def scene(world: Rules, switches: Mapping[str, bool]) -> kit.Scene:
        meals = {"Catches": world.herbivores_eaten} if len(world.carnivores) else {"Meals": world.food_eaten}
        return replace(usual_scene(switches), readings=meals)

    return world.replace(bury=bury, scene=scene)


def apart(species: str, genomes: kit.Array, arena: kit.Arena) -> Rules | None:
    """Room for animals that cannot see one another, each among targets of its own."""
    if _needs_real_targets(arena):
        return None
    return _lone_arena(arena.world_type, arena.params, arena.seed, species, len(genomes))


def alone(species: str, genomes: kit.Array, arena: kit.Arena, count: int) -> Rules:
    """`count` such animals, for one score: the next call takes the world back."""
    if _needs_real_targets(arena):
        return among_targets(species, genomes, arena, math.ceil(count / SHOWN_ANIMALS))
    world = _reused_lone_arena(arena.world_type, arena.params, arena.seed, species, count)
    world.release(world.species[species], genomes, count)
    return world


def _needs_real_targets(arena: kit.Arena) -> bool:
    """A variant with its own way to sense or to eat needs real things to do it with, in a shared field."""
    return kit.is_variant(arena.world_type, "sense", "eat")


def _lone_arena(world_type: Any, params: StrangeParams, seed: int, species: str, count: int) -> Rules:
    """It has no animals yet."""
    empty = _TORUS | {"food.initial": 0, "herbivore.founders": 0, "carnivore.founders": 0}
    world: Rules = world_type(params.changed(empty), seed, sterile=True).start()
    hunts, live, usual_settle = species == "carnivore", world.live, world.settle
    animals, prey = (
        (world.carnivores, world.params.herbivore) if hunts else (world.herbivores, world.params.food)
    )
    body, table, key = world.traits(animals), targets.empty_table(count), world.random.key("trials")

    @kit.phase
    def sense(world: Rules) -> kit.Calls:
        yield kit.call(targets.sense, animals, table, body, BLUE if hunts else GREEN)

    @kit.phase
    def eat(world: Rules) -> kit.Calls:
        speed, total = (PREY_SPEED, live.herbivores_eaten) if hunts else (0.0, live.food_eaten)
        yield kit.call(
            targets.eat, animals, table, speed, body.radius + prey.radius, key, live.tick, add_to=total
        )

    @kit.phase
    def bury(world: Rules, dying: Animals) -> kit.Calls:
        yield kit.call(targets.restart_the_dead, dying, body, key, live.tick)

    @kit.phase
    def nothing(world: Rules) -> kit.Calls:
        yield from ()

    def settle(world: Rules, newcomers: Animals, rows: slice | kit.Array) -> None:
        if not world.tick:
            usual_settle(newcomers, rows)
            targets.scatter(newcomers, table, key)
        newcomers.dead[rows] = True
        targets.restart_the_dead(newcomers, body, key, world.tick)

    return world.replace(
        grow_food=nothing, sense=sense, eat=eat, bury=bury, clear_the_eaten=nothing, settle=settle
    )


_reused_lone_arena = kit.reused(_lone_arena)
