"""Which of a world's methods a subclass may override, and whether it has."""

from collections.abc import Iterator
from typing import Any


def is_variant(world: Any, *rules: str) -> bool:
    """Whether a world, or its class, has other `rules` of these names than the world that it comes from.

    An arena asks this before it takes a short cut that holds only for the original rules.
    """
    world_type = world if isinstance(world, type) else type(world)
    if world is not world_type and any(rule in vars(world) for rule in rules):  # By `replace`.
        return True
    authors = [base for base in world_type.__mro__ if not base.__module__.startswith("evolarium.engine.")]
    return any(sum(rule in vars(base) for base in authors) > 1 for rule in rules)


def is_replaced(world: object, name: str, rules: type) -> bool:
    """Whether a world has another method of this name than the class `rules` has."""
    return name in vars(world) or getattr(type(world), name) is not getattr(rules, name)


def is_final(method: object) -> bool:
    """Whether it is marked with `typing.final`."""
    return getattr(method, "__final__", False) is True


def forbidden_overrides(world_type: type) -> Iterator[str]:
    """A message for each final method that a world overrides. Compiled ticks and arenas would skip those."""
    for base in world_type.__mro__[1:]:
        for name, method in vars(base).items():
            own = getattr(world_type, name) if is_final(method) else None
            if callable(own) and own is not method:
                yield (
                    f"{world_type.__name__} overrides `{name}`, which is final. Put the change in `step` or "
                    f'in a rule that the manual offers under "Changing a rule", or rename your `{name}`.'
                )
