"""What the original StrangeWorld reports, as measurements."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from evolarium import kit
from evolarium.worlds.strangeworld.assays import BLINDING, DRIVING_STRAIGHT, FORAGING, WILD_HUNTING

FORAGING_TICKS, HUNTING_TICKS, SPAN = 4000, 50_000, 1000
FORAGING_GAIN, HUNTING_GAIN, SIGNIFICANCE = 2.0, 1.3, 0.05


class Foraging(NamedTuple):
    """One run's herbivores in the foraging assay."""

    founders: float
    blinded: float
    drop: kit.GeneDrop


class Hunting(NamedTuple):
    """One run's carnivores among its own prey, and how the run went."""

    evolved: float
    blinded: float
    straight: float
    barren_spans: int
    rescues: int


def _forage(lab: kit.Lab) -> Foraging:
    world = lab.start()
    founders = lab.sample(world, FORAGING)
    arena = lab.arena(world.run(FORAGING_TICKS))
    blinded = FORAGING.knockouts[BLINDING](lab.sample(world, FORAGING), arena)
    return Foraging(FORAGING.score(founders, arena), blinded, lab.gene_drop(world, FORAGING))


def _hunt(lab: kit.Lab) -> Hunting:
    world, barren_spans = lab.start(), 0
    for _ in range(HUNTING_TICKS // SPAN):
        world.run(SPAN)
        newest = [animals.born.max(initial=0) for animals in world.species.values()]
        barren_spans += int(min(newest) <= world.tick - SPAN)
    sample, arena = lab.sample(world, WILD_HUNTING), lab.arena(world)
    return Hunting(
        WILD_HUNTING.score(sample, arena),
        WILD_HUNTING.knockouts[BLINDING](sample, arena),
        WILD_HUNTING.yardsticks[DRIVING_STRAIGHT](arena),
        barren_spans,
        sum(animals.rescues for animals in world.species.values()),
    )


def _learn_to_forage(runs: Sequence[Foraging]) -> kit.Finding:
    evolved, founders = fmean(run.drop.real for run in runs), fmean(run.founders for run in runs)
    p = kit.pooled_p([run.drop for run in runs])
    return kit.Finding(
        evolved >= FORAGING_GAIN * founders and p <= SIGNIFICANCE,
        f"{evolved:.1f} meals against their founders' {founders:.1f}; gene drop p = {p:.2g}.",
    )


def _forage_by_antennas(runs: Sequence[Foraging]) -> kit.Finding:
    evolved, blinded = fmean(run.drop.real for run in runs), fmean(run.blinded for run in runs)
    return kit.Finding(
        evolved > 0 and blinded <= evolved / 2, f"{evolved:.1f} meals, and {blinded:.1f} blinded."
    )


def _learn_to_hunt(runs: Sequence[Hunting]) -> kit.Finding:
    evolved, straight = fmean(run.evolved for run in runs), fmean(run.straight for run in runs)
    return kit.Finding(
        evolved > 0 and evolved >= HUNTING_GAIN * straight,
        f"{evolved:.1f} catches, against {straight:.1f} by driving straight.",
    )


def _hunt_by_antennas(runs: Sequence[Hunting]) -> kit.Finding:
    evolved, blinded = fmean(run.evolved for run in runs), fmean(run.blinded for run in runs)
    straight = fmean(run.straight for run in runs)
    return kit.Finding(
        evolved >= HUNTING_GAIN * blinded and blinded < HUNTING_GAIN * straight and evolved > 0,
        f"{evolved:.1f} catches, {blinded:.1f} blinded, and {straight:.1f} by driving straight.",
    )


def _never_stalls(runs: Sequence[Hunting]) -> kit.Finding:
    barren, rescues = sum(run.barren_spans for run in runs), sum(run.rescues for run in runs)
    spans = len(runs) * HUNTING_TICKS // SPAN
    return kit.Finding(
        barren == 0, f"Both had newcomers in {spans - barren} of {spans} spans; rescues: {rescues}."
    )


def _carnivore_claims(preset: str | None) -> tuple[kit.Claim, ...]:
    setting = (
        f"At tick {HUNTING_TICKS:,}, among their own prey, carnivores catch {HUNTING_GAIN} times as many"
    )
    return (
        kit.Claim(
            "Carnivores learn to hunt.",
            f"{setting} as one that drives straight at full speed, or more.",
            _hunt,
            _learn_to_hunt,
            preset,
        ),
        kit.Claim(
            "Carnivores rely on their antennas.",
            f"{setting} as when blinded, or more; blinded, they do not beat driving straight by that factor.",
            _hunt,
            _hunt_by_antennas,
            preset,
        ),
    )


_USUAL = (
    kit.Claim(
        "Herbivores learn to forage.",
        f"At tick {FORAGING_TICKS:,} they find {FORAGING_GAIN:g} times their founders' meals or more, "
        f"and the gene drop gives p ≤ {SIGNIFICANCE}.",
        _forage,
        _learn_to_forage,
    ),
    kit.Claim(
        "Herbivores rely on their antennas.",
        f"At tick {FORAGING_TICKS:,}, blinding costs them half their meals or more.",
        _forage,
        _forage_by_antennas,
    ),
    *_carnivore_claims(None),
    kit.Claim(
        "The world never stalls.",
        f"Every {SPAN:,} ticks up to {HUNTING_TICKS:,}, each species has a member that arrived in that span.",
        _hunt,
        _never_stalls,
    ),
)
CLAIMS = (*_USUAL, *(replace(claim, preset="original") for claim in _USUAL), *_carnivore_claims("chase"))
