"""Other fields worth watching."""

from evolarium import kit

_CHASE = {"herbivore.top_speed": 4.0, "herbivore.radius": 4.0, "carnivore.radius": 4.0}
"""Slow prey make steering pay, and small bodies make chance collisions rare."""

PRESETS = {
    "original": kit.Preset(
        "Tuned so that steering pays: prey are held to 4 px a tick, where Default and the classic have 10, "
        "and food is scarcer. Herbivores learn to find it, then carnivores to hunt.",
        _CHASE | {"food.rate": 1.0, "herbivore.meal": 700.0, "herbivore.newborn_health": 1000.0},
        ticks=30_000,
        speed=250,
        featured=True,
    ),
    "chase": kit.Preset(
        "Default, with herbivores held to 4 px a tick in place of 10, and bodies of radius 4 in place of 7. "
        "Steering then pays, and in a long run carnivores truly hunt.",
        _CHASE,
    ),
    "no-predators": kit.Preset(
        "Default with no carnivores, so only food holds the herbivores back.", {"carnivore.founders": 0}
    ),
    "walled": kit.Preset(
        "Default, with walls at the edges: whoever only drives straight gets stuck.", {"field.walls": True}
    ),
    "vast": kit.Preset(
        "Default, with 25 times the area, the animals and the food. Zoom in.", {"scale": 25.0}
    ),
}
