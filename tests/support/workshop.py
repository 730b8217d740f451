"""A world whose kernels are called in every way that a page has to follow."""

from typing import NamedTuple

import numpy as np

from evolarium import kit
from evolarium.kit import lanes

TABLE = np.array([3.0, 1.0, 4.0, 1.5])


class Span(NamedTuple):
    values: kit.Array
    least: float


@kit.kernel
def doubled(x):
    return 2 * x


@kit.kernel
def mixed(span, small, flag, nothing, step=2):
    """A tuple, a narrow float, a switch, None and a default go in, and numbers of three types come out."""
    total = 0.0
    for row in range(0, len(span.values), step):
        total += max(span.values[row], span.least) * TABLE[row % 4] % 7.25
    return doubled(total), flag and nothing is None, small * np.float32(3), len(span.values)


@kit.kernel
def number(rows, target):
    """Natively `rows` has 64 bits, and in a page 32."""
    for place in range(len(rows)):
        rows[place] = len(rows) - 1 - rows[place]
        target[place, 1] += rows[place]


@kit.kernel
def share(amount):
    if amount < 0:
        raise ValueError("No debts.")
    return amount / 3


@kit.kernel
def carry(source, target):
    """The two may overlap, so a copy of either would give another result."""
    for row in range(len(source)):
        target[row] = source[row] / 3 + 1


@kit.kernel
def sift(signed, unsigned, short, unsigned_short, sifted):
    """Lanes of every narrow type, beyond both ends of their arrays, and masks that outlast a loop's turn."""
    count, ever = 0, lanes.index() < 0
    for first in range(-5, len(sifted), lanes.WIDTH):
        small, large = lanes.load(signed, first), lanes.load(unsigned, first)
        values = lanes.load(short, first) + lanes.load(unsigned_short, first) / 7 + small * large
        chosen = ((small < 0) & (large > 130)) | ~(values > -9000)
        ever |= chosen
        lanes.store(sifted, first, np.where(chosen, values, np.where(ever, np.minimum(small, large), 0)))
        count += lanes.count(chosen) + 100 * lanes.first(ever & (small != 0))
    return count


def scaling(factor):
    @kit.kernel
    def scaled(x):
        return factor * x

    return scaled


HALF, THIRD = scaling(0.5), scaling(1 / 3)


class Beads(kit.Organisms):
    size, count, pair = kit.Column(np.float64, 1), kit.Column(int), kit.Column(width=2)


class Workshop(kit.World[kit.Params]):
    name = "workshop"
    beads = kit.Species("bead", Beads, kit.RealGenes(2))
    total, big = kit.State(0.0), kit.State(2**40)

    def populate(self):
        self.found(self.beads, 9)

    def step(self):
        beads, rows = self.beads, np.arange(len(self.beads))
        # A column of a table has gaps, until only one row is left.
        total, flag, small, count = mixed(Span(beads.pair[:, 1], 0.5), np.float32(0.1), True, None)
        self.total += (
            total + flag + small + mixed(Span(beads.size, 0.0), np.float32(1), False, None, step=1)[0]
        )
        number(rows, beads.pair)
        beads.count += rows.astype(np.int64) * 2**33 + count
        # A fraction, until long after any rehearsal.
        self.total = HALF(self.total) + THIRD(1.0) + share(max(0, (900 - self.tick) / 2))
        self.big += 1
        noise, sifted = np.arange(37, dtype=np.int64) * 7919 * self.tick, np.zeros(40, np.float32)
        self.big += sift(*map(noise.astype, (np.int8, np.uint8, np.int16, np.uint16)), sifted[:38])
        beads.count += sifted.view(np.int32).sum(dtype=np.int64)
        values = np.ones(12, np.float64 if self.tick == 700 else np.float32)
        given = values[::2] if self.tick == 800 else values
        carry(given[:-1], np.ones(11, np.float32) if self.tick == 700 else given[1:])
        beads.count += (1e6 * values.sum(dtype=np.float64)).astype(np.int64)
        if self.tick == 950:
            self.remove(beads, np.arange(1, len(beads)))

    def scene(self, switches):
        return kit.Scene(10, 10, [])
