"""A run's kinds, for `export taxa` and for its report."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa

from evolarium.engine.world import World
from evolarium.kinds import pictures
from evolarium.kinds.accounts import News, account, classified, news, require_classified
from evolarium.kinds.classified import Classified
from evolarium.kinds.hunts import watch_kills

TREE_SIZE = (900, 400)
_MOST_LISTED = 12
_TYPES = {
    **{"id": pa.int64(), "name": pa.string(), "parent": pa.int64()},
    **dict.fromkeys(("species", "role", "colour", "origin", "fate"), pa.string()),
    **dict.fromkeys(("first_tick", "last_tick", "count", "peak"), pa.int64()),
}


def taxa_table(world: World[Any], species: str | None) -> "pa.Table":
    rows = []
    for members in require_classified(world, species):
        for taxon in range(len(members.taxa)):
            row = account(members, taxon)
            row |= {f"gene_{name}": mean for name, mean in row.pop("genes").items()}
            rows.append(row | {f"share_{food}": share for food, share in row.pop("meals").items()})
    types = _TYPES | {name: pa.float64() for row in rows for name in row if name not in _TYPES}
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


class KindsSection(NamedTuple):
    species: str
    total: int
    tree: str
    living: list[tuple[dict[str, Any], str]]
    """The most numerous, each with its portrait."""
    kills: KillsTable | None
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
                news(members)[-_MOST_LISTED * 4 :],
            )
