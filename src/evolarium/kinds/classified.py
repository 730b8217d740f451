"""A species whose kinds are tracked. The observer reads the animals, and no rule reads the observer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.genome import Genome
from evolarium.engine.model.organisms import Organisms
from evolarium.engine.model.population import Column
from evolarium.engine.random import make_key
from evolarium.errors import InputError
from evolarium.kinds.gaps import widest_gaps
from evolarium.kinds.taxa import NONE, Origin, Taxa
from evolarium.scene.shapes import ARROW, Shape

_COLOURS = ("#56b4e9", "#e69f00", "#35c79a", "#f0e442", "#cc79a7", "#f2703c", "#a48cf0", "#e8e8e8")
_PATIENCE = 4
"""Censuses running in which a kind has to look like two. This is what keeps kinds from flickering."""
_NEW_ROLE, _UNRECOGNISABLE = 0.3, 2.0
"""How far a kind has to move from its first form to be succeeded, with a change of role and without."""
_NAME_STEP = 1013
_PREFIX = "taxa."


class Role(NamedTuple):
    """A way of life, such as "hunter", with the colours that its kinds take in turn."""

    name: str = ""
    colours: Sequence[str] = _COLOURS
    first: str = ""
    """What the news adds of the first kind to have it: "the first to live by hunting"."""
    safe_colour: str | None = None
    """Takes the place of `colours` when the colour-blind-safe switch is on."""
    assay: str = ""
    """The assay that tests this way of life, in which `trace` scores such an individual's ancestors."""


