"""A species whose kinds are tracked. The observer reads the animals, and no rule reads the observer."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.genome import Genome
from evolarium.engine.model.organisms import NOBODY, Organisms
from evolarium.engine.model.population import Column
from evolarium.engine.phases import ArrayRef, Call, call
from evolarium.engine.random import make_key
from evolarium.errors import InputError
from evolarium.kinds.gaps import Couples, widest_gaps
from evolarium.kinds.matings import Matings
from evolarium.kinds.taxa import NONE, Origin, Taxa
from evolarium.scene.shapes import ARROW, Shape

_COLOURS = ("#56b4e9", "#e69f00", "#35c79a", "#f0e442", "#cc79a7", "#f2703c", "#a48cf0", "#e8e8e8")
_PATIENCE = 4
"""Censuses running in which a kind has to look like two. This is what keeps kinds from flickering."""
_NEW_ROLE, _UNRECOGNISABLE = 0.3, 2.0
"""How far a kind has to move from its first form to be succeeded, with a change of role and without."""
_MIXING = 0.1
"""A kind merges into a larger one that has over this share of its matings."""
_NAME_STEP = 1013
_PREFIX, _MATINGS = "taxa.", "matings."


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
    With two parents the groups must also have stopped interbreeding, and kinds that interbreed merge.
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
        self.recent_matings = Matings(len(genome.names))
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

    @property
    def mating_memory(self) -> int:
        """A census goes by the matings of so many ticks before it."""
        return _PATIENCE * self.census_every

    def mated_genes(self) -> dict[str, Array]:
        """Each named gene of both parents in each of `recent_matings`: (matings, 2)."""
        genes = np.moveaxis(self.recent_matings.genes, 2, 0) * np.float64(self.genome.unit)
        return dict(zip(self.genome.names, genes, strict=True))

    def census(self, tick: int) -> None:
        genes = self.genes[:, : len(self.genome.names)].T * np.float64(self.genome.unit)
        values = np.vstack([genes, *(getattr(self, column) for column in self.meals.values())])
        traits = self.traits_of(values)
        is_sexual = self._is_sexual()
        self.recent_matings.forget_until(tick - self.mating_memory)
        if is_sexual and tick <= self.mating_memory:
            self._unite_founders(values)
        if (self.taxon == NONE).any():
            self._place_newcomers(values, traits, tick)
            self._place_their_matings()
        self._count_members(values, tick)
        if len(self):
            if is_sexual:
                self._merge(values, tick)
            self._split(values, traits, tick, is_sexual)
            self._succeed(tick)
        self.taxa.note_counts(tick, self.census_every)

    def traits_of(self, values: Array) -> Array:
        """From (measures, any) to (traits, any)."""
        genes = dict(zip(self.genome.names, values, strict=False))
        return np.nan_to_num(np.array(self.traits(genes), np.float64))

    def _is_sexual(self) -> bool:
        """Whether enough of the living have two parents for matings to mix kinds."""
        born, of_two = np.count_nonzero(self.parent != NOBODY), np.count_nonzero(self.other_parent != NOBODY)
        if not born:
            return self.genome.is_diploid or len(self.recent_matings) > 0
        return bool(of_two > _MIXING * born)

    def _unite_founders(self, values: Array) -> None:
        """Founders with random genes are one population, whatever gaps chance has left between them.

        With one copy of each gene, only their first matings show that, and the record then starts again.
        """
        is_new = not len(self.taxa) and not self.born.any()
        if len(self) and not len(self._imported) and (is_new or (self.taxa.first_tick == 0).sum() > 1):
            self.taxa = Taxa(self.taxa.measures)
            only = self._begin(_mean(values), len(self), NONE, Origin.FOUNDED, 0)
            self.taxon[:] = self.recent_matings.kinds[:] = only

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
            if cuts := widest_gaps(traits[:, rows], np.zeros(len(rows), np.int64), 1, self.fewest):
                is_lesser = cuts[0].on_lesser_side(traits[:, rows])
                waiting += [rows[is_lesser], rows[~is_lesser]]
            else:
                self.taxon[rows] = self._begin(_mean(values[:, rows]), len(rows), NONE, Origin.FOUNDED, tick)

    def _place_their_matings(self) -> None:
        """A parent that had no kind yet counts as one of the nearest."""
        kinds, living = self.recent_matings.kinds, self.taxa.living
        if (unplaced := kinds == NONE).any():
            centres = self.traits_of(self.taxa.means[living].T)
            distances = abs(self._mated_traits()[:, unplaced, None] - centres[:, None]).max(axis=0)
            kinds[unplaced] = living[distances.argmin(axis=1)]

    def _count_members(self, values: Array, tick: int) -> None:
        taxa, taxon = self.taxa, self.taxon.astype(np.int64)
        taxa.count = counts = np.bincount(taxon, minlength=len(taxa)).astype(np.int64)
        taxa.peak = np.maximum(taxa.peak, counts)
        taxa.last_tick[(counts == 0) & (taxa.last_tick == NONE)] = tick
        # The last few stragglers would be a poor likeness of their kind.
        rows = np.flatnonzero(counts >= np.minimum(taxa.peak, self.fewest))
        sums = np.array([np.bincount(taxon, measure, len(taxa)) for measure in values])
        taxa.means[rows] = (sums[:, rows] / counts[rows]).T

    def _merge(self, values: Array, tick: int) -> None:
        """The smallest go first, so that none merges into one that has gone."""
        taxa, living = self.taxa, self.taxa.living
        order = np.argsort(-taxa.count[living], kind="stable")
        by_size, matings = living[order].tolist(), self.recent_matings.between(living)[np.ix_(order, order)]
        for rank, taxon in reversed(list(enumerate(by_size))):
            with_larger, total = matings[rank, :rank], matings[rank].sum()
            # Among many kinds that all interbreed, no single one may have that share.
            is_mixing = with_larger.max(initial=0) > _MIXING * total or 2 * with_larger.sum() > total
            is_mixing &= with_larger.sum() >= self.fewest  # A last straggler's mating is no merger.
            taxa.mixing[taxon] = taxa.mixing[taxon] + 1 if is_mixing else 0
            if taxa.mixing[taxon] >= _PATIENCE:
                taxa.merged_into[taxon] = by_size[with_larger.argmax()]
                self._rename(taxon, taxa.merged_into[taxon])
        if (taxa.merged_into[living] != NONE).any():
            self._count_members(values, tick)

    def _split(self, values: Array, traits: Array, tick: int, is_sexual: bool) -> None:
        """The greater part keeps the name."""
        taxa, living, has_split = self.taxa, self.taxa.living, False
        mated_kinds, couples = self.recent_matings.kinds, None
        mated_traits = self._mated_traits() if len(self.recent_matings) else np.empty((len(traits), 0, 2))
        if is_sexual:
            within = (mated_kinds[:, 0] == mated_kinds[:, 1]) & np.isin(mated_kinds[:, 0], living)
            couples = Couples(mated_traits[:, within], living.searchsorted(mated_kinds[within, 0]))
        cuts = widest_gaps(traits, living.searchsorted(self.taxon), len(living), self.fewest, couples)
        for group, taxon in enumerate(living.tolist()):
            taxa.streak[taxon] = taxa.streak[taxon] + 1 if group in cuts else 0
            if taxa.streak[taxon] >= _PATIENCE:
                has_split, taxa.streak[taxon] = True, 0
                rows = (self.taxon == taxon) & cuts[group].on_lesser_side(traits)
                branch = self._begin(_mean(values[:, rows]), rows.sum(), taxon, Origin.SPLIT, tick)
                self.taxon[rows] = branch
                mated_kinds[(mated_kinds == taxon) & cuts[group].on_lesser_side(mated_traits)] = branch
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
                self._rename(taxon, heir)
                taxa.mixing[heir] = taxa.mixing[taxon]
                taxa.count[taxon], taxa.last_tick[taxon] = 0, tick
                taxa.means[taxon] = taxa.first_means[taxon]  # Its last form is its heir's.

    def _rename(self, old: int, new: int) -> None:
        for kinds in (self.taxon, self.recent_matings.kinds):
            kinds[kinds == old] = new

    def _mated_traits(self) -> Array:
        """(traits, matings, 2)"""
        traits = self.traits_of(np.array([genes.ravel() for genes in self.mated_genes().values()]))
        return traits.reshape(len(traits), len(self.recent_matings), 2)

    def _note_matings(self, tick: int, parents: Array, others: Array) -> None:
        """A child of two kinds joins the one whose mean is nearer."""
        pairs, named, unit = np.column_stack([parents, others]), len(self.genome.names), self.genome.unit
        kinds = self.taxon[pairs]
        self.recent_matings.add(tick, kinds, self.expressed(pairs.ravel())[:, :named].reshape(-1, 2, named))
        (mixed,) = np.nonzero(kinds[:, 0] != kinds[:, 1])
        if len(mixed):
            rows, kinds = len(self) - len(pairs) + mixed, kinds[mixed]
            kinds = np.where(kinds == NONE, kinds[:, ::-1], kinds)
            own = self.expressed(rows)[:, :named] * np.float64(unit)
            traits = self.traits_of(np.vstack([own, *self.taxa.means[kinds.T, :named]]).T)
            child, first, second = np.split(traits, 3, axis=1)
            is_like_second = abs(child - second).max(axis=0) < abs(child - first).max(axis=0)
            self.taxon[rows] = np.where(is_like_second, kinds[:, 1], kinds[:, 0])

    def _noting_matings(self, tick: Any, parents: ArrayRef, others: ArrayRef) -> list[Call]:
        expressed = self._store_refs()[self._own_genes_key is not None]
        noted = self.recent_matings.adding(tick, self._family, expressed, parents, others)
        return [noted, call(self._note_matings, tick, parents, others, unless=noted)]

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
        taxa = {_PREFIX + name: values for name, values in self.taxa.state().items()}
        matings = {_MATINGS + name: values for name, values in self.recent_matings.state().items()}
        return super()._state() | taxa | matings

    def _restore(self, state: Mapping[str, Array]) -> None:
        """A save from before the world asked for kinds has none, and its next census founds them."""
        super()._restore(state)
        if _PREFIX + "parent" in state:
            self.taxa.restore(_under(_PREFIX, state))
        self.recent_matings.restore(_under(_MATINGS, state), len(self.taxa))
        if not np.isin(self.taxon, [NONE, *self.taxa.living]).all():
            raise InputError(f"Some of {self.name} belong to no living kind.")


def kinds_by_gene_flow(state: Collection[str]) -> set[str]:
    """Of the names in a world's state, those that hold the kinds of a species with recent matings."""
    owners = {name.partition(".")[0] for name in state if name.partition(".")[2].startswith(_MATINGS)}
    starts = tuple(f"{owner}.{prefix}" for owner in owners for prefix in (_PREFIX, _MATINGS))
    return {name for name in state if name.startswith(starts)} | {f"{owner}.taxon" for owner in owners}


def _under(prefix: str, state: Mapping[str, Array]) -> dict[str, Array]:
    return {name.removeprefix(prefix): values for name, values in state.items() if name.startswith(prefix)}


def _mean(values: Array) -> Array:
    """Of each row, added in order."""
    return values.cumsum(axis=1)[:, -1] / values.shape[1]  # type: ignore[no-any-return]
