"""Other fields worth watching."""

from evolarium import kit

_CHASE = {"herbivore.top_speed": 4.0, "herbivore.radius": 4.0, "carnivore.radius": 4.0}
"""Slow prey make steering pay, and small bodies make chance collisions rare."""

PRESETS = {
    "original": kit.Preset(
        "Prey are slow and food is scarce, so steering pays. Herbivores learn to home in on food, "
        "and then carnivores learn to hunt them.",
        _CHASE | {"food.rate": 1.0, "herbivore.meal": 700.0, "herbivore.newborn_health": 1000.0},
        ticks=30_000,
        speed=250,
        featured=True,
    ),
    "chase": kit.Preset(
        "Slow prey and small bodies, so that steering pays. Within 50,000 ticks carnivores truly hunt.",
        _CHASE,
    ),
    "no-predators": kit.Preset("Herbivores alone, held back only by food.", {"carnivore.founders": 0}),
    "walled": kit.Preset(
        "Walls in place of the torus: whoever only drives straight gets stuck.", {"field.walls": True}
    ),
    "vast": kit.Preset("Twenty-five times the area, with some 10,000 animals. Zoom in.", {"scale": 25.0}),
}
