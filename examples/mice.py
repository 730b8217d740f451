"""One locus with a dominant allele, under drift and selection: `evolarium watch examples/mice.py`."""

from typing import Literal

import numpy as np

from evolarium import kit

GENOME = kit.Diploid({"coat": kit.Loci({"pale": 0, "dark": 1}, dominance=1)})
SPACE = kit.Space(320, 200, wrap=True)
GROUNDS = {"lava": ("#45403d", "#5e5651"), "sand": ("#c2a26c", "#d4b77f")}
PINK = [kit.Stroke([(-0.9, 0), (-1.6, 0.3), (-2.2, 0.1), (-2.6, -0.3)], 0.12, "#b98580")]
PINK += [kit.Circle(0.7, side, 0.32, "#b98580") for side in (-0.6, 0.6)]
MOUSE = [*PINK, kit.Circle(-0.2, 0, 0.85), kit.Polygon([(0, -0.8), (1.7, 0), (0, 0.8)])]
WING = [(0.3, 0), (0.6, 0.7), (0.2, 1.7), (-0.1, 1.4), (-0.4, 0.8), (-0.3, 0.2), (-1, 0.3)]
OWL = [kit.Polygon([*WING, *((x, -y) for x, y in WING[::-1])]), kit.Circle(0.5, 0, 0.35, "#fffaf0")]


class MiceParams(kit.Params):
    room: int = kit.param(400, "Mice that the desert can feed, at scale 1", low=2, high=2000, live=True)
    owls: int = kit.param(8, "Owls on the hunt; with none, there is no selection", low=0, high=30, live=True)
    ground: Literal["lava", "sand"] = kit.param("lava", "Lava hides dark mice, and sand pale ones", live=True)


class Mice(kit.Organisms):
    x, y, heading = kit.Column(), kit.Column(), kit.Column()


def hidden(genomes, params):
    return genomes[:, 0] == (params.ground == "lava")


def hiding(genomes, arena):
    return 100 * hidden(genomes, arena.params).mean()


class Desert(kit.World[MiceParams]):
    name, title, default_ticks = "mice", "Desert mice", 3000
    description = "Owls take the mice that they see. Dark fur is dominant, so pale fur can hide in carriers."
    mice = kit.Species("mouse", Mice, GENOME, plural="mice")
    assays = [kit.Assay("hiding", "mouse", hiding, unit="percent that match the ground", sample_size=400)]
    keys = [kit.Switch("a", "Each mouse's two alleles"), kit.Action("b", "Bottleneck: six survive a flood")]
    charts = [kit.Chart("Genotypes", {"Pale": "pale", "Dark carriers": "carriers", "Pure dark": "pure_dark"})]

    def populate(self):
        self.found(self.mice, self.scaled(self.params.room))

    def settle(self, mice, rows):
        places = self.random.uniform("place", mice.id[rows], 0, np.array([320, 200, 2 * np.pi]), each=3)
        mice.x[rows], mice.y[rows], mice.heading[rows] = places.T

    def owls(self):
        """Where each is, and the direction in which it glides."""
        x, y, angle = kit.Random(self.seed).uniform("owls", self.params.owls, 0, 3200, each=3).T
        dx, dy = kit.cos(angle), kit.sin(angle)
        return (x + 2.5 * self.tick * dx) % 320, (y + 2.5 * self.tick * dy) % 200, dx, dy

    def step(self):
        mice, random, (x, y, *_) = self.mice, self.random, self.owls()
        mice.heading += random.normal("turn", mice.id, 0, 0.15)
        mice.x += 0.6 * kit.cos(mice.heading)
        mice.y += 0.6 * kit.sin(mice.heading)
        SPACE.confine(mice)
        is_near = (np.square(mice.x[:, None] - x) + np.square(mice.y[:, None] - y) < 8 * 8).any(axis=1)
        risk = 0.01 + is_near * np.where(hidden(mice.genes, self.params), 0.02, 0.3)
        self.remove(mice, random.chance("death", mice.id, risk))
        is_ready = random.chance("birth", mice.id, 0.05 * (len(mice) < self.scaled(self.params.room)))
        mothers, fathers = kit.choose_mates(random, mice, is_ready)
        self.mate(mice, mothers, fathers, x=mice.x[mothers], y=mice.y[mothers], heading=mice.heading[fathers])

    def act(self, key):
        self.remove(self.mice, self.random.order("flood", self.mice.id)[6:])

    def measure(self):
        dark = GENOME.alleles(self.mice.genes).sum(axis=(1, 2))
        return {"pale": np.sum(dark == 0), "carriers": np.sum(dark == 1), "pure_dark": np.sum(dark == 2)}

    def scene(self, switches):
        mice, (x, y, dx, dy), pebbles = self.mice, self.owls(), kit.Random(0).uniform("pebbles", 25, each=40)
        layers = [kit.Raster(pebbles, colours=GROUNDS[self.params.ground], smooth=True)]
        for coat, (label, colour) in enumerate({"Pale mouse": "#e9d0a0", "Dark mouse": "#2b2725"}.items()):
            rows = mice.genes[:, 0] == coat
            facing = kit.cos(mice.heading[rows]), kit.sin(mice.heading[rows])
            look = {"size": 2.2, "colour": colour, "shape": MOUSE, "facing": facing, "label": label}
            layers.append(kit.Sprites(mice.x[rows], mice.y[rows], ids=mice.id[rows], **look))
        for side in (0, 1) if switches.get("a") else ():
            colours = np.where(GENOME.alleles(mice.genes)[:, side], (0, 0, 0), (255, 240, 120))
            layers.append(kit.Sprites(mice.x + 2 * side - 1, mice.y, size=0.95, colour=colours))
        layers.append(kit.Sprites(x, y, size=7, colour="#9a6a3c", shape=OWL, facing=(dx, dy), label="Owl"))
        return kit.Scene(320, 200, layers)
