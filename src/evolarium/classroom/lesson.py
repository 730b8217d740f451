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
from evolarium.errors import EvolariumError, InputError
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import find_world
from evolarium.plugins.user_errors import describe
from evolarium.runs.listing import MAX_NAME_LENGTH
from evolarium.viewer.marks import in_words
from evolarium.viewer.session import Goal, Session

_MOST_NAMED_INTERVENTIONS = 3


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
        return next((experiment for experiment in self.experiments[-1:] if not experiment.is_over), None)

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
                for session in room.sessions.values():
                    session.goal = None

    def deal_of(self, pupil: int) -> Deal | None:
        return self.current.latest_deal(pupil) if self.current else None

    def forget(self, pupil: int) -> None:
        """A result stays, with no name. A run that was not finished goes to the next who is dealt one."""
        for experiment in self.experiments:
            for deal in (deal for deal in experiment.deals if deal.pupil == pupil):
                if not deal.is_pooled:
                    deal.start_again()
                deal.pupil = deal.run = None
            experiment.save()

    def hand_out(self, pupil: int) -> None:
        """A new run on the pupil's screens: the same again if theirs has not counted, and else the next."""
        room, experiment, deal = self._rooms[pupil], self.current, self.deal_of(pupil)
        if experiment is None:
            raise InputError("There is no experiment just now.")
        if deal and deal.status == "measuring":
            raise InputError("Your last run is still being measured. Try again in a moment.")
        deal = experiment.deal_to(pupil) if deal is None or deal.is_pooled else deal
        deal.start_again()
        name = f"{experiment.treatments[deal.treatment].name}, seed {deal.seed}"
        for session in room.sessions.values():
            session.goal = None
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
            session = room.sessions.get(deal.run or "")
            if session and not deal.interventions and len(session.run.simulation.events) > deal.given_events:
                self._note_interventions(experiment, deal, session)

    def note_deletion(self, pupil: int, run: str) -> None:
        """Its id is free now, and whichever run takes that next must not be mistaken for it."""
        experiment, deal = self.current, self.deal_of(pupil)
        if experiment and deal and deal.run == run:
            if deal.status == "measuring":
                raise InputError("That run is being measured for the experiment. Try again in a moment.")
            if deal.status == "running":
                deal.start_again()
            deal.run = None
            experiment.save()

    def _note_interventions(self, experiment: Experiment, deal: Deal, session: Session) -> None:
        simulation = session.run.simulation
        events = simulation.events[deal.given_events :][:_MOST_NAMED_INTERVENTIONS]
        deal.interventions = [
            f"{in_words(event, simulation.world)} at tick {event.tick:,}" for event in events
        ]
        experiment.save()

    def _arrive(self, experiment: Experiment, deal: Deal, session: Session) -> None:
        session.run.save()
        deal.end = session.run.simulation.tick
        self._note_interventions(experiment, deal, session)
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
        subject = (experiment.measure, sum(deal.is_pooled for deal in experiment.deals))
        compared, result = self._compared.get(experiment.number, (None, None))
        if compared != subject and experiment.number not in self._comparing:
            self._comparing.add(experiment.number)
            with contextlib.suppress(RuntimeError):  # The server is stopping.
                self._pooler.submit(self._compare, experiment.model_copy(deep=True), subject)
        return result if result and result["measure"] == experiment.measure else None, compared == subject

    def _compare(self, experiment: Experiment, subject: object) -> None:
        try:
            result = pooling.compare_pooled(experiment, experiment.measure, self._workers)
        except Exception as error:
            result = {"measure": experiment.measure, "comparisons": [], "notes": [str(describe(error))]}
        self._compared[experiment.number] = subject, result
        self._comparing.discard(experiment.number)
