"""Pictures of the paths that founders and their descendants take in the same arena."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from PIL.Image import Image

from evolarium.arrays import Array
from evolarium.engine.world import World, default_switches
from evolarium.scene.drawing import draw
from evolarium.scene.layers import Layer, Lines, Scene, Sprites

_TICKS = 300
_MOST_FOLLOWED = 60
_JUMP = 1 / 6
"""A move of more than this share of the arena is no path: a wrap round the edge, or a new start."""
_INK = 12
"""The longest that all the paths in a picture may be, in arena widths."""
_FADES = 6
_WIDTH = 900

Stage = Callable[[], World[Any]]


class Trails(NamedTuple):
    picture: Image
    ticks: int


class _Track(NamedTuple):
    places: Array
    """(ticks, individuals, x and y), NaN where one is not to be seen."""
    steps: Array
    """The length of each move, as a share of the arena. NaN where there is none to draw."""


def draw_trails(stages: Sequence[Stage], species: str, colour: str) -> list[Trails]:
    """A picture of each staged world, with paths over as many of the last ticks as stay legible in all.

    A species that has no places gets no pictures.
    """
    tracks = [_follow(stage(), species) for stage in stages]
    if all(np.isnan(track.places).all() for track in tracks):
        return []
    window = min(_legible_ticks(track) for track in tracks)
    pictures = []
    for stage, track in zip(stages, tracks, strict=True):
        last = len(track.steps)
        first, scene = max(0, last - window), _scene(stage().run(last))
        parts = np.array_split(np.arange(first, last), _FADES)
        paths = [
            _lines(track, part, colour, 0.3 + 0.7 * age / (_FADES - 1)) for age, part in enumerate(parts)
        ]
        # Paths go over the scenery and under the individuals. The world's own lines would pass for paths.
        kept = [layer for layer in scene.layers if not isinstance(layer, Lines)]
        at = next((at for at, layer in enumerate(kept) if getattr(layer, "ids", None) is not None), len(kept))
        layers: list[Layer] = [*kept[:at], *paths, *kept[at:]]
        pictures.append(Trails(draw(replace(scene, layers=layers), _WIDTH), last - first))
    return pictures


def _scene(world: World[Any]) -> Scene:
    return world.scene(default_switches(type(world)))


def _follow(world: World[Any], species: str) -> _Track:
    """It ends early if most of them are moved at once, as when a new trial starts."""
    followed = np.sort(world.members(species).id)[:_MOST_FOLLOWED]
    scene = _scene(world)
    side = min(scene.width, scene.height)
    places = [_places(world, species, followed)]
    last_seen = places[0].copy()
    for _ in range(_TICKS):
        now = _places(world.run(1), species, followed)
        jumped = np.linalg.norm(now - last_seen, axis=1) > _JUMP * side
        if 2 * np.count_nonzero(jumped) > max(2, len(followed)):
            break
        places.append(now)
        np.copyto(last_seen, now, where=~np.isnan(now))
    steps = np.linalg.norm(np.diff(places, axis=0), axis=2) / side
    return _Track(np.array(places), np.where(steps > _JUMP, np.nan, steps))


def _places(world: World[Any], species: str, followed: Array) -> Array:
    """From the scene, which every world has, or else from columns named x and y."""
    members: Any = world.members(species)
    sources = [
        (layer.ids, layer.x, layer.y)
        for layer in _scene(world).layers
        if isinstance(layer, Sprites) and layer.ids is not None
    ]
    if not sources and hasattr(members, "x") and hasattr(members, "y"):
        sources = [(members.id, members.x, members.y)]
    places = np.full((len(followed), 2), np.nan)
    for ids, x, y in sources:
        _, wanted, shown = np.intersect1d(followed, ids, return_indices=True)
        places[wanted] = np.column_stack([np.asarray(x)[shown], np.asarray(y)[shown]])
    return places


def _legible_ticks(track: _Track) -> int:
    ink = np.cumsum(np.nansum(track.steps, axis=1)[::-1])
    return max(1, int(np.searchsorted(ink, _INK))) if len(ink) and ink[-1] > _INK else _TICKS


def _lines(track: _Track, ticks: Array, colour: str, opacity: float) -> Lines:
    drawn = ~np.isnan(track.steps[ticks])
    (x, y), (to_x, to_y) = track.places[ticks][drawn].T, track.places[ticks + 1][drawn].T
    return Lines(x, y, to_x, to_y, colour=colour, width=2, opacity=opacity)
