"""What a sweep's folder holds so far."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa

from evolarium.arrays import Array
from evolarium.errors import InputError
from evolarium.sweeps.folder import RunData, SweepFolder
from evolarium.sweeps.grid import CASE, Grid, RunId

_TEXTS = ("status", "reason", "digest")
HAPPENED = "happened"
"""The column of a sweep of replays that is 1 where its `until` held, and else 0."""


def free_name(name: str, taken: Collection[str], prefix: str) -> str:
    while name in taken:
        name = prefix + name
    return name


class Results:
    """Its arrays have a row for each setting and a column for each seed."""

    def __init__(self, folder: SweepFolder) -> None:
        self.folder, self.description = folder, folder.read_description()
        self.grid = Grid.of(self.description)
        shape = (self.grid.settings, len(self.grid.seeds))
        self._seed_places = {seed: place for place, seed in enumerate(self.grid.seeds)}
        self.texts = {name: np.full(shape, None) for name in (*_TEXTS, "stopped_by")}
        self.has_data = np.zeros(shape, bool)
        measures: dict[str, Array] = {}
        fractional = set()
        for entry in folder.entries():
            if entry["seed"] not in self._seed_places:  # Seeds have been added since the plan was read.
                continue
            at = entry["setting"], self._seed_places[entry["seed"]]
            for name, column in self.texts.items():
                column[at] = entry.get(name)
            self.has_data[at] = entry.get("course", False)
            measures |= {name: np.full(shape, np.nan) for name in entry["measures"] if name not in measures}
            for name, column in measures.items():
                column[at] = entry["measures"].get(name)
            fractional |= {name for name, value in entry["measures"].items() if not isinstance(value, int)}
        self.finished, self.ok = self.texts["status"].astype(bool), self.texts["status"] == "ok"
        self.key_columns: dict[str, str] = {}
        """The column of `case` and of each varied key."""
        taken = {"seed", *_TEXTS}
        for key in self.grid.axes:
            self.key_columns[key] = free_name(key, {*taken, *self.key_columns.values()}, "param_")
        taken |= {*self.key_columns.values()}
        self.measures: dict[str, Array] = {}
        """The statistics and scores at the end, by their columns. NaN where there is none."""
        self._whole = set()
        if self.counts_outcomes:
            self.measures[HAPPENED] = np.where(self.ok, self.texts["stopped_by"] == "until", np.nan)
            self._whole.add(HAPPENED)
        for name, values in measures.items():
            column_name = free_name(name, {*taken, *self.measures}, "final_")
            self.measures[column_name] = values
            if name not in fractional:
                self._whole.add(column_name)
        scores = self.description["scores"]
        self.statistics = {name: name not in fractional for name in measures if name not in scores}
        """The names that a run's time series has, each with whether it holds whole numbers."""

    @property
    def counts_outcomes(self) -> bool:
        return "start" in self.description and "until" in self.description

    @property
    def species(self) -> list[str]:
        return [name for name in self.measures if f"{name}_rescues" in self.measures]

    @property
    def stopped_early(self) -> Array:
        return self.texts["stopped_by"].astype(bool)

    def extinct(self, species: str) -> Array:
        """Where there are none at the end, and there once were some."""
        return (self.measures[species] == 0) & (self.measures[f"{species}_deaths"] > 0)  # type: ignore[no-any-return]

    def runs(self, mask: Array) -> list[RunId]:
        """In the order of the table."""
        return [RunId(int(setting), self.grid.seeds[place]) for setting, place in np.argwhere(mask)]

    def place(self, run: RunId) -> tuple[int, int]:
        return run.setting, self._seed_places[run.seed]

    def require_some(self) -> None:
        if not self.finished.any():
            raise InputError(
                f"No run in {self.folder.path} has finished. Give `evolarium sweep` its command again."
            )

    def data(self, run: RunId) -> RunData:
        file = self.folder.data_file(run)
        try:
            return RunData.read(file, self.texts["digest"][self.place(run)])
        except InputError as error:
            first_step = "Delete it, and give" if file.exists() else "Give"
            raise InputError(
                f"{error} {first_step} `evolarium sweep` its command again to make that run anew."
            ) from None

    def table(self) -> pa.Table:
        """A row for each finished run, in the order of the grid."""
        grid, rows = self.grid, self.finished
        settings, places_of_seeds = rows.nonzero()
        columns = {"seed": pa.array(grid.seeds).take(places_of_seeds)}
        positions = np.unravel_index(settings, grid.shape) if grid.shape else ()
        for (key, values), position in zip(grid.axes.items(), positions, strict=True):
            columns[self.key_columns[key]] = pa.array(values).take(position)
        columns |= {name: pa.array(self.texts[name][rows], pa.string()) for name in _TEXTS}
        for name, measured in self.measures.items():
            numbers = pa.array(measured[rows], mask=np.isnan(measured[rows]))
            columns[name] = numbers.cast(pa.int64()) if name in self._whole else numbers
        last: dict[str, Any] = {} if grid.cases else {CASE: [None] * len(places_of_seeds)}
        last["stopped_by"] = self.texts["stopped_by"][rows]
        if (self.folder.path / "runs").is_dir():
            folders = (self.folder.run_dir(grid, run) for run in self.runs(rows))
            last["run_dir"] = [f"runs/{path.name}" if path.is_dir() else None for path in folders]
        for name, texts in last.items():
            columns[free_name(name, columns, "sweep_")] = pa.array(texts, pa.string())
        return pa.table(columns)