class Classified(Organisms):
    """Subclass it in place of `Organisms`, and the kinds of a species are tracked by its named genes.

    The young are of their parent's kind. A kind splits when its members fall in two groups with a gap between
    them, and is succeeded by another once it has changed its role or its whole form.
    """

    census_every: ClassVar[int] = 250
    """Ticks between looks."""
    fewest: ClassVar[int] = 8
    """The members that a new kind needs."""
    meals: ClassVar[Mapping[str, str]] = {}
    """For each food, the column that counts how much of it an individual has had."""
    notes_kills: ClassVar[bool] = False
    """Whether its members kill one another, and its world says so through `note_kills`."""

    taxon = Column(np.int32, NONE, meaning="The id of its kind, or -1 before its first census")

    def traits(self, genes: Mapping[str, Array]) -> Sequence[Array]:
        """What tells kinds apart, from the named genes, scaled so that two kinds differ by 1 or more.

        By default it is each gene, in quarters of its range.
        """
        genome = self.genome
        spans = np.ptp(genome.gene_ranges(), axis=0) * genome.unit
        return [4 * genes[name] / (span or 1) for name, span in zip(genome.names, spans, strict=False)]

    def role(self, genes: Mapping[str, float]) -> Role:
        """The way of life of a kind with these mean genes."""
        return Role()

    def portrait(self, genes: Mapping[str, float]) -> Shape:
        """The look of a kind with these mean genes."""
        return ARROW

    def __init__(self, name: str, params: Any, genome: Genome, number: int, own_genes_key: int) -> None:
        super().__init__(name, params, genome, number, own_genes_key)
        if not genome.names:
            raise TypeError(f"Kinds are told apart by named genes, and {name} has none. Give it kit.Traits.")
        if missing := [column for column in self.meals.values() if column not in self._columns]:
            raise TypeError(f"The meals of {name} name {missing[0]!r}, which is not one of its columns.")
        self.taxa = Taxa((*genome.names, *self.meals.values()))
        self.are_kills_watched = False
        """Only then does `note_kills` do anything, so a phase can leave it out."""
        self._kills_seen = Counter[tuple[int, int]]()
        self._first_name = make_key(own_genes_key, number, "names") >> 32

    def note_kills(self, killers: Array, prey: Array) -> None:
        """Say which rows have killed which, before the dead are removed. Kinds' cards then name the prey."""
        if self.are_kills_watched:
            self._kills_seen.update(zip(self.taxon[killers].tolist(), self.taxon[prey].tolist(), strict=True))

    def role_of(self, taxon: int) -> Role:
        """A kind keeps the role that it began with."""
        return self.role(self.taxa.named(self.taxa.first_means[taxon]))

    def census(self, tick: int) -> None:
        taxa = self.taxa
        genes = self.genes[:, : len(self.genome.names)].T * np.float64(self.genome.unit)
        values = np.vstack([genes, *(getattr(self, column) for column in self.meals.values())])
        traits = self.traits_of(values)
        if (self.taxon == NONE).any():
            self._place_newcomers(values, traits, tick)
        living = self._count_members(values, tick)
        if len(self):
            self._split(values, traits, living, tick)
            self._succeed(tick)
        taxa.note_counts(tick, self.census_every)

    def traits_of(self, values: Array) -> Array:
        """From (measures, any) to (traits, any)."""
        genes = dict(zip(self.genome.names, values, strict=False))
        return np.nan_to_num(np.array(self.traits(genes), np.float64))

    def _place_newcomers(self, values: Array, traits: Array, tick: int) -> None:
        """Founders and the released join a living kind that they are like, or found their own."""
        rows, living = np.flatnonzero(self.taxon == NONE), self.taxa.living
        if len(living):
            centres = self.traits_of(self.taxa.means[living].T)
            distances = abs(traits[:, rows, None] - centres[:, None]).max(axis=0)
            is_alike = distances.min(axis=1) < 1
            self.taxon[rows[is_alike]] = living[distances.argmin(axis=1)[is_alike]]
            rows = rows[~is_alike]
        waiting = [rows] if len(rows) else []
        while waiting:
            rows = waiting.pop()
            if parts := widest_gaps(traits[:, rows], np.zeros(len(rows), np.int64), 1, self.fewest):
                waiting += [rows[parts[0]], rows[~parts[0]]]
            else:
                self.taxon[rows] = self._begin(_mean(values[:, rows]), len(rows), NONE, Origin.FOUNDED, tick)

    def _count_members(self, values: Array, tick: int) -> Array:
        """Gives the kinds that still have any."""
        taxa, taxon = self.taxa, self.taxon.astype(np.int64)
        taxa.count = counts = np.bincount(taxon, minlength=len(taxa)).astype(np.int64)
        taxa.peak = np.maximum(taxa.peak, counts)
        taxa.last_tick[(counts == 0) & (taxa.last_tick == NONE)] = tick
        # The last few stragglers would be a poor likeness of their kind.
        rows = np.flatnonzero(counts >= np.minimum(taxa.peak, self.fewest))
        sums = np.array([np.bincount(taxon, measure, len(taxa)) for measure in values])
        taxa.means[rows] = (sums[:, rows] / counts[rows]).T
        return taxa.living

    def _split(self, values: Array, traits: Array, living: Array, tick: int) -> None:
        """The greater part keeps the name."""
        taxa, has_split = self.taxa, False
        parts = widest_gaps(traits, np.searchsorted(living, self.taxon), len(living), self.fewest)
        for group, taxon in enumerate(living.tolist()):
            taxa.streak[taxon] = taxa.streak[taxon] + 1 if group in parts else 0
            if taxa.streak[taxon] >= _PATIENCE:
                rows, has_split, taxa.streak[taxon] = parts[group], True, 0
                self.taxon[rows] = self._begin(_mean(values[:, rows]), rows.sum(), taxon, Origin.SPLIT, tick)
        if has_split:
            self._count_members(values, tick)

    def _succeed(self, tick: int) -> None:
        taxa, living = self.taxa, self.taxa.living
        now, then = (self.traits_of(means[living].T) for means in (taxa.means, taxa.first_means))
        for taxon, moved in zip(living.tolist(), abs(now - then).max(axis=0).tolist(), strict=True):
            if moved < _NEW_ROLE or taxa.streak[taxon] or taxa.count[taxon] < self.fewest:
                continue
            if moved >= _UNRECOGNISABLE or self.role(taxa.named(taxa.means[taxon])) != self.role_of(taxon):
                heir = self._begin(taxa.means[taxon], taxa.count[taxon], taxon, Origin.SUCCEEDED, tick)
                self.taxon[self.taxon == taxon] = heir
                taxa.count[taxon], taxa.last_tick[taxon] = 0, tick
                taxa.means[taxon] = taxa.first_means[taxon]  # Its last form is its heir's.

    def _begin(self, means: Array, count: int, parent: int, origin: Origin, tick: int) -> int:
        taxa = self.taxa
        colours = [int(colour[1:], 16) for colour in self.role(taxa.named(means)).colours]
        last_seen = np.where(taxa.last_tick == NONE, tick + 1, taxa.last_tick)
        colour = min(colours, key=lambda colour: last_seen[taxa.colour == colour].max(initial=-1))
        return taxa.add(
            means, parent=parent, origin=origin, first_tick=tick, last_tick=NONE, count=count, peak=count,
            colour=colour, name_number=self._first_name + _NAME_STEP * len(taxa),
        )  # fmt: skip

    def _handed_down(self) -> Array:
        return self._arrays["taxon"]

    def _state(self) -> dict[str, Array]:
        return super()._state() | {_PREFIX + name: values for name, values in self.taxa.state().items()}

    def _restore(self, state: Mapping[str, Array]) -> None:
        """A save from before the world asked for kinds has none, and its next census founds them."""
        super()._restore(state)
        if _PREFIX + "parent" in state:
            self.taxa.restore({name.removeprefix(_PREFIX): values for name, values in state.items()})
        if not np.isin(self.taxon, [NONE, *self.taxa.living]).all():
            raise InputError(f"Some of {self.name} belong to no living kind.")


def _mean(values: Array) -> Array:
    """Of each row, added in order."""
    return values.cumsum(axis=1)[:, -1] / values.shape[1]  # type: ignore[no-any-return]
