"""How any genome looks, and what its brain holds. It is released in a world of its own to find out."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evolarium.arenas.arena import Arena
from evolarium.arrays import Array
from evolarium.engine.world import World, default_switches, species_of
from evolarium.kinds.classified import Classified
from evolarium.scene.layers import Sprites
from evolarium.scene.panels import Panel
from evolarium.scene.shapes import ARROW, Shape
from evolarium.scene.svg import reach_of, shape_svg, svg
from evolarium.tracing.choice import named_genes, role_of


class Portrait(NamedTuple):
    shape: Shape
    colour: str
    size: float
    """Of its sprite, in the world's units."""
    safe_colour: str | None = None

    @property
    def reach(self) -> float:
        return self.size * reach_of(self.shape)

    def drawn(self, x: float, y: float, radius: float, largest: float, safe: bool = False) -> str:
        """One with the `largest` reach fills the radius. By the square root, a small one still shows."""
        colour = self.safe_colour if safe and self.safe_colour else self.colour
        zoom = radius * math.sqrt(self.reach / max(largest, self.reach)) / reach_of(self.shape)
        return shape_svg(self.shape, colour, x, y, zoom)

    def picture(self, largest: float, safe: bool = False) -> str:
        """As an SVG of its own."""
        return svg(100, 100, 'aria-hidden="true"', self.drawn(50, 50, 48, largest, safe))


def staged(arena: Arena, species: str, genomes: Array) -> tuple[World[Any], range]:
    """A world in which nobody is born, and the rows in it of newcomers with these genomes."""
    world: World[Any] = arena.stage({})
    rows = world.release(world.members(species), genomes, len(genomes))
    return world, range(rows.start, rows.stop)


def portraits(arena: Arena, species: str, genomes: Array) -> list[Portrait]:
    """As the world draws them. A species with kinds has a `portrait` and the colours of its roles instead."""
    world, rows = staged(arena, species, genomes)
    members = world.members(species)
    found = dict.fromkeys(
        members.id[rows].tolist(), Portrait(ARROW, species_of(type(world))[species].colour, 1)
    )
    for layer in world.scene(default_switches(type(world))).layers:
        if isinstance(layer, Sprites) and layer.ids is not None:
            for place in np.flatnonzero(np.isin(layer.ids, list(found))).tolist():
                found[int(layer.ids[place])] = _sprite(layer, place)
    if not isinstance(members, Classified):
        return list(found.values())
    return [_in_role(members, genes, drawn) for genes, drawn in zip(genomes, found.values(), strict=True)]


def _sprite(layer: Sprites, place: int) -> Portrait:
    colour = layer.colour if isinstance(layer.colour, str) else "#" + layer.colour[place].tobytes().hex()
    size = float(np.broadcast_to(layer.size, np.shape(layer.x))[place])
    return Portrait(layer.shape, colour, size if size > 0 else 1, None if layer.glow else layer.safe_colour)


def _in_role(members: Classified, genes: Array, drawn: Portrait) -> Portrait:
    shape, role = members.portrait(named_genes(members.genome, genes)), role_of(members, genes)
    if role.name:
        drawn = drawn._replace(colour=role.colours[0], safe_colour=role.safe_colour)
    return drawn if shape is ARROW else drawn._replace(shape=shape)


def panels(arena: Arena, species: str, genes: Array) -> Sequence[Panel]:
    """What the inspector shows of a newcomer with this genome."""
    world, [row] = staged(arena, species, genes[None])
    return world.inspect(world.members(species), row)
