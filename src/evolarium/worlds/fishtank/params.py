"""The fish tank's parameters. Distances are in the tank's units, and energy runs from 0 to 100."""

import math
from typing import Literal, Self

from pydantic import model_validator

from evolarium import kit

STANDARD_AREA = 720 * 500
LONGEST_TIME = 1_000_000


class Tank(kit.Group):
    width: float = kit.param(720.0, "Width of the tank at scale 1", low=100, high=5000, unit="units")
    height: float = kit.param(500.0, "Depth of the tank at scale 1", low=100, high=5000, unit="units")


class Food(kit.Group):
    rate: float = kit.param(12.0, "Plant food at scale 1", low=0, high=200, unit="pellets a tick", live=True)
    layout: Literal["clumps", "scattered"] = kit.param(
        "clumps", "Whether food comes in dense clumps or is scattered evenly", live=True
    )
    clump_size: int = kit.param(150, "Food in one clump", low=1, high=2000, unit="pellets", live=True)
    clump_spread: float = kit.param(
        14.0, "Standard deviation of a clump", low=0, high=200, unit="units", live=True
    )
    lifetime: int = kit.param(330, "How long a pellet lasts", low=1, high=5000, unit="ticks", live=True)
    corpse_lifetime: int = kit.param(
        100, "How long a dead fish stays edible", low=1, high=5000, unit="ticks", live=True
    )


class Steering(kit.Group):
    controls: Literal["acceleration", "velocity"] = kit.param(
        "acceleration", "What the weighted sum of a fish's urges sets", live=True
    )
    noise: float = kit.param(
        0.5, "Random steering along each axis", low=0, high=2, unit="× top acceleration", live=True
    )
    keep_target: bool = kit.param(False, "A fish keeps to one item of food until that is gone", live=True)


class Mating(kit.Group):
    energy: float = kit.param(
        70.0, "What an adult needs to be mature", low=1, high=100, unit="energy", live=True
    )
    cost: float = kit.param(
        30.0,
        "What each parent pays, and each of the two young gets",
        low=1,
        high=100,
        unit="energy",
        live=True,
    )

    @model_validator(mode="after")
    def _parents_can_pay(self) -> Self:
        if self.cost > self.energy:
            raise ValueError(
                f"mating.cost ({self.cost:g}) is more than mating.energy ({self.energy:g}), so a "
                "parent could not pay it. Lower the first or raise the second."
            )
        return self


class Mutation(kit.Group):
    rate: float = kit.param(
        0.2,
        "Chance that a mating mutates and does not cross over",
        low=0,
        high=1,
        unit="per mating",
        live=True,
    )


class TopUp(kit.Group):
    enabled: bool = kit.param(False, "Steadily add adult copies of living fish", live=True)
    rate: float = kit.param(
        0.1, "Copies added to each species", low=0, high=10, unit="× founders in 1,000 ticks", live=True
    )


class Traits(kit.Group):
    """What the members of a species have in common. The defaults are the tetra's."""

    founders: int = kit.param(400, "Fish at the start, at scale 1", low=0, high=10_000, unit="fish")
    floor: int = kit.param(
        10,
        "A rescue brings the species back up to this, at scale 1",
        low=0,
        high=1000,
        unit="fish",
        live=True,
    )
    top_speed: float = kit.param(
        1.5, "An adult's top speed", low=0.1, high=10, unit="units a tick", live=True
    )
    top_acceleration: float = kit.param(
        0.3, "The hardest that its genes can steer", low=0.01, high=5, unit="units a tick²", live=True
    )
    flock_radius: float = kit.param(
        25.0, "Fish this near are its neighbours", low=1, high=300, unit="units", live=True
    )
    separation_radius: float = kit.param(
        8.0, "Neighbours this near count for separation", low=1, high=300, unit="units", live=True
    )
    food_sight: float = kit.param(25.0, "How far it sees food", low=0, high=300, unit="units", live=True)
    mate_sight: float = kit.param(40.0, "How far it sees mates", low=0, high=500, unit="units", live=True)
    bite_radius: float = kit.param(
        3.0, "Reach of its bite; it mates at twice this", low=0.1, high=50, unit="units", live=True
    )
    metabolism: float = kit.param(
        0.04, "Cost of living, before crowding", low=0, high=5, unit="energy a tick", live=True
    )
    crowding: float = kit.param(
        300.0,
        "This many in a 720 × 500 tank double the cost of living",
        low=1,
        high=10_000,
        unit="fish",
        live=True,
    )
    meal: float = kit.param(10.0, "What one meal gives it", low=0, high=100, unit="energy", live=True)
    hungry_below: float = kit.param(
        80.0, "It eats only below this", low=0, high=100, unit="energy", live=True
    )
    handling: int = kit.param(20, "Pause after a meal", low=0, high=10_000, unit="ticks", live=True)
    growth_time: int = kit.param(
        150, "Infancy, at an energy of 50", low=1, high=LONGEST_TIME, unit="ticks", live=True
    )
    cooldown: int = kit.param(100, "Pause after a mating", low=1, high=LONGEST_TIME, unit="ticks", live=True)
    lifespan: int = kit.param(
        2000,
        "Each fish lives 0.75 to 1.25 times this at most",
        low=10,
        high=LONGEST_TIME,
        unit="ticks",
        live=True,
    )


