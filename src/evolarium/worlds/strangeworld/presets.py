"""Other fields worth watching."""

from evolarium import kit

PRESETS = {
    "chase": kit.Preset(
        "Slow prey and small bodies, so that steering pays. Within 50,000 ticks carnivores truly hunt.",
        {"herbivore.top_speed": 4.0, "herbivore.radius": 4.0, "carnivore.radius": 4.0},
    ),
    "no-predators": kit.Preset("Herbivores alone, held back only by food.", {"carnivore.founders": 0}),
    "walled": kit.Preset(
        "Walls in place of the torus: whoever only drives straight gets stuck.", {"field.walls": True}
    ),
    "vast": kit.Preset("Twenty-five times the area, with some 10,000 animals. Zoom in.", {"scale": 25.0}),
}
