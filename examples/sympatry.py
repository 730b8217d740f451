"""Two species arise in one place, after Dieckmann and Doebeli: `evolarium watch examples/sympatry.py`."""

import numpy as np

from evolarium import kit

FIVE_LOCI = kit.Loci({"minus": -1, "plus": 1}, 5)
GENOME = kit.Diploid({"beak": FIVE_LOCI, "choosiness": FIVE_LOCI}, rate=0.0001)
SPACE, BEAKS = kit.Space(300, 150, wrap=True), np.linspace(-1, 1, 11)
BODY = [kit.Polygon([(0, -0.5), (-2, -0.6), (-1.8, 0), (0, 0.7)]), kit.Circle(), kit.Circle(0.8, -0.7, 0.6)]


def bird(beak):
    bill = [(1.2, -1.05 - 0.2 * beak), (2.2 + 0.4 * beak, -0.7), (1.2, -0.35 + 0.2 * beak)]
    return [kit.Polygon(bill, "#fff3d6"), *BODY, kit.Circle(0.9, -0.8, 0.14, "#10151c")]


def plumage(beak):
    """From blue for the smallest beak to orange for the largest."""
    return "#" + bytes(map(round, (245 + 170 * min(beak, 0), 225 - 75 * abs(beak), 155 - 95 * beak))).hex()


class SympatryParams(kit.Params):
    resource: float = kit.param(3.0, "Width of the range of seeds", low=0.2, high=10, live=True)
    competition: float = kit.param(1.0, "Width over which beaks compete", low=0.1, high=10, live=True)
    strength: float = kit.param(60.0, "How much choosiness counts", low=0, high=500, live=True)
    turnover: float = kit.param(0.05, "Chance of a child in each tick", low=0.001, high=0.25, live=True)


class Birds(kit.Classified):
    census_every = 100
    x, y = kit.Column(), kit.Column()

    def traits(self, genes):
        return [genes["beak"] / 0.8]

    def role(self, genes):
        size = round(genes["beak"])
        return kit.Role(("small beak", "middling beak", "large beak")[size + 1], [plumage(size)])

    def portrait(self, genes):
        return bird(genes["beak"])


class Sympatry(kit.World[SympatryParams]):
    name, title, default_ticks = "sympatry", "Beaks", 8000
    description = "Rare beaks have seeds to spare. Watch birds come to prefer their like, and the flock part."
    birds = kit.Species("bird", Birds, GENOME)
    assays = [kit.Assay("choosiness", "bird", lambda birds, arena: birds[:, 1].mean(), unit="out of 1")]
    keys = [kit.Switch("b", "Line the birds up by beak", default=True)]

    def populate(self):
        self.found(self.birds, self.scaled(500))

    def settle(self, birds, rows):
        birds.x[rows] = self.random.uniform("x", birds.id[rows], 0, SPACE.width)
        birds.y[rows] = self.random.uniform("y", birds.id[rows], 0, SPACE.height)

    def crowding(self):
        """Each bird's place in `BEAKS`; and for each beak, its competitors over those that its seeds feed."""
        params, sizes = self.params, np.rint(5 + 5 * self.birds.genes[:, 0]).astype(int)
        overlap = kit.exp(-0.5 * np.square((BEAKS[:, None] - BEAKS) / params.competition))
        seeds = self.scaled(500) * kit.exp(-0.5 * np.square(BEAKS / params.resource))
        return sizes, sum(overlap * np.bincount(sizes, minlength=11)[:, None]) / seeds

    def attraction(self, one, other):
        """A choosiness over 0 prefers a like beak, and one under 0 an unlike one."""
        beak, choosy = self.birds.genes.T[:2]
        return -(self.params.strength * choosy * choosy * choosy)[one] * np.square(beak[one] - beak[other])

    def step(self):
        birds, random, turnover = self.birds, self.random, self.params.turnover
        sizes, crowding = self.crowding()
        self.remove(birds, random.chance("death", birds.id, turnover * crowding[sizes]))
        is_ready = random.chance("birth", birds.id, turnover)
        mothers, fathers = kit.choose_mates(random, birds, is_ready, self.attraction, space=SPACE, radius=45)
        self.settle(birds, self.mate(birds, mothers, fathers))  # The young fly off, so all live side by side.

    def scene(self, switches):
        birds, (sizes, crowding) = self.birds, self.crowding()
        spare = {"opacity": (4.4 - 4 * crowding).clip(0.1, 1), "colour": "#d9b36c", "label": "Spare seeds"}
        layers = [kit.Sprites(150 + 115 * BEAKS, np.full(11, 168), size=5 + 2 * BEAKS, **spare)]
        x = 35 + 23 * sizes + (birds.x - 150) / 5 if switches.get("b", True) else birds.x
        y = 5 + birds.y + 1.5 * kit.sin(self.tick / 6 + birds.x)
        for size, beak in enumerate(BEAKS):
            rows = sizes == size
            grown = np.minimum((1 + self.tick - birds.born[rows]) / 3, 1.8)
            look = {"size": grown, "colour": plumage(beak), "shape": bird(beak), "ids": birds.id[rows]}
            layers.append(kit.Sprites(x[rows], y[rows], **look))
        return kit.Scene(300, 178, layers, background="#0c1c38", background_bottom="#27433f")
