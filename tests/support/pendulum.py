"""A world whose kernel takes a sine from the C library, which may round otherwise in a page."""

import math

from evolarium import kit


@kit.kernel
def swing(x):
    return math.sin(x)


class Pendulum(kit.World[kit.Params]):
    name = "pendulum"
    angle = kit.State(0.0)

    def populate(self):
        pass

    def step(self):
        self.angle = swing(self.angle + 1)

    def scene(self, switches):
        return kit.Scene(10, 10, [])
