"""A run's past as the arrays of one `.evo` file, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.model.genome import Operator
from evolarium.engine.world import World
from evolarium.runs import pruning
from evolarium.runs.checkpoints import gene_pool_ids
from evolarium.runs.history import COLUMNS, History, counters
from evolarium.runs.pedigree import vital_records
from evolarium.runs.snapshot import Snapshot, unpack
from evolarium.storage.archive import Archive, DamagedError, section
from evolarium.storage.chunked_table import ChunkedTable, Columns, row_count, selected

_ANCESTORS = "ancestors/"


def with_history(now: Archive, history: History) -> Archive:
    anchor, births, deaths = vital_records(history, now)
    parts = [now, _part("", anchor, {"stats": history.table("stats"), "births": births, "deaths": deaths})]
    if anchor:
        parts += _ancestors_before(anchor, now, history)
    header = {key: value for part in parts for key, value in part.header.items()}
    arrays = {name: values for part in parts for name, values in part.arrays.items()}
    return Archive(header | {"history": True}, arrays)


def _part(prefix: str, anchor: Snapshot | None, tables: Mapping[str, Columns]) -> Archive:
    """Tables, and the state that they start from if that is not the run's start."""
    sections = {**tables, "anchor": anchor.archive.arrays if anchor else {}}
    arrays = {
        f"{prefix}{name}/{label}": values for name in sections for label, values in sections[name].items()
    }
    return Archive({f"{prefix}anchor": anchor.archive.header} if anchor else {}, arrays)


def _ancestors_before(anchor: Snapshot, now: Archive, history: History) -> list[Archive]:
    living = gene_pool_ids(now.arrays)
    # With the lines of those alive at the anchor, every tick since then has its ancestors too.
    ids = np.concatenate([living, gene_pool_ids(anchor.archive.arrays)])
    records = vital_records(history, now, ids, with_deaths=True)
    if records.anchor:
        records = vital_records(history, now, living, with_deaths=True)
    if records.anchor and records.anchor.world.tick >= anchor.world.tick:
        return []
    ends, tables = counters(anchor.world), {"births": records.births, "deaths": records.deaths}
    earlier = {
        name: selected(table, table[pruning.COUNTERS[name]] < ends[name]) for name, table in tables.items()
    }
    return [_part(_ANCESTORS, records.anchor, earlier)]


def take_history(history: History, world: World[Any], saved: Archive) -> None:
    """The counterpart of `with_history`, for the world that is in the file."""
    ends = counters(world)
    starts = _take_anchor(history, saved, "") | {"stats": 0}
    for name, table in history.tables.items():
        columns = section(saved.arrays, f"{name}/")
        _take_table(table, name, columns, COLUMNS[name], range(starts[name], ends[name]), world)
    for name, table in history.ancestors.tables.items():
        table.end = starts[name]
    if section(saved.arrays, _ANCESTORS):
        firsts = _take_anchor(history, saved, _ANCESTORS)
        for name, table in history.ancestors.tables.items():
            columns = section(saved.arrays, f"{_ANCESTORS}{name}/")
            _take_table(table, name, columns, pruning.COLUMNS[name], range(firsts[name], starts[name]), world)


def _take_anchor(history: History, saved: Archive, prefix: str) -> dict[str, int]:
    """Returns where the tables with this prefix start."""
    if (header := saved.header.get(f"{prefix}anchor")) is None:
        return dict.fromkeys(COLUMNS, 0)
    if not isinstance(header, dict):
        raise DamagedError("It is damaged: its oldest state is not a checkpoint.")
    anchor = Archive(header, section(saved.arrays, f"{prefix}anchor/"))
    oldest = unpack(anchor).world
    history.checkpoints[oldest.tick] = anchor
    return counters(oldest)


def _take_table(
    table: ChunkedTable, name: str, columns: Columns, labels: tuple[str, ...], span: range, world: World[Any]
) -> None:
    is_sound = _has_columns(columns, labels) and _fills(columns, table.counter, span)
    if not is_sound or (name == "births" and not _could_be_born(columns, len(world.species))):
        raise DamagedError(f"It is damaged: its {name} do not fit its world.")
    table.end = span.start
    table.append(columns, span.stop)


def _has_columns(columns: Columns, labels: tuple[str, ...]) -> bool:
    needed = [columns.get(label) for label in labels]
    if any(values is None or values.dtype != np.int64 or values.ndim != 1 for values in needed):
        return False
    return len({values.shape for values in columns.values()}) == 1


def _fills(columns: Columns, counter: str | None, span: range) -> bool:
    if counter is None:
        return row_count(columns) == span.stop - span.start
    counts = np.concatenate([[span.start - 1], columns[counter], [span.stop]])
    return bool((counts[1:] > counts[:-1]).all())


def _could_be_born(births: Columns, species: int) -> bool:
    """Kernels walk the pedigree and check no bounds."""

    def is_within(label: str, low: int, limit: int | Array) -> bool:
        return bool(((births[label] >= low) & (births[label] < limit)).all())

    return (
        is_within("species", 0, species)
        and is_within("operator", 0, len(Operator))
        and all(is_within(label, -1, births["id"]) for label in ("parent", "other_parent"))
    )
