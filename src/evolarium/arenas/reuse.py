"""Arenas that are built and planned once, and wound back for each score."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any, ParamSpec, TypeVar

from evolarium.arrays import Array
from evolarium.engine.state import capture, restore
from evolarium.engine.world import World

Arguments = ParamSpec("Arguments")
Made = TypeVar("Made", bound=World[Any])


def reused(make: Callable[Arguments, Made]) -> Callable[Arguments, Made]:
    """`make`, except that the same arguments give the same world again, back in its first state.

    So a caller has to be done with the world before it asks again. Each thread has worlds of its own.
    """

    @lru_cache(maxsize=16)
    def first(thread: int, *arguments: Any, **named: Any) -> tuple[Made, dict[str, Array]]:
        world = make(*arguments, **named)
        return world, {name: values.copy() for name, values in capture(world).items()}

    def again(*arguments: Any, **named: Any) -> Made:
        world, state = first(threading.get_ident(), *arguments, **named)
        restore(world, state)
        world.take_logs()
        return world

    return again
