"""Carries the teacher's experiments out: deals runs to pupils, and pools each as it reaches its length."""

import contextlib
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from evolarium.classroom import pooling
from evolarium.classroom.experiment import Deal, Experiment
from evolarium.classroom.pupil_room import HISTORY_MB, PupilRoom
from evolarium.classroom.run_summary import MOST_NAMED_INTERVENTIONS, tick_at
from evolarium.errors import EvolariumError, InputError
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import find_world
from evolarium.plugins.user_errors import describe
from evolarium.runs.interventions import interventions
from evolarium.runs.listing import MAX_NAME_LENGTH
from evolarium.runs.simulation import Simulation
from evolarium.viewer.marks import in_words
from evolarium.viewer.session import Goal, Session


class Lesson:
    """Its methods belong to the laboratory's thread, and `later` brings a job there from any other."""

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
            for deal in experiment.deals:
                if deal.status == "measuring" and deal.pupil in self._rooms:
                    self._measure(experiment, deal)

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
        """In place of the one that is under way. Everyone has the deal that they had."""
        if experiment.is_over:
            self.end()
            experiment.is_over = False
            experiment.save()
            for pupil, room in self._rooms.items():
                for session in room.sessions.values():
                    self.set_goal(pupil, session)

    def deal_of(self, pupil: int) -> Deal | None:
        return self.current.latest_deal(pupil) if self.current else None

    def forget(self, pupil: int) -> None:
        """A result stays, with no name. A run that was not finished goes to the next who is dealt one."""
        for experiment in self.experiments:
            for deal in experiment.deals:
                if deal.pupil == pupil and not deal.is_pooled:
                    experiment.start_again(deal)
            for deal in (*experiment.deals, *experiment.set_aside):
                if deal.pupil == pupil:
                    deal.pupil = deal.run = None
            experiment.save()

    def take_back(self, pupil: int) -> None:
        """An absent pupil's deal goes to the next who is dealt one. Their run stays theirs."""
        experiment, deal = self.current, self.deal_of(pupil)
        if experiment is None or deal is None or deal.is_pooled or deal.status == "measuring":
            raise InputError("That pupil has no unfinished run to take back.")
        if self._rooms[pupil].tabs:
            raise InputError("That pupil is here, and would be dealt the same again.")
        _drop_goals(self._rooms[pupil])
        experiment.start_again(deal)
        deal.pupil = None
        experiment.save()

    def hand_out(self, pupil: int) -> None:
        """A new run on the pupil's screens: the same again if theirs has not counted, and else the next."""
        room, experiment, deal = self._rooms[pupil], self.current, self.deal_of(pupil)
        if experiment is None:
            raise InputError("There is no experiment just now.")
        if deal and deal.status == "measuring":
            raise InputError("Your last run is still being measured. Try again in a moment.")
        deal = experiment.deal_to(pupil) if deal is None or deal.is_pooled else deal
        experiment.start_again(deal)
        name = f"{experiment.treatments[deal.treatment].name}, seed {deal.seed}"
        _drop_goals(room)
        try:
            run = partial(experiment.new_run, deal, room.library.root, HISTORY_MB)
            session = room.open(lambda: (run(), f"Your run is {name}."))
            session.set_paused(True)
            session.keep_bookmark()
            deal.run, deal.given_events = session.key, len(session.run.simulation.events)
        finally:
            experiment.save()
        self.set_goal(pupil, session)
        room.rename(session.key, name[:MAX_NAME_LENGTH])
        for tab in room.tabs:
            room.show(tab, session)

    def set_goal(self, pupil: int, session: Session) -> None:
        """For a run that has just been opened, if it is the one that the pupil was dealt."""
        experiment, deal = self.current, self.deal_of(pupil)
        if experiment and deal and deal.run == session.key and deal.end is None:
            session.goal = Goal(experiment.length, partial(self._arrive, experiment, deal, session))

    def look_over(self, pupil: int) -> None:
        """Deal to a pupil who has come, and notice what has become of their run."""
        room, experiment, deal = self._rooms[pupil], self.current, self.deal_of(pupil)
        if experiment and deal is None and room.tabs:
            try:
                self.hand_out(pupil)
            except EvolariumError as error:
                room.notify(str(error), is_error=True)
        elif experiment and deal and deal.status == "running":
            if (session := room.sessions.get(deal.run or "")) is None:
                return
            simulation = session.run.simulation
            if simulation.is_whole and simulation.is_over(experiment.length):  # While it was not under way.
                session.goal = None
                self._arrive(experiment, deal, session)
            elif not deal.interventions and (done := _interventions(deal, simulation, simulation.tick)):
                deal.interventions = done
                experiment.save()

    def note_deletion(self, pupil: int, run: str) -> None:
        """Its id is free now, and whichever run takes that next must not be mistaken for it."""
        for experiment in self.experiments:
            for deal in experiment.deals:
                if (deal.pupil, deal.run) != (pupil, run):
                    continue
                if deal.status == "measuring":
                    raise InputError("That run is being measured for the experiment. Try again in a moment.")
                if deal.status == "running":
                    experiment.start_again(deal)
                deal.run = None
                experiment.save()

    def _arrive(self, experiment: Experiment, deal: Deal, session: Session) -> None:
        session.run.save()
        deal.end = tick_at(session.run.simulation, experiment.length)
        deal.interventions = _interventions(deal, session.run.simulation, deal.end)
        experiment.save()
        self._measure(experiment, deal, session)

    def _measure(self, experiment: Experiment, deal: Deal, session: Session | None = None) -> None:
        """From a copy where the run is open, so that nothing done to it from now on counts."""
        assert deal.pupil and deal.run and deal.end is not None
        room, dealt = self._rooms[deal.pupil], deal.model_copy()
        copy = session.readers.copy(session.run, deal.end) if session else None
        task = (find_world(experiment.world), copy.path if copy else room.library.root / deal.run, deal.end)

        def measure() -> None:
            try:
                finished = next(self._workers.results(pooling.measure_run, [task]))[1]
                if not dealt.interventions:
                    pooling.pool(experiment, dealt, finished)
                news = {"measures": finished.measures, "digest": finished.course.digest}
            except Exception as error:
                news = {"failure": room.without_paths(str(describe(error)))}
            if session and copy:
                session.readers.discard(copy)
            self._later(partial(store, news))

        def store(news: dict[str, Any]) -> None:
            if deal == dealt:  # Or the pupil has been removed meanwhile.
                for name, value in news.items():
                    setattr(deal, name, value)
                experiment.save()

        self._pooler.submit(measure)

    def comparison(self, experiment: Experiment) -> tuple[dict[str, Any] | None, bool]:
        """The latest test, and whether it is of all the results so far. If not, another is on its way."""
        pooled = sum(deal.is_pooled for deal in experiment.deals)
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
    for session in room.sessions.values():
        if session.goal and session.target is not None:
            session.set_paused(True)
        session.goal = None


def _interventions(deal: Deal, simulation: Simulation, end: int) -> list[str]:
    """The pupil's first few, in words."""
    events = [event for event in interventions(simulation, deal.given_events) if event.tick <= end]
    return [
        f"{in_words(event, simulation.world)} at tick {event.tick:,}"
        for event in events[:MOST_NAMED_INTERVENTIONS]
    ]
