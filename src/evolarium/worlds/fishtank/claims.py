"""What the original program reports, as measurements."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evolarium import kit
from evolarium.worlds.fishtank.assays import FEEDING, SCHOOLING, SHELTER_RADIUS, SHELTERING
from evolarium.worlds.fishtank.measures import distances, places
from evolarium.worlds.fishtank.rules import Rules
from evolarium.worlds.fishtank.state import SPECIES, with_weights

TICKS = 20_000
RANDOM, SCHOOLED = 0.25, 0.55
"""Polarisation under the first is random swimming, and over the second a school."""
CLEVER = 4.0
"""A weight that asks for top acceleration by itself."""
MOST_RUNS = 0.8
NOTICEABLE = 0.1
DENSER = 1.2
SIGNIFICANT = 0.05

_REPLAYS, _REPLAY_TICKS = 3, 2000


class Shelter(NamedTuple):
    """The assay's gene drop, and the density of tetras near sharks as a multiple of chance."""

    assay: kit.GeneDrop
    intact: float
    sharks_indifferent: float
    tetras_indifferent: float


class History(NamedTuple):
    """One run, and the experiments on its fish."""

    founder_schooling: float
    schooling: dict[str, float]
    clever_at: dict[str, float]
    """The tick at which each species' mean food weight first passed `CLEVER`, or infinity."""
    angelfish_weights: tuple[float, float]
    angelfish_hunting: kit.GeneDrop
    meal_ratios: tuple[float, float]
    shelter: Shelter


def _mean_weight(tank: Rules, species: str, gene: str) -> float:
    fish = tank.species[species]
    return (
        float(fish.inherited()[:, fish.genome.names.index(gene)].mean() * fish.genome.unit)
        if fish
        else math.nan
    )


def living_genomes(tank: Rules) -> dict[str, kit.Array]:
    pools = {name: fish.gene_pool().genomes for name, fish in tank.species.items()}
    return {name: genomes for name, genomes in pools.items() if len(genomes)}


def _replay_seed(lab: kit.Lab, tank: Rules) -> int:
    """One that no run has, and another for each run."""
    return lab.arena(tank).seed + _REPLAYS * lab.seed


def _replay(tank: Rules, genes: Mapping[str, kit.Array], seed: int) -> Rules:
    """A full, living tank whose founders carry these genomes, and in which nothing mutates."""
    return type(tank)(tank.params.changed({"mutation.rate": 0}), seed).start(genes)


