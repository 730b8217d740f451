"""Carries the teacher's experiments out: deals runs to pupils, and pools each as it reaches its length."""

import contextlib
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from evolarium.classroom import pooling
from evolarium.classroom.experiment import Assignment, Experiment
from evolarium.classroom.pupil_room import HISTORY_MB, PupilRoom
from evolarium.classroom.run_summary import first_in_words, tick_at
from evolarium.errors import EvolariumError, InputError
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import find_world
from evolarium.plugins.user_errors import describe
from evolarium.runs.folder.listing import MAX_NAME_LENGTH
from evolarium.runs.interventions import interventions
from evolarium.runs.simulation import Simulation
from evolarium.viewer.playback.session import Goal, Session


class Lesson:
    """Its methods belong to the scheduler's thread, and `later` brings a job there from any other."""

    def __init__(
        self,
        folder: Path,
        rooms: Mapping[int, PupilRoom],
        workers: Workers,
        later: Callable[[Callable[[], object]], Any],
    ) -> None:
        self.folder, self._rooms, self._workers, self._later = folder, rooms, workers, later
        self.experiments = Experiment.all_in(folder)
        self._compared: dict[int, tuple[object, dict[str, Any]]] = {}
        self._comparing: set[int] = set()
        self._pooler = ThreadPoolExecutor(1, thread_name_prefix="pooling")

    @property
    def current(self) -> Experiment | None:
        return next((experiment for experiment in self.experiments if not experiment.is_over), None)

    def resume(self) -> None:
        """Measure the runs that had ended when the server stopped."""
        for experiment in self.experiments:
            for assignment in experiment.assignments:
                if assignment.status == "measuring" and assignment.pupil in self._rooms:
                    self._measure(experiment, assignment)

    def close(self) -> None:
        self._pooler.shutdown(wait=False, cancel_futures=True)

    def begin(self, experiment: Experiment) -> None:
        self.end()
        experiment.save()
        self.experiments.append(experiment)

    def end(self) -> None:
        if experiment := self.current:
            experiment.is_over = True
            experiment.save()
            for room in self._rooms.values():
                _drop_goals(room)

    def reopen(self, experiment: Experiment) -> None:
        """In place of the one that is under way. Everyone has the assignment that they had."""
        if experiment.is_over:
            self.end()
            experiment.is_over = False
            experiment.save()
            for pupil, room in self._rooms.items():
                for session in room.runs.sessions.values():
                    self.set_goal(pupil, session)

    def assignment_of(self, pupil: int) -> Assignment | None:
        return self.current.latest_assignment(pupil) if self.current else None

    def forget(self, pupil: int) -> None:
        """A result stays, with no name. A run that was not finished goes to the next who is dealt one."""
        for experiment in self.experiments:
            for assignment in experiment.assignments:
                if assignment.pupil == pupil and not assignment.is_pooled:
                    experiment.start_again(assignment)
            for assignment in (*experiment.assignments, *experiment.set_aside):
                if assignment.pupil == pupil:
                    assignment.pupil = assignment.run = None
            experiment.save()

    def take_back(self, pupil: int) -> None:
        """An absent pupil's assignment goes to the next who is dealt one. Their run stays theirs."""
        experiment, assignment = self.current, self.assignment_of(pupil)
        if (
            experiment is None
            or assignment is None
            or assignment.is_pooled
            or assignment.status == "measuring"
        ):
            raise InputError("That pupil has no unfinished run to take back.")
        if self._rooms[pupil].tabs:
            raise InputError("That pupil is here, and would be dealt the same again.")
        _drop_goals(self._rooms[pupil])
        experiment.start_again(assignment)
        assignment.pupil = None
        experiment.save()

    def hand_out(self, pupil: int) -> None:
        """A new run on the pupil's screens: the same again if theirs has not counted, and else the next."""
        room, experiment, assignment = self._rooms[pupil], self.current, self.assignment_of(pupil)
        if experiment is None:
            raise InputError("There is no experiment just now.")
        if assignment and assignment.status == "measuring":
            raise InputError("Your last run is still being measured. Try again in a moment.")
        assignment = experiment.assign_to(pupil) if assignment is None or assignment.is_pooled else assignment
        experiment.start_again(assignment)
        name = f"{experiment.treatments[assignment.treatment].name}, seed {assignment.seed}"
        _drop_goals(room)
        try:
            run = partial(experiment.new_run, assignment, room.library.root, HISTORY_MB)
            session = room.open(lambda: (run(), f"Your run is {name}."))
            session.set_paused(True)
            session.keep_bookmark()
            assignment.run, assignment.given_events = session.key, len(session.run.simulation.events)
        finally:
            experiment.save()
        self.set_goal(pupil, session)
        room.rename(session.key, name[:MAX_NAME_LENGTH])
        for tab in room.tabs:
            room.show(tab, session)

    def set_goal(self, pupil: int, session: Session) -> None:
        """For a run that has just been opened, if it is the one that the pupil was dealt."""
        experiment, assignment = self.current, self.assignment_of(pupil)
        if experiment and assignment and assignment.run == session.key and assignment.end is None:
            session.goal = Goal(experiment.length, partial(self._arrive, experiment, assignment, session))

    def look_over(self, pupil: int) -> None:
        """Deal to a pupil who has come, and notice what has become of their run."""
        room, experiment, assignment = self._rooms[pupil], self.current, self.assignment_of(pupil)
        if experiment and assignment is None and room.tabs:
            try:
                self.hand_out(pupil)
            except EvolariumError as error:
                room.tabs.notify(str(error), is_error=True)
        elif experiment and assignment and assignment.status == "running":
            if (session := room.runs.sessions.get(assignment.run or "")) is None:
                return
            simulation = session.run.simulation
            if simulation.is_whole and simulation.is_over(experiment.length):  # While it was not under way.
                session.goal = None
                self._arrive(experiment, assignment, session)
            elif not assignment.interventions and (
                done := _interventions(assignment, simulation, simulation.tick)
            ):
                assignment.interventions = done
                experiment.save()

    def note_deletion(self, pupil: int, run: str) -> None:
        """Its id is free now, and whichever run takes that next must not be mistaken for it."""
        for experiment in self.experiments:
            for assignment in experiment.assignments:
                if (assignment.pupil, assignment.run) != (pupil, run):
                    continue
                if assignment.status == "measuring":
                    raise InputError("That run is being measured for the experiment. Try again in a moment.")
                if assignment.status == "running":
                    experiment.start_again(assignment)
                assignment.run = None
                experiment.save()

    def _arrive(self, experiment: Experiment, assignment: Assignment, session: Session) -> None:
        session.run.save()
        assignment.end = tick_at(session.run.simulation, experiment.length)
        assignment.interventions = _interventions(assignment, session.run.simulation, assignment.end)
        experiment.save()
        self._measure(experiment, assignment, session)

    def _measure(
        self, experiment: Experiment, assignment: Assignment, session: Session | None = None
    ) -> None:
        """From a copy where the run is open, so that nothing done to it from now on counts."""
        assert assignment.pupil and assignment.run and assignment.end is not None
        room, assigned = self._rooms[assignment.pupil], assignment.model_copy()
        copy = session.readers.copy(session.run, assignment.end) if session else None
        task = (
            find_world(experiment.world),
            copy.path if copy else room.library.root / assignment.run,
            assignment.end,
        )

        def measure() -> None:
            try:
                has_one_arena = pooling.sweep_folder(experiment).has_one_arena
                finished = next(self._workers.results(pooling.measure_run, [(*task, has_one_arena)]))[1]
                if not assigned.interventions:
                    pooling.pool(experiment, assigned, finished)
                news = {"measures": finished.measures, "digest": finished.data.digest}
            except Exception as error:
                news = {"failure": room.without_paths(str(describe(error)))}
            if session and copy:
                session.readers.discard(copy)
            self._later(partial(store, news))

        def store(news: dict[str, Any]) -> None:
            if assignment == assigned:  # Or the pupil has been removed meanwhile.
                for name, value in news.items():
                    setattr(assignment, name, value)
                experiment.save()

        self._pooler.submit(measure)

    def comparison(self, experiment: Experiment) -> tuple[dict[str, Any] | None, bool]:
        """The latest test, and whether it is of all the results so far. If not, another is on its way."""
        pooled = sum(assignment.is_pooled for assignment in experiment.assignments)
        subject = (
            experiment.measure,
            experiment.tested_measures,
            pooled,
            experiment.awaited > 0,
            experiment.is_over,
        )
        compared, result = self._compared.get(experiment.number, (None, None))
        if compared != subject and experiment.number not in self._comparing:
            self._comparing.add(experiment.number)
            with contextlib.suppress(RuntimeError):  # The server is stopping.
                self._pooler.submit(self._compare, experiment.model_copy(deep=True), subject)
        return result if result and result["measure"] == experiment.measure else None, compared == subject

    def _compare(self, experiment: Experiment, subject: object) -> None:
        try:
            result = pooling.compare_pooled(experiment, self._workers)
        except Exception as error:
            result = {"measure": experiment.measure, "comparisons": [], "notes": [str(describe(error))]}
        self._compared[experiment.number] = subject, result
        self._comparing.discard(experiment.number)


def _drop_goals(room: PupilRoom) -> None:
    """A run that was skipping to its end stops where it is."""
    for session in room.runs.sessions.values():
        if session.goal and session.target is not None:
            session.set_paused(True)
        session.goal = None


def _interventions(assignment: Assignment, simulation: Simulation, end: int) -> list[str]:
    """The pupil's first few, in words."""
    events = [event for event in interventions(simulation, assignment.given_events) if event.tick <= end]
    return first_in_words(events, simulation.world)
