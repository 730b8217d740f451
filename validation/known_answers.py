"""Holds diploid genomes, the choice of mates and the gene drop to known answers. Exits 1 on a miss.

python validation/known_answers.py [drift] [hardy_weinberg] [selection] [branching] [sympatry] [nulls]
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from checks import run_checks
from diploid_worlds import Branching, CloneParams, Meadow, PlantParams
from scipy import stats

import evolarium
from evolarium import kit
from evolarium.evidence.claims import SeedLab
from evolarium.runs.allele_statistics import allele_statistics

FIRST_SEED, CONFIDENCE = 280_001, 0.999
NULLS, MOST_FALSE_ALARMS, GENERATIONS = 200, 17, 25
SYMPATRY = Path(__file__).parents[1] / "examples" / "sympatry.py"


def seeds(count: int) -> range:
    return range(FIRST_SEED, FIRST_SEED + count)


def meadow(seed: int, **params) -> Meadow:
    return Meadow(PlantParams(**params), seed).start()


def agrees(name: str, seen: Sequence[float], expected: float, widest: float) -> bool:
    """The interval for the mean over runs has to hold the answer, and be too narrow to hold a wrong one."""
    margin = stats.t.ppf(0.5 + CONFIDENCE / 2, len(seen) - 1) * stats.sem(seen)
    print(f"{name}: {np.mean(seen):.5f} ± {margin:.5f} in {len(seen)} runs; expected {expected:.5f}")
    return abs(np.mean(seen) - expected) <= margin <= widest


def drift() -> bool:
    """Each run's ratio is that of its heterozygosity summed over 20 generations to the same one earlier."""
    size, after, before = 16, [], []
    for seed in seeds(400):
        world = meadow(seed, size=size, loci=50)
        series = [allele_statistics(world.run(1).plants)["plant_heterozygosity_expected"] for _ in range(21)]
        after.append(sum(series[1:]))
        before.append(sum(series[:-1]))
    ratio = sum(after) / sum(before)
    linearised = ratio + (np.array(after) - ratio * np.array(before)) / np.mean(before)
    return agrees(f"Heterozygosity kept in a generation of {size}", linearised, 1 - 1 / (2 * size), 0.002)


def hardy_weinberg() -> bool:
    """One round of `choose_mates`, among founders that are all homozygous."""
    size, q, shares = 1000, 0.3, []
    for seed in seeds(20):
        world = Meadow(PlantParams(size=size), seed)
        genome = world.plants.genome
        founders = np.concatenate(
            [genome.with_genes(genome.draw(0, np.arange(1)), {"height": h}) for h in (0, 1)]
        )
        plants = world.start({"plant": founders[(np.arange(size) >= q * size).astype(np.int64)]}).plants
        young = world.mate(plants, *kit.choose_mates(world.random, plants, np.arange(size)))
        shares.append([np.mean(plants.genes[young, 0] == height) for height in (0, 0.5, 1)])
    expected = {"aa": q * q, "Aa": 2 * q * (1 - q), "AA": (1 - q) * (1 - q)}
    met = [
        agrees(name, seen, expected[name], 0.015)
        for name, seen in zip(expected, np.transpose(shares), strict=True)
    ]
    return all(met)


def frequency_after(generations: int, **params) -> list[float]:
    worlds = (meadow(seed, **params).run(generations) for seed in seeds(20))
    return [allele_statistics(world.plants)["plant_allele_height_a"] for world in worlds]


def selection() -> bool:
    met = []
    for generations in (1, 5, 20):
        seen = frequency_after(generations, size=10_000, dominance=1, against_a=1)
        expected = 0.5 / (1 + generations * 0.5)
        met.append(agrees(f"A recessive lethal after {generations} generations", seen, expected, 0.005))
    s, t = 0.2, 0.3
    for start in (0.1, 0.9):
        seen = frequency_after(80, size=4000, start=start, against_big_a=s, against_a=t)
        met.append(agrees(f"Heterozygote advantage, from {start}", seen, s / (s + t), 0.015))
    return all(met)


