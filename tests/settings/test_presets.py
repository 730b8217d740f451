"""A preset may have a default length of its own."""

import pytest
from support.meadow import Meadow, Seasons

from evolarium import kit
from evolarium.errors import InputError
from evolarium.settings.settings import Length, make_settings

PRESETS = {
    "plain": kit.Preset("No length of its own."),
    "long": kit.Preset("In ticks.", ticks=700),
    "ages": kit.Preset("In generations.", generations=40),
}


class LongMeadow(Meadow):
    presets = PRESETS


class LongSeasons(Seasons):
    presets = PRESETS


@pytest.mark.parametrize(
    ("world_type", "options", "length"),
    [
        (LongMeadow, {}, Length(ticks=100)),
        (LongMeadow, {"preset": "plain"}, Length(ticks=100)),
        (LongMeadow, {"preset": " LONG"}, Length(ticks=700)),
        (LongMeadow, {"preset": "long", "ticks": 0}, Length(ticks=0)),
        (LongSeasons, {"preset": "plain"}, Length(generations=12)),
        (LongSeasons, {"preset": "ages"}, Length(generations=40)),
        (LongSeasons, {"preset": "ages", "ticks": 5}, Length(ticks=5)),
    ],
)
def test_the_length_asked_for_beats_the_presets_which_beats_the_worlds(world_type, options, length):
    assert make_settings(world_type, **options).length == length


def test_a_world_with_no_generations_refuses_a_preset_that_counts_them():
    with pytest.raises(InputError, match="has no generations"):
        make_settings(LongMeadow, preset="ages")
