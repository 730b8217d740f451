"""The look of Origins: its keys, its picture, its charts and its inspector."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from evolarium import kit
from evolarium.worlds.origins import art, roles
from evolarium.worlds.origins.body import BIRTH_ENERGY
from evolarium.worlds.origins.params import LINKS, PATCH, SENSES, brain
from evolarium.worlds.origins.rules import Rules
from evolarium.worlds.origins.state import Animals

_BARREN = np.array([96, 80, 60], np.float32)
_GROUNDS = np.array(
    [[(37, 35, 29), (30, 112, 66)], [(42, 35, 27), (128, 108, 40)], [(37, 31, 35), (84, 58, 126)]], np.float32
)
"""Fertile land, grazed bare and fully grown, for each plant by its `flavour`."""
_PLANTS = {"clover": (0.0, "#46a866"), "heather": (1.0, "#9a6cc8"), "sedge": (0.5, "#b79c48")}
_STONE, _BLOOD, _UNCOUNTED = "#857358", "#ff2e2e", "#c9c9c9"
_BY_DIET = ("#62f0a8", "#fff06a", "#ff8c1f", "#ff4f36")
_SENSED = {"food": "#46a866", "weaker": "#f0e442", "stronger": "#ff5a47", "equals": "#56b4e9"}
_MATING_TICKS = 15
"""For so long a line joins a child's parents."""
_MATINGS = (("Mates of one kind", "#ffb3d1", 1.2, 0.55), ("Mates of two kinds", "#ffffff", 2.5, 0.95))
_SIGHT: kit.Shape = (kit.Circle(opacity=0.08), kit.Circle(outline=True, opacity=0.4))

KEYS = (
    kit.Switch("d", "Colour by diet, not by kind"),
    kit.Switch("g", "Plants that hide an animal", default=True),
    kit.Switch("v", "Hunters' sight"),
    kit.Switch("m", "Matings, where there are two parents", default=True),
)
CHARTS = (
    kit.Chart(
        "Ways of life",
        {
            "Clover grazers": "clover_grazers",
            "Heather grazers": "heather_grazers",
            "Other grazers": "other_grazers",
            "Omnivores": "omnivores",
            "Hunters": "hunters",
        },
        "animals",
    ),
    kit.Chart("Living kinds", {"Kinds": "kinds"}, "kinds"),
    kit.Chart("Specialisation", {"Mean": "specialisation"}, "from 0 to 1"),
    kit.Chart("Kills", {"Kills": "kills"}, "kills", running_total=True),
    kit.Chart("Top speed", {"Grazers": "grazer_top_speed", "Hunters": "hunter_top_speed"}, "px per tick"),
    kit.Chart("Brains", {"Mean links": "links"}, "links"),
)


def draw(world: Rules, switches: Mapping[str, bool]) -> kit.Scene:
    animals = world.animals
    layers: list[kit.Raster | kit.Sprites | kit.Lines] = [
        _ground(world),
        *_plants(world, switches.get("g", True)),
        _kills(world),
    ]
    if switches.get("v"):
        rows = animals.diet > roles.LEAST_HUNTER_DIET
        layers.append(
            kit.Sprites(
                animals.x[rows], animals.y[rows], size=animals.sight[rows], colour=roles.HUNTER.colours[0],
                shape=_SIGHT,
            )
        )  # fmt: skip
    if world.params.mating.sexual and switches.get("m", True):
        layers += _matings(world)
    layers += _bodies(animals, switches.get("d", False))
    readings = {"Kinds": len(animals.taxa.living), "Generation": int(animals.generation.max(initial=0))}
    if world.sterile:  # An arena's counts begin anew, and would be taken for the run's.
        readings = {}
    return kit.Scene(world.width, world.height, layers, background="#16130f", readings=readings)


