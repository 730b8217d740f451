"""Tells whether a world is still the one that saved a checkpoint, or that made a sweep's results."""

import contextlib
import hashlib
import inspect
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, Self

from evolarium.plugins.fingerprint import are_comparable, fingerprint, fingerprint_of_results
from evolarium.plugins.registry import WorldType, plugin_of


def rules_of(world_type: WorldType) -> dict[str, Any]:
    """For a checkpoint's header."""
    rules = {"rules_version": world_type.rules_version, "code": fingerprint(world_type)}
    return rules | {"file_hash": text_hash(world_type)} if plugin_of(world_type) else rules


def was_edited(header: Mapping[str, Any], world_type: WorldType) -> bool:
    """Fingerprints cannot be compared after an upgrade, or with a published page. A file's text still can."""
    code, file_hash = header.get("code"), header.get("file_hash")
    if isinstance(code, str) and are_comparable(code, fingerprint(world_type)):
        return code != fingerprint(world_type)
    return bool(file_hash and plugin_of(world_type)) and file_hash != text_hash(world_type)


def change_of_rules(
    header: Mapping[str, Any], world_type: WorldType, saved: Collection[str], declared: Collection[str]
) -> str | None:
    """What to tell a person who opens it, if anything. `saved` and `declared` are names of state."""
    if (version := header["rules_version"]) != world_type.rules_version:
        return (
            f"This run was saved under version {version} of the rules of {world_type.name}. "
            f"It goes on under version {world_type.rules_version}."
        )
    lost = ", ".join(sorted(set(saved) - set(declared)))
    gained = ", ".join(sorted(set(declared) - set(saved)))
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
        f"The rules of {world_name} were changed at {'tick' if len(ticks) == 1 else 'ticks'} {listed} "
        "of this run, so its records are not all of one world."
    )


class WorldCode(NamedTuple):
    fingerprint: str | None
    text: str
    """A hash. It stands in where fingerprints cannot be compared, as after an upgrade."""

    @classmethod
    def of(cls, world_type: WorldType) -> Self:
        return cls(fingerprint_of_results(world_type), text_hash(world_type))

    def differs_from(self, other: "WorldCode") -> bool:
        if are_comparable(self.fingerprint, other.fingerprint):
            return self.fingerprint != other.fingerprint
        return self.text != other.text

    def may_differ_from(self, world_type: WorldType) -> bool:
        """The same text is no proof: it leaves out a script's constants, and whatever a file imports."""
        is_built_in = fingerprint(world_type) is None and not self.text
        return not is_built_in and not are_comparable(self.fingerprint, fingerprint_of_results(world_type))


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16] if text else ""


def text_hash(world_type: WorldType) -> str:
    """Of the text of a user's world. Empty for a built-in world, which has its rules version instead."""
    parts = []
    for owner in world_type.__mro__:
        if plugin := plugin_of(owner):
            parts.append(plugin.source)
        elif owner.__module__.partition(".")[0] not in ("evolarium", "typing", "builtins"):
            # A script or notebook holds more than its world, and Python finds no class's text in a notebook.
            for method in filter(inspect.isfunction, vars(owner).values()):
                with contextlib.suppress(OSError):
                    parts.append(inspect.getsource(method))
    return short_hash("".join(parts))
