"""The starter world with a preset, an action and a short assay, as a file that a viewer can load."""

from support.ponds import QUICK_POND

_MORE = """

class Lagoon(Pond):
    name = "lagoon"
    title = "Lagoon"
    presets = {"feast": kit.Preset("Twice the food.", {"food": 10})}
    keys = [kit.Action("k", "Starve the selected swimmer")]

    def act(self, key):
        self.swimmers.energy[self.swimmers.id == self.selected] = 0.5
"""


def write_lagoon(folder):
    (folder / "lagoon.py").write_text(QUICK_POND + _MORE)
    return folder / "lagoon.py"
