"""What one room may take of the computer."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass

from evolarium.limits import MAX_POPULATION, MAX_POPULATION_BYTES, population_limits


@dataclass(frozen=True)
class Quota:
    """The defaults are for a person who has the computer to themselves."""

    tabs: int = 64
    population: tuple[int, int] = (MAX_POPULATION, MAX_POPULATION_BYTES)
    """The rows and bytes of any one."""
    upload_bytes: int = 2**30
    workers: int | None = None
    """At work for it at once. None is all."""
    frames_a_second: float = math.inf
    status_seconds: float = 0.1
    """Between reports of the tick and the populations, while nothing else happens."""
    weight: float = 1
    """Its claim on the scheduler's time beside other rooms', when there is not enough for all."""

    @property
    def is_shared(self) -> bool:
        """Whether other people's rooms run on the same computer."""
        return self.workers is not None

    @contextlib.contextmanager
    def in_force(self) -> Iterator[None]:
        """For whatever worlds this thread makes meanwhile."""
        before = population_limits.set(self.population)
        try:
            yield
        finally:
            population_limits.reset(before)


UNLIMITED = Quota()
