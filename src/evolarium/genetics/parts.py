"""A genome joined from named parts."""

from collections.abc import Mapping

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.gene_changes import GeneChange
from evolarium.engine.model.genome import Genome, Piece
from evolarium.engine.random import make_key
from evolarium.genetics.links import LinkGenes
from evolarium.genetics.traits import check_shape


class Parts(Genome):
    """Several genomes as one: `Parts(body=Traits(...), brain=NetworkGenes(...))`.

    Each part keeps its own ranges, names and operators, and draws random numbers of its own.
    Parts with named genes are stored first.
    """

    def __init__(self, **parts: Genome) -> None:
        if not parts or not all(isinstance(part, Genome) for part in parts.values()):
            raise TypeError("Parts takes genomes by name, as in Parts(body=..., brain=...).")
        if any(isinstance(part, Parts) for part in parts.values()):
            raise TypeError("A part cannot have parts. Name them all in one Parts.")
        if len({part.mutates_after_crossing for part in parts.values()}) > 1:
            raise TypeError("Either all parts mutate after a crossover, or none does, as ByteGenes does not.")
        if sum(part.is_diploid for part in parts.values()) > 1:
            raise TypeError("Only one part can be a Diploid. Give it all the traits.")
        self.parts = parts
        self.places: dict[str, slice] = {}
        """Where each part's genes lie in the whole."""
        self.length = 0
        for name, part in sorted(parts.items(), key=lambda item: _rank(item[1])):
            self.places[name] = slice(self.length, self.length + part.length)
            self.length += part.length
            self.names += part.names
        if len(set(self.names)) < len(self.names):
            raise ValueError(f"Two genes have the same name, among {', '.join(self.names)}.")
        every = list(parts.values())
        self.dtype = np.result_type(*(part.dtype for part in every)).type
        self.low, self.high = min(part.low for part in every), max(part.high for part in every)
        self.unit = every[0].unit if len({part.unit for part in every}) == 1 else 1.0
        self.mutates_after_crossing = every[0].mutates_after_crossing
        self.is_diploid = any(part.is_diploid for part in every)
        self.has_linked_genes = any(part.has_linked_genes for part in every)

    def split(self, genes: Array) -> list[Array]:
        """Views of one genome, or of a row each: one for each part, in the order in which they were given."""
        if np.shape(genes)[-1:] != (self.length,):
            raise ValueError(f"These genomes have {self.length} genes, and no shape like {np.shape(genes)}.")
        return [genes[..., self.places[name]] for name in self.parts]

    def gene_ranges(self) -> tuple[Array, Array]:
        ranges = np.empty((2, self.length))
        for part, view in zip(self.parts.values(), self.split(ranges), strict=True):
            view[:] = part.gene_ranges()
        return ranges[0], ranges[1]

    def gene_labels(self) -> list[str]:
        labels = super().gene_labels()
        for name, part in self.parts.items():
            if part.is_diploid:
                labels[self.places[name]] = part.gene_labels()
        return labels

    def reconciled(self, genomes: Array, owner: str) -> Array:
        exact = genomes.copy()
        for part, genes in zip(self.parts.values(), self.split(exact), strict=True):
            genes[:] = part.reconciled(genes, owner)
        return exact

    def draw(self, key: int, ids: Array) -> Array:
        genomes = np.empty((len(ids), self.length), self.dtype)
        for part, place, own_key in self._each(key):
            genomes[:, place] = part.draw(own_key, ids)
        return genomes

    def mutate(self, genomes: Array, key: int, ids: Array) -> None:
        check_shape(self, genomes, len(ids))
        for part, place, own_key in self._each(key):
            genes = np.array(genomes[:, place], part.dtype, order="C")
            part.mutate(genes, own_key, ids)
            genomes[:, place] = genes

    def cross(self, first: Array, second: Array, key: int, matings: Array) -> Array:
        children = np.empty((len(matings), self.length), self.dtype)
        for parents in (first, second):
            check_shape(self, parents, len(matings))
        for part, place, own_key in self._each(key):
            one, other = (np.array(parents[:, place], part.dtype, order="C") for parents in (first, second))
            children[:, place] = part.cross(one, other, own_key, matings)
        return children

    def with_genes(self, genomes: Array, values: Mapping[str, float]) -> Array:
        changed = np.array(genomes, self.dtype)
        for part, view in zip(self.parts.values(), self.split(changed), strict=True):
            own = {
                name: value * part.unit / self.unit for name, value in values.items() if name in part.names
            }
            view[:] = part.with_genes(view, own)
        return changed

    def changes(self, parent: Array, child: Array) -> list[GeneChange]:
        found = []
        for name, part in self.parts.items():
            before, after = (genes[self.places[name]].astype(part.dtype) for genes in (parent, child))
            prefix = "" if self._is_told_apart(part) else f"{name}: "
            found += [
                change._replace(text=prefix + change.text, place=(name, change.place))
                for change in part.changes(before, after)
            ]
        return found

    def _is_told_apart(self, part: Genome) -> bool:
        """Whether the text of its changes says which part they are in."""
        wired = [one for one in self.parts.values() if isinstance(one, LinkGenes)]
        return bool(part.names) or wired == [part]

    def undo(self, genes: Array, change: GeneChange) -> Array:
        name, place = change.place
        part, undone = self.parts[name], genes.copy()
        own = genes[self.places[name]].astype(part.dtype)
        undone[self.places[name]] = part.undo(own, change._replace(place=place))
        return undone

    def _pieces(self, key: int) -> list[Piece]:
        if (type(self).mutate, type(self).cross) != (Parts.mutate, Parts.cross):
            return super()._pieces(key)  # A subclass with an operator of its own has to see every birth.
        return self._each(key)

    def _each(self, key: int) -> list[Piece]:
        return [Piece(part, self.places[name], make_key(key, 0, name)) for name, part in self.parts.items()]


def _rank(part: Genome) -> tuple[bool, bool]:
    """All named genes have to come first, and a `Diploid` goes on with its alleles."""
    return not part.names, part.is_diploid
