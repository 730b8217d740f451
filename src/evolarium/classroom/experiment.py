"""An experiment: what the teacher asks for, and which seed and treatment each pupil has been dealt.

Its folder holds `experiment.json`, and in `sweep/` the results as a sweep keeps them.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError

from evolarium.engine.model.params import Value, flat_values, read_changes
from evolarium.engine.world import title_of
from evolarium.errors import InputError, about, shorten
from evolarium.limits import MAX_SEED, MAX_TICK
from evolarium.plugins.registry import find_world
from evolarium.runs.folder.creating import new_folder
from evolarium.runs.folder.listing import checked_name
from evolarium.runs.folder.reader import load
from evolarium.runs.folder.writer import Run, branch
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import Length, Settings, make_settings, whole_number
from evolarium.storage.archive import write_archive
from evolarium.storage.files import write_text
from evolarium.storage.reading import read_text
from evolarium.sweeps.grid import Grid, RunId
from evolarium.sweeps.plan import SweepPlan

MOST_TREATMENTS = 6
MOST_ASSIGNMENTS = 1000
_FILE = "experiment.json"

Status = Literal["waiting", "running", "measuring", "done", "failed", "unfinished"]


def typed_number(name: str, given: str | int, low: int, high: int) -> int:
    """The board writes a thousand as 1,000, so here that can mean nothing else."""
    text = str(given).strip()
    return whole_number(
        name, text.replace(",", "") if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text) else given, low, high
    )


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Treatment(_Strict):
    name: str
    changes: dict[str, Value] = {}


class Design(_Strict):
    """As the board's form sends it. It starts from a world, or from one of the teacher's runs."""

    world: str = ""
    preset: str | None = None
    run: str | None = None
    length: str | int
    """In generations where the world has them, and else in ticks."""
    first_seed: str | int = 1
    treatments: Annotated[list[Treatment], Field(max_length=MOST_TREATMENTS)]
    measure: str


class Assignment(_Strict):
    treatment: int
    seed: int
    pupil: int | None = None
    """None once that pupil has left the class, or the teacher has taken it back."""
    turn: int = 0
    """Rises in the order of dealing. Version 1 did not keep it."""
    is_set_aside: bool = False
    run: str | None = None
    """Its id in the pupil's library."""
    given_events: int = 0
    """Those that the run was dealt with. Any more are the pupil's."""
    end: int | None = None
    """The tick at which it reached the experiment's length."""
    interventions: list[str] = []
    measures: dict[str, int | float | None] | None = None
    digest: str | None = None
    failure: str | None = None

    @property
    def is_pooled(self) -> bool:
        return self.measures is not None and not self.interventions

    @property
    def status(self) -> Status:
        if self.failure or self.measures is not None:
            return "failed" if self.failure else "done"
        return "measuring" if self.end is not None else "running" if self.run else "waiting"


