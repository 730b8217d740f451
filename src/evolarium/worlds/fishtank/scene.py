"""The tank's look, and what the inspector shows of a fish."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from evolarium import kit
from evolarium.worlds.fishtank import art, swimming
from evolarium.worlds.fishtank.rules import Rules
from evolarium.worlds.fishtank.shoals import Shoal
from evolarium.worlds.fishtank.state import ADULT, INFANT, MATURE, STAGE_NAMES, Fish


class _Look(NamedTuple):
    alive: kit.Shape
    dead: kit.Shape
    size: float
    colour: str


_LOOKS = {
    "tetra": _Look(art.TETRA, art.DEAD_TETRA, 4.6, "#2fe0ff"),
    "angelfish": _Look(art.ANGELFISH, art.DEAD_ANGELFISH, 7.4, "#f5c451"),
    "shark": _Look(art.SHARK, art.DEAD_SHARK, 10.0, "#8093ac"),
}
_NEWBORN_SIZE, _LARGEST_INFANT = 0.5, 0.8
_GLOWS = {INFANT: ("#4dff7a", "#f0e442"), MATURE: ("#ff5fc8", "#ffffff")}
_URGE_COLOURS = ("#56b4e9", "#e69f00", "#f0e442", "#4fd37a", "#ff7fd0", "#ff5a47", "#b79cff", "#ffffff")
_LINE_LENGTH = 5.0
"""Of an urge's line in the tank, for each unit of weight."""
_SENSED_SIDE = 100.0

SWITCHES = (
    kit.Switch("g", "Glow of infants and mature fish", True),
    kit.Switch("f", "Plant food", True),
    kit.Switch("a", "Steering lines"),
    kit.Switch("s", "Sight of food"),
    kit.Switch("t", "Wakes"),
)


def draw(tank: Rules, switches: Mapping[str, bool]) -> kit.Scene:
    on = {switch.key: switches.get(switch.key, switch.default) for switch in SWITCHES}
    shoals = tank.shoals.values()
    layers: list[kit.Sprites | kit.Lines] = [*_scenery(tank)]
    if on["s"]:
        layers += map(_sight, shoals)
    if on["f"]:
        pellets = tank.pellets
        layers.append(
            kit.Sprites(
                pellets.x,
                pellets.y,
                size=0.8,
                colour="#6dbb3c",
                opacity=0.75,
                label="Plant food",
                safe_colour="#009e73",
            )
        )
    if on["t"]:
        layers += map(_wakes, shoals)
    layers += (_corpses(tank, shoal) for shoal in shoals)
    for stage in (INFANT, MATURE, ADULT):  # Adults come last, so that no glow washes them out.
        layers += (_living(shoal.fish, stage, on["g"]) for shoal in shoals)
    if on["a"]:
        layers += _steering_lines(tank)
    return kit.Scene(tank.width, tank.height, layers, background="#0b3a56", background_bottom="#04121f")


def _scenery(tank: Rules) -> list[kit.Sprites]:
    """Swaying kelp and stones along the bottom. They are dim, since no fish can see or eat them."""
    number = np.arange(round(tank.width / 32))
    # Multiples of irrational numbers spread evenly, and never look regular.
    place, size = (0.5 + number * 0.618034) % 1, number * 0.414214 % 1
    x, bottom = tank.width * (0.04 + 0.92 * place), np.full(len(number), tank.height)
    sway = 0.1 * np.sin(tank.tick / 45 + x / 70)
    kelp = kit.Sprites(
        x,
        bottom,
        size=22 + 40 * size * size,
        colour="#0b3340",
        shape=art.KELP,
        facing=(sway, -np.ones(len(x))),
    )
    return [kelp, kit.Sprites(x + 6, bottom, size=18 - 10 * size, colour="#10293a", shape=art.STONE)]


def _sizes(species: str, growth: kit.Array) -> kit.Array:
    infant = _NEWBORN_SIZE + (_LARGEST_INFANT - _NEWBORN_SIZE) * growth
    return _LOOKS[species].size * np.where(growth < 1, infant, 1)


def _living(fish: Fish, stage: int, glowing: bool) -> kit.Sprites:
    """The legend names each species' adults, and shows the other stages on the tetra alone."""
    rows, look = (fish.stage == stage).nonzero()[0], _LOOKS[fish.name]
    glow, safe_glow = _GLOWS[stage] if glowing and stage != ADULT else (None, None)
    label = {INFANT: "Infant", MATURE: "Mature: ready to mate"}.get(stage, "") if fish.name == "tetra" else ""
    return kit.Sprites(
        fish.x[rows],
        fish.y[rows],
        size=_sizes(fish.name, fish.growth[rows]) if stage == INFANT else look.size,
        colour=look.colour,
        shape=look.alive,
        facing=(fish.vx[rows], fish.vy[rows]),
        ids=fish.id[rows],
        label=fish.name.capitalize() if stage == ADULT else label,
        glow=glow,
        safe_colour=safe_glow,
        upright=True,
    )


