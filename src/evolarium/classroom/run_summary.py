"""What the board shows of one run: its settings, measures, verdicts and kinds. A worker reads them."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import BaseModel

from evolarium.engine.model.params import Value, flat_values
from evolarium.engine.world import World
from evolarium.evidence.cases import take_case
from evolarium.evidence.requests import choose_assays
from evolarium.evidence.verify import verify_case
from evolarium.jobs.workers import Workers
from evolarium.kinds.accounts import account, classified
from evolarium.kinds.classified import Classified
from evolarium.kinds.pictures import tree_svg
from evolarium.plugins.registry import WorldType
from evolarium.runs.events import Change, Event
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.interventions import interventions
from evolarium.runs.simulation import Simulation
from evolarium.runs.statistics import statistics_row
from evolarium.settings.settings import Length, make_settings
from evolarium.viewer.payloads.charts import line_names
from evolarium.viewer.payloads.frames import plain
from evolarium.viewer.payloads.marks import in_words

_MOST_NAMED_INTERVENTIONS = 3
_TREE_SIZE = (640, 300)
_TREE_STYLE = 'color="#e9eef6" font-family="Inter, system-ui, sans-serif"'


class AssayTest(BaseModel):
    species: str
    assay: str
    verdict: str
    change: str | None = None
    p_adjusted: float | None = None
    evolved: float | None = None
    founders: float | None = None
    sentence: str


class Verdict(BaseModel):
    """The parts of `verify`'s answer that the board shows."""

    tests: list[AssayTest] = []
    notes: list[str] = []


class Kind(BaseModel):
    name: str
    role: str
    colour: str
    count: int


class Setting(BaseModel):
    """One that is not the preset's, or has been changed on the way."""

    key: str
    value: Value
    since: int


class RunSummary(BaseModel):
    seed: int
    preset: str | None
    tick: int
    generation: int | None
    settings: list[Setting]
    interventions: list[str]
    """The first few things done by hand, other than changes of settings."""
    digest: str
    is_short: bool = False
    """Whether the run has not got as far as was asked. Then it has no results."""
    measures: dict[str, int | float | None] = {}
    kinds: list[Kind] = []
    """The living, the commonest first."""
    trees: list[str] = []
    """In SVG, one for each species that has kinds."""
    verdict: Verdict | None = None
    """None until it has been tested."""

    def is_same_run(self, other: Self) -> bool:
        facts = {"seed", "tick", "digest", "settings", "interventions"}
        return self.model_dump(include=facts) == other.model_dump(include=facts)


class Reading(NamedTuple):
    """A task for a worker."""

    world_type: WorldType
    """Carries a user's world there."""
    folder: Path
    length: Length | None
    """None for as far as the run has got."""
    with_test: bool
    paused_on: dict[int, str]
    """The ticks that Pause when picked, which a test has to allow for."""


def summarise(reading: Reading) -> tuple[RunSummary, dict[str, str]]:
    """With the names of its measures in words, by column."""
    folder, length = RunFolder(reading.folder), reading.length
    simulation = folder.newest(threads=1)
    if length and (tick := tick_at(simulation, length)) < simulation.tick:
        simulation = folder.at(tick, threads=1)
    world = simulation.world
    by_hand = [event for event in interventions(simulation) if not isinstance(event, Change)]
    summary = RunSummary(
        seed=simulation.seed,
        preset=simulation.settings.preset,
        tick=simulation.tick,
        generation=simulation.generation,
        settings=_own_settings(simulation),
        interventions=first_in_words(by_hand, world),
        digest=simulation.digest(),
        is_short=length is not None and not simulation.is_over(length),
    )
    if summary.is_short:
        return summary, {}
    row, names = statistics_row(world), measure_names(simulation)
    summary.measures = {name: plain(row[name]) if math.isfinite(row[name]) else None for name in names}
    kinds = [kind for members in classified(world) for kind in _living_kinds(members)]
    summary.kinds = sorted(kinds, key=lambda kind: -kind.count)
    summary.trees = [_tree(members, world.tick) for members in classified(world)]
    if not (assays := choose_assays(type(world))):
        summary.verdict = Verdict()
    elif reading.with_test:
        simulation.paused_on = reading.paused_on.get(simulation.tick, simulation.paused_on)
        case = take_case(simulation, assays)
        summary.verdict = Verdict.model_validate(plain(verify_case(case, Workers(1))))
    return summary, names


def measure_names(simulation: Simulation) -> dict[str, str]:
    """The statistics that are charted, in words, by column."""
    row = statistics_row(simulation.world)
    return {column: name for column, name in line_names(simulation).items() if column in row}


def first_in_words(events: Sequence[Event], world: World[Any]) -> list[str]:
    return [
        f"{in_words(event, world)} at tick {event.tick:,}" for event in events[:_MOST_NAMED_INTERVENTIONS]
    ]


def tick_at(simulation: Simulation, length: Length) -> int:
    """The tick at which a run reached a length or, if it has not, its newest."""
    if length.ticks is not None:
        return min(length.ticks, simulation.tick)
    if length.total == 0:
        return 0
    stats = simulation.history.table("stats")
    reached = stats["tick"][stats.get("generation", np.empty(0)) >= length.total]
    return int(reached[0]) if len(reached) else simulation.tick


def _own_settings(simulation: Simulation) -> list[Setting]:
    settings = simulation.settings
    usual = flat_values(make_settings(settings.world_type, seed=0, preset=settings.preset).params)
    changes = [(tick, changed) for tick, changed in settings.schedule if tick <= simulation.tick]
    changes += [(event.tick, event.params) for event in simulation.events if isinstance(event, Change)]
    changed_at = {key: tick for tick, changed in sorted(changes, key=lambda one: one[0]) for key in changed}
    return [
        Setting(key=key, value=value, since=changed_at.get(key, 0))
        for key, value in flat_values(simulation.world.params).items()
        if value != usual[key] or changed_at.get(key)
    ]


def _living_kinds(members: Classified) -> list[Kind]:
    counts = {int(taxon): int(np.count_nonzero(members.taxon == taxon)) for taxon in members.taxa.living}
    return [Kind.model_validate(account(members, taxon) | {"count": n}) for taxon, n in counts.items() if n]


def _tree(members: Classified, tick: int) -> str:
    """As a document of its own, since the ids in two trees would clash in one page."""
    width, height = _TREE_SIZE
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {_TREE_STYLE}>'
        f"{tree_svg(members, tick, width, height)}</svg>"
    )
