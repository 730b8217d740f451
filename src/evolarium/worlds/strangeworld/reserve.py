"""An arena with the world's own rules and fixed numbers: nobody is born, and the dead restart elsewhere."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from evolarium import kit
from evolarium.worlds.strangeworld import trials
from evolarium.worlds.strangeworld.params import LIMIT
from evolarium.worlds.strangeworld.state import Animals

if TYPE_CHECKING:
    from evolarium.worlds.strangeworld.world import StrangeWorld
else:
    StrangeWorld = object


class Reserve(StrangeWorld):
    """Mixed in ahead of the run's own class, so that a variant is assayed under its own rules."""

    pilots: Mapping[str, int]
    """What drives a species, where that is not its brain."""

    def bury(self, animals: Animals) -> None:
        if len(rows := animals.dead.nonzero()[0]):
            animals.dead[rows] = False
            self.settle(animals, rows)

    def think(self) -> None:
        for animals, _ in self.animals:
            if self.pilots.get(animals.name) in (trials.BLINDED, trials.STRAIGHT):
                for column in animals.readings():
                    column[:] = 0
        super().think()
        for animals, _ in self.animals:
            if self.pilots.get(animals.name) in (trials.STRAIGHT, trials.STEERING):
                hunts = animals is self.carnivores
                animals.rotation = trials.steer(
                    animals.right_blue if hunts else animals.right_green,
                    animals.left_blue if hunts else animals.left_green,
                )
                animals.displacement = LIMIT

    def scene(self, switches: Mapping[str, bool]) -> kit.Scene:
        meals = {"Catches": self.herbivores_eaten} if len(self.carnivores) else {"Meals": self.food_eaten}
        return replace(super().scene(switches), readings=meals)


@cache
def _reserve_of(world_type: type) -> type[Reserve]:
    return type(world_type.__name__, (Reserve, world_type), {})


def open_reserve(
    arena: kit.Arena, genes: Mapping[str, kit.Array], changes: Mapping[str, Any], pilots: Mapping[str, int]
) -> Reserve:
    """A started reserve whose animals carry `genes`, by species, in turn. Carnivores spare one another."""
    params = arena.params.changed({**changes, "cannibalism.allowed": False})
    world_type: type = arena.world_type
    world = _reserve_of(world_type)(params, arena.seed, sterile=True)
    world.pilots = pilots
    return world.start(genes)
