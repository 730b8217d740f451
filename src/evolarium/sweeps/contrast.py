"""Which of a sweep's settings are set against one another."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.params import Parameter, Value, flatten
from evolarium.errors import InputError, shorten, unknown
from evolarium.evidence.phrases import listed
from evolarium.sweeps.grid import Grid, shown


class Contrast(NamedTuple):
    grid: Grid
    key: str
    levels: list[Value]
    settings: Array
    """A row for each level, and a column for each combination of the other keys."""
    held: dict[str, Value]
    """The other keys that are kept to one of their values."""
    averaged_over: dict[str, list[Value]]

    @property
    def all_settings(self) -> list[int]:
        return sorted(self.settings.ravel().tolist())

    def label(self, level: Value) -> str:
        return self.grid.label({self.key: level})


def read_contrast(grid: Grid, by: str | None, where: Mapping[str, Any]) -> Contrast:
    axes = grid.axes
    if grid.settings == 1:
        raise InputError(
            "This sweep has one setting, so there is nothing to compare. Add [vary] or [[case]]."
        )
    places = {key: list(range(len(values))) for key, values in axes.items()}
    for typed, given in flatten(where):
        key = _key(axes, typed)
        wanted = given if isinstance(given, list | tuple) and given else [given]
        places[key] = sorted({_place(key, axes[key], value) for value in wanted})
    varied = [key for key in axes if len(places[key]) > 1]
    if by is None and len(varied) > 1:
        raise InputError(f"This sweep varies {listed(varied)}. Say which to compare with --by.")
    key = _key(axes, by) if by is not None else (varied or list(axes))[0]
    chosen = {name: [axes[name][at] for at in places[name]] for name in axes}
    if len(levels := chosen.pop(key)) < 2:
        raise InputError(f"That leaves one value of {key}, {shown(levels[0])}, and a comparison takes two.")
    numbers = np.arange(grid.settings).reshape(grid.shape)[np.ix_(*places.values())]
    return Contrast(
        grid,
        key,
        levels,
        np.moveaxis(numbers, list(axes).index(key), 0).reshape(len(levels), -1),
        {name: values[0] for name, values in chosen.items() if len(values) == 1 and len(axes[name]) > 1},
        {name: values for name, values in chosen.items() if len(values) > 1},
    )


def _key(axes: Mapping[str, Any], typed: str) -> str:
    for key in axes:
        if key.lower() == str(typed).strip().lower().removeprefix("params.").replace("-", "_"):
            return key
    raise unknown("varied key", str(typed), axes)


def _place(key: str, values: Sequence[Value], given: object) -> int:
    if isinstance(values[0], str):
        texts = [str(value) for value in values]
        known, value = texts, str(given)
        if value not in texts:
            known, value = [text.lower() for text in texts], value.strip().lower()
        if value in known:
            return known.index(value)
    else:
        reader = Parameter(key, values[0], type(values[0]), "", "", False, None, None, ())
        # As they are shown, so that 0.3 finds the 0.30000000000000004 of a range.
        if (text := shown(reader.read(given))) in (texts := list(map(shown, values))):
            return texts.index(text)
    choices = ", ".join(map(shown, values[:12]))
    raise InputError(f"The sweep has no runs with {key} = {shorten(given)}. Choose from: {choices}.")
