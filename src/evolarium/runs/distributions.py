"""How each named gene is spread over the living, from the start of a run to now.

Nothing is stored for it. The genomes of each date follow from those of the last, and the births and deaths
between. Where births have been dropped, the checkpoints are the only dates.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.inheritance import real_genomes
from evolarium.ancestry.lineage import Lineage
from evolarium.arrays import Array
from evolarium.engine.model.genome import Genome
from evolarium.engine.model.organisms import NOBODY, GenePool
from evolarium.engine.world import World, species_of
from evolarium.runs.history import counters
from evolarium.runs.past_genomes import LostGenomeError, PastGenomes, Stretch
from evolarium.storage.chunked_table import Columns, joined, row_count

BINS = 32
_MOST_DATES = 250


class Distribution(NamedTuple):
    """One gene's histogram at each of `ticks`."""

    gene: str
    ticks: list[int]
    edges: Array
    """One more than there are bins. A bin holds its lower edge, and the last one its upper edge too."""
    counts: Array
    """(ticks, bins)"""


def dates_up_to(tick: int) -> range:
    """Those of a longer run are among those of a shorter one."""
    spacing, factors = 1, cycle((5, 2))
    while tick > _MOST_DATES * spacing:
        spacing *= next(factors)
    return range(0, tick, spacing)


class Distributions:
    """Of one species. It remembers what it has counted, so it can follow a run that goes on."""

    def __init__(self, past: PastGenomes, species: str) -> None:
        self.species, members = species, past.world.members(species)
        self._genome = members.genome
        self._largest = np.ones(len(self._genome.names))
        """The furthest from 0 that each named gene has been seen."""
        self._start(self._edges_for(past))

    def _start(self, edges: list[Array]) -> None:
        self._edges = edges
        self._counts: dict[int, list[Array]] = {}
        self._lone: set[int] = set()
        """The checkpoints that stand for dates which cannot be counted."""
        self._walker: _Walker | None = None
        self._reached = -1

    def catch_up(self, past: PastGenomes, seconds: float = math.inf) -> bool:
        """Count the dates that are missing, or as many as time allows. True once all are there."""
        began, dates = time.monotonic(), dates_up_to(past.world.tick)
        missing = sorted(
            tick for tick in {*dates, *past.history.checkpoints} if self._reached < tick < past.world.tick
        )
        if missing and self._walker:
            self._walker.read_on(past)
        for tick in missing:
            self._count_date(past, tick, tick in dates)
            self._reached = tick
            if time.monotonic() - began > seconds:
                break
        edges = self._edges_for(past)
        if not all(map(np.array_equal, edges, self._edges)):  # A gene has outgrown its bins.
            self._start(edges)
            return False
        return not missing or self._reached == missing[-1]

    def _edges_for(self, past: PastGenomes) -> list[Array]:
        self._note_largest(past.world.members(self.species).inherited())
        species = species_of(type(past.world))[self.species]
        return _edges([species.genome(params) for _, params in past.blank.epochs], self._largest)

    def _note_largest(self, genomes: Array) -> None:
        named = abs(genomes[:, : len(self._largest)].astype(np.float64))
        self._largest = np.maximum(self._largest, named.max(axis=0, initial=0, where=np.isfinite(named)))

    def _count_date(self, past: PastGenomes, tick: int, is_wanted: bool) -> None:
        saved = past.saved_world(tick) if tick in past.history.checkpoints else None
        if saved or self._reached < 0:
            self._walker = _Walker.starting_at(past, self.species, saved)
        if self._walker and is_wanted:
            if (living := self._walker.go_to(tick)) is not None:
                self._counts[tick] = self._histograms(living)
                return
            self._walker = None
        if saved and not self._walker:
            self._counts[tick] = self._histograms(saved.members(self.species).inherited())
            self._lone.add(tick)

    def _histograms(self, genomes: Array) -> list[Array]:
        self._note_largest(genomes)
        values = genomes[:, : len(self._edges)] * np.float64(self._genome.unit)
        return [
            np.histogram(values[:, gene].clip(edges[0], edges[-1]), edges)[0]
            for gene, edges in enumerate(self._edges)
        ]

    def genes(self, world: World[Any]) -> list[Distribution]:
        """What has been counted, and last the living of `world`."""
        dates = dates_up_to(world.tick)
        counts = {tick: one for tick, one in self._counts.items() if tick in dates or tick in self._lone}
        counts[world.tick] = self._histograms(world.members(self.species).inherited())
        return [
            Distribution(
                name, list(counts), edges, np.array([one[gene] for one in counts.values()], np.int64)
            )
            for gene, (name, edges) in enumerate(zip(self._genome.names, self._edges, strict=True))
        ]