class Experiment(_Strict):
    version: Literal[1, 2] = 2
    number: int
    world: str
    title: str
    preset: str | None
    params: dict[str, Value]
    """What the treatments share."""
    saved_run: str | None
    """The name of the run that it starts from, whose state is in `start.evo`."""
    unit: Literal["ticks", "generations"]
    start: int
    end: int
    first_seed: int
    treatments: list[Treatment]
    measure: str
    measures_tried: list[str] = []
    """Those that have been on show since results began to come in, if several have. The first was planned."""
    is_over: bool = False
    assignments: list[Assignment] = Field(default=[], alias="deals")
    set_aside: list[Assignment] = []
    """Tries that were interfered with or failed, and whose assignment has been started again."""
    _folder: Path = PrivateAttr()

    @classmethod
    def of(cls, design: Design, saved: tuple[str, Simulation] | None, parent: Path, number: int) -> Self:
        """Checked, but not yet stored."""
        name, simulation = saved or (None, None)
        base = (
            simulation.settings
            if simulation
            else make_settings(find_world(design.world), preset=design.preset)
        )
        params = simulation.world.params if simulation else base.params
        is_generational = base.world_type.default_generations is not None
        start = 0 if not simulation else simulation.world.generation if is_generational else simulation.tick
        experiment = cls(
            number=number,
            world=base.world_type.name,
            title=title_of(base.world_type),
            preset=base.preset,
            params=flat_values(params),
            saved_run=name,
            unit="generations" if is_generational else "ticks",
            start=start,
            end=start + typed_number("The length", design.length, 1, MAX_TICK - start),
            first_seed=typed_number("The first seed", design.first_seed, 0, MAX_SEED - MOST_ASSIGNMENTS),
            treatments=[],
            measure=design.measure,
        )
        experiment._folder = parent / str(number)
        if len(design.treatments) < 2:
            raise InputError("An experiment needs two or more treatments.")
        for treatment in design.treatments:
            label = checked_name(treatment.name)
            with about(f"The treatment {shorten(label)}"):
                changes = read_changes(params, treatment.changes, live=simulation is not None)
                params.changed(changes)
            changes = {key: value for key, value in changes.items() if value != experiment.params[key]}
            for other in experiment.treatments:
                if other.name.casefold() == label.casefold():
                    raise InputError(
                        f"Two treatments are named {shorten(label)}. Give each a name of its own."
                    )
                if other.changes == changes:
                    raise InputError(f"{other.name} and {label} have the same settings. Change one of them.")
            experiment.treatments.append(Treatment(name=label, changes=changes))
        return experiment

    @classmethod
    def all_in(cls, parent: Path) -> list[Self]:
        found = []
        for file in parent.glob(f"*/{_FILE}"):
            try:
                found.append(cls.model_validate_json(read_text(file)))
            except ValidationError:
                raise InputError(
                    f"{file} is damaged, or was written by a newer Evolarium. Restore it, or move it away."
                ) from None
            found[-1]._folder, found[-1].version = file.parent, 2
        return sorted(found, key=lambda experiment: experiment.number)

    @property
    def folder(self) -> Path:
        return self._folder

    @property
    def length(self) -> Length:
        return Length(**{self.unit: self.end})

    @property
    def awaited(self) -> int:
        """The runs that may yet count. A test before they are in would let a class stop on a lucky result."""
        return sum(
            assignment.pupil is not None
            and not assignment.interventions
            and self.status_of(assignment) in ("waiting", "running", "measuring")
            for assignment in self.assignments
        )

    def choose_measure(self, measure: str) -> None:
        if measure != self.measure and any(assignment.is_pooled for assignment in self.assignments):
            self.measures_tried = list(dict.fromkeys([*self.measures_tried, self.measure, measure]))
        self.measure = measure
        self.save()

    @property
    def tested_measures(self) -> list[str]:
        """The planned one stands alone. Any other is corrected for all that have been tried."""
        return self.measures_tried if self.measure in self.measures_tried[1:] else [self.measure]

    def save(self) -> None:
        write_text(self._folder / _FILE, self.model_dump_json(indent=1, by_alias=True) + "\n")

    def keep_start(self, simulation: Simulation) -> None:
        """Without its past, which every pupil would otherwise get a copy of."""
        write_archive(self._folder / "start.evo", simulation.snapshot())

    def settings(self, changes: dict[str, Value], seed: int) -> Settings:
        settings = make_settings(
            find_world(self.world), seed=seed, preset=self.preset, params=self.params | changes
        )
        return replace(settings, length=self.length)

    def plan(self) -> SweepPlan:
        seeds = list(dict.fromkeys([self.first_seed, *(assignment.seed for assignment in self.assignments)]))
        cases = {
            treatment.name: self.settings(treatment.changes, self.first_seed) for treatment in self.treatments
        }
        return SweepPlan(
            self.settings({}, self.first_seed), cases, Grid(list(cases), {}, seeds), keep_runs=False
        )

    def latest_assignment(self, pupil: int) -> Assignment | None:
        own = [assignment for assignment in reversed(self.assignments) if assignment.pupil == pupil]
        return max(own, key=lambda assignment: (assignment.turn, not assignment.is_pooled), default=None)

    def status_of(self, assignment: Assignment) -> Status:
        if assignment.is_set_aside:
            return assignment.status if assignment.status in ("done", "failed") else "unfinished"
        return (
            "unfinished"
            if self.is_over and assignment.status in ("waiting", "running")
            else assignment.status
        )

    def start_again(self, assignment: Assignment) -> None:
        """A try that went wrong stays on record."""
        if (assignment.interventions or assignment.failure) and len(self.set_aside) < MOST_ASSIGNMENTS:
            self.set_aside.append(assignment.model_copy(update={"is_set_aside": True, "run": None}))
        for name, field in Assignment.model_fields.items():
            if name not in ("treatment", "seed", "pupil", "turn"):
                setattr(assignment, name, field.get_default(call_default_factory=True))

    def assign_to(self, pupil: int) -> Assignment:
        """Seed by seed, so that pairs are complete as early as can be."""
        assignment = next((one for one in self.assignments if one.pupil is None and not one.is_pooled), None)
        if assignment is None:
            if len(self.assignments) >= MOST_ASSIGNMENTS:
                raise InputError("This experiment has all the runs that it can take.")
            turn, treatment = divmod(len(self.assignments), len(self.treatments))
            self.assignments.append(
                assignment := Assignment(treatment=treatment, seed=self.first_seed + turn)
            )
        assignment.pupil, assignment.turn = pupil, 1 + max(one.turn for one in self.assignments)
        return assignment

    def new_run(self, assignment: Assignment, root: Path, history_mb: int) -> Run:
        changes = self.treatments[assignment.treatment].changes
        if self.saved_run is None:
            simulation = Simulation.start(
                replace(self.settings(changes, assignment.seed), history_mb=history_mb), 1
            )
            return Run.create(simulation, new_folder(simulation, root))
        simulation = load(self._folder / "start.evo", threads=1)
        simulation.settings = replace(simulation.settings, history_mb=history_mb, until=None)
        parent = Path(f"the start of experiment {self.number}")
        return branch(simulation, parent, new_folder(simulation, root), changes, assignment.seed)


def run_id(assignment: Assignment) -> RunId:
    return RunId(assignment.treatment, assignment.seed)
