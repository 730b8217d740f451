"""The columns of the land and of the animals."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.worlds.origins import art, roles
from evolarium.worlds.origins.params import HIDDEN


class Land(kit.Patches):
    height = kit.Column(meaning="How tall its plant stands, from 0 to 1")
    # These two follow from the parameters and the seed.
    fertility = kit.Column(scratch=True)
    flavour = kit.Column(scratch=True)
    """The `gut` that digests this patch's plant best."""
    demand = kit.Column(np.int32, scratch=True)


@kit.helper
def looks(size: Any, diet: Any, gut: Any, top_speed: Any, sight: Any) -> tuple[Any, ...]:
    """What tells animals apart, for a mate and for the observer. Two kinds differ by 1 or more.

    A hunter's gut drifts unused, so it counts for as much as the animal grazes.
    """
    return diet / 0.25, (gut - 0.5) * (1 - diet) / 0.2, size / 0.5, top_speed / 1.4, sight / 30.0


class Animals(kit.Classified):
    meals = {"clover": "clover", "heather": "heather", "sedge": "sedge", "meat": "meat"}
    notes_kills = True

    x = kit.Column(meaning="Distance from the left edge", unit="px")
    y = kit.Column(meaning="Distance from the top edge", unit="px")
    heading_x = kit.Column(default=1, meaning="Rightward part of the unit vector that it faces along")
    heading_y = kit.Column(meaning="Downward part of that vector")
    speed = kit.Column(meaning="Its last move", unit="px per tick")
    energy = kit.Column(meaning="What it has to live on", unit="energy")
    age = kit.Column(np.int32, meaning="Its age; founders start at up to half a lifespan", unit="ticks")
    eating = kit.Column(np.int32, meaning="Time until it has eaten its kill", unit="ticks")
    kills = kit.Column(np.int32, meaning="Its kills so far")
    clover = kit.Column(meaning="What it has had from clover", unit="energy")
    heather = kit.Column(meaning="What it has had from heather", unit="energy")
    sedge = kit.Column(meaning="What it has had from sedge", unit="energy")
    meat = kit.Column(meaning="What it has had from its kills", unit="energy")
    memory = kit.Column(width=HIDDEN, meaning="The values of its hidden neurons, from -1 to 1")

    # The body, built from the genes at birth.
    size = kit.Column(default=1, meaning="The square root of its mass; a founder's is 1")
    diet = kit.Column(meaning="How far it is built for meat, from 0 to 1")
    gut = kit.Column(meaning="The plant that it digests best: 0 for clover, 0.5 for sedge, 1 for heather")
    top_speed = kit.Column(meaning="Its speed at full pace", unit="px per tick")
    sight = kit.Column(meaning="How far it sees", unit="px")
    upkeep = kit.Column(meaning="What its body and brain cost at rest", unit="energy per tick")

    # Senses and actions.
    energy_sense = kit.Column(scratch=True, meaning="Its energy, as a share of what a child takes")
    food_here = kit.Column(scratch=True, meaning="The plant under it: height times digestion")
    food_ahead = kit.Column(scratch=True, meaning="How much more food there is ahead than here")
    food_right = kit.Column(scratch=True, meaning="How much more food there is to the right than to the left")
    weaker_ahead = kit.Column(
        scratch=True, meaning="Forward part of the direction to the nearest weaker animal in the open"
    )
    weaker_right = kit.Column(scratch=True, meaning="Rightward part of that direction")
    stronger_ahead = kit.Column(
        scratch=True, meaning="Forward part of the direction to the nearest stronger animal"
    )
    stronger_right = kit.Column(scratch=True, meaning="Rightward part of that direction")
    equals_ahead = kit.Column(
        scratch=True, meaning="How far ahead its equals are on average, as a share of its sight"
    )
    equals_right = kit.Column(scratch=True, meaning="How far to the right they are, likewise")
    equals_turn = kit.Column(scratch=True, meaning="Rightward part of their mean heading")
    pace = kit.Column(scratch=True, meaning="From -1 to stand still to 1 for its top speed")
    turn = kit.Column(scratch=True, meaning="From -1 to 1, for 0.35 radians to the left or the right")

    prey = kit.Column(np.int32, -1, scratch=True)
    """The row of the nearest weaker animal in sight, and after `bite` of the one that it has caught."""
    crowd = kit.Column(np.int32, scratch=True)
    killer = kit.Column(np.int32, scratch=True)
    cell = kit.Column(np.int32, scratch=True)
    gain = kit.Column(scratch=True)
    dead = kit.Column(bool, scratch=True)
    due = kit.Column(np.int64, scratch=True)
    partner = kit.Column(np.int64, scratch=True)
    restarts = kit.Column(np.int32, scratch=True)
    """In an arena, how often it has been killed and started again."""

    def traits(self, genes: Mapping[str, kit.Array]) -> Sequence[kit.Array]:
        return looks(genes["size"], genes["diet"], genes["gut"], genes["top_speed"], genes["sight"])

    def role(self, genes: Mapping[str, float]) -> kit.Role:
        return roles.role_of(genes)

    def portrait(self, genes: Mapping[str, float]) -> kit.Shape:
        return art.portrait(genes["diet"], genes["top_speed"], genes["sight"])
