"""Tells whether a user's world is still the one that made a sweep's results."""

import contextlib
import hashlib
import inspect
from typing import NamedTuple, Self

from evolarium.plugins.fingerprint import are_comparable, fingerprint, fingerprint_of_results
from evolarium.plugins.registry import WorldType, plugin_of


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
    return text and hashlib.sha256(text.encode()).hexdigest()[:16]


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
