"""Figures, counts and names as a pupil can read them: the parts that all results' texts are made of."""

import math
from collections.abc import Mapping, Sequence

from evolarium.arenas.assays import Assay
from evolarium.engine.world import species_of
from evolarium.plugins.registry import WorldType

MARGINS = "A score's mean over all samples and arenas is within its ±, 95 times in 100."
_IRREGULAR = {
    "key press": "key presses",
    "drop of food": "drops of food",
    "change of parameters": "changes of parameters",
}


def figure(value: float | None, beside: float | None = None) -> str:
    """A score to about three figures, or to as many decimals as the score that it stands `beside`."""
    if value is None or not math.isfinite(value):
        return "–"
    size = abs(beside or value)
    if 0 < size < 1e-4 or size >= 1e12:
        return f"{value:.3g}"
    decimals = 0 if size == 0 else max(0, (2 if size >= 1 else 1) - math.floor(math.log10(size)))
    return f"{round(value, decimals) + 0.0:,.{decimals}f}"


def interval(ends: Sequence[float], scale: float | None) -> str:
    """An end that would round to 0 keeps its own precision, since its sign is what a reader looks for."""
    low, high = (
        figure(end, None if end and figure(end, scale) == figure(0, scale) else scale) for end in ends
    )
    return f"{low} to {high}"


def with_margin(score: float | None, margin: float | None, scale: float) -> str:
    return figure(score, scale) + ("" if margin is None else f" ±{figure(margin, scale)}")


def chance(p: float) -> str:
    """Rounded up, so that a p just over a threshold never reads as on it."""
    places = max(2, 1 - math.floor(math.log10(p)))
    return f"{math.ceil(round(p * 10**places, 6)) / 10**places:.{places}f}".rstrip("0").rstrip(".")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else _IRREGULAR.get(noun, noun + 's')}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def plural_of(world_type: WorldType, species: str) -> str:
    return species_of(world_type)[species].plural


def possessive(plural: str) -> str:
    return plural + ("'" if plural.endswith("s") else "'s")


def difference(value: float, scale: float) -> str:
    """At the scores' own precision, a small difference would read as "worse by 0.00"."""
    return figure(abs(value), None if figure(abs(value), scale) == figure(0, scale) else scale)


def who(world_type: WorldType, assay: Assay, scored: int, living: int) -> str:
    """Names a sample of `scored`, as `sampling.sample_of` takes it from so many `living`."""
    plural = plural_of(world_type, assay.species)
    some = assay.species if scored == 1 else f"{scored:,} {plural}"
    if not living:
        return f"the last {some} to die"
    if assay.choose:
        return assay.chosen or f"the {some} that the assay picks"
    if scored < living:
        return f"a random {'one' if scored == 1 else f'{scored:,}'} of the {living:,} living {plural}"
    return f"the one living {assay.species}" if living == 1 else f"the {living:,} living {plural}"


def opponents(world_type: WorldType, assay: Assay, met: Mapping[str, bool], whose: str) -> str:
    """Whom a sample was scored against, or "". `whose` names residents, with {} for their plural."""
    there = [plural_of(world_type, name) for name, is_there in met.items() if is_there]
    missing = [plural_of(world_type, name) for name, is_there in met.items() if not is_there]
    stand_ins = assay.against or f"stand-ins for the {listed(missing)}"
    named = [whose.format(listed(there))] if there else []
    return listed([*named, stand_ins] if missing or (assay.against and not there) else named)


def assay_title(world_type: WorldType, assay: Assay, against: str) -> str:
    direction = ", lower is better" if assay.higher_is_better is False else ""
    title = f"{capitalised(plural_of(world_type, assay.species))}, {assay.name} ({assay.unit}{direction})"
    return f"{title}, against {against}" if against else title


def seed_list(seeds: Sequence[int]) -> str:
    if len(seeds) > 2 and list(seeds) == list(range(seeds[0], seeds[0] + len(seeds))):
        return f"seeds {seeds[0]} to {seeds[-1]}"
    return f"{'seed' if len(seeds) == 1 else 'seeds'} {listed([str(seed) for seed in seeds])}"
