"""The parameters of Gravitoids. Lengths are pixels and times are ticks."""

import math
from typing import Final, Self

from pydantic import model_validator

from evolarium import kit
from evolarium.kit import param

MAX_PLANETS: Final = 30
USUAL_CAP: Final = 1500
USUAL_THRUST: Final = 2.0
USUAL_SHIPS: Final = 200
"""The groups of a new generation are given for this many ships, and keep their proportions."""
SURVIVABLE_THRUST: Final = 40.0
"""Ships that last stay under about this, however strong their engines."""


class UniverseParams(kit.Group):
    width: float = param(800.0, "Width of the universe", low=100, high=10_000, unit="px")
    height: float = param(600.0, "Height of the universe", low=100, high=10_000, unit="px")
    gravity: float = param(6.0, "The gravitational constant", low=0, high=100, live=True)
    softening: float = param(
        20.0, "Within about this distance, gravity stops growing", low=1, high=500, unit="px", live=True
    )


class PlanetParams(kit.Group):
    fewest: int = param(5, "Fewest planets in a trial", low=0, high=MAX_PLANETS, live=True)
    most: int = param(10, "Most planets in a trial", low=0, high=MAX_PLANETS, live=True)
    min_radius: float = param(10.0, "Radius of the smallest planet", low=1, high=200, unit="px", live=True)
    max_radius: float = param(35.0, "Radius of the largest planet", low=1, high=200, unit="px", live=True)
    density: float = param(0.2, "A planet's mass is this times its radius squared", low=0, high=5, live=True)
    pinned: float = param(0.3, "Chance that a planet is pinned in place", low=0, high=1, live=True)
    max_speed: float = param(
        3.0, "Highest starting speed of a free planet", low=0, high=50, unit="px/tick", live=True
    )
    clearance: float = param(
        120.0, "No planet's surface starts closer to the centre", low=0, high=5000, unit="px", live=True
    )


class ShipParams(kit.Group):
    count: int = param(USUAL_SHIPS, "Ships in a generation at scale 1", low=0, high=100_000)
    radius: float = param(3.0, "Radius of a ship", low=0.5, high=40, unit="px")
    max_thrust: float = param(USUAL_THRUST, "Strongest thrust", low=0, high=1000, unit="px/tick²", live=True)
    thrust_change: float = param(
        0.1, "How far the thrust vector can move in one tick", low=0, high=1000, unit="px/tick³", live=True
    )
    absolute_headings: bool = param(
        False, "Genes give thrust as a compass heading, not as a turn from straight away from the threat"
    )
    swerve: float = param(
        1.0, "How far a turn of 1 takes the thrust round", low=0, high=1, unit="half turns", live=True
    )
    calm: float = param(0.0, "Thrust rises with the fear above this", low=-20, high=20, live=True)
    restless: bool = param(
        False, "The gene strength_c counts without its sign, so that a calm ship thrusts too", live=True
    )


class TrialParams(kit.Group):
    count: int = param(10, "Trials in a generation", low=1, high=1000, live=True)
    cap: int = param(
        USUAL_CAP, "The longest a trial lasts; 0 for no limit", low=0, high=100_000, unit="ticks", live=True
    )


def _group(default: int, meaning: str, low: int = 0) -> int:
    return param(default, meaning, low=low, high=USUAL_SHIPS, unit=f"per {USUAL_SHIPS} ships", live=True)


class BreedingParams(kit.Group):
    best: int = _group(10, "The longest-lived ships, which stay and breed", low=1)
    offspring: int = _group(100, "Children of the best")
    worst: int = _group(10, "The first to crash in the last trial, which stay")
    lucky: int = _group(10, "Ships picked at random to stay")


class MutationParams(kit.Group):
    rate: float = param(0.03, "Chance that a child's gene is drawn anew", low=0, high=1, live=True)
    rescale_rate: float = param(
        0.1, "Chance that a child's gene is made stronger or weaker", low=0, high=1, live=True
    )
    rescale_by: float = param(
        0.5, "Such a gene is multiplied by a number within this of 1", low=0, high=1, live=True
    )


class GravitoidsParams(kit.Params):
    scale: float = param(1.0, "More ships, in the same universe", low=0.01, high=10_000, unit="×")
    universe: UniverseParams = UniverseParams()
    planets: PlanetParams = PlanetParams()
    ship: ShipParams = ShipParams()
    trial: TrialParams = TrialParams()
    breeding: BreedingParams = BreedingParams()
    mutation: MutationParams = MutationParams()

    @property
    def fleet_size(self) -> int:
        return max(1, round(self.ship.count * self.scale)) if self.ship.count else 0

    @model_validator(mode="after")
    def _check_planets(self) -> Self:
        planets = self.planets
        for low, high in (("fewest", "most"), ("min_radius", "max_radius")):
            if getattr(planets, low) > getattr(planets, high):
                raise ValueError(
                    f"planets.{low} ({getattr(planets, low):g}) is above planets.{high} "
                    f"({getattr(planets, high):g}). Change both."
                )
        room_x = self.universe.width / 2 - planets.max_radius
        room_y = self.universe.height / 2 - planets.max_radius
        to_corner = math.sqrt(room_x * room_x + room_y * room_y)
        fits = min(room_x, room_y) > 0 and to_corner > planets.clearance + planets.max_radius
        if planets.most and not fits:
            raise ValueError(
                f"A planet of planets.max_radius {planets.max_radius:g} has no room outside "
                f"planets.clearance {planets.clearance:g}. Lower those, or raise universe.width and "
                "universe.height."
            )
        return self

    @model_validator(mode="after")
    def _check_groups(self) -> Self:
        total = sum(size for _, size in self.breeding)
        if total > USUAL_SHIPS:
            raise ValueError(
                f"breeding.best, .offspring, .worst and .lucky count per {USUAL_SHIPS} ships, but add up to "
                f"{total}. Lower one of them."
            )
        return self


RANDOM_SEARCH: Final = {"breeding.offspring": 0, "breeding.worst": 0, "breeding.lucky": 0}
