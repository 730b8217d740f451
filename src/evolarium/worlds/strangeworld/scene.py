"""The look of StrangeWorld: its keys, its picture, its charts and its inspector."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evolarium import kit
from evolarium.worlds.strangeworld import brain
from evolarium.worlds.strangeworld.params import INPUTS, LIMIT, OUTPUTS, AnimalParams, StrangeParams
from evolarium.worlds.strangeworld.rules import Rules
from evolarium.worlds.strangeworld.senses import right_antenna
from evolarium.worlds.strangeworld.state import COLOURS, READINGS, Animals

RED, GREEN, BLUE = COLOURS
YELLOW = "#ffd60a"
_SAFE = {RED: "#d55e00", GREEN: "#009e73", BLUE: "#56b4e9", YELLOW: "#f0e442"}
"""Okabe and Ito's palette."""
_FAINTEST = 0.25
"""How much of its colour an animal with no health keeps, when health shades it."""

_TADPOLE: kit.Shape = (
    kit.Polygon(((-0.75, -0.6), (-1.5, -0.26), (-2.9, 0), (-1.5, 0.26), (-0.75, 0.6))),
    kit.Circle(),
)
_LINE: kit.Shape = (kit.Stroke(((1, 0), (-2, 0)), width=0.3),)

KEYS = (
    kit.Switch("h", "Antialiasing", default=True),
    kit.Switch("b", "White background"),
    kit.Switch("g", "Health shades the colour"),
    kit.Switch("l", "Animals as lines"),
    kit.Switch("v", "Antenna ranges"),
    kit.Switch("w", "Wireframe"),
    kit.Action("k", "Set the selected animal's health to 0"),
)


def _by_species(title: str, measure: str, unit: str) -> kit.Chart:
    return kit.Chart(
        title, {"Herbivores": f"herbivore_{measure}", "Carnivores": f"carnivore_{measure}"}, unit
    )


CHARTS = (
    kit.Chart(
        "Meals",
        {
            "Food eaten": "food_eaten",
            "Herbivores eaten": "herbivores_eaten",
            "Carnivores eaten": "carnivores_eaten",
        },
        "meals",
        running_total=True,
    ),
    kit.Chart("Uneaten food", {"Food": "food"}, "items"),
    _by_species("Mean speed", "speed", "px per tick"),
    _by_species("Mean health", "health", "health"),
    _by_species("Mean generation", "generation", "generations"),
)


def draw(world: Rules, switches: Mapping[str, bool]) -> kit.Scene:
    food = world.food
    layers = [
        kit.Sprites(
            food.x,
            food.y,
            size=world.params.food.radius,
            colour=GREEN,
            safe_colour=_SAFE[GREEN],
            label="Food",
        )
    ]
    selected = _bodies(world.herbivores, slice(0), world.params.herbivore, YELLOW, "Selected", switches)
    for (animals, traits), colour in zip(world.animals, (BLUE, RED), strict=True):
        others: Any = slice(None)
        if (row := animals.row_of(world.selected)) is not None:
            others = animals.id != world.selected
            selected = _bodies(animals, [row], traits, YELLOW, "Selected", {**switches, "g": False})
        layers.append(_bodies(animals, others, traits, colour, animals.name.capitalize(), switches))
        if switches.get("v"):
            layers.insert(0, _antennas(animals, traits, colour))
    return kit.Scene(
        world.field.width,
        world.field.height,
        [*layers, selected],
        background="#ffffff" if switches.get("b") else "#000000",
        antialias=switches.get("h", True),
        wireframe=switches.get("w", False),
        readings={"Food": len(food)},
    )


def _bodies(
    animals: Animals, rows: Any, traits: AnimalParams, colour: str, label: str, switches: Mapping[str, bool]
) -> kit.Sprites:
    return kit.Sprites(
        animals.x[rows],
        animals.y[rows],
        size=traits.radius,
        colour=colour,
        safe_colour=_SAFE[colour],
        shape=_LINE if switches.get("l") else _TADPOLE,
        facing=(animals.heading_x[rows], animals.heading_y[rows]),
        ids=animals.id[rows],
        label=label,
        opacity=_FAINTEST + (1 - _FAINTEST) / LIMIT * animals.health[rows] if switches.get("g") else 1.0,
    )


def _antennas(animals: Animals, traits: AnimalParams, colour: str) -> kit.Sprites:
    size = traits.antenna_distance + traits.antenna_radius
    ahead, aside = (float(length) / size for length in right_antenna(traits))
    return kit.Sprites(
        animals.x,
        animals.y,
        size=size,
        colour=colour,
        safe_colour=_SAFE[colour],
        shape=[kit.Circle(ahead, y, traits.antenna_radius / size, outline=True) for y in (aside, -aside)],
        facing=(animals.heading_x, animals.heading_y),
        opacity=0.4,
    )


def draw_senses(senses: Mapping[str, kit.Array], traits: AnimalParams) -> kit.Scene:
    """The animal faces up, and each antenna is lit by its red, green and blue readings."""
    ahead, aside = map(float, right_antenna(traits))
    half = 1.2 * (traits.antenna_distance + traits.antenna_radius)
    x, y, middle = half + np.array([aside, -aside]), np.full(2, half - ahead), np.array([half])
    lit = 255 * np.sqrt(np.reshape([senses[name] for name in READINGS], (2, 3)) / LIMIT)
    up, strength = (np.zeros(1), -np.ones(1)), _FAINTEST + (1 - _FAINTEST) / LIMIT * float(senses["health"])
    layers = [
        kit.Sprites(x, y, size=traits.antenna_radius, colour=lit, opacity=0.8),
        kit.Sprites(x, y, size=traits.antenna_radius, colour="#8a93a6", shape=[kit.Circle(outline=True)]),
        kit.Sprites(
            middle, middle, size=traits.radius, colour=YELLOW, shape=_TADPOLE, facing=up, opacity=strength
        ),
    ]
    return kit.Scene(2 * half, 2 * half, layers, background="#000000")


def panels(animals: Animals, row: int, traits: AnimalParams, params: StrangeParams) -> list[kit.Panel]:
    """One animal's state, and what its network makes of the readings in its antenna columns."""
    readings = [float(column[row]) for column in animals.readings()]
    inputs = np.array([*readings, animals.health[row], animals.rotation[row], animals.displacement[row]])
    genome = animals.expressed([row])[0]
    layers = brain.activations(genome, inputs, params.brain)
    rotation, displacement = (float(output) / LIMIT for output in layers[-1])
    meals = int(animals.meals[row])
    return [
        kit.Bars("Body", {"health": float(animals.health[row])}, high=LIMIT, colours=[YELLOW]),
        kit.Facts(
            "Life",
            {
                "Meals": meals,
                "Meals to the next litter": traits.meals_per_litter - meals % traits.meals_per_litter,
                "Turn to the right (degrees)": round(rotation * traits.top_turn, 1),
                "Move forward (px)": round(displacement * traits.top_speed, 1),
            },
        ),
        kit.Bars(
            "Antennas", dict(zip(INPUTS, readings, strict=False)), high=LIMIT, colours=[RED, GREEN, BLUE] * 2
        ),
        kit.Wiring(
            "Brain",
            [layer / LIMIT for layer in layers],
            [matrix / LIMIT for matrix in params.genome(traits).matrices(genome)],
            INPUTS,
            OUTPUTS,
        ),
    ]
