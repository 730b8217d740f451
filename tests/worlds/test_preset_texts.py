"""What the built-in presets say of themselves, against their settings."""

import re

import pytest
from support.evolved import WORLDS

from evolarium.engine.model.params import flat_values
from evolarium.worlds.strangeworld import StrangeWorld

PRESETS = [
    pytest.param(world, preset, id=f"{world.name}-{name}")
    for world in WORLDS
    for name, preset in world.presets.items()
]


@pytest.mark.parametrize(("world", "preset"), PRESETS)
def test_it_names_what_it_varies_and_each_figure_is_a_setting_that_it_changes(world, preset):
    usual = flat_values(world.params_type())
    changed = {key: value for key, value in preset.params.items() if value != usual[key]}
    figures = {float(figure.replace(",", "")) for figure in re.findall(r"\d[\d,]*", preset.description)}
    assert "Default" in preset.description and changed == preset.params
    assert figures <= {*changed.values(), *(usual[key] for key in changed)}


def test_strangeworlds_original_owns_up_to_its_slow_prey():
    assert (
        "4 px a tick, where Default and the classic have 10" in StrangeWorld.presets["original"].description
    )
