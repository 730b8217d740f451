"""The genomes of the dead, made again from the checkpoint before their birth and the births since."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.ancestors import AncestorSearch, is_among
from evolarium.ancestry.inheritance import real_genomes
from evolarium.ancestry.lineage import Lineage
from evolarium.ancestry.pedigree import Pedigree
from evolarium.arrays import Array
from evolarium.engine.model.organisms import NOBODY
from evolarium.engine.world import World
from evolarium.errors import InputError, shorten
from evolarium.runs.history import History
from evolarium.runs.snapshot import unpack
from evolarium.storage.chunked_table import Columns, joined, selected

_WITNESSES = 8
_WHY_LOST = (
    "A run that outgrows its history_mb drops its oldest lines, first those that have died out, "
    "and a checkpoint by itself holds no births."
)


class LostGenomeError(InputError):
    """An individual has lived, but its genome cannot be made again."""


class Stretch(NamedTuple):
    """The births between two saved states of a run."""

    start: World[Any] | None
    """None before the first."""
    end: World[Any]


class Family(NamedTuple):
    """Some who were born in one stretch, and their ancestors back to its start."""

    lineage: Lineage
    genomes: Array


class PastGenomes:
    """It holds one stretch at a time. `blank` is the run's pedigree with no births and no deaths."""

    def __init__(self, history: History, blank: Pedigree) -> None:
        self.world, self.history, self.blank = history.world, history, blank
        self.saved_world = lru_cache(maxsize=2)(self._read_world)

    def _read_world(self, tick: int) -> World[Any] | None:
        try:
            return unpack(self.history.checkpoints.read(tick), 1, type(self.world)).world
        except InputError:  # The stretch then reaches to the next checkpoint.
            return None

    def stretch_of(self, identity: int) -> Stretch:
        """The one in which it was born."""
        checkpoints = self.history.checkpoints
        later = checkpoints.since({"births": identity + 1})
        ends = filter(None, map(self.saved_world, later))
        starts = filter(None, map(self.saved_world, sorted(checkpoints.keys() - set(later), reverse=True)))
        end = next((world for world in ends if world.next_id > identity), self.world)
        return Stretch(next((world for world in starts if world.next_id <= identity), None), end)

    def look_up(self, given: Iterable[int] | int) -> tuple[str, Array]:
        """The species, which all must have in common, and a genome for each id."""
        ids = _checked_ids(given)
        self.require_born(int(ids.max()))
        found: dict[str, list[tuple[Array, Array]]] = {}
        waiting = self._take_living(self.world, np.unique(ids), found)
        while len(waiting):
            stretch = self.stretch_of(int(waiting[0]))
            born, waiting = np.split(waiting, [np.searchsorted(waiting, stretch.end.next_id)])
            if len(dead := self._take_living(stretch.end, born, found)):
                lineage, genomes = self.family(stretch, dead)
                found.setdefault(lineage.species, []).append((dead, genomes[lineage.rows_of(dead)]))
        _require_one_species(list(found))
        [(species, parts)] = found.items()
        known, genomes = (np.concatenate(column) for column in zip(*parts, strict=True))
        order = np.argsort(known)
        return species, genomes[order[np.searchsorted(known, ids, sorter=order)]]

    def _take_living(self, world: World[Any], ids: Array, found: dict[str, Any]) -> Array:
        """Note the genomes that `world` holds, and give the other ids."""
        for name, members in world.species.items():
            pool = members.gene_pool()
            if len(rows := np.flatnonzero(is_among(pool.id, ids))):
                found.setdefault(name, []).append((pool.id[rows], pool.genomes[rows]))
                ids = np.setdiff1d(ids, pool.id[rows])
        return ids

    def require_born(self, identity: int) -> None:
        if identity >= self.world.next_id:
            raise InputError(
                f"There is no individual {identity}: by tick {self.world.tick:,}, "
                f"this run's ids go up to {self.world.next_id - 1}."
            )

    def family(self, stretch: Stretch, ids: Array) -> Family:
        """Of some ids, in order, that were born in the stretch."""
        births = self._births(stretch, ids)
        for identity in ids[~is_among(ids, births["id"])][:1]:
            raise self._no_birth(int(identity))
        names = list(self.world.species)
        species = [names[number] for number in np.unique(births["species"][is_among(births["id"], ids)])]
        _require_one_species(species)
        if (family := self._family(stretch, species[0], births, ids)) is None:
            raise LostGenomeError(
                f"The births of the ancestors of no. {ids[0]} are not on record. {_WHY_LOST}"
            )
        self.check_against_living(stretch, species[0])
        return family

    def _births(self, stretch: Stretch, ids: Array) -> Columns:
        search, first = AncestorSearch(ids), stretch.start.next_id if stretch.start else 0
        parts = self.history.births_within(range(first, int(ids[-1]) + 1))
        newest_first = [selected(part, search.among(part)) for part in parts]
        return joined([dict(self.blank.births), *reversed(newest_first)])

    def _family(self, stretch: Stretch, species: str, births: Columns, ids: Array) -> Family | None:
        """None if a birth that it takes is not on record."""
        pedigree = replace(self.blank.since(stretch.start) if stretch.start else self.blank, births=births)
        known = np.concatenate([births["id"], [NOBODY], *(pool.id for pool in pedigree.roots.values())])
        if not all(np.isin(named, known).all() for named in (ids, births["parent"], births["other_parent"])):
            return None
        lineage = Lineage.of(pedigree, type(self.world), species)
        lineage = lineage.ancestors(lineage.rows_of(ids))
        return Family(lineage, real_genomes(lineage, self.world.seed))

    def check_against_living(self, stretch: Stretch, species: str) -> None:
        """The same steps must give the genomes of the last born, which the stretch's end has saved."""
        pool, first = stretch.end.members(species).gene_pool(), stretch.start.next_id if stretch.start else 0
        rows = np.argsort(pool.id)[-_WITNESSES:]
        rows = rows[pool.id[rows] >= first]
        ids = pool.id[rows]
        family = self._family(stretch, species, self._births(stretch, ids), ids) if len(ids) else None
        if family and not np.array_equal(family.genomes[family.lineage.rows_of(ids)], pool.genomes[rows]):
            raise unaccounted(self.world, stretch.end.tick)

    def _no_birth(self, identity: int) -> InputError:
        if identity >= self.history.tables["births"].whole_from:
            return InputError(f"No. {identity} is no individual: that id went to a thing, such as food.")
        return LostGenomeError(f"The birth of no. {identity} is not on record. {_WHY_LOST}")


def unaccounted(world: World[Any], tick: int) -> LostGenomeError:
    return LostGenomeError(
        f"The births on record do not give the genes that {world.name} had at tick {tick:,}. Its code has "
        "changed since, or it changes genes or rates of mutation without recording that."
    )


def _require_one_species(names: list[str]) -> None:
    if len(names) > 1:
        raise InputError(f"These ids are of {' and of '.join(names)}. Ask for one species at a time.")


def _checked_ids(given: object) -> Array:
    is_series = isinstance(given, Iterable) and not hasattr(given, "__array__")
    ids = np.atleast_1d(np.asarray(list(given) if is_series else given))  # type: ignore[call-overload]
    if ids.ndim != 1 or not len(ids) or ids.dtype.kind not in "iu" or (ids.astype(np.int64) < 0).any():
        raise InputError(f"Give one or more ids, which are whole numbers from 0 on, not {shorten(given)}.")
    return ids.astype(np.int64)
