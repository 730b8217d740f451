"""Two alleles at each locus, one from each parent, and the traits that they make.

A genome is a row: the traits, an allele for each locus from the first parent, and those from the second.
The traits are its named genes. They follow from the alleles, and are worked out at every birth.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.gene_changes import GeneChange, from_to
from evolarium.engine.model.genome import Genome, check_probabilities
from evolarium.engine.portable import exp
from evolarium.engine.random import fill_uniform
from evolarium.errors import InputError, shorten
from evolarium.genetics import meiosis
from evolarium.genetics.traits import Trait, check_shape, step_of

MOST_LOCI = 10_000
_ROUNDING = 0.01
"""Of its range: how far a trait in a file may be from what its alleles give, since a spreadsheet rounds."""


@dataclass(frozen=True)
class Loci:
    """The `count` loci of one trait, which is the mean of what each gives.

    `alleles` is a `Trait`, for alleles of any value in its range. Or it names each allele with its value:
    `{"pale": 0, "dark": 1}`. For a `Trait` that mutates `by_factor`, the means are of logarithms.
    """

    alleles: Trait | Mapping[str, float]
    count: int = 1
    _: KW_ONLY
    dominance: float = 0.5
    """The weight of the higher of a locus's two alleles: 1 if it is dominant, and 0 if it is recessive."""
    start: Mapping[str, float] | None = None
    """The frequencies from which founders draw named alleles. Those left out share the rest equally."""

    def __post_init__(self) -> None:
        if not (isinstance(self.count, int | np.integer) and 1 <= self.count <= MOST_LOCI):
            raise ValueError(f"A trait has from 1 to {MOST_LOCI:,} loci, not {shorten(self.count)}.")
        if not 0 <= self.dominance <= 1:
            raise ValueError(f"dominance is from 0 to 1, not {self.dominance}.")
        if isinstance(self.alleles, Trait):
            if self.start is not None:
                raise ValueError("start is for named alleles. A Trait has a start of its own.")
            return
        if not (isinstance(self.alleles, Mapping) and self.alleles and all(map(_is_name, self.alleles))):
            raise TypeError(
                'Alleles are a kit.Trait, or values by name, as in {"pale": 0, "dark": 1}. '
                "A name has letters, digits and underscores."
            )
        if not all(map(math.isfinite, self.alleles.values())):
            raise ValueError(f"An allele's value is a number, unlike one of {shorten(self.alleles)}.")
        self.frequencies()

    def frequencies(self) -> list[float]:
        """Of each named allele among the founders."""
        assert isinstance(self.alleles, Mapping)
        given = self.start or {}
        if strange := set(given) - set(self.alleles):
            raise ValueError(f"start names {strange.pop()!r}, which is not one of {', '.join(self.alleles)}.")
        check_probabilities(**given)
        rest, others = 1 - math.fsum(given.values()), len(self.alleles) - len(given)
        if rest < -1e-6 or (rest > 1e-6 and not others):
            raise ValueError(f"The frequencies in start must add up to 1, not {1 - rest:g}.")
        return [given[name] if name in given else max(0.0, rest) / others for name in self.alleles]


def _is_name(name: object) -> bool:
    """Names go into the headings of statistics, and into VCF."""
    return isinstance(name, str) and f"_{name}".isidentifier() and name != ""


class Locus(NamedTuple):
    name: str
    trait: str
    alleles: tuple[str, ...]
    """Their names, where a genome holds an allele's number. Empty where it holds the value itself."""

    def allele_name(self, stored: float) -> str:
        return self.alleles[int(stored)] if self.alleles else str(np.float32(stored))


