"""StrangeWorld's parameters. Lengths are in pixels."""

import math
from typing import Literal, Self

from pydantic import model_validator

from evolarium import kit

LIMIT = 1000
"""The bound of every weight, signal and antenna reading, and the most health that an animal can have."""
INPUTS = (
    "right red", "right green", "right blue", "left red", "left green", "left blue",
    "health", "last rotation", "last displacement",
)  # fmt: skip
OUTPUTS = ("rotation", "displacement")
MOST_HIDDEN_LAYERS, WIDEST_LAYER = 8, 64


class FieldParams(kit.Group):
    width: float = kit.param(1920.0, "Width of the world at scale 1", low=100, high=20_000, unit="px")
    height: float = kit.param(1200.0, "Height of the world at scale 1", low=100, high=20_000, unit="px")
    walls: bool = kit.param(False, "Walls at the edges; otherwise the world is a torus")


class FoodParams(kit.Group):
    rate: float = kit.param(1.5, "New food at scale 1", low=0, high=100, unit="per tick", live=True)
    initial: int = kit.param(300, "Food at the start, at scale 1", low=0, high=20_000, unit="items")
    cap: int = kit.param(
        600, "Food stops appearing at this amount, at scale 1", low=0, high=20_000, unit="items", live=True
    )
    radius: float = kit.param(3.0, "Radius of an item of food", low=0.5, high=30, unit="px", live=True)


class BrainParams(kit.Group):
    hidden_layers: int = kit.param(
        3, "Layers between the inputs and the outputs", low=0, high=MOST_HIDDEN_LAYERS, unit="layers"
    )
    width: int = kit.param(9, "Size of each hidden layer", low=1, high=WIDEST_LAYER, unit="neurons")
    divisor: Literal["mean", "mean_abs"] = kit.param(
        "mean", "A neuron divides its sum by the mean of its weights, or of their absolute values", live=True
    )

    @property
    def absolute(self) -> bool:
        return self.divisor == "mean_abs"

    @property
    def layers(self) -> tuple[int, ...]:
        return (len(INPUTS), *[self.width] * self.hidden_layers, len(OUTPUTS))


class MutationParams(kit.Group):
    rate: float = kit.param(
        0.01, "Chance that a weight changes at birth", low=0, high=1, unit="per weight", live=True
    )
    step: float = kit.param(
        400.0, "Standard deviation of that change", low=0, high=2000, unit="weight", live=True
    )


class AnimalParams(kit.Group):
    """Both species share this class, so that each kernel compiles once. Its defaults are the herbivore's."""

    founders: int = kit.param(400, "Animals at the start, at scale 1", low=0, high=10_000, unit="animals")
    radius: float = kit.param(7.0, "Radius of the body", low=0.5, high=30, unit="px", live=True)
    antenna_radius: float = kit.param(
        40.0, "How far an antenna senses from its centre", low=1, high=200, unit="px", live=True
    )
    antenna_distance: float = kit.param(
        38.0, "From the body's centre to an antenna's", low=0, high=100, unit="px", live=True
    )
    antenna_angle: float = kit.param(
        35.0, "Between the heading and each antenna", low=0, high=180, unit="degrees", live=True
    )
    top_speed: float = kit.param(
        10.0, "The move at a displacement of 1000", low=0, high=50, unit="px per tick", live=True
    )
    top_turn: float = kit.param(
        10.0, "The turn at a rotation of 1000", low=0, high=180, unit="degrees per tick", live=True
    )
    living_cost: float = kit.param(
        1.0, "Health lost by being alive", low=0, high=100, unit="per tick", live=True
    )
    move_cost: float = kit.param(0.12, "Health lost by moving", low=0, high=10, unit="per px", live=True)
    meal: float = kit.param(400.0, "Gain from one meal", low=0, high=LIMIT, unit="health", live=True)
    newborn_health: float = kit.param(
        600.0, "What newborns and founders start with", low=1, high=LIMIT, unit="health", live=True
    )
    litter: int = kit.param(2, "Young born at a time", low=0, high=10, unit="animals", live=True)
    meals_per_litter: int = kit.param(
        1, "Meals from one litter to the next", low=1, high=100, unit="meals", live=True
    )
    birth_distance: float = kit.param(
        20.0, "From a parent to its newborn", low=0, high=200, unit="px", live=True
    )
    mutability: float = kit.param(
        1.0, "Multiplies mutation.rate for this species", low=0, high=100, unit="×", live=True
    )


class CannibalismParams(kit.Group):
    allowed: bool = kit.param(True, "When two carnivores touch, the older eats the younger", live=True)
    grace: int = kit.param(
        30, "Until this age, no carnivore eats a young carnivore", low=0, high=10_000, unit="ticks", live=True
    )


class StrangeParams(kit.Params):
    field: FieldParams = FieldParams()
    food: FoodParams = FoodParams()
    brain: BrainParams = BrainParams()
    mutation: MutationParams = MutationParams()
    herbivore: AnimalParams = AnimalParams()
    carnivore: AnimalParams = AnimalParams(
        founders=200, meal=70.0, newborn_health=150.0, litter=3, meals_per_litter=10
    )
    cannibalism: CannibalismParams = CannibalismParams()

    @property
    def size(self) -> tuple[float, float]:
        """The world's width and height at this scale."""
        return self.field.width * math.sqrt(self.scale), self.field.height * math.sqrt(self.scale)

    @property
    def sight(self) -> float:
        return max(self.herbivore.antenna_radius, self.carnivore.antenna_radius)

    @property
    def pounce(self) -> float:
        """How far from a carnivore an animal can have stood before its move, and be touched after it."""
        furthest = max(body.radius + body.top_speed for body in (self.herbivore, self.carnivore))
        rounding = 1.0
        return self.carnivore.radius + furthest + rounding

    @property
    def reach(self) -> float:
        """The largest radius within which anyone looks for anything."""
        return max(self.sight, self.pounce, self.herbivore.radius + self.food.radius)

    def genome(self, body: AnimalParams) -> kit.NetworkGenes:
        rate = min(1.0, self.mutation.rate * body.mutability)
        return kit.NetworkGenes(self.brain.layers, limit=LIMIT, rate=rate, step=self.mutation.step)

    @model_validator(mode="after")
    def _check(self) -> Self:
        width, height = self.size
        if min(width, height) < 2 * self.reach:
            raise ValueError(
                f"A world of {width:.0f} × {height:.0f} px is too small for animals that sense or touch "
                f"{self.reach:g} px away: each side must be {2 * self.reach:g} px or more. Raise scale, "
                "field.width or field.height, or lower antenna_radius, radius or top_speed."
            )
        if self.cannibalism.allowed and self.carnivore.litter > self.carnivore.meals_per_litter:
            raise ValueError(
                "Carnivores would multiply for ever by eating one another. Keep carnivore.litter at or below "
                "carnivore.meals_per_litter, or set cannibalism.allowed to false."
            )
        return self
