"""The settings that a world is tried with before it is published: all that may change which kernels run."""

import contextlib
import itertools
import math
from collections.abc import Iterator

from evolarium.engine.model.params import Parameter, Value, parameters
from evolarium.errors import InputError
from evolarium.plugins.registry import WorldType
from evolarium.settings.settings import Settings, make_settings

Variation = tuple[str, Settings]
"""How a message names some settings, and those settings."""

_MOST_COMBINATIONS = 256


def main_variations(world_type: WorldType) -> Iterator[Variation]:
    """The defaults, each preset, and each switch or choice changed by itself."""
    yield from _valid(world_type, {})
    for preset in world_type.presets:
        yield from _valid(world_type, {}, preset)
    for parameter in parameters(world_type.params_type()):
        for value in choices_of(parameter):
            if value != parameter.value:
                yield from _valid(world_type, {parameter.key: value})


def minor_variations(world_type: WorldType) -> Iterator[Variation]:
    """Switches and choices together, and each number at the values where rules tend to come and go."""
    declared = list(parameters(world_type.params_type()))
    discrete = {one.key: choices_of(one) for one in declared if choices_of(one)}
    together = len(discrete) if math.prod(map(len, discrete.values())) <= _MOST_COMBINATIONS else 2
    for keys in itertools.combinations(discrete, together):
        for values in itertools.product(*(discrete[key] for key in keys)):
            yield from _valid(world_type, dict(zip(keys, values, strict=True)))
    for preset in world_type.presets:
        yield from _valid(world_type, {"selection": False}, preset)
    for parameter in declared:
        for value in edges_of(parameter):
            yield from _valid(world_type, {parameter.key: value})


def choices_of(parameter: Parameter) -> tuple[Value, ...]:
    return (False, True) if parameter.kind is bool else parameter.choices


def edges_of(parameter: Parameter) -> list[Value]:
    """Of a number: the least, and a step up from a default that is the least. The greatest may be huge."""
    if isinstance(parameter.value, bool | str):
        return []
    least = 0 if parameter.low is None else parameter.low
    if parameter.value not in (least, 0):
        return [least, *([0] if least < 0 else [])]
    room = math.inf if parameter.high is None else parameter.high - parameter.value
    return [parameter.value + min(1, room if parameter.kind is int else room / 2)]


def _valid(
    world_type: WorldType, changes: dict[str, Value], preset: str | None = None
) -> Iterator[Variation]:
    """Nothing, where the world refuses these settings."""
    words = [*([f"the preset {preset}"] if preset else []), *(f"{k} = {v}" for k, v in changes.items())]
    with contextlib.suppress(InputError):
        settings = make_settings(world_type, seed=1, preset=preset, params=changes)
        yield ", ".join(words) or "the defaults", settings
