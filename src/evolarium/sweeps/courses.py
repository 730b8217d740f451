"""What a sweep keeps of every run: its statistics over time, and samples of its last genomes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from evolarium.arrays import Array
from evolarium.engine.world import World
from evolarium.runs.statistics import as_columns
from evolarium.storage.archive import Archive, DamagedError, read_archive, section, write_archive

MOST_ROWS = 500


class Course(NamedTuple):
    digest: str
    stats: Mapping[str, Array]
    samples: Mapping[str, Array]
    """The genomes that each assay scores, by the name of its score. An extinct species has none."""
    residents: Mapping[str, Array]
    """A few genomes of each living species, for arenas that hold another species."""

    def write(self, path: Path) -> None:
        parts = {"stats": self.stats, "samples": self.samples, "residents": self.residents}
        arrays = {f"{part}/{name}": values for part in parts for name, values in parts[part].items()}
        # Syncing would slow short runs by a tenth, and a course that a power cut takes can be made anew.
        write_archive(path, Archive({"digest": self.digest}, arrays), durable=False)


def read_course(path: Path, digest: str) -> Course:
    archive = read_archive(path)
    if archive.header.get("digest") != digest:
        raise DamagedError(f"{path} belongs to another run.")
    return Course(digest, *(section(archive.arrays, f"{part}/") for part in Course._fields[1:]))


class Thinning:
    """Keeps evenly spaced rows of a run whose length is not known beforehand.

    The spacing is a power of two, so that runs of different lengths have rows at the same ticks.
    """

    def __init__(self, world: World[Any]) -> None:
        is_generational = world.default_generations is not None
        self._clock, self._spacing = ("generation", 1) if is_generational else ("tick", world.sample_every)
        self._rows: list[dict[str, float]] = []

    def add(self, row: dict[str, float]) -> None:
        if row[self._clock] % self._spacing == 0:
            self._rows.append(row)
        while len(self._rows) >= MOST_ROWS:
            self._spacing *= 2
            self._rows = [row for row in self._rows if row[self._clock] % self._spacing == 0]

    def columns(self, last: dict[str, float]) -> dict[str, Array]:
        rows = [*(row for row in self._rows if row["tick"] < last["tick"]), last]
        return as_columns(rows)