def branching() -> bool:
    """By the kinds that are alive after 2,000 generations. One run in 8 may go the other way."""
    met = []
    for width in (0.4, 0.7, 1.2, 2.0):
        worlds = (Branching(CloneParams(competition=width), seed).start().run(4000) for seed in seeds(8))
        branched = sum(len(world.birds.taxa.living) > 1 for world in worlds)
        print(f"Competition {width} times as wide as the resource: {branched} of 8 runs have branched")
        met.append(branched >= 7 if width < 1 else branched <= 1)
    return all(met)


def has_two_species(birds) -> bool:
    """50 birds with a beak beyond 0.5 on each side, of whose matings under 2% reach 0, and two kinds."""
    beaks, mated = birds.genes[:, 0], birds.mated_genes()["beak"]
    for side in (-1, 1):
        own = side * mated[(side * mated).max(axis=1) > 0.5]
        if (side * beaks > 0.5).sum() < 50 or (own.min(axis=1) < 0.1).sum() >= 0.02 * len(own):
            return False
    return len(birds.taxa.living) == 2


def sympatry() -> bool:
    """Within 1,000 generations, in 16 of 20 runs or more; and with random mating in none, nor two kinds."""
    found = {}
    for name, changes in (("evolving assortment", {}), ("random mating", {"strength": 0})):
        waits, most_kinds = [], 1
        for seed in seeds(20):
            world = evolarium.make(SYMPATRY, seed=seed, params={"turnover": 0.25} | changes).world
            while world.tick < 4000 and not has_two_species(world.run(100).birds):
                world.take_logs()
                most_kinds = max(most_kinds, len(world.birds.taxa.living))
            waits += [world.tick // 4] if has_two_species(world.birds) else []
        found[name] = len(waits), most_kinds
        median = f", after a median of {np.median(waits):.0f} generations" if waits else ""
        print(f"With {name}: two isolated species in {len(waits)} of 20 runs{median}")
    return found["evolving assortment"][0] >= 16 and found["random mating"] == (0, 1)


def says_selected(seed: int, trait: str, params: dict, since: int) -> bool:
    """Every plant is scored, which leaves no noise of sampling to hide a fault in."""
    assay = replace(next(one for one in Meadow.assays if one.name == trait), sample_size=params["size"])
    if since:
        run = evolarium.make(Meadow, seed=seed, params=params, threads=1).step(GENERATIONS)
        return (
            evolarium.verify(run, assays=[assay], since=since, workers=1)["tests"][0]["verdict"] == "selected"
        )
    lab = SeedLab(Meadow, seed, params=params)
    return kit.pooled_p([lab.gene_drop(lab.start().run(GENERATIONS), assay)]) <= 0.05


def nulls() -> bool:
    """Of 200 tests with nothing to find, 17 or fewer may find it. The last row has something to find."""
    many = {"size": 100, "loci": 4, "mutation": 0.002}
    selecting = {"against_a": 0.5, "against_both": 0.25}
    sweep = selecting | {"size": 200, "start": 0.98}
    cases = {
        "Drift alone": ("height", many, 0),
        "The same, with dominance": ("height", many | {"dominance": 1}, 0),
        "`selection = false`": ("height", many | selecting | {"selection": False}, 0),
        "An idle trait beside a selected one, of four loci each": ("idle", many | selecting, 0),
        "An idle locus beside a rare allele that sweeps": ("idle", sweep, 0),
        "The same with mutation, `--since` the fifth generation": ("idle", sweep | {"mutation": 0.002}, 5),
        "The allele that sweeps": ("height", sweep, 0),
    }
    met, first = [], FIRST_SEED
    print(f"| Called selected, of {NULLS} | Unlinked | 1 cM apart |")
    for name, (trait, params, since) in cases.items():
        counts = []
        for spacing in (-1, 1):
            own_seeds, first = range(first, first + NULLS), first + NULLS
            counts.append(
                sum(says_selected(seed, trait, params | {"spacing": spacing}, since) for seed in own_seeds)
            )
        print(f"| {name} | {counts[0]} | {counts[1]} |")
        met.append(
            min(counts) > NULLS / 2 if name == "The allele that sweeps" else max(counts) <= MOST_FALSE_ALARMS
        )
    return all(met)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    checks = (drift, hardy_weinberg, selection, branching, sympatry, nulls)
    sys.exit(run_checks({check.__name__: check for check in checks}, __doc__))