def distributions(past: PastGenomes, species: str) -> list[Distribution]:
    found = Distributions(past, species)
    while not found.catch_up(past):
        pass
    return found.genes(past.world)


def _edges(genomes: Sequence[Genome], largest: Array) -> list[Array]:
    """Equal bins over the widest range that each named gene has had."""
    genome, edges = genomes[0], []
    lows, highs = zip(*(one.gene_ranges() for one in genomes), strict=True)
    for gene in range(len(genome.names)):
        low, high = min(one[gene] for one in lows), max(one[gene] for one in highs)
        if not math.isfinite(high - low):  # An author's genome need have no bounds.
            reach = 2.0 ** math.ceil(math.log2(largest[gene]))
            low, high = max(low, -reach), min(high, reach)
        if np.issubdtype(genome.dtype, np.integer):  # Each bin holds as many whole numbers as any other.
            width = math.ceil((high - low + 1) / BINS)
            edges.append(np.arange(low, high + 1 + width, width, dtype=np.float64) * genome.unit)
        else:
            edges.append(np.linspace(low, high if high > low else low + 1, BINS + 1).round(12) * genome.unit)
    return edges


class _Walker:
    """A species' living genomes, carried forward through the record."""

    def __init__(self, past: PastGenomes, species: str, start: World[Any] | None) -> None:
        self._species, self._tick = species, start.tick if start else 0
        self._read = counters(start) if start else {"births": 0, "deaths": 0}
        self._pool = start.members(species).gene_pool() if start else None
        self._is_extinct = bool(start and not start.members(species))
        self.read_on(past)

    @classmethod
    def starting_at(cls, past: PastGenomes, species: str, start: World[Any] | None) -> "_Walker | None":
        """None where the record has a gap, or does not give the genes that were there."""
        walker = cls(past, species, start)
        if not walker._is_on_record():
            return None
        try:
            end = past.stretch_of(walker._read["births"]).end
            past.check_against_living(Stretch(start, end), species)
        except LostGenomeError:
            return None
        return walker

    def read_on(self, past: PastGenomes) -> None:
        """Take up the run as it is now."""
        self._past = past
        self._parts = {name: past.history.parts(name, self._read[name]) for name in ("births", "deaths")}
        self._ahead = {"births": dict(past.blank.births), "deaths": dict(past.blank.deaths)}

    def _is_on_record(self) -> bool:
        return all(self._past.history.tables[name].whole_from <= self._read[name] for name in self._ahead)

    def go_to(self, tick: int) -> Array | None:
        """The genomes of those alive after that tick, or None if the record has lost what it takes."""
        births, deaths = (self._rows_up_to(name, tick) for name in ("births", "deaths"))
        if not self._is_on_record():
            return None
        self._read["births"] = int(births["id"].max(initial=self._read["births"] - 1)) + 1
        self._read["deaths"] += row_count(deaths)
        pedigree = replace(
            self._past.blank,
            births=births,
            deaths=deaths,
            start_tick=self._tick,
            roots={self._species: self._pool} if self._pool else {},
            extinct_at_start=[self._species] if self._is_extinct else [],
        )
        lineage = Lineage.of(pedigree, type(self._past.world), self._species)
        genomes, is_alive = real_genomes(lineage, self._past.world.seed), lineage.died == NOBODY
        self._tick, self._is_extinct = tick, not is_alive.any()
        kept = is_alive | self._is_extinct  # A rescue copies one of the dead.
        self._pool = GenePool(lineage.id[kept], np.zeros(np.count_nonzero(kept), np.int32), genomes[kept])
        return np.compress(is_alive, genomes, axis=0)

    def _rows_up_to(self, name: str, tick: int) -> Columns:
        parts = [self._ahead[name]]
        while not (parts[-1]["tick"][-1:] > tick).any() and (part := next(self._parts[name], None)):
            parts.append(part)
        rows = joined(parts) if len(parts) > 1 else parts[0]
        cut = int(np.searchsorted(rows["tick"], tick, side="right"))
        self._ahead[name] = {label: values[cut:] for label, values in rows.items()}
        return {label: values[:cut] for label, values in rows.items()}
