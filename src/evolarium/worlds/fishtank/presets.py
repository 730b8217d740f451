"""Other tanks worth watching."""

from evolarium import kit

_SHELTER: dict[str, float | str] = {
    "neighbours": "genes",
    "food.clump_size": 30,
    "food.clump_spread": 6,
    "angelfish.confusion": 0,
    "angelfish.crowding": 75,
    "angelfish.meal": 20,
    "angelfish.handling": 40,
    "shark.top_speed": 0.7,
    "shark.flock_radius": 60,
    "shark.food_sight": 30,
    "shark.bite_radius": 14,
}

PRESETS = {
    "original": kit.Preset(
        "Tetras learn to find food, then angelfish learn to hunt them. "
        "The tetras form schools, and in the end they shelter round the sharks.",
        _SHELTER
        | {
            "angelfish.confusion": 0.1,
            "angelfish.crowding": 60,
            "angelfish.meal": 26,
            "angelfish.handling": 50,
            "shark.flock_radius": 200,
        },
        speed=120,
        featured=True,
    ),
    "shelter": kit.Preset(
        "Fish have a gene for each other species, sharks are slow, and schools do not confuse angelfish. "
        "Tetras discover that the safest place is beside a shark.",
        _SHELTER,
    ),
    "no-predators": kit.Preset(
        "Tetras alone. With nothing to flee from, the flee gene only drifts.",
        {"angelfish.founders": 0, "shark.founders": 0},
    ),
    "scattered": kit.Preset(
        "Food falls evenly, so neighbours are only rivals. Watch the tetras' cohesion gene turn negative.",
        {"food.layout": "scattered"},
    ),
    "mixed": kit.Preset(
        "Fish flock with neighbours of any species, and cannot tell a friend from a shark.",
        {"neighbours": "any"},
    ),
    "ocean": kit.Preset(
        "Thirty times the water, and some 18,000 fish. Zoom in to ride with a school.", {"scale": 30}
    ),
}
