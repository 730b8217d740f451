"""Reynolds flocking as Numba kernels on the public kit: `evolarium watch examples/flock.py`.

This is the model of the ABMFrameworksComparison benchmark, except that all birds move at once.
Nothing evolves here: the birds carry one gene that they never use.
"""

import math
from collections.abc import Mapping

import numpy as np

from evolarium import kit
from evolarium.kit import lanes


class FlockParams(kit.Params):
    birds: int = kit.param(400, "Birds at scale 1", low=0, high=100_000)
    side: float = kit.param(150.0, "Side of the torus at scale 1", low=10, high=10_000)
    vision: float = kit.param(15.0, "How far a bird sees", low=1, high=100)
    separation: float = kit.param(1.0, "Birds this close push apart", low=0, high=100, live=True)
    cohere: float = kit.param(0.03, "Pull toward neighbours", low=0, high=1, live=True)
    separate: float = kit.param(0.015, "Push from close neighbours", low=0, high=1, live=True)
    match: float = kit.param(0.05, "Pull toward the neighbours' velocity", low=0, high=1, live=True)


class Birds(kit.Organisms):
    x = kit.Column()
    y = kit.Column()
    vx = kit.Column()
    vy = kit.Column()


@kit.kernel
def steer(start: int, stop: int, birds: Birds, grid: kit.Grid, params: FlockParams) -> None:
    """Add the mean pull of a bird's neighbours to its velocity. The grid holds everyone's old state."""
    vision = params.vision
    for bird in range(start, stop):
        x, y = birds.x[bird], birds.y[bird]
        pull_x, pull_y, seen = lanes.full(0), lanes.full(0), 0
        for band in kit.bands_near(grid, y, vision):
            for slot in kit.slots_near(grid, band, x, vision):
                dx, dy = lanes.load(grid.x, slot) - x, lanes.load(grid.y, slot) - y
                squared = dx * dx + dy * dy
                near = squared <= vision * vision
                too_close = squared < params.separation * params.separation
                pull = np.where(too_close, params.cohere - params.separate, params.cohere)
                pull_x += np.where(near, pull * dx + params.match * lanes.load(grid.vx, slot), 0)
                pull_y += np.where(near, pull * dy + params.match * lanes.load(grid.vy, slot), 0)
                seen += lanes.count(near)
        if seen > 1:  # The bird has seen itself too, so its own share comes off.
            birds.vx[bird] += (lanes.total(pull_x) - params.match * birds.vx[bird]) / (seen - 1)
            birds.vy[bird] += (lanes.total(pull_y) - params.match * birds.vy[bird]) / (seen - 1)


@kit.kernel
def fly(start: int, stop: int, birds: Birds, side: float) -> None:
    """Move sixteen birds at a time, at speed 1, round the torus."""
    for first in range(start, stop, lanes.WIDTH):
        vx, vy = lanes.load(birds.vx, first), lanes.load(birds.vy, first)
        speed = np.maximum(np.sqrt(vx * vx + vy * vy), 1e-9)
        x, y = lanes.load(birds.x, first) + vx / speed, lanes.load(birds.y, first) + vy / speed
        lanes.store(birds.vx, first, vx / speed)
        lanes.store(birds.vy, first, vy / speed)
        lanes.store(birds.x, first, x - side * np.floor(x / side))
        lanes.store(birds.y, first, y - side * np.floor(y / side))


class Flock(kit.World[FlockParams]):
    name = "flock"
    title = "Flock"
    description = "Birds steer toward their neighbours and match their heading. Watch flocks form and merge."
    default_ticks = 100
    charts = (kit.Chart("Order", {"polarisation": "polarisation"}),)

    birds = kit.Species("bird", Birds, kit.RealGenes(1))

    def prepare(self) -> None:
        self.side = self.params.side * math.sqrt(self.params.scale)
        vision = self.params.vision
        self.grid = kit.Grid(
            self.side, self.side, vision, wrap=True, cell=(vision / 2, 2 * vision), carry=("vx", "vy")
        )

    def populate(self) -> None:
        self.found(self.birds, round(self.params.birds * self.params.scale))

    def settle(self, birds: Birds, rows: slice) -> None:
        ids = birds.id[rows]
        birds.x[rows] = self.random.uniform("x", ids, 0, self.side)
        birds.y[rows] = self.random.uniform("y", ids, 0, self.side)
        birds.vx[rows] = self.random.uniform("vx", ids, -1, 1)
        birds.vy[rows] = self.random.uniform("vy", ids, -1, 1)

    @kit.phase
    def step(self) -> kit.Calls:
        yield self.live.fill(self.grid, self.birds)
        yield kit.call(steer, self.birds, self.grid, self.params, rows=self.birds)
        yield kit.call(fly, self.birds, self.side, rows=self.birds, cost=0.02)

    def measure(self) -> dict[str, float]:
        birds = self.birds
        return {"polarisation": math.hypot(birds.vx.sum(), birds.vy.sum()) / max(1, len(birds))}

    def scene(self, switches: Mapping[str, bool]) -> kit.Scene:
        birds = self.birds
        flock = kit.Sprites(
            birds.x,
            birds.y,
            size=0.9,
            shape=kit.ARROW,
            facing=(birds.vx, birds.vy),
            ids=birds.id,
            label="Bird",
        )
        return kit.Scene(self.side, self.side, [flock])
