"""Other lands worth watching."""

from evolarium import kit

PRESETS = {
    "no-biting": kit.Preset(
        "Nobody can bite. Two grazers still arise, and they stay slow and fearless.", {"bite.chance": 0.0}
    ),
    "one-plant": kit.Preset("Clover everywhere, so grazers have one way to live.", {"land.plants": 1}),
    "three-plants": kit.Preset("Sedge grows between the clover and the heather.", {"land.plants": 3}),
    "islands": kit.Preset(
        "Islands of green in a desert, each going its own way until someone crosses.",
        {"land.layout": "islands"},
    ),
    "seasons": kit.Preset(
        "Summer sweeps from west to east, and the herds have to follow or sit out the winter.",
        {"land.seasons": 0.6},
    ),
    "continent": kit.Preset(
        "Four times the land, drawn from the seed, with three plants and seasons. Zoom in.",
        {"scale": 4.0, "land.layout": "wild", "land.plants": 3, "land.seasons": 0.5},
    ),
}
