"""A plain world that asks for kinds. Nothing happens in it but what a test does."""

from evolarium import kit


class Snails(kit.Classified):
    census_every = 10


class Shore(kit.World[kit.Params]):
    name = "shore"
    snails = kit.Species(
        "snail", Snails, kit.Traits({"shell": kit.Trait(0, 4, start=0.5), "foot": kit.Trait(0, 4, start=2)})
    )

    def populate(self):
        self.found(self.snails, 40)

    def step(self):
        pass

    def scene(self, switches):
        places = self.snails.genes.T
        return kit.Scene(4, 4, [kit.Sprites(*places, size=0.1, ids=self.snails.id)])
