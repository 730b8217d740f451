"""`assay --at`: a run's species scored by date, against each date's opponents where the arena has any."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from evolarium.arenas.assays import Assay
from evolarium.engine.model.params import read_changes
from evolarium.errors import InputError, shorten
from evolarium.evidence import phrases, requests
from evolarium.evidence.phrases import MARGINS, capitalised, listed, plural_of, with_margin
from evolarium.evidence.results import Document, mean, paragraph
from evolarium.evidence.sampling import arena_of, make_arena, sample_of, score_and_meet, score_of
from evolarium.evidence.trials import margin_of
from evolarium.limits import MAX_TICK
from evolarium.plugins.registry import WorldType
from evolarium.runs.replay import state_at
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import whole_number
from evolarium.text_tables import text_table

MAX_DATES = 50
Dates = str | int | Iterable[int]


def read_dates(given: Dates, last: int) -> list[int]:
    """Rising ticks, from numbers or from text such as `0,5000,20000`."""
    if isinstance(given, str) and re.search(r"\d,0\d", given):
        raise InputError(
            f"Write ticks with no thousands separator, as in 0,5000,20000, not {shorten(given)}."
        )
    listed_ticks = given.split(",") if isinstance(given, str) else given
    parts = listed_ticks if isinstance(listed_ticks, Iterable) else [listed_ticks]
    ticks = sorted({whole_number("A tick", part, 0, MAX_TICK) for part in parts})
    if not 0 < len(ticks) <= MAX_DATES:
        raise InputError(f"Give from 1 to {MAX_DATES} ticks, such as 0,5000,20000.")
    if ticks[-1] > last:
        raise InputError(f"The run ends at tick {last:,}, so it cannot be scored at tick {ticks[-1]:,}.")
    return ticks


def time_shift(
    simulation: Simulation, at: Dates, assays: requests.Assays, changes: Mapping[str, Any], arena_seed: int
) -> Document:
    """Every date is scored under the run's last parameters, so that only genes differ."""
    world_type, ticks = type(simulation.world), read_dates(at, simulation.tick)
    assay = _only(world_type, requests.choose_assays(world_type, assays))
    params = simulation.world.params.changed(read_changes(simulation.world.params, changes))
    samples, pools, scored, arenas = [], [], [], []
    for tick in ticks:
        world = state_at(simulation, tick).world
        _, genomes = sample_of(world, assay)
        samples.append(genomes)
        living = len(world.members(assay.species))
        scored.append(phrases.who(world_type, assay, len(genomes), living) if len(genomes) else None)
        arenas.append(replace(make_arena(world_type, params, arena_of(world).residents), seed=arena_seed))
        pools.append(world.members(assay.species).inherited() if living and not assay.choose else genomes)
    if not any(scored):
        raise InputError(f"There were no {plural_of(world_type, assay.species)} at those ticks.")
    met = score_and_meet(assay, next(filter(len, samples)), arenas[-1])[1]
    arenas = arenas if met else arenas[-1:]
    scores = [
        [
            mean([score_of(assay.score, genomes.copy(), arena)])
            if len(genomes) and all(name in arena.residents for name in met)
            else None
            for arena in arenas
        ]
        for genomes in samples
    ]
    margins = [
        [
            None if score is None else margin_of(score, assay.score, pool, assay.sample_size, arena)
            for score, arena in zip(row, arenas, strict=True)
        ]
        for row, pool in zip(scores, pools, strict=True)
    ]
    values = {
        "world": world_type.name,
        "species": assay.species,
        "assay": assay.name,
        "unit": assay.unit,
        "higher_is_better": assay.higher_is_better,
        "opponents": list(met),
        "ticks": ticks,
        "scored": scored,
        "scores": scores,
        "margins": margins,
    }
    return Document(values, _table(world_type, assay, values))


def _only(world_type: WorldType, chosen: Sequence[Assay]) -> Assay:
    if not chosen:
        raise requests.no_assay(world_type)
    if len(chosen) > 1:
        names = [f"{one.species}.{one.name}" for one in chosen]
        names += [name for one in world_type.assays if (name := f"{one.species}.{one.name}") not in names]
        raise InputError(f"Scores by date are for one assay. Name it with --assay: {', '.join(names)}.")
    return chosen[0]


def _table(world_type: WorldType, assay: Assay, values: Mapping[str, Any]) -> str:
    dates = [f"{tick:,}" for tick in values["ticks"]]
    others = listed([plural_of(world_type, name) for name in values["opponents"]])
    scale = max(abs(score or 0) for row in values["scores"] for score in row)
    rows = [["Tick", *(dates if others else ["Score"])]]
    rows += [
        [date, *(with_margin(score, margin, scale) for score, margin in zip(row, margins, strict=True))]
        for date, row, margins in zip(dates, values["scores"], values["margins"], strict=True)
    ]
    names = ["Scored", *(name or "nobody" for name in values["scored"])]
    named = [[*row, name] for row, name in zip(rows, names, strict=True)]
    table = text_table(named, to_right=range(len(rows[0])), indent="  ")
    title = phrases.assay_title(world_type, assay, "" if others else assay.against)
    legend = MARGINS
    if others:
        plural = capitalised(plural_of(world_type, assay.species))
        legend = f"{plural} from the tick of each row meet {others} from that of each column. {legend}"
    return "\n".join([title, table, "", paragraph(legend)])
