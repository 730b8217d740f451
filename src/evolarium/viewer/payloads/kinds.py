"""The tree of life, its latest news and one kind's card."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evolarium.engine.world import World
from evolarium.kinds import pictures
from evolarium.kinds.accounts import account, mating_counts, news, require_classified
from evolarium.kinds.classified import Classified
from evolarium.kinds.hunts import Kills
from evolarium.kinds.taxa import Origin
from evolarium.viewer.payloads.frames import CROWD, plain

KillWatcher = Callable[[Classified], Kills]


def describe_kinds(
    world: World[Any],
    species: str | None,
    size: list[int],
    taxon: int | None,
    safe: bool,
    kills_of: KillWatcher,
) -> dict[str, Any]:
    """Without a size there is no tree, and without a taxon no card."""
    members = require_classified(world, species)[0]
    card = None
    if taxon is not None and taxon < len(members.taxa):  # In the past, it may not have arisen yet.
        card = _card(kills_of, members, taxon, safe) | {"mates": _mates(members, taxon, world.tick)}
    return {
        "tree": pictures.tree_svg(members, world.tick, size[0], size[1], safe) if size else None,
        "news": next((one._asdict() for one in news(members)[-1:]), None),
        "kind": card,
    }


def _hunts(kills_of: KillWatcher, members: Classified, taxon: int) -> dict[str, Any]:
    def named(counts: list[tuple[int, int]]) -> list[dict[str, Any]]:
        return [{"id": one, "name": members.taxa.name(one), "kills": count} for one, count in counts]

    kills = kills_of(members)
    return {
        "ticks": kills.ticks,
        "prey": named(kills.prey_of(taxon)),
        "hunters": named(kills.hunters_of(taxon)),
    }


def _mates(members: Classified, taxon: int, tick: int) -> dict[str, Any] | None:
    counts = mating_counts(members, tick)
    if not counts or taxon not in counts.kinds:
        return None
    partners = [
        {"id": one, "name": members.taxa.name(one), "matings": count}
        for one, count in counts.partners_of(taxon)
    ]
    return {"ticks": counts.ticks, "partners": partners}


def _card(kills_of: KillWatcher, members: Classified, taxon: int, safe: bool) -> Any:
    taxa, card = members.taxa, account(members, taxon)
    heirs = np.flatnonzero((taxa.parent == taxon) & (taxa.origin == Origin.SUCCEEDED)).tolist()
    relatives = {"parent": card["parent"], "heir": next(iter(heirs), card["merged_into"])}
    meals = [(food, share) for food, share in card["meals"].items() if share and share >= 0.005]
    ids = np.sort(members.id[members.taxon == taxon])[::-1]
    return plain(
        card
        | {
            name: None if one is None else {"id": one, "name": taxa.name(one)}
            for name, one in relatives.items()
        }
        | {
            "colour": pictures.colour_of(members, taxon, safe),
            "portrait": pictures.portrait_svg(members, taxon, safe),
            "genes": list(card["genes"].items()),
            "meals": sorted(meals, key=lambda meal: -meal[1]),
            "hunts": _hunts(kills_of, members, taxon) if len(ids) else None,
            "count": len(ids),
            "members": ids[:CROWD],
        }
    )
