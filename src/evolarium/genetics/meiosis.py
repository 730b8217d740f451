"""The kernels of `Diploid`: gametes, mutation, and the traits that alleles make."""

import numpy as np

from evolarium.arrays import Array
from evolarium.compiler.kernels import helper, kernel
from evolarium.engine.portable import exp, log
from evolarium.engine.random import normal, uniform, uniform_pair

FIRST, COUNT, DOMINANCE, LOW, HIGH, STEP, BY_FACTOR, NAMED, FIRST_VALUE = range(9)
"""The columns of `traits`. One has `COUNT` loci from `FIRST` on, and `NAMED` values from `FIRST_VALUE`."""


@helper
def _value_of(allele: float, trait: Array, values: Array) -> float:
    if trait[NAMED]:
        return values[int(trait[FIRST_VALUE] + min(max(allele, 0), trait[NAMED] - 1))]  # type: ignore[no-any-return]
    return log(allele) if trait[BY_FACTOR] else np.float64(allele)


@helper
def _express_one(genes: Array, traits: Array, values: Array) -> None:
    loci = (len(genes) - len(traits)) // 2
    for number in range(len(traits)):
        trait, total = traits[number], 0.0
        first = len(traits) + int(trait[FIRST])
        for place in range(first, first + int(trait[COUNT])):
            one, other = _value_of(genes[place], trait, values), _value_of(genes[place + loci], trait, values)
            total += min(one, other) + trait[DOMINANCE] * abs(one - other)
        mean = total / trait[COUNT]
        genes[number] = min(max(exp(mean) if trait[BY_FACTOR] else mean, trait[LOW]), trait[HIGH])


@kernel
def express(genomes: Array, traits: Array, values: Array) -> None:
    for row in range(len(genomes)):
        _express_one(genomes[row], traits, values)


@helper
def _next_strands(key: int, mating: int, step: int, chance: float, one: int, other: int) -> tuple[int, int]:
    """Each parent's gamete goes on along its strand, 0 or 1, or changes to the other by this chance."""
    first, second = uniform_pair(key, mating, step)
    return (1 - one if first < chance else one), (1 - other if second < chance else other)


@kernel
def cross(
    children: Array, second: Array, key: int, matings: Array, traits: Array, values: Array, order: Array,
    switches: Array,
) -> None:  # fmt: skip
    loci = len(order)
    for row in range(len(matings)):
        child, one, other = children[row], 0, 0
        for step in range(loci):
            one, other = _next_strands(key, matings[row], step, switches[step], one, other)
            place = len(traits) + order[step]
            child[place] = child[place + one * loci]
            child[place + loci] = second[row, place + other * loci]
        _express_one(child, traits, values)


@kernel
def fill_strands(strands: Array, key: int, matings: Array, order: Array, switches: Array) -> None:
    for row in range(len(matings)):
        one = other = 0
        for step in range(len(order)):
            one, other = _next_strands(key, matings[row], step, switches[step], one, other)
            strands[row, 0, order[step]], strands[row, 1, order[step]] = one, other


@helper
def _mutant(allele: float, trait: Array, key: int, identity: int, draw: int) -> float:
    if trait[NAMED]:
        onward = 1 + int(uniform(key, identity, draw) * (trait[NAMED] - 1))
        return float((int(allele) + onward) % int(trait[NAMED]))
    step = trait[STEP] * normal(key, identity, draw)
    return min(max(allele * exp(step) if trait[BY_FACTOR] else allele + step, trait[LOW]), trait[HIGH])  # type: ignore[no-any-return]


@kernel
def mutate(genomes: Array, key: int, ids: Array, traits: Array, values: Array, rate: float) -> None:
    loci = (genomes.shape[1] - len(traits)) // 2
    for row in range(len(ids)):
        genes, has_changed = genomes[row], False
        for number in range(len(traits)):
            trait = traits[number]
            for locus in range(int(trait[FIRST]), int(trait[FIRST] + trait[COUNT])):
                chances = uniform_pair(key, ids[row], 3 * locus)
                for side in range(2):
                    if chances[side] < rate:
                        place, has_changed = len(traits) + side * loci + locus, True
                        genes[place] = _mutant(genes[place], trait, key, ids[row], 3 * locus + 1 + side)
        if has_changed:
            _express_one(genes, traits, values)
