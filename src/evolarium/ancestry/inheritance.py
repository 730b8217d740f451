"""Repeats inheritance down a lineage, which gives the genome of everybody in it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from evolarium.ancestry.lineage import Lineage
from evolarium.arrays import Array
from evolarium.engine.lifecycle import genes_key
from evolarium.engine.model.genome import Genome, Operator, inherit


class Cohort(NamedTuple):
    """Those whose genomes one call can make: the same depth, operator, parameters and key."""

    genome: Genome
    operator: Operator
    key: int
    rows: Array
    crossing_key: int | None = None
    """Where there is one, every copy has the crossovers that this key gives to the real matings."""

    def by_chance(self, key: int) -> "Cohort":
        """With fresh draws. Linked genes keep their crossovers, or an idle one would seem selected."""
        return self._replace(key=key, crossing_key=self.key if self.genome.has_linked_genes else None)


def cohorts_of(lineage: Lineage, seed: int) -> list[Cohort]:
    """Parents come before their young. `seed` is the one that the run began with."""
    epochs = (np.searchsorted(lineage.epoch_ticks, lineage.tick) - 1).clip(min=0)
    seeds = lineage.genes_seeds(seed)
    labels = np.stack([lineage.operator, seeds, epochs, lineage.depths()])
    order = np.lexsort(labels)
    groups = np.split(order, np.flatnonzero(np.diff(labels[:, order]).any(axis=0)) + 1)
    return [
        Cohort(
            lineage.epoch_genomes[epochs[rows[0]]],
            Operator(lineage.operator[rows[0]]),
            genes_key(int(seeds[rows[0]])),
            rows,
        )
        for rows in groups
        if len(rows)
    ]


def given_genomes(lineage: Lineage, copies: int) -> Array:
    """(rows, copies, genes), filled in only for those whose genomes were given."""
    genome = lineage.epoch_genomes[0]
    genomes = np.empty((len(lineage), copies, genome.length), genome.dtype)
    given = np.flatnonzero(lineage.operator == Operator.IMPORT)
    genomes[given] = lineage.given[lineage.mating[given], None]
    return genomes


def pass_down(lineage: Lineage, cohorts: Iterable[Cohort], genomes: Array, offsets: Array) -> None:
    """Fill in the rest of `given_genomes`. Each copy draws by the ids plus an offset of its own."""
    for genome, operator, key, rows, crossing_key in cohorts:
        if operator is Operator.IMPORT:
            continue
        ids = matings = np.add.outer(lineage.id[rows], offsets).ravel()
        if operator is Operator.FOUNDER:
            made = genome.draw(key, ids)
        else:
            shape = len(ids), genome.length
            first = second = genomes.take(lineage.parent[rows], axis=0).reshape(shape)
            if operator is Operator.CROSSOVER:
                second = genomes.take(lineage.other_parent[rows], axis=0).reshape(shape)
                shifts = offsets if crossing_key is None else np.zeros_like(offsets)
                matings = np.add.outer(lineage.mating[rows], shifts).ravel()
            made = inherit(genome, operator, first, second, key, ids, matings, crossing_key)
        genomes[rows] = made.reshape(len(rows), len(offsets), genome.length)


def real_genomes(lineage: Lineage, seed: int) -> Array:
    """A row for each of the lineage, as the run made it."""
    genomes = given_genomes(lineage, 1)
    pass_down(lineage, cohorts_of(lineage, seed), genomes, np.zeros(1, np.int64))
    return genomes[:, 0]
