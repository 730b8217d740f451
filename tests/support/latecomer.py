"""A world that, long after any rehearsal, gives its kernel types for which a page has no code."""

import numpy as np

from evolarium import kit

LATE = 500


@kit.kernel
def count_up(marks, step):
    for row in range(len(marks)):
        marks[row] += step
    return len(marks)


class Latecomer(kit.World[kit.Params]):
    name = "latecomer"
    early, late = kit.State(np.zeros(3, np.int64)), kit.State(np.zeros(5, np.uint8))
    counted = kit.State(0)

    def populate(self):
        pass

    @kit.phase
    def count_early(self):
        yield kit.call(count_up, self.early, 1)

    @kit.phase
    def count_late(self):
        yield kit.call(count_up, self.late, 2)

    def step(self):
        self.count_early()
        if self.tick >= LATE:
            self.count_late()
            self.counted += count_up(np.zeros(2, np.int16), step=1)

    def scene(self, switches):
        return kit.Scene(10, 10, [])
