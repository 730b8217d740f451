"""wolf_sheep.py again, in kernels and phases. The same seed gives the same history, sooner."""

import numpy as np

from evolarium import kit

REGROWTH, GRASS_MEAL, SHEEP_MEAL = 10, 5, 13


class Animals(kit.Organisms):
    cell, energy = kit.Column(np.uint32), kit.Column(np.float64)
    luck = kit.Column(np.float64, scratch=True)
    fed, dead, breeds = (kit.Column(bool, scratch=True) for _ in range(3))


class Land(kit.Patches):
    wait = kit.Column(np.int8)  # Ticks until the grass is fully grown.
    grass = kit.Column(bool, scratch=True)
    sheep, wolves = (kit.Column(np.int32, scratch=True) for _ in range(2))


@kit.kernel
def survey(land):
    for cell in range(len(land)):
        land.grass[cell], land.sheep[cell], land.wolves[cell] = land.wait[cell] == 0, 0, 0


@kit.kernel
def move(animals, neighbours):
    for row in range(len(animals)):
        animals.cell[row] = neighbours[np.uint32(8 * animals.luck[row]), animals.cell[row]]


@kit.kernel
def graze(sheep, land):
    for row in range(len(sheep)):
        land.wait[sheep.cell[row]] += REGROWTH * sheep.fed[row]


@kit.kernel
def use_energy(animals, meal, least, fertility):
    for row in range(len(animals)):
        energy = animals.energy[row] + (meal * animals.fed[row] - 1)
        animals.dead[row], animals.breeds[row] = energy < least, animals.luck[row] < fertility
        animals.energy[row] = energy / 2 if animals.breeds[row] else energy


@kit.kernel
def count_heads(land, sheep, wolves):
    for cell in sheep.cell:
        land.sheep[cell] += 1
    for cell in wolves.cell:
        land.wolves[cell] += 1


@kit.kernel
def regrow(land):
    for cell in range(len(land)):
        land.wait[cell] -= land.wait[cell] > 0


class WolfSheepKernels(kit.World[kit.Params]):
    name = "wolf_sheep_kernels"
    description = "Sheep eat grass, and wolves eat sheep. Watch their numbers chase one another."
    sheep = kit.Species("sheep", Animals, colour="#f4f1e8", plural="sheep")
    wolves = kit.Species("wolf", Animals, colour="#e4572e", plural="wolves")
    land = kit.Things(Land)

    def prepare(self):
        side = self.side = max(2, round(100 * np.sqrt(self.params.scale)))
        self.land.cover(kit.Space(side, side))
        cells = np.pad(self.land.grid(self.land.id), 1, "reflect")  # A step into a wall goes the other way.
        shifted = [cells[y : y + side, x : x + side].ravel() for x, y in np.ndindex(3, 3) if (x, y) != (1, 1)]
        self.neighbours = np.array(shifted, np.uint32)  # Where each of eight ways leads from each cell.

    def populate(self):
        bare = self.random.chance("bare", self.land.id, 0.5)
        self.land.wait = bare * self.random.uniform("wait", self.land.id, 1, REGROWTH + 1)
        self.found(self.sheep, round(1000 * self.params.scale))
        self.found(self.wolves, round(500 * self.params.scale))

    def settle(self, kind, rows):
        ids, meal = kind.id[rows], GRASS_MEAL if kind is self.sheep else SHEEP_MEAL
        x, y = (np.floor(self.random.uniform(way, ids, 0, self.side)) for way in "xy")
        kind.cell[rows] = self.land.at(x, y)
        kind.energy[rows] = np.floor(self.random.uniform("energy", ids, 1, 2 * meal + 1))

    @kit.phase
    def step(self):
        sheep, wolves, land, live = self.sheep, self.wolves, self.land, self.live
        yield kit.call(survey, land)
        yield kit.call(self.walk, sheep)
        yield live.contest("graze", sheep, "cell", land, "grass", won="fed")
        yield kit.call(graze, sheep, land)
        yield kit.call(self.thrive, sheep, GRASS_MEAL, 1, 0.4)
        yield kit.call(self.walk, wolves)
        yield kit.call(count_heads, land, sheep, wolves)
        yield live.contest("eaten", sheep, "cell", land, "wolves", won="dead")
        yield live.remove(sheep, "dead")
        yield live.contest("hunt", wolves, "cell", land, "sheep", won="fed")
        yield kit.call(self.thrive, wolves, SHEEP_MEAL, 0, 0.2)
        yield kit.call(regrow, land)

    @kit.phase
    def walk(self, kind):
        yield self.live.uniform("walk", kind, into="luck")
        yield kit.call(move, kind, self.neighbours)

    @kit.phase
    def thrive(self, kind, meal, least, fertility):
        yield self.live.uniform("breed", kind, into="luck")
        yield kit.call(use_energy, kind, meal, least, fertility)
        yield self.live.remove(kind, "dead")
        yield self.live.breed(kind, "breeds", copy=("cell", "energy"))

    def scene(self, switches):
        layers = [kit.Raster(self.land.grid(self.land.wait == 0), label="Grass")]
        for kind, colour in ((self.sheep, "#f4f1e8"), (self.wolves, "#e4572e")):
            x, y = (along[kind.cell] for along in self.land.centres())
            layers.append(kit.Sprites(x, y, size=0.4, colour=colour, ids=kind.id, label=kind.name))
        return kit.Scene(self.side, self.side, layers)
