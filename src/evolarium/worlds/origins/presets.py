"""Other lands worth watching."""

from evolarium import kit

PRESETS = {
    "no-biting": kit.Preset(
        "Default, but nobody can bite. Two grazers still arise, and they stay slow and fearless.",
        {"bite.chance": 0.0},
    ),
    "one-plant": kit.Preset(
        "Default, with clover alone and no heather, so grazers have one way to live.", {"land.plants": 1}
    ),
    "three-plants": kit.Preset("Default, with sedge between the clover and the heather.", {"land.plants": 3}),
    "islands": kit.Preset(
        "Default, on islands of green in a desert, each going its own way until someone crosses.",
        {"land.layout": "islands"},
    ),
    "seasons": kit.Preset(
        "Default, with seasons. Summer sweeps from west to east, and the herds follow or sit out the winter.",
        {"land.seasons": 0.6},
    ),
    "sexual": kit.Preset(
        "Default, with two parents and pairs of alleles. Choosiness evolves, and species stop interbreeding.",
        {"mating.sexual": True, "mutation.rate": 0.075, "mutation.step": 0.24},
    ),
    "continent": kit.Preset(
        "Default, on 4 times the land, drawn from the seed, with 3 plants and seasons. Zoom in.",
        {"scale": 4.0, "land.layout": "wild", "land.plants": 3, "land.seasons": 0.5},
    ),
}
