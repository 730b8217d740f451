"""The usual statistics of a diploid population. They count in whole numbers, so every CPU agrees.

`alleles` is always (individuals, 2, loci). Two alleles are the same if their numbers or values are.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.genetics.diploid import Locus

_GROUP_BITS, _ALLELE_BITS = 16, 32


class Diversity(NamedTuple):
    """Each is over all loci, and NaN where there is nothing to compare."""

    observed: float
    """The share of loci at which an individual's two alleles differ."""
    expected: float
    """The chance that two alleles, drawn from all without replacement, differ: Nei's unbiased estimate."""
    fst: float
    """1 − the chance that two alleles of one group differ / that for two of any. Groups count alike."""


def diversity(alleles: Array, groups: Array | None = None) -> Diversity:
    """`groups` has a number for each individual. Those with a negative one are left out of F_ST."""
    individuals, _, loci = alleles.shape
    if not individuals:
        return Diversity(math.nan, math.nan, math.nan)
    observed = np.count_nonzero(alleles[:, 0] != alleles[:, 1]) / (individuals * loci)
    groups = np.zeros(individuals, np.int64) if groups is None else groups
    labels, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    copies = 2 * sizes.astype(np.int64)
    # For each two groups: the pairs of their alleles, of which none is an allele with itself.
    pairs = loci * (np.outer(copies, copies) - np.diag(copies))
    alike = _pairs_alike(alleles, numbers, len(labels)) - loci * np.diag(copies)
    differing = (1 - alike / pairs)[np.ix_(labels >= 0, labels >= 0)]
    count, total = len(differing), math.fsum(differing.ravel().tolist())
    fst = 1 - count * math.fsum(differing.diagonal().tolist()) / total if count > 1 and total else math.nan
    return Diversity(observed, 1 - int(alike.sum()) / int(pairs.sum()), fst)


def _pairs_alike(alleles: Array, groups: Array, count: int) -> Array:
    """(groups, groups): in how many ways an allele of each can be picked at one locus, and be the same."""
    bits = (alleles.astype(np.float32) + np.float32(0)).view(np.uint32)  # The sum makes 0 of -0.
    # One sort of locus, allele and group together is far quicker than one for each locus.
    which = np.arange(alleles.shape[2], dtype=np.int64) << _ALLELE_BITS | bits
    keys, copies = np.unique(which << _GROUP_BITS | groups[:, None, None], return_counts=True)
    rows = np.cumsum(np.diff(keys >> _GROUP_BITS, prepend=-1) > 0, dtype=np.int64) - 1
    counts = np.zeros((count, rows[-1] + 1), np.int64)
    counts[keys & (1 << _GROUP_BITS) - 1, rows] = copies
    return np.einsum("ga,ha->gh", counts, counts)  # type: ignore[no-any-return]


def allele_frequencies(alleles: Array, loci: Sequence[Locus]) -> dict[tuple[str, str], float]:
    """By locus and allele, for those with names."""
    found = {}
    for number, locus in enumerate(loci):
        for stored, name in enumerate(locus.alleles):
            copies = np.count_nonzero(alleles[:, :, number] == stored)
            found[locus.name, name] = copies / (2 * len(alleles)) if len(alleles) else math.nan
    return found