def _ground(world: Rules) -> kit.Raster:
    land = world.land
    bare, grown = _GROUNDS[(2 * land.flavour).astype(np.intp)].swapaxes(0, 1)
    soil = _BARREN + (bare - _BARREN) * np.minimum(2.5 * land.fertility, 1)[:, None]
    # Most land is grazed short, so the first hand's breadth of growth gets most of the shades.
    growth = (land.height / 0.45).clip(0, 1)[:, None]
    growth = growth * (2 - growth)
    return kit.Raster(land.grid(soil + (grown - soil) * growth), smooth=True)


@lru_cache(maxsize=4)
def _scatter(cells: int) -> kit.Array:
    """Three fixed numbers from -1 to 1 for each patch, so that plants do not stand in rows."""
    return np.array([kit.Random(0).uniform(purpose, cells, -1, 1) for purpose in "xyz"], np.float32)


def _plants(world: Rules, has_tufts: bool) -> Iterator[kit.Sprites]:
    land, params = world.land, world.params.land
    aside, down, luck = _scatter(len(land))
    x, y = land.centres()
    x, y = x + 0.32 * PATCH * aside, y + 0.32 * PATCH * down
    rows = np.flatnonzero((land.fertility < 0.08) & (luck > 0.3))
    yield kit.Sprites(x[rows], y[rows], size=4 * luck[rows], colour=_STONE, shape=art.STONES)
    is_tall = (land.height > params.cover) & has_tufts
    for name, (flavour, colour) in list(_PLANTS.items())[: params.plants]:
        rows = np.flatnonzero(is_tall & (land.flavour == flavour))
        above_cover = land.height[rows] - np.float32(params.cover)
        size = PATCH * (0.1 + 0.42 * np.sqrt(above_cover)) * (1 + 0.15 * luck[rows])
        yield kit.Sprites(
            x[rows], y[rows], size=size, colour=colour, shape=art.PLANTS[name], label=name.capitalize()
        )


def _radius(size: kit.Array) -> kit.Array:
    """Larger than the reach of a bite, or the smallest would be specks."""
    return 1.2 + 4.4 * size


def _kills(world: Rules) -> kit.Sprites:
    animals = world.animals
    rows = np.flatnonzero(animals.eating)
    left, radius = animals.eating[rows] / max(1, world.params.bite.meal), _radius(animals.size[rows])
    return kit.Sprites(
        animals.x[rows] + 1.7 * radius * animals.heading_x[rows],
        animals.y[rows] + 1.7 * radius * animals.heading_y[rows],
        size=9 - 4 * left,
        colour=_BLOOD,
        opacity=left,
        shape=art.KILL,
        label="A kill",
    )


def _matings(world: Rules) -> Iterator[kit.Lines | kit.Sprites]:
    """A line between the parents of each newborn, with a heart half way, while all three live."""
    animals = world.animals
    is_new = (animals.born > world.tick - _MATING_TICKS) & (animals.other_parent >= 0)
    ids, order = np.stack([animals.parent[is_new], animals.other_parent[is_new]]), np.argsort(animals.id)
    rows = order[animals.id.searchsorted(ids, sorter=order).clip(max=len(order) - 1)]
    one, other = rows[:, (animals.id[rows] == ids).all(axis=0)]
    places, size = np.stack([animals.x, animals.y]), np.array([[world.width], [world.height]])
    way = (places[:, other] - places[:, one] + size / 2) % size - size / 2
    middles = (places[:, one] + way / 2) % size
    # Each half starts at a parent, so a line across the land's edge shows on both sides.
    starts, halves = np.hstack([places[:, one], places[:, other]]), np.hstack([way, -way]) / 2
    is_mixed = animals.taxon[one] != animals.taxon[other]
    for (label, colour, width, opacity), shown in zip(_MATINGS, (~is_mixed, is_mixed), strict=True):
        (x, y), (dx, dy) = starts[:, np.tile(shown, 2)], halves[:, np.tile(shown, 2)]
        yield kit.Lines(x, y, x + dx, y + dy, colour=colour, width=width, opacity=opacity)
        x, y = middles[:, shown]
        yield kit.Sprites(x, y, size=2.5 + width, colour=colour, shape=art.HEART, label=label)


