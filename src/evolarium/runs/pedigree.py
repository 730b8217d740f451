"""Reads a pedigree out of a run's history, as far back as that has no gap."""

import contextlib
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.ancestors import AncestorSearch, is_among, named_in, youngest_lacking
from evolarium.ancestry.pedigree import Pedigree, imported_genomes
from evolarium.arrays import Array
from evolarium.engine.model.params import Params
from evolarium.engine.state import digest
from evolarium.engine.world import World
from evolarium.errors import InputError
from evolarium.runs.events import Change, Event, Reseed
from evolarium.runs.history import VITAL_TABLES, History, counters, logged_rows, no_rows
from evolarium.runs.pruning import numbered
from evolarium.runs.snapshot import Snapshot, unpack
from evolarium.settings.settings import Settings
from evolarium.storage.archive import Archive
from evolarium.storage.chunked_table import Columns, joined, selected


class VitalRecords(NamedTuple):
    """Births and deaths since `anchor` or, with none, since the start."""

    anchor: Snapshot | None
    births: Columns
    deaths: Columns


def as_pedigree(
    records: VitalRecords, world: World[Any], settings: Settings, events: Sequence[Event]
) -> Pedigree:
    anchor = records.anchor
    oldest = anchor.world.species if anchor else {}
    return Pedigree(
        births=records.births,
        deaths=records.deaths,
        epochs=_epochs(settings, events, world.tick),
        imported=imported_genomes(world),
        start_tick=anchor.world.tick if anchor else 0,
        roots={name: members.gene_pool() for name, members in oldest.items()},
        extinct_at_start=[name for name, members in oldest.items() if not members],
        reseeds=[
            (event.first_id, event.seed)
            for event in events
            if isinstance(event, Reseed) and event.first_id is not None
        ],
    )


def _epochs(settings: Settings, events: Sequence[Event], now: int) -> list[tuple[int, Params]]:
    """The parameters in force from each tick at which they changed."""
    scheduled = [(tick, changes) for tick, changes in settings.schedule if tick <= now]
    by_hand = [(event.tick, event.params) for event in events if isinstance(event, Change)]
    epochs = [(0, settings.params)]
    for tick, changes in sorted(scheduled + by_hand, key=lambda change: change[0]):
        with contextlib.suppress(InputError):  # Then the world left it out too.
            epochs.append((tick, epochs[-1][1].changed(changes)))
    return epochs


def vital_records(
    history: History,
    now: Archive,
    ancestors_of: Array | None = None,
    most_lives: int | None = None,
    *,
    with_deaths: bool = False,
) -> VitalRecords:
    """As far back as the record has no gap. `now` is the world's present state, the last resort."""
    while True:
        history.follow_writer()
        known = history.whole_from(), history.ancestors.reach()
        if ancestors_of is None:
            records = _everybody(history, now, most_lives)
        else:
            records = _lines(history, now, ancestors_of, with_deaths)
        if known == (history.whole_from(), history.ancestors.reach()):  # Or reading came upon a damaged file.
            break
    if records.anchor and records.anchor.world.tick == 0:
        return _with_founders(records.anchor, records.births, records.deaths)
    return records


def _everybody(history: History, now: Archive, most_lives: int | None) -> VitalRecords:
    starts = history.whole_from()
    if most_lives is not None:
        starts["deaths"] = max(starts["deaths"], counters(history.world)["deaths"] - most_lives)
    anchor = _anchor(history, starts, now) if any(starts.values()) else None
    since = counters(anchor.world) if anchor else starts
    return VitalRecords(anchor, *(history.table(name, since[name]) for name in VITAL_TABLES))


def _lines(history: History, now: Archive, ids: Array, with_deaths: bool) -> VitalRecords:
    starts = history.ancestors.reach() | ({} if with_deaths else {"deaths": 0})
    while True:
        anchor = _anchor(history, starts, now) if any(starts.values()) else None
        since, search = counters(anchor.world) if anchor else starts, AncestorSearch(ids)
        parts = chain(
            history.parts("births", since["births"], newest_first=True),
            history.ancestors.tables["births"].parts(since["births"], newest_first=True),
        )
        newest_first = [selected(part, search.among(part)) for part in parts]
        births = joined([no_rows("births"), *reversed(newest_first)])
        lacking = youngest_lacking(births, ids[ids < history.world.next_id])
        if lacking < since["births"]:
            break
        starts["births"] = lacking + 1  # At an earlier tick, some of whose lines have since died out.
    deaths = _deaths_of(history, births, ids, since["deaths"]) if with_deaths else no_rows("deaths")
    return VitalRecords(anchor, births, deaths)


def _deaths_of(history: History, births: Columns, ids: Array, since: int) -> Columns:
    named = np.union1d(named_in([births]), ids)
    first = max(since, history.tables["deaths"].whole_from)
    parts = chain(
        numbered([no_rows("deaths")], 0),
        history.ancestors.tables["deaths"].parts(since),
        numbered(history.parts("deaths", first), first),
    )
    return joined([selected(part, is_among(part["id"], named)) for part in parts])


def _anchor(history: History, starts: Mapping[str, int], now: Archive) -> Snapshot:
    for tick in sorted(history.checkpoints):
        try:
            snapshot = unpack(history.checkpoints.read(tick), 1, type(history.world))
        except InputError:
            continue
        is_whole = all(counters(snapshot.world)[name] >= start for name, start in starts.items())
        if is_whole and (tick or _founding(snapshot)):
            return snapshot
    return unpack(now, 1, type(history.world))


def _founding(start: Snapshot) -> World[Any] | None:
    """The world of a checkpoint at tick 0, made again for its logs. None if it comes out otherwise."""
    settings = start.settings
    world = settings.world_type(settings.params, settings.seed).start(settings.genes)
    with contextlib.suppress(InputError):
        for _, changes in (change for change in settings.schedule if change.tick == 0):
            world.change(changes)
        for event in start.events:
            event.apply(world)
    return world if digest(world) == digest(start.world) else None


def _with_founders(start: Snapshot, births: Columns, deaths: Columns) -> VitalRecords:
    """A pedigree that lacks only tick 0 is as good as whole."""
    if (world := _founding(start)) is None:
        return VitalRecords(start, births, deaths)
    first_deaths = next(numbered([logged_rows(world, "deaths")], 0))
    return VitalRecords(
        None,
        joined([logged_rows(world, "births"), births]),
        joined([{label: first_deaths[label] for label in deaths}, deaths]),
    )