def _meals_a_head(tank: Rules, genes: Mapping[str, kit.Array], seed: int) -> kit.Array:
    meals, heads = np.zeros(len(SPECIES)), np.zeros(len(SPECIES))
    for replay in (_replay(tank, genes, seed + number) for number in range(_REPLAYS)):
        for _ in range(_REPLAY_TICKS // 50):
            heads += [len(fish) for fish in replay.run(50).species.values()]
        meals += replay.meals
    with np.errstate(invalid="ignore"):
        return meals / heads


def meal_ratios(lab: kit.Lab, tank: Rules, founders: Mapping[str, kit.Array]) -> tuple[float, float]:
    """Meals a head of founder angelfish and sharks among these tetras, over those among founder tetras."""
    seed = _replay_seed(lab, tank)
    clever = {**founders, **{name: genes for name, genes in living_genomes(tank).items() if name == "tetra"}}
    with np.errstate(invalid="ignore", divide="ignore"):
        _, angelfish, sharks = _meals_a_head(tank, clever, seed) / _meals_a_head(tank, founders, seed)
    return float(angelfish), float(sharks)


def density_near_sharks(tank: Rules) -> float:
    """Run the tank on. Gives the tetras near sharks, over those near the sharks' places at another time."""
    tank.run(500)
    views = [(places(tank.run(50).tetras), places(tank.sharks)) for _ in range(_REPLAY_TICKS // 50)]

    def closeness(shift: int) -> float:
        pairs = [distances(tetras, views[view - shift][1]) for view, (tetras, _) in enumerate(views)]
        near = sum(np.count_nonzero(gaps <= SHELTER_RADIUS) for gaps in pairs)
        return near / sum(gaps.size for gaps in pairs) if near else math.nan

    return closeness(0) / closeness(len(views) // 2)


def shelter_of(lab: kit.Lab, tank: Rules) -> Shelter:
    genes = living_genomes(tank)

    def density(knocked_out: Mapping[str, str]) -> float:
        changed = {
            name: with_weights(
                tank.species[name].genome, genomes, {knocked_out[name]: 0} if name in knocked_out else {}
            )
            for name, genomes in genes.items()
        }
        return density_near_sharks(_replay(tank, changed, _replay_seed(lab, tank)))

    drop = lab.gene_drop(tank, SHELTERING)
    return Shelter(
        drop, density({}), density({"shark": "tetra_cohesion"}), density({"tetra": "shark_cohesion"})
    )


def _score(lab: kit.Lab, tank: Rules, assay: kit.Assay) -> float:
    genomes = lab.sample(tank, assay)
    return assay.score(genomes, lab.arena(tank)) if len(genomes) else math.nan


def history(lab: kit.Lab) -> History:
    tank: Rules = lab.start()
    founders, founder_schooling = living_genomes(tank), _score(lab, tank, SCHOOLING["tetra"])
    clever_at = dict.fromkeys(SPECIES, math.inf)
    while tank.tick < TICKS:
        tank.run(50)
        for name in SPECIES:
            if clever_at[name] == math.inf and _mean_weight(tank, name, "food") > CLEVER:
                clever_at[name] = tank.tick
    return History(
        founder_schooling,
        {name: _score(lab, tank, assay) for name, assay in SCHOOLING.items()},
        clever_at,
        (_mean_weight(tank, "angelfish", "food"), _mean_weight(tank, "angelfish", "flee")),
        lab.gene_drop(tank, FEEDING["angelfish"]),
        meal_ratios(lab, tank, founders),
        shelter_of(lab, tank),
    )


def _shelter_alone(lab: kit.Lab) -> Shelter:
    return shelter_of(lab, lab.start().run(TICKS))


def _schools_later(runs: Sequence[History]) -> kit.Finding:
    before, after = np.mean([(run.founder_schooling, run.schooling["tetra"]) for run in runs], axis=0)
    seen = f"Tetra polarisation went from {before:.2f} in founders to {after:.2f}."
    return kit.Finding(bool(before < RANDOM and after > SCHOOLED), seen)


def _sharks_alone(runs: Sequence[History]) -> kit.Finding:
    tetras, angelfish, sharks = (np.mean([run.schooling[name] for run in runs]) for name in SPECIES)
    seen = (
        f"Polarisation was {tetras:.2f} in tetras, {angelfish:.2f} in angelfish and {sharks:.2f} in sharks."
    )
    return kit.Finding(bool(tetras > SCHOOLED and sharks < RANDOM), seen)


def _tetras_first(runs: Sequence[History]) -> kit.Finding:
    first = sum(
        run.clever_at["tetra"] < min(run.clever_at["angelfish"], run.clever_at["shark"]) for run in runs
    )
    medians = {name: np.median([run.clever_at[name] for run in runs]) for name in SPECIES}
    ticks = ", ".join(
        f"{name} {tick:,.0f}" if tick < math.inf else f"{name} never" for name, tick in medians.items()
    )
    seen = f"Tetras were first in {first} of {len(runs)} runs. Median tick: {ticks}."
    return kit.Finding(first >= MOST_RUNS * len(runs), seen)


def _hurts_and_helps(runs: Sequence[History]) -> kit.Finding:
    angelfish, sharks = np.mean([run.meal_ratios for run in runs], axis=0) - 1
    seen = (
        f"Evolved tetras changed meals a head by {angelfish:+.0%} for angelfish and {sharks:+.0%} for sharks."
    )
    return kit.Finding(bool(angelfish <= -NOTICEABLE and sharks >= NOTICEABLE), seen)


def _against_chance(drops: Sequence[kit.GeneDrop]) -> tuple[float, float, float]:
    """The mean real score, the mean under chance inheritance, and p."""
    real, neutral = np.mean([(drop.real, drop.neutral.mean()) for drop in drops], axis=0)
    return real, neutral, kit.pooled_p(drops)


def _angelfish_too(runs: Sequence[History]) -> kit.Finding:
    food, flee = np.mean([run.angelfish_weights for run in runs], axis=0)
    real, neutral, p = _against_chance([run.angelfish_hunting for run in runs])
    seen = (
        f"Their food weight ended at {food:.1f} and their flee weight at {flee:.1f}. "
        f"They scored {real:.1f} in hunting against {neutral:.1f} under chance inheritance (p = {p:.2g})."
    )
    return kit.Finding(bool(food > CLEVER and flee > CLEVER and p <= SIGNIFICANT), seen)


def judge_shelter(runs: Sequence[Shelter]) -> kit.Finding:
    real, neutral, p = _against_chance([run.assay for run in runs])
    intact, sharks_indifferent, tetras_indifferent = np.mean([run[1:] for run in runs], axis=0)
    by_tetras = min(intact, sharks_indifferent) >= DENSER and tetras_indifferent - 1 <= (intact - 1) / 2
    seen = (
        f"Tetras spent {real:.0f}% of the assay near a shark, against {neutral:.0f}% under chance "
        f"inheritance (p = {p:.2g}). In the full tank their density near sharks was {intact:.2f} × chance: "
        f"{sharks_indifferent:.2f} with no pull of sharks to tetras, and {tetras_indifferent:.2f} with none "
        "of tetras to sharks."
    )
    return kit.Finding(bool(p <= SIGNIFICANT and by_tetras), seen)


def _shelters(runs: Sequence[History]) -> kit.Finding:
    return judge_shelter([run.shelter for run in runs])


_SHELTERING = (
    "Tetras end up sheltering round sharks, with no rule that tells them to.",
    f"At tick {TICKS:,} the sheltering assay passes the gene drop (p ≤ {SIGNIFICANT}). In a full tank, "
    f"tetras are {DENSER} times denser or more within {SHELTER_RADIUS:g} of a shark than round shark "
    "positions from another time, also with the sharks' gene for tetras zeroed, while zeroing the "
    "tetras' gene for sharks removes half of the excess or more.",
)
_USUAL = (
    kit.Claim(
        "Fish swim at random at first, and school later.",
        f"Mean tetra polarisation in the schooling assay is under {RANDOM} in founders and over {SCHOOLED} "
        f"at tick {TICKS:,}.",
        history,
        _schools_later,
    ),
    kit.Claim(
        "Tetras school tightly, while sharks go alone.",
        f"At tick {TICKS:,} mean polarisation in the schooling assay is over {SCHOOLED} in tetras and under "
        f"{RANDOM} in sharks.",
        history,
        _sharks_alone,
    ),
    kit.Claim(
        "Tetras get clever first.",
        f"In {MOST_RUNS:.0%} of runs or more, the tetras' mean food weight passes {CLEVER:g} before that of "
        "either predator.",
        history,
        _tetras_first,
    ),
    kit.Claim(
        "Clever tetras hurt the angelfish and help the sharks.",
        f"Over {_REPLAY_TICKS:,} ticks among evolved tetras, founder angelfish get {NOTICEABLE:.0%} "
        f"fewer meals a head than among founder tetras, and founder sharks {NOTICEABLE:.0%} more, at least.",
        history,
        _hurts_and_helps,
    ),
    kit.Claim(
        "In the end the angelfish get clever too.",
        f"At tick {TICKS:,} their mean food and flee weights are both over {CLEVER:g}, and their "
        f"hunting passes the gene drop (p ≤ {SIGNIFICANT}).",
        history,
        _angelfish_too,
    ),
    kit.Claim(*_SHELTERING, history, _shelters),
)
CLAIMS = (
    *_USUAL,
    *(replace(claim, preset="original") for claim in _USUAL),
    kit.Claim(*_SHELTERING, _shelter_alone, judge_shelter, preset="shelter"),
)