def _bodies(animals: Animals, by_diet: bool) -> Iterator[kit.Sprites]:
    """A layer for each look in each kind, with meat-eaters on top. The legend has a kind's usual look."""
    taxa, kinds = animals.taxa, len(animals.taxa) + 1
    groups = art.form_of(animals.diet, animals.top_speed, animals.sight) * kinds + animals.taxon + 1
    labels = {}
    for taxon in () if by_diet else taxa.living.tolist():
        means = taxa.named(taxa.means[taxon])
        usual = int(art.form_of(means["diet"], means["top_speed"], means["sight"]))
        labels[usual * kinds + taxon + 1] = f"{taxa.name(taxon)}, {animals.role_of(taxon).name.split()[-1]}"
    order = np.argsort(groups, kind="stable")
    columns = animals.x, animals.y, _radius(animals.size), animals.heading_x, animals.heading_y, animals.id
    x, y, radius, ahead_x, ahead_y, ids = (column[order] for column in columns)
    present = sorted({*np.unique(groups).tolist(), *labels})
    starts = np.searchsorted(groups[order], present).tolist()
    for group, start, stop in zip(present, starts, [*starts[1:], len(order)], strict=False):
        form, taxon, rows = group // kinds, group % kinds - 1, slice(start, stop)
        colour, safe_colour = _UNCOUNTED, None
        if by_diet:
            colour = _BY_DIET[np.unravel_index(form, art.FORMS)[0]]
        elif taxon >= 0:
            colour, safe_colour = taxa.hex_colour(taxon), animals.role_of(taxon).safe_colour
        yield kit.Sprites(
            x[rows], y[rows], size=radius[rows], colour=colour, safe_colour=safe_colour, ids=ids[rows],
            shape=art.animal(form), facing=(ahead_x[rows], ahead_y[rows]), label=labels.get(group, ""),
        )  # fmt: skip


def draw_senses(senses: Mapping[str, kit.Array]) -> kit.Scene:
    """The animal faces up, on a disc as green as the food under it. Each sensed direction is a line."""
    middle, up = np.array([50.0]), (np.zeros(1), -np.ones(1))
    lush = min(1.0, float(senses["food_here"]) / SENSES["food_here"][1]) ** 0.5
    layers: list[kit.Sprites | kit.Lines] = [
        kit.Sprites(middle, middle, size=9, colour=_SENSED["food"], opacity=lush)
    ]
    for name, colour in _SENSED.items():
        to_x, to_y = middle + 45 * senses[f"{name}_right"], middle - 45 * senses[f"{name}_ahead"]
        layers.append(kit.Lines(middle, middle, to_x, to_y, colour=colour, width=4, label=name.capitalize()))
    return kit.Scene(100, 100, [*layers, kit.Sprites(middle, middle, size=3, shape=kit.ARROW, facing=up)])


def panels(world: Rules, row: int) -> list[kit.Panel]:
    """One animal's life, and what its brain makes of the readings in its sense columns."""
    animals = world.animals
    taxon, size = int(animals.taxon[row]), float(animals.size[row])
    senses = np.array([1, *(getattr(animals, name)[row] for name in SENSES)], np.float32)
    meals = {food: float(getattr(animals, column)[row]) for food, column in animals.meals.items()}
    kind = f"{animals.taxa.name(taxon)}, {animals.role_of(taxon).name}" if taxon >= 0 else "not yet counted"
    life: dict[str, str | int | float] = {
        "Kind": kind,
        "Energy for a child": round(BIRTH_ENERGY * size * size, 1),
        "Speed (px per tick)": round(float(animals.speed[row]), 2),
        "Kills": int(animals.kills[row]),
    }
    return [
        kit.Facts("Life", life),
        brain(world.params).circuit(animals.genes[row, LINKS:], senses, animals.memory[row]),
        kit.Bars(
            "Share of its food", {food: had / sum(meals.values()) for food, had in meals.items() if had}
        ),
    ]
