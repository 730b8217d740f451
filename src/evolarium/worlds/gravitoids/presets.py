"""Other universes worth watching."""

from typing import Final

from evolarium import kit
from evolarium.worlds.gravitoids.params import RANDOM_SEARCH

PRESETS: Final = {
    "original": kit.Preset(
        "Engines of 1,000 where Default has 2, among faster planets. For some ten generations nearly "
        "every ship kills itself at once. Then a few learn to thrust gently.",
        {
            "ship.max_thrust": 1000.0,
            "ship.thrust_change": 300.0,
            "ship.swerve": 0.25,
            "ship.calm": -6.5,
            "ship.restless": True,
            "planets.fewest": 8,
            "planets.pinned": 0.2,
            "planets.max_speed": 9.0,
            "trial.cap": 1000,
            "mutation.rescale_rate": 0.2,
            "mutation.rescale_by": 1.0,
        },
        generations=30,
        speed=500,
        featured=True,
    ),
    "harsh": kit.Preset(
        "Default, with 10 to 14 planets in place of 5 to 10, which are faster and seldom pinned. "
        "Few flights last to the end.",
        {"planets.fewest": 10, "planets.most": 14, "planets.pinned": 0.1, "planets.max_speed": 5.0},
    ),
    "still": kit.Preset(
        "Default, but every planet is pinned and ten times as heavy, so ships learn to hover.",
        {"planets.pinned": 1.0, "planets.density": 2.0},
    ),
    "compass": kit.Preset(
        "Default, but ships are not told which way is away, and have to evolve that too.",
        {"ship.absolute_headings": True},
    ),
    "one-trial": kit.Preset(
        "Default, with 1 trial a generation in place of 10: quick to watch, but luck picks the parents.",
        {"trial.count": 1},
    ),
    "random-search": kit.Preset(
        "Default with no offspring: the best ships stay and the rest are drawn anew. See what breeding adds.",
        RANDOM_SEARCH,
    ),
}
