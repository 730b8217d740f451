"""Where plants grow, and how they are grazed."""

import math

import numpy as np

from evolarium import kit
from evolarium.worlds.origins.params import LandParams, OriginsParams
from evolarium.worlds.origins.state import Animals, Land

PLANT_ENERGY, MOUTHFUL = 25.0, 0.12
_WHOLE = 1 << 16
"""Demands on a patch are summed as whole numbers, so that the order of the animals cannot matter."""
_WAVES = 24


def lay_out(land: Land, params: OriginsParams, seed: int) -> None:
    """Set each patch's fertility and plant. A larger world has more regions, not larger ones."""
    (width, height), repeats = params.size, max(1, round(math.sqrt(params.scale)))
    x, y = land.centres()
    across, down, plants = 2 * math.pi * x / width, 2 * math.pi * y / height, params.land.plants
    a, b = repeats * down, 2 * repeats * across
    if params.land.layout == "wild":
        fertility = 0.5 + 0.3 * _noise(across, down, 3 * repeats, kit.Random(seed), "fertility")
        regions = _noise(across, down, 1 + repeats // 2, kit.Random(seed), "plants")
        plant = np.argsort(np.argsort(regions, kind="stable"), kind="stable") * plants // len(land)
    elif params.land.layout == "islands":
        east, south = 1.5 * b + 0.35 * kit.sin(2 * a + 1), 2 * a + 0.35 * kit.sin(1.5 * b)
        fertility = 0.75 * (1 - kit.cos(east)) * (1 - kit.cos(south)) - 0.4
        plant = (np.floor(east / (2 * math.pi)) + np.floor(south / (2 * math.pi))) % plants
    else:
        fertility = 0.5 + 0.5 * (kit.sin(a) * kit.sin(b) + 0.5 * kit.sin(2 * a + b + 1))
        bend = 0.4 * kit.sin(a + 1) + 0.15 * kit.sin(3 * a)
        plant = np.floor((b + bend * (1 - kit.cos(b / 2)) / 2) * plants / (4 * math.pi)) % plants
    land.fertility, land.flavour = fertility.clip(0, 1), plant / max(1, plants - 1)


def _noise(across: kit.Array, down: kit.Array, most: int, random: kit.Random, purpose: str) -> kit.Array:
    """Waves that fit the torus, with up to `most` crests each way. Its standard deviation is about 1."""
    east, south, phase = (random.uniform(f"{purpose} {part}", _WAVES) for part in ("east", "south", "phase"))
    total = np.zeros(len(across))
    for waves in zip(
        np.floor(east * (most + 1)), np.floor(south * (2 * most + 1)) - most, phase, strict=True
    ):
        if waves[0] or waves[1]:
            total += kit.sin(waves[0] * across + waves[1] * down + 2 * math.pi * waves[2])
    return total * math.sqrt(2 / _WAVES)


@kit.kernel
def grow(land: Land, params: LandParams, tick: int) -> None:
    rate, height, fertility = np.float32(params.regrowth), land.height, land.fertility
    if params.seasons == 0:
        for cell in range(len(land)):
            height[cell] += rate * (fertility[cell] - height[cell])
        return
    for column in range(land.across):
        angle = 2 * math.pi * (tick % params.year / params.year - column / land.across)
        season = np.float32(1 + params.seasons * kit.sin(angle))
        for cell in range(column, len(land), land.across):
            height[cell] += rate * (min(season * fertility[cell], np.float32(1)) - height[cell])


@kit.helper
def digestion(gut: float, flavour: float, plants: int) -> float:
    """1.5 for a gut that is made for this plant, falling to 0.5 for one that is made for another."""
    misfit = abs(gut - flavour) * np.float32(max(1, plants - 1))
    return np.float32(1.5) - min(misfit, np.float32(1))  # type: ignore[return-value]


@kit.kernel
def graze(animals: Animals, land: Land, params: LandParams) -> None:
    """All on a patch eat at once. If they want more than there is, each gets less in proportion."""
    one = np.float32(1)
    for cell in range(len(land)):
        land.demand[cell] = 0
    for row in range(len(animals)):
        share = (
            np.float32(MOUTHFUL) * animals.size[row] * (one - animals.diet[row]) / (one + animals.speed[row])
        )
        animals.gain[row] = share
    for row in range(len(animals)):
        cell = kit.cell_at(land, animals.x[row], animals.y[row])
        animals.cell[row] = cell
        land.demand[cell] = min(land.demand[cell] + int(animals.gain[row] * np.float32(_WHOLE)), 1 << 30)
    for row in range(len(animals)):
        cell = animals.cell[row]
        taken = land.height[cell] * animals.gain[row] / max(one, np.float32(land.demand[cell] / _WHOLE))
        worth = digestion(animals.gut[row], land.flavour[cell], params.plants) * (one - animals.diet[row])
        gain, flavour = np.float32(PLANT_ENERGY) * taken * worth, land.flavour[cell]
        animals.energy[row] += gain
        animals.clover[row] += gain * np.float32(flavour == 0)
        animals.heather[row] += gain * np.float32(flavour == 1)
        animals.sedge[row] += gain * np.float32(flavour == 0.5)
    for cell in range(len(land)):
        land.height[cell] *= max(np.float32(0), one - np.float32(land.demand[cell]) * np.float32(1 / _WHOLE))
