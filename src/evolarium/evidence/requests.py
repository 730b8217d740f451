"""Reads what a person asks to have tested: which seeds, which assays."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from evolarium.arenas.assays import Assay
from evolarium.engine.world import species_of
from evolarium.errors import InputError, shorten, unknown
from evolarium.limits import MAX_SEED
from evolarium.plugins.registry import WorldType
from evolarium.settings.settings import whole_number

MAX_RUNS = 10_000
Assays = Iterable[str | Assay] | str | Assay
Seeds = str | int | Iterable[int]


def read_seeds(given: Seeds) -> list[int]:
    """Seeds from numbers, or from text such as `1..10` or `3, 5, 8..12`."""
    if isinstance(given, str):
        numbers: Iterable[object] = (seed for part in given.split(",") for seed in _seed_range(part))
    else:
        numbers = given if isinstance(given, Iterable) else [given]
    seeds = [whole_number("A seed", number, 0, MAX_SEED) for number in islice(numbers, MAX_RUNS + 1)]
    if not 0 < len(seeds) <= MAX_RUNS:
        raise InputError(f"Give from 1 to {MAX_RUNS:,} seeds, such as 1..10.")
    if len(set(seeds)) < len(seeds):
        raise InputError("A seed is given twice. The same seed is the same run, so it is no new evidence.")
    return seeds


def _seed_range(text: str) -> range:
    found = re.fullmatch(r"\s*(\d[\d_]*)\s*(?:(?:\.\.\.?|…|-|–)\s*(\d[\d_]*)\s*)?", text)
    if found:
        first = whole_number("A seed", found[1], 0, MAX_SEED)
        last = whole_number("A seed", found[2] or found[1], 0, MAX_SEED)
        if first <= last:
            return range(first, last + 1)
    raise InputError(f"Write seeds as 1..10 or 1,2,5, lowest first, not {shorten(text)}.")


def choose_assays(world_type: WorldType, asked: Assays = ()) -> Sequence[Assay]:
    """The headline assays, or else those named as `ASSAY` or `SPECIES.ASSAY`, and then those given whole."""
    assays, wanted = world_type.assays, [asked] if isinstance(asked, str | Assay) else list(asked)
    if not wanted:
        return [assay for assay in assays if assay.headline]
    names = [str(name).strip().lower() for name in wanted if not isinstance(name, Assay)]

    def labels(assay: Assay) -> tuple[str, str]:
        return assay.name.lower(), f"{assay.species}.{assay.name}".lower()

    for name in names:
        if not any(name in labels(assay) for assay in assays):
            raise unknown(f"assay of {world_type.name}", name, [labels(assay)[1] for assay in assays])
    chosen = [assay for assay in assays if set(labels(assay)) & set(names)]
    for given in wanted:
        if isinstance(given, Assay) and given not in chosen:
            if given.species not in species_of(world_type):
                raise unknown(f"species of {world_type.name}", str(given.species), species_of(world_type))
            if labels(given) in map(labels, chosen):
                raise InputError(f"Two assays are called {labels(given)[1]}. Give each a name of its own.")
            chosen.append(given)
    return chosen


def no_assay(world_type: WorldType) -> InputError:
    if world_type.assays:
        names = ", ".join(assay.name for assay in world_type.assays)
        return InputError(f"{world_type.name} has no headline assay. Name one with --assay: {names}.")
    return InputError(
        f"{world_type.name} has no assay, so there is nothing to score. "
        "Give it `assays = [kit.Assay(...)]`, as in the world that `evolarium new` writes."
    )
