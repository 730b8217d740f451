"""A run's kinds, for `export taxa` and for its report."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

import pyarrow as pa

from evolarium.engine.world import World
from evolarium.errors import unknown
from evolarium.kinds import pictures
from evolarium.kinds.accounts import News, account, classified, mating_counts, news, require_classified
from evolarium.kinds.classified import Classified
from evolarium.kinds.hunts import watch_kills
from evolarium.sweeps.grid import CASE
from evolarium.sweeps.long_table import taxa_accounts
from evolarium.sweeps.results import Results

TREE_SIZE = (900, 400)
_MOST_LISTED = 12
_TYPES = {
    **{"id": pa.int64(), "name": pa.string(), "parent": pa.int64()},
    **dict.fromkeys(("species", "role", "colour", "origin", "fate"), pa.string()),
    "merged_into": pa.int64(),
    **dict.fromkeys(("first_tick", "last_tick", "count", "peak"), pa.int64()),
}


def taxa_table(world: World[Any], species: str | None) -> pa.Table:
    tracked = require_classified(world, species)
    return _table([account(members, taxon) for members in tracked for taxon in range(len(members.taxa))], {})


def sweep_taxa_table(results: Results, species: str | None) -> pa.Table:
    rows = list(taxa_accounts(results))
    if species is not None and species not in (known := dict.fromkeys(row["species"] for row in rows)):
        raise unknown("species with kinds", species, known)
    settings = [name for row in rows[:1] for name in takewhile(lambda name: name != "id", row)]
    types = {
        name: pa.string() if name == CASE else pa.array([row[name] for row in rows]).type for name in settings
    }
    return _table([row for row in rows if species in (None, row["species"])], types)


def _table(accounts: list[dict[str, Any]], leading: dict[str, pa.DataType]) -> pa.Table:
    rows = []
    for row in accounts:
        row |= {f"gene_{name}": mean for name, mean in row.pop("genes").items()}
        rows.append(row | {f"share_{food}": share for food, share in row.pop("meals").items()})
    known = leading | _TYPES
    types = known | {name: pa.float64() for row in rows for name in row if name not in known}
    return pa.Table.from_pylist(rows, pa.schema(types))


class KillsTable(NamedTuple):
    """Who kills whom in the `ticks` after the run's last."""

    ticks: int
    prey: list[str]
    rows: list[tuple[str, list[int]]]
    """Each killer, with its kills of each of `prey`."""


def kills_table(world: World[Any], members: Classified) -> KillsTable | None:
    """With the most kills first, both down and across."""
    ticks, counts = watch_kills(world, members)
    if not counts:
        return None
    killers = dict.fromkeys(killer for (killer, _), _ in counts.most_common())
    prey = dict.fromkeys(victim for (_, victim), _ in counts.most_common())
    rows = [(members.taxa.name(killer), [counts[killer, victim] for victim in prey]) for killer in killers]
    return KillsTable(ticks, [members.taxa.name(victim) for victim in prey], rows)


class MatingsTable(NamedTuple):
    """Who mated with whom in the `ticks` before the run's last."""

    ticks: int
    rows: list[tuple[str, list[int]]]
    """Each living kind, with its matings with each of them."""


def matings_table(world: World[Any], members: Classified) -> MatingsTable | None:
    if not (counts := mating_counts(members, world.tick)):
        return None
    return MatingsTable(
        counts.ticks, list(zip(map(members.taxa.name, counts.kinds), counts.table, strict=True))
    )


class KindsSection(NamedTuple):
    species: str
    total: int
    tree: str
    living: list[tuple[dict[str, Any], str]]
    """The most numerous, each with its portrait."""
    kills: KillsTable | None
    matings: MatingsTable | None
    news: list[News]
    """The latest."""


def kinds_sections(world: World[Any]) -> Iterator[KindsSection]:
    for members in classified(world):
        if len(taxa := members.taxa):
            living = sorted(taxa.living.tolist(), key=lambda taxon: -taxa.count[taxon])[:_MOST_LISTED]
            yield KindsSection(
                members.name,
                len(taxa),
                pictures.tree_svg(members, world.tick, *TREE_SIZE),
                [(account(members, taxon), pictures.portrait_svg(members, taxon)) for taxon in living],
                kills_table(world, members),
                matings_table(world, members),
                news(members)[-_MOST_LISTED * 4 :],
            )
