"""Where the runs of a sweep begin if they replay a run from some of its ticks."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evolarium.engine.model.params import flat_values
from evolarium.errors import InputError, about, shorten
from evolarium.evidence.time_shift import MAX_DATES
from evolarium.limits import MAX_SEED, MAX_TICK
from evolarium.plugins.code_changes import short_hash
from evolarium.runs import replay
from evolarium.runs.folder.reader import simulation_of
from evolarium.runs.simulation import Simulation
from evolarium.runs.statistics import statistics_row
from evolarium.settings.conditions import Condition
from evolarium.settings.settings import Length, Settings, checked_schedule, whole_number
from evolarium.shell import expand_home
from evolarium.storage.archive import Archive


@dataclass(frozen=True)
class Moment:
    """The run at one tick. It travels to the workers, which may have no disk in common."""

    archive: Archive
    fingerprint: str
    """Of its state, its seed and what it still has scheduled."""
    seed: int
    statistics: Mapping[str, float]


@dataclass(frozen=True)
class Start:
    name: str
    """The run, as the sweep file gives it."""
    moments: Mapping[int, Moment]
    config: Mapping[str, Any]
    """What the run gives its replays, as the top of a sweep file would."""

    def description(self, until: Condition | None) -> dict[str, Any]:
        moments = self.moments.values()
        return {
            "ticks": list(self.moments),
            "states": [moment.fingerprint for moment in moments],
            "seeds": [moment.seed for moment in moments],
            "until_holds": [bool(until and until.holds(moment.statistics)) for moment in moments],
        }

    def require_room(self, length: Length) -> None:
        tick, moment = list(self.moments.items())[-1]
        if moment.statistics[length.unit.removesuffix("s")] >= length.total:
            raise InputError(
                f"A replay from tick {tick:,} has nothing to do with {length.unit} = {length.total:,}. "
                f"{length.unit} counts from the run's beginning, so raise it."
            )

    def require_possible(self, settings: Settings) -> None:
        if settings.preset or settings.genes:
            raise InputError(
                f"Replays go on from {self.name}, and take no {'preset' if settings.preset else 'genes'}. "
                "Set parameters that may change in mid-run instead."
            )
        latest = max(self.moments)
        if too_soon := [tick for tick, _ in settings.schedule if tick <= latest]:
            raise InputError(
                f"The change scheduled for tick {too_soon[0]:,} is too soon for replays from {latest:,}."
            )

    def replayed(self, tick: int, settings: Settings, changed: Collection[str]) -> Simulation:
        """The run at `tick`, going on as `settings` say. Of their parameters, it takes those `changed`."""
        simulation = Simulation.from_archive(self.moments[tick].archive)
        values = flat_values(settings.params)
        replay.diverge(simulation, {key: values[key] for key in sorted(changed)}, settings.seed)
        own = simulation.settings
        entries = [{"tick": at, "set": changes} for at, changes in (*own.schedule, *settings.schedule)]
        simulation.stop_when(None)  # The run's own condition may have held already.
        simulation.stop_when(settings.until)
        simulation.settings = replace(
            simulation.settings,
            length=settings.length,
            schedule=checked_schedule(own.params, entries),
            checkpoint_every=settings.checkpoint_every or own.checkpoint_every,
        )
        return simulation


def read_start(given: object, ticks: object, home: Path, *, with_past: bool) -> Start:
    """`given` is a run or a simulation. Its past goes along only where the replays are kept."""
    with about("start"):
        run = simulation_of(given if isinstance(given, Simulation) else _path(given, home))
    moments, last = {}, run
    for tick in _read_ticks(ticks, run.tick):
        last = replay.at(run, tick, threads=1) if with_past else replay.state_at(run, tick)
        moments[tick] = _moment(last, with_past)
    length = run.settings.length
    config = {
        "world": run.world.name,
        "params": last.params,
        length.unit: max(length.total, length.done(run.world)),
        "seed": (run.seed + 1) % MAX_SEED,  # With the run's own seed, a replay would be the run itself.
    }
    return Start(repr(run) if given is run else str(given), moments, config)


def _path(given: object, home: Path) -> Path:
    """From the sweep file's own folder, as a gene file is, or else as any command finds a run."""
    if not isinstance(given, str | Path) or not str(given).strip():
        raise InputError(f'Name a run in quotes, as in start = "first-run", not {shorten(given)}.')
    path = expand_home(str(given).strip().replace("\\", "/"))
    return home / path if (home / path).exists() else path


def _read_ticks(given: object, last: int) -> list[int]:
    if given is None:
        return [last]
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    ticks = sorted(whole_number("Each of start_ticks", tick, 0, MAX_TICK) for tick in listed)
    if not 0 < len(set(ticks)) == len(ticks) <= MAX_DATES:
        raise InputError(f"start_ticks takes from 1 to {MAX_DATES} different ticks, as in [0, 2000, 4000].")
    if ticks[-1] > last:
        raise InputError(f"start_ticks has {ticks[-1]:,}, which is past the run's end at tick {last:,}.")
    return ticks


def _moment(simulation: Simulation, with_past: bool) -> Moment:
    plain = simulation.settings.to_plain()
    still_to_come = [change for change in plain["schedule"] if change["tick"] > simulation.tick]
    seeds = [simulation.world.seed, simulation.seed]
    state = json.dumps([simulation.digest(), seeds, simulation.params, still_to_come])
    archive = simulation.to_archive() if with_past else simulation.snapshot()
    return Moment(archive.copy(), short_hash(state), simulation.seed, statistics_row(simulation.world))