class Prey(Traits):
    predator_sight: float = kit.param(
        25.0, "How far it sees predators", low=0, high=300, unit="units", live=True
    )


class Hunter(Traits):
    confusion: float = kit.param(
        1.0, "How much each further prey nearby spoils a bite", low=0, high=100, unit="per fish", live=True
    )
    miss_ticks: int = kit.param(50, "Pause after a missed bite", low=0, high=10_000, unit="ticks", live=True)


class HuntedHunter(Hunter, Prey):
    """The middle of the food chain."""


# fmt: off
_ANGELFISH = HuntedHunter(
    founders=100, floor=6, top_speed=1.8, top_acceleration=0.25, flock_radius=40, separation_radius=10,
    food_sight=40, predator_sight=60, mate_sight=100, bite_radius=4, metabolism=0.02, crowding=54,
    meal=30, hungry_below=85, handling=60, confusion=1, miss_ticks=50,
    growth_time=300, cooldown=250, lifespan=3500,
)
_SHARK = Hunter(
    founders=40, floor=4, top_speed=1.2, top_acceleration=0.2, flock_radius=100, separation_radius=20,
    food_sight=40, mate_sight=250, bite_radius=12, metabolism=0.008, crowding=13,
    meal=60, hungry_below=80, handling=250, confusion=0, miss_ticks=50,
    growth_time=500, cooldown=600, lifespan=10_000,
)
# fmt: on


class TankParams(kit.Params):
    neighbours: Literal["own", "any", "genes"] = kit.param(
        "own",
        "Whom a fish flocks with: its own species, any, or its own plus a cohesion gene for each other one",
    )
    stranger_sight: float = kit.param(
        60.0,
        'How far a fish sees other species, with neighbours = "genes"',
        low=1,
        high=300,
        unit="units",
        live=True,
    )
    tank: Tank = Tank()
    food: Food = Food()
    steering: Steering = Steering()
    mating: Mating = Mating()
    mutation: Mutation = Mutation()
    top_up: TopUp = TopUp()
    tetra: Prey = Prey()
    angelfish: HuntedHunter = _ANGELFISH
    shark: Hunter = _SHARK

    @model_validator(mode="after")
    def _sight_fits(self) -> Self:
        """Mates alone may be sought across the whole tank, since sharks are so few."""
        length = max(self.tank.width, self.tank.height) * math.sqrt(self.scale)
        radii = {"stranger_sight": self.stranger_sight} if self.neighbours == "genes" else {}
        for species in ("tetra", "angelfish", "shark"):
            for name in ("flock_radius", "separation_radius", "food_sight", "predator_sight"):
                radii[f"{species}.{name}"] = getattr(getattr(self, species), name, 0)
        key, radius = max(radii.items(), key=lambda item: item[1])
        if radius > length:
            raise ValueError(
                f"A tank {length:.0f} long is smaller than {key} ({radius:g}). "
                f"Raise scale, tank.width or tank.height, or lower {key}."
            )
        return self