class Diploid(Genome):
    """Traits that are made by pairs of alleles: `Diploid({"coat": Loci({"pale": 0, "dark": 1})})`.

    A locus has its trait's name or, where there are several, `coat_1`, `coat_2` and so on. Each of
    `chromosomes` gives some loci a place in centimorgans, and every other locus is unlinked.
    A child of two has a gamete from each. Then each allele mutates with probability `rate`: by its
    `Trait`'s step, or into another named allele.
    """

    dtype, is_diploid = np.float32, True

    def __init__(
        self,
        traits: Mapping[str, Loci],
        *,
        rate: float = 0.0,
        chromosomes: Sequence[Mapping[str, float]] = (),
    ) -> None:
        check_probabilities(rate=rate)
        if not traits or not all(_is_name(name) and isinstance(one, Loci) for name, one in traits.items()):
            raise TypeError(
                'Diploid takes one or more traits, as in {"size": kit.Loci(kit.Trait(1, 5), 2)}. '
                "A name has letters, digits and underscores."
            )
        self.traits, self.names = dict(traits), tuple(traits)
        self.loci = _loci_of(traits)
        self.length = len(self.names) + 2 * len(self.loci)
        [(label, count)] = Counter(map(str.lower, self.gene_labels())).most_common(1)
        if count > 1:
            raise ValueError(f"Two genes would be called {label}. Rename a trait.")
        self.chromosomes, self._switches = _lay_out([locus.name for locus in self.loci], chromosomes)
        """For each, the numbers of its loci in the order in which they lie."""
        self.has_linked_genes = any(
            len({self.loci[at].trait for at in loci}) > 1 for loci in self.chromosomes
        )
        self._order = np.concatenate(self.chromosomes)
        self._table, self._values = _tables(traits)
        low, high = self.gene_ranges()
        self.low, self.high = float(low.min()), float(high.max())
        self.crossover_kernel = meiosis.cross, self._table, self._values, self._order, self._switches
        self.mutation_kernel = meiosis.mutate, self._table, self._values, float(rate)

    def alleles(self, genomes: Array) -> Array:
        """A view of (individuals, 2, loci): what each has from its first parent, and from its second."""
        return genomes[..., len(self.names) :].reshape(*genomes.shape[:-1], 2, len(self.loci))

    def express(self, genomes: Array) -> Array:
        """Work out the traits anew, in place, after a change to `alleles(genomes)`. Gives `genomes`."""
        check_shape(self, genomes, len(genomes))
        meiosis.express(genomes, self._table, self._values)
        return genomes

    def strands(self, key: int, matings: Array) -> Array:
        """Which of its own two alleles, 0 or 1, each parent passes on in `cross`: (matings, 2, loci)."""
        strands = np.empty((len(matings), 2, len(self.loci)), np.int8)
        meiosis.fill_strands(strands, key, matings, self._order, self._switches)
        return strands

    def gene_ranges(self) -> tuple[Array, Array]:
        table = self._table
        low, high, named = table[:, meiosis.LOW], table[:, meiosis.HIGH], table[:, meiosis.NAMED]
        counts = table[:, meiosis.COUNT].astype(np.intp)
        least, most = np.where(named, 0, low).repeat(counts), np.where(named, named - 1, high).repeat(counts)
        return np.concatenate([low, least, least]), np.concatenate([high, most, most])

    def gene_labels(self) -> list[str]:
        return [*self.names, *(f"{locus.name}_{side}" for side in "ab" for locus in self.loci)]

    def draw(self, key: int, ids: Array) -> Array:
        genomes, chances = np.empty((len(ids), self.length), self.dtype), np.empty((len(ids), self.length))
        fill_uniform(key, ids, chances)
        for name, loci in self.traits.items():
            self._alleles_of(genomes, name)[:] = _founders_alleles(loci, self._alleles_of(chances, name))
        return self.express(genomes)

    def with_genes(self, genomes: Array, values: Mapping[str, float]) -> Array:
        """A trait that differs gets alleles that give the value or, if they are named, come nearest to it."""
        changed = np.array(genomes, self.dtype, order="C")
        for name, value in values.items():
            loci = self.traits[name]
            alleles = value if isinstance(loci.alleles, Trait) else _nearest_alleles(loci, value)
            self._alleles_of(changed, name)[changed[:, self.names.index(name)] != np.float32(value)] = alleles
        return self.express(changed)

    def changes(self, parent: Array, child: Array) -> list[GeneChange]:
        """One for each trait whose pairs of alleles differ, in whatever order."""
        found = []
        for number, name in enumerate(self.names):
            before, after = (np.sort(self._alleles_of(genes, name), axis=0) for genes in (parent, child))
            if np.array_equal(before, after):
                continue
            old, new, locus = parent[number].item(), child[number].item(), self.loci[self._first(name)]
            text = f"{self.gene_name(number)} {from_to(old, new) if old != new else f'stays {new:.3g}'}"
            if locus.alleles and self.traits[name].count == 1:
                pairs = ("/".join(map(locus.allele_name, pair[:, 0])) for pair in (before, after))
                text += f" ({' → '.join(pairs)})"
            elif old == new:
                text += ", with other alleles"
            found.append(GeneChange(text, name, before, after))
        return found

    def undo(self, genes: Array, change: GeneChange) -> Array:
        undone, trait = np.array(genes[np.newaxis], self.dtype, order="C"), self.traits[change.place].alleles
        alleles = self._alleles_of(undone, change.place)[0]
        now = later = np.sort(alleles, axis=0)
        if isinstance(trait, Trait):  # As with any gene, later steps stay.
            later = (now - (change.after - change.before)).clip(trait.low, trait.high)
        alleles[:] = np.where(now == change.after, change.before, later)
        return self.express(undone)[0]  # type: ignore[no-any-return]

    def reconciled(self, genomes: Array, owner: str) -> Array:
        whole = np.array([bool(locus.alleles) for locus in self.loci])
        alleles = self.alleles(genomes)
        if len(fractions := np.argwhere(whole & (alleles != np.floor(alleles)))):
            row, side, locus = fractions[0]
            raise InputError(
                f"Genome {row + 1} of {owner} has {alleles[row, side, locus]:g} for an allele of "
                f"{self.loci[locus].name}. Those are numbered from 0: {', '.join(self.loci[locus].alleles)}."
            )
        expressed, traits = self.express(np.array(genomes, self.dtype, order="C")), len(self.names)
        allowed = _ROUNDING * np.ptp(self.gene_ranges(), axis=0)[:traits] + 1e-6 * abs(expressed[:, :traits])
        if len(mismatches := np.argwhere(abs(expressed - genomes)[:, :traits] > allowed)):
            row, trait = mismatches[0]
            raise InputError(
                f"Genome {row + 1} of {owner} has a {self.names[trait]} of {genomes[row, trait]:g}, but its "
                f"alleles give {expressed[row, trait]:g}. A trait follows from its alleles, so change both."
            )
        return expressed

    def _first(self, trait: str) -> int:
        """The number of its first locus."""
        return int(self._table[self.names.index(trait), meiosis.FIRST])

    def _alleles_of(self, genomes: Array, trait: str) -> Array:
        first = self._first(trait)
        return self.alleles(genomes)[..., first : first + self.traits[trait].count]


