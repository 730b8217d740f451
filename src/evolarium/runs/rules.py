"""Tells whether a checkpoint was saved under other rules than its world has now."""

from collections.abc import Collection, Mapping
from typing import Any

from evolarium.plugins.fingerprint import differ, fingerprint
from evolarium.plugins.registry import WorldType


def rules_of(world_type: WorldType) -> dict[str, Any]:
    """For a checkpoint's header."""
    return {"rules_version": world_type.rules_version, "code": fingerprint(world_type)}


def was_edited(header: Mapping[str, Any], world_type: WorldType) -> bool:
    code = header.get("code")
    return isinstance(code, str) and differ(code, fingerprint(world_type))


def change_of_rules(
    header: Mapping[str, Any], world_type: WorldType, saved: Collection[str], declared: Collection[str]
) -> str | None:
    """What to tell a person who opens it, if anything. `saved` and `declared` are names of state."""
    if (version := header["rules_version"]) != world_type.rules_version:
        return (
            f"This run was saved under version {version} of the rules of {world_type.name}. "
            f"It goes on under version {world_type.rules_version}."
        )
    lost, gained = (
        ", ".join(sorted({*one} - {*other})) for one, other in ((saved, declared), (declared, saved))
    )
    if not lost and not was_edited(header, world_type):
        return None
    return (
        f"The code of {world_type.name} has changed since this run was saved at tick {header['tick']:,}. "
        "Whatever is run from there on follows the new rules."
        + (f" Saved but no longer declared, and so left out: {lost}." if lost else "")
        + (f" Declared but not saved, and so at the default: {gained}." if gained else "")
    )


def mixed_rules(world_name: str, ticks: Collection[int]) -> str:
    """For a run whose rules changed at these ticks."""
    listed = " and ".join(f"{tick:,}" for tick in ticks)
    return (
        f"The rules of {world_name} were changed at tick{'s' * (len(ticks) > 1)} {listed} of this run, "
        "so its records are not all of one world."
    )
