"""Checks what the methods of a user's world return, so that an error names their method and not our code."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from numbers import Real
from pathlib import PurePath
from typing import Any

import numpy as np

from evolarium.errors import EvolariumError, shorten
from evolarium.scene.layers import Scene
from evolarium.scene.panels import Panel


class ReturnError(EvolariumError):
    """A user's function has returned the wrong thing."""

    def __init__(self, problem: str, mend: str) -> None:
        super().__init__(problem, mend)
        self.problem, self.mend = problem, mend

    def __str__(self) -> str:
        return f"{self.problem} {self.mend}"


def wrong_return(function: Callable[..., Any], value: object, wanted: str) -> ReturnError:
    name = f"`{getattr(function, '__qualname__', type(function).__name__)}`"
    if code := getattr(function, "__code__", None):
        name += f" ({PurePath(code.co_filename).name}, line {code.co_firstlineno})"
    return ReturnError(f"{name} returns {_described(value)}.", f"It should return {wanted}.")


def _described(value: object) -> str:
    if inspect.isgenerator(value):
        return "a generator, since it has `yield`"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, Mapping):
        for name, item in value.items():
            if not _is_number(item):
                return f"{_described(item)} as {shorten(name)}"
    return " ".join(shorten(value).split())


def _is_number(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.ndim == 0 and value.dtype.kind in "biuf"
    return isinstance(value, Real)


def _is_scene(value: object, *_: object) -> bool:
    return isinstance(value, Scene)


def _is_scene_or_none(value: object, *_: object) -> bool:
    return value is None or isinstance(value, Scene)


def _are_measures(value: object) -> bool:
    return isinstance(value, Mapping) and all(
        isinstance(name, str) and _is_number(number) for name, number in value.items()
    )


def _are_panels(value: object, *_: object) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(panel, Panel) for panel in value)


def _are_genomes(value: object, members: Any) -> bool:
    if isinstance(value, list | tuple) and not value:
        return True
    return isinstance(value, np.ndarray) and value.shape[1:] == (members.genome.length,)


def _are_actions(value: Any, members: Any, actions: Any) -> bool:
    return bool(np.shape(value) == np.shape(actions))


def _has_run(value: object, *_: object) -> bool:
    """Calling a method with `yield` in it runs none of its lines."""
    return not inspect.isgenerator(value)


_SCENE = "kit.Scene(width, height, [layers])"
_CONTRACT: dict[str, tuple[Callable[..., bool], str]] = {
    "scene": (_is_scene, _SCENE),
    "sensed": (_is_scene_or_none, f"{_SCENE}, or None"),
    "measure": (
        _are_measures,
        'single numbers by name, such as {"energy": ants.energy.sum()}, with float("nan") for no value',
    ),
    "inspect": (_are_panels, "a list of panels, such as [kit.Facts(...)]"),
    "specimens": (_are_genomes, "an array with a row for each genome, such as members.inherited([0])"),
    "limit_actions": (_are_actions, "the actions, as an array of the shape that it was given"),
    **dict.fromkeys(
        ("prepare", "populate", "step", "perceive", "decide", "settle"),
        (_has_run, "nothing. To yield calls, put @kit.phase above it"),
    ),
}
"""Each method's test of the value that it returned for its arguments, and what it should return."""


def check_returns(world: Any) -> None:
    """From now on, this world's calls of methods that a user has written are checked."""
    for name, (is_right, wanted) in _CONTRACT.items():
        method = getattr(type(world), name)
        if not inspect.isfunction(method) or method.__module__.startswith("evolarium."):
            continue
        # Those that run every tick need no check unless they are generators.
        if is_right is not _has_run or inspect.isgeneratorfunction(method):
            setattr(world, name, partial(_checked_call, world, name, is_right, wanted))


def _checked_call(
    world: Any, name: str, is_right: Callable[..., bool], wanted: str, /, *arguments: Any, **named: Any
) -> Any:
    method = getattr(type(world), name)
    value = method(world, *arguments, **named)
    if not is_right(value, *arguments, *named.values()):
        raise wrong_return(method, value, wanted)
    return value


def has_finished(world: Any) -> bool:
    """None counts as False, for a method that returns only when it has finished."""
    answer = world.finished()
    if not isinstance(answer, bool | None) and not _is_number(answer):
        raise wrong_return(world.finished, answer, "True or False")
    return bool(answer)
