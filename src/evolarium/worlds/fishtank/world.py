"""The fish tank as the rest of Evolarium meets it: the rules, with their look, measures and evidence."""

from collections.abc import Mapping, Sequence

from evolarium import kit
from evolarium.worlds.fishtank import scene
from evolarium.worlds.fishtank.assays import ASSAYS
from evolarium.worlds.fishtank.claims import CLAIMS
from evolarium.worlds.fishtank.measures import schooling, tetras_by_sharks
from evolarium.worlds.fishtank.milestones import MILESTONES
from evolarium.worlds.fishtank.presets import PRESETS
from evolarium.worlds.fishtank.rules import Rules
from evolarium.worlds.fishtank.state import SPECIES, Fish

_SPECIMENS = 50


def _by_species(measure: str) -> dict[str, str]:
    return {name: f"{name}_{measure}" for name in SPECIES}


class FishTank(Rules):
    name = "fishtank"
    title = "Fish tank"
    description = (
        "Neon tetras eat plants, angelfish eat tetras and sharks eat angelfish, each steered by a few "
        "inherited weights. At first they all swim at random: watch the tetras come together in schools."
    )
    default_ticks = 20_000
    sample_every = 100
    keys = scene.SWITCHES
    presets = PRESETS
    assays = ASSAYS
    claims = CLAIMS
    milestones = MILESTONES
    charts = (
        kit.Chart("Polarisation: swimming the same way as the neighbours", _by_species("polarisation")),
        kit.Chart("Distance to the nearest of the same species", _by_species("spacing"), "units"),
        kit.Chart("Density of tetras round sharks", {"tetras": "tetras_by_sharks"}, "× the whole tank's"),
        kit.Chart("Meals", _by_species("meals"), running_total=True),
        kit.Chart("Eaten alive", {name: f"{name}_eaten" for name in SPECIES[:2]}, running_total=True),
        kit.Chart("Plant food", {"pellets": "food"}, "pellets"),
    )

    def scene(self, switches: Mapping[str, bool]) -> kit.Scene:
        return scene.draw(self, switches)

    def sensed(self, fish: Fish, senses: Mapping[str, kit.Array]) -> kit.Scene:
        return scene.draw_senses(fish, senses["urges"])

    def inspect(self, fish: Fish, row: int) -> Sequence[kit.Panel]:
        return scene.panels(self, fish, row)

    measure_meanings = {
        "food": ("Plant food in the tank", "pellets"),
        "<species>_polarisation": (
            "The mean cosine between a fish's heading and those of 3 neighbours",
            "-1 to 1",
        ),
        "<species>_spacing": ("The mean distance to the nearest of the same species", "tank units"),
        "<species>_meals": ("Meals since the start", "meals"),
        "<species>_eaten": ("Those eaten alive since the start, for species with a predator", "individuals"),
        "tetras_by_sharks": ("Tetras in a shark's own square of about 50 × 50", "× the mean of all squares"),
    }

    def measure(self) -> dict[str, float]:
        values: dict[str, float] = {"food": len(self.pellets)}
        for number, (name, shoal) in enumerate(self.shoals.items()):
            values[f"{name}_polarisation"], values[f"{name}_spacing"] = schooling(self, shoal)
            values[f"{name}_meals"] = int(self.meals[number])
            if shoal.predator:
                values[f"{name}_eaten"] = int(self.eaten[number])
        return values | {"tetras_by_sharks": tetras_by_sharks(self)}

    def specimens(self, fish: Fish) -> kit.Array:
        """A sample, since one genome would leave crossover nothing to work with."""
        pool = fish.gene_pool()
        return pool.genomes[self.random.order("specimen", pool.id)[:_SPECIMENS]]