class DiploidPart(NamedTuple):
    """A `Diploid`, with where it lies in a species' genome."""

    genome: Diploid
    place: slice
    key: int

    def alleles(self, genomes: Array) -> Array:
        """As `Diploid.alleles`, of the species' whole genomes."""
        return self.genome.alleles(genomes[..., self.place])


def diploid_part(genome: Genome, key: int = 0) -> DiploidPart | None:
    """The genome itself if it is a `Diploid`, or its part that is. `key` becomes that part's own."""
    for part, place, own_key in genome._pieces(key):
        if isinstance(part, Diploid):
            return DiploidPart(part, place, own_key)
    return None


def _loci_of(traits: Mapping[str, Loci]) -> tuple[Locus, ...]:
    if (total := sum(loci.count for loci in traits.values())) > MOST_LOCI:
        raise ValueError(f"A genome has {MOST_LOCI:,} loci at most, not {total:,}.")
    found = []
    for trait, loci in traits.items():
        alleles = () if isinstance(loci.alleles, Trait) else tuple(loci.alleles)
        for number in range(1, loci.count + 1):
            found.append(Locus(trait if loci.count == 1 else f"{trait}_{number}", trait, alleles))
    return tuple(found)


def _founders_alleles(loci: Loci, chances: Array) -> Array | float:
    if not isinstance(trait := loci.alleles, Trait):
        return np.cumsum(loci.frequencies())[:-1].searchsorted(chances, side="right")
    return trait.low + (trait.high - trait.low) * chances if trait.start is None else trait.start


def _lay_out(names: list[str], chromosomes: Sequence[Mapping[str, float]]) -> tuple[list[Array], Array]:
    """The loci of each chromosome, and for each in that order the chance that a gamete changes strands."""
    if isinstance(chromosomes, Mapping) or not all(isinstance(one, Mapping) for one in chromosomes):
        raise TypeError(
            'chromosomes is a list with the places of loci on each, as in [{"coat": 0, "tail": 10}].'
        )
    unplaced = {name: number for number, name in enumerate(names)}
    laid_out, switches = [], []
    for places in filter(None, chromosomes):
        for name, place in places.items():
            if name not in unplaced:
                raise ValueError(
                    f"{name} is on two chromosomes."
                    if name in names
                    else f"A chromosome has {name!r}, which is not among the loci {shorten(names)}."
                )
            if not math.isfinite(place):
                raise ValueError(f"The place of {name} is a number of centimorgans, not {place}.")
        in_order = sorted(places, key=places.__getitem__)
        laid_out.append(np.array([unplaced.pop(name) for name in in_order], np.int64))
        morgans = np.diff([places[name] / 100 for name in in_order])
        switches += [0.5, *(0.5 * (1 - exp(-2 * morgans)))]  # Haldane's map function.
    laid_out += [np.array([number], np.int64) for number in unplaced.values()]
    return laid_out, np.array(switches + [0.5] * len(unplaced), np.float64)


def _tables(traits: Mapping[str, Loci]) -> tuple[Array, Array]:
    """A row for each trait, with the columns of `meiosis`, and the values of all named alleles."""
    rows, values, first = [], list[float](), 0
    for loci in traits.values():
        if isinstance(trait := loci.alleles, Trait):
            alleles = (trait.low, trait.high, step_of(trait), trait.by_factor, 0, 0)
        else:
            alleles = (min(trait.values()), max(trait.values()), 0, False, len(trait), len(values))
            values += trait.values()
        rows.append((first, loci.count, loci.dominance, *alleles))
        first += loci.count
    return np.array(rows, np.float64), np.array(values or [0], np.float64)


def _nearest_alleles(loci: Loci, value: float) -> Array:
    """(2, loci). Each locus in turn takes the pair that is nearest to an even share of what is left."""
    assert isinstance(loci.alleles, Mapping)
    values = np.array(list(loci.alleles.values()), np.float64)
    low, high = np.minimum.outer(values, values), np.maximum.outer(values, values)
    gives, left = low + loci.dominance * (high - low), value * loci.count
    pairs = []
    for remaining in range(loci.count, 0, -1):
        misses = abs(gives - left / remaining) - 1e-9 * np.eye(len(values))  # A homozygote wins a tie.
        pairs.append(divmod(int(misses.argmin()), len(values)))
        left -= gives[pairs[-1]]
    return np.transpose(pairs)
