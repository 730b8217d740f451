"""Wolf-Sheep-Grass in plain NumPy, after the large case of ABMFrameworksComparison. Nothing evolves here."""

import numpy as np

from evolarium import kit

STEPS = np.array([(-1, -1, -1, 0, 0, 1, 1, 1), (-1, 0, 1, -1, 1, -1, 0, 1)], np.float32)
REGROWTH, GRASS_MEAL, SHEEP_MEAL = 10, 5, 13


class Animals(kit.Organisms):
    x, y, energy = kit.Column(), kit.Column(), kit.Column(np.float64)


class Land(kit.Patches):
    wait = kit.Column(np.int32)  # Ticks until the grass is fully grown.


class WolfSheep(kit.World[kit.Params]):
    name = "wolf_sheep"
    description = "Sheep eat grass, and wolves eat sheep. Watch their numbers chase one another."
    sheep = kit.Species("sheep", Animals, colour="#f4f1e8", plural="sheep")
    wolves = kit.Species("wolf", Animals, colour="#e4572e", plural="wolves")
    land = kit.Things(Land)

    def prepare(self):
        self.side = max(2, round(100 * np.sqrt(self.params.scale)))
        self.land.cover(kit.Space(self.side, self.side))

    def populate(self):
        bare = self.random.chance("bare", self.land.id, 0.5)
        self.land.wait = bare * self.random.uniform("wait", self.land.id, 1, REGROWTH + 1)
        self.found(self.sheep, round(1000 * self.params.scale))
        self.found(self.wolves, round(500 * self.params.scale))

    def settle(self, kind, rows):
        ids, meal = kind.id[rows], GRASS_MEAL if kind is self.sheep else SHEEP_MEAL
        kind.x[rows], kind.y[rows] = (self.random.uniform(way, ids, 0, self.side) // 1 + 0.5 for way in "xy")
        kind.energy[rows] = self.random.uniform("energy", ids, 1, 2 * meal + 1) // 1

    def step(self):
        sheep, wolves, land = self.sheep, self.wolves, self.land
        cells = self.walk(sheep)
        fed = kit.winners(self.random, "graze", sheep.id, cells, land.wait[cells] == 0)
        land.wait[cells[fed]] = REGROWTH
        self.thrive(sheep, GRASS_MEAL * fed, least=1, fertility=0.4)
        prey, hunters = land.under(sheep), self.walk(wolves)
        flocks, packs = (np.bincount(cells, minlength=len(land)) for cells in (prey, hunters))
        self.remove(sheep, kit.winners(self.random, "eaten", sheep.id, prey, packs[prey]))
        fed = kit.winners(self.random, "hunt", wolves.id, hunters, flocks[hunters])
        self.thrive(wolves, SHEEP_MEAL * fed, least=0, fertility=0.2)
        land.wait -= land.wait > 0

    def walk(self, kind):
        steps = STEPS.take(self.random.uniform("walk", kind.id, 0, 8).astype(int), axis=1)
        for place, step in zip((kind.x, kind.y), steps, strict=True):
            place += np.where((place + step < 0) | (place + step > self.side), -step, step)
        return self.land.under(kind)

    def thrive(self, kind, meals, least, fertility):
        kind.energy += meals - 1
        self.remove(kind, kind.energy < least)
        parents = np.flatnonzero(self.random.chance("breed", kind.id, fertility))
        kind.energy[parents] /= 2
        self.breed(kind, parents, x=kind.x[parents], y=kind.y[parents], energy=kind.energy[parents])

    def scene(self, switches):
        layers = [kit.Raster(self.land.grid(self.land.wait == 0), label="Grass")]
        for kind, colour in ((self.sheep, "#f4f1e8"), (self.wolves, "#e4572e")):
            layers.append(kit.Sprites(kind.x, kind.y, size=0.4, colour=colour, ids=kind.id, label=kind.name))
        return kit.Scene(self.side, self.side, layers)
