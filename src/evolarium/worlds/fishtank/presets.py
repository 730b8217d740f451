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
        "Unlike Default: slow sharks, small clumps of food, and a gene for each other species. "
        "Tetras learn to feed, then to school, and at last to shelter round the sharks.",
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
        "Unlike in Default, fish have a gene for each other species, food falls in small clumps, sharks are "
        "slow, and schools do not confuse angelfish, which need more meals. "
        "Tetras discover that the safest place is beside a shark.",
        _SHELTER,
    ),
    "no-predators": kit.Preset(
        "Default, with tetras alone. With nothing to flee from, the flee gene only drifts.",
        {"angelfish.founders": 0, "shark.founders": 0},
    ),
    "scattered": kit.Preset(
        "Default, but food falls evenly and not in clumps, so neighbours are only rivals. "
        "Watch the tetras' cohesion gene turn negative.",
        {"food.layout": "scattered"},
    ),
    "mixed": kit.Preset(
        "Default, but fish flock with neighbours of any species, and not only with their own.",
        {"neighbours": "any"},
    ),
    "ocean": kit.Preset(
        "Default, with 30 times the water, the fish and the food. Zoom in to ride with a school.",
        {"scale": 30},
    ),
}