def _corpses(tank: Rules, shoal: Shoal) -> kit.Sprites:
    corpses, name = shoal.corpses, shoal.fish.name
    decay = np.minimum(1, (tank.tick - corpses.since) / tank.params.food.corpse_lifetime)
    return kit.Sprites(
        corpses.x,
        corpses.y,
        size=_sizes(name, corpses.growth),
        colour="#f2ecdc",
        shape=_LOOKS[name].dead,
        facing=(np.where(corpses.vx < 0, -1.0, 1.0), np.zeros(len(corpses))),
        opacity=1 - 0.5 * decay,
        label="Dead: still edible" if name == "tetra" else "",
        upright=True,
    )


def _sight(shoal: Shoal) -> kit.Sprites:
    """A ring round each fish that is looking for food."""
    fish, traits = shoal.fish, shoal.traits
    seeking = (fish.energy < traits.hungry_below) & (fish.busy == 0)
    return kit.Sprites(
        fish.x[seeking],
        fish.y[seeking],
        size=traits.food_sight,
        colour=_LOOKS[fish.name].colour,
        shape=(kit.Circle(outline=True),),
        opacity=0.2,
    )


def _wakes(shoal: Shoal) -> kit.Lines:
    fish, ticks = shoal.fish, 14
    behind = fish.x - ticks * fish.vx, fish.y - ticks * fish.vy
    return kit.Lines(fish.x, fish.y, *behind, colour=_LOOKS[fish.name].colour, opacity=0.3)


def _weighted_urges(shoal: Shoal) -> kit.Array:
    """What each fish is about to steer by: (fish, genes, 2). The tank must have perceived."""
    fish = shoal.fish
    urges = fish.urges[:, : 2 * fish.genome.length].reshape(len(fish), fish.genome.length, 2)
    return urges * (fish.genes * np.float32(swimming.WEIGHT_UNIT))[:, :, None]


def _steering_lines(tank: Rules) -> list[kit.Lines]:
    tank.perceive()
    shoals = tank.shoals.values()
    urges = _LINE_LENGTH * np.concatenate([_weighted_urges(shoal) for shoal in shoals])
    x, y = (np.concatenate([getattr(shoal.fish, axis) for shoal in shoals]) for axis in "xy")
    lines = []
    for urge, name in enumerate(tank.tetras.genome.names):
        felt = urges[:, urge].any(axis=1)
        to_x, to_y = x[felt] + urges[felt, urge, 0], y[felt] + urges[felt, urge, 1]
        label = "Cohesion with another species" if "_" in name else name.capitalize()
        lines.append(
            kit.Lines(x[felt], y[felt], to_x, to_y, colour=_URGE_COLOURS[urge], opacity=0.7, label=label)
        )
    return lines


def draw_senses(fish: Fish, urges: kit.Array) -> kit.Scene:
    """Each urge as a line from the fish, before its weight. No sense tells it which way it swims."""
    middle, names = np.array([_SENSED_SIDE / 2]), fish.genome.names
    ends = middle + _SENSED_SIDE / 4 * urges.reshape(-1, 2, 1)
    lines = [
        kit.Lines(middle, middle, *end, colour=colour, width=4, label=name.replace("_", " ").capitalize())
        for name, end, colour in zip(names, ends, _URGE_COLOURS, strict=False)
    ]
    body = kit.Sprites(middle, middle, size=3, colour=_LOOKS[fish.name].colour)
    return kit.Scene(_SENSED_SIDE, _SENSED_SIDE, [*lines, body])


def panels(tank: Rules, fish: Fish, row: int) -> list[kit.Panel]:
    shoal = tank.shoals[fish.name]
    tank.perceive()
    urges, genes = _weighted_urges(shoal)[row].tolist(), fish.genes[row].tolist()
    names = [name.replace("_", " ") for name in fish.genome.names]
    hungry = fish.energy[row] < shoal.traits.hungry_below
    facts: dict[str, str | int | float] = {
        "Stage": STAGE_NAMES[fish.stage[row]],
        "Appetite": f"busy for {fish.busy[row]} ticks" if fish.busy[row] else "hungry" if hungry else "full",
        "Meals": int(fish.meals[row]),
        "Grown": f"{fish.growth[row]:.0%}",
        "Mating cooldown": f"{fish.cooldown[row]} ticks" if fish.cooldown[row] else "over",
    }
    chromosome = [
        (name, f"{byte >> 4 & 15:04b}.{byte & 15:04b}", byte * swimming.WEIGHT_UNIT)
        for name, byte in zip(names, genes, strict=True)
    ]
    return [
        kit.Facts("Condition", facts),
        kit.Arrows(
            "Steering just now: each urge times its gene",
            {f"pull by {name}": (x, y) for name, (x, y) in zip(names, urges, strict=True)},
            _URGE_COLOURS[: len(names)],
        ),
        kit.Table("Chromosome", ("Gene", "Byte", "Weight"), chromosome),
    ]
