"""A class in its folder: the roster, a room for the teacher and for each pupil, and the lesson."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from evolarium.classroom.experiment import Assignment, Experiment
from evolarium.classroom.gathering import Gatherer
from evolarium.classroom.lesson import Lesson
from evolarium.classroom.pupil_room import PupilRoom, Trials
from evolarium.classroom.returning import PlaceRequests
from evolarium.classroom.roster import Pupil, Roster
from evolarium.errors import InputError
from evolarium.storage.files import write_failure
from evolarium.storage.folder_lock import FolderLock
from evolarium.viewer.hosting.background import ProcessBackground
from evolarium.viewer.hosting.disk import DiskStore
from evolarium.viewer.hosting.scheduler import Scheduler
from evolarium.viewer.payloads.frames import FrameWriter
from evolarium.viewer.playback.session import Session
from evolarium.viewer.room.quota import Quota
from evolarium.viewer.room.room import Room

_TEACHERS_QUOTA = Quota(weight=4)


def claim(folder: Path) -> FolderLock:
    """Lock a folder that is new, empty or a class's."""
    try:
        is_other = folder.exists() and not (folder / "class.json").exists()
        if is_other and (
            not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())
        ):
            raise InputError(f"{folder} exists and does not hold a class. Choose another --out.")
    except OSError as error:
        raise write_failure(folder, error) from None
    return FolderLock(folder, "classroom")


class Classroom:
    """Its methods belong to the scheduler's thread. Any thread may read the roster and look up a room."""

    def __init__(
        self, folder: Path, runs: Path, places: int, scheduler: Scheduler, say: Callable[[str], object]
    ) -> None:
        self.folder, self.places, self.scheduler, self._say = folder, places, scheduler, say
        self.roster = Roster.kept_in(folder / "class.json")
        self.place_requests = PlaceRequests()
        self.addresses: Callable[[], list[str]] = list
        """For the pupils, the likeliest first."""
        self.is_private = True
        """Whether only this computer can reach it."""
        self.trials, self.frames = Trials(), FrameWriter(repeats_shapes=True)
        background = ProcessBackground(scheduler.workers, _TEACHERS_QUOTA)
        self.teachers_room = Room(DiskStore(runs), background, 1, say, _TEACHERS_QUOTA)
        self.teachers_room.tabs.tell(lesson={"is_teacher": True})
        scheduler.add_room(self.teachers_room)
        self.rooms: dict[int, PupilRoom] = {}
        later = partial(scheduler.submit, self.teachers_room)
        self.lesson = Lesson(folder / "experiments", self.rooms, background.workers, later)
        for pupil in self.roster.pupils:
            self._add_room(pupil)
        self.lesson.resume()
        self.gatherer = Gatherer(folder / "gathered.json", self.rooms, scheduler, background.workers)

    def close(self) -> None:
        self.lesson.close()
        self.gatherer.stop()

    def _add_room(self, pupil: Pupil) -> None:
        room = PupilRoom(self.folder / "pupils" / str(pupil.number), self.scheduler.workers, self.trials)
        room.on_open = partial(self.lesson.set_goal, pupil.number)
        room.on_delete = partial(self.lesson.note_deletion, pupil.number)
        room.on_tidy = partial(self._look_over, pupil)
        room.is_held = self.roster.is_held
        self.rooms[pupil.number] = room
        self._look_over(pupil)
        self.scheduler.add_room(room)

    def join(self, nickname: str) -> str:
        """Returns the new pupil's token."""
        pupil, token = self.roster.add(nickname, self.places)
        self._add_room(pupil)
        return token

    def remove(self, number: int) -> None:
        """With their nickname and their runs."""
        if (room := self.rooms.get(number)) is None:
            raise InputError("That pupil is no longer in the class.")
        self.roster.remove(number)
        try:
            self.scheduler.remove_room(room)
        finally:
            del self.rooms[number]
            shutil.rmtree(room.library.root, ignore_errors=True)
            self.lesson.forget(number)
            self.gatherer.forget(number)

    def arrange(self, *, is_held: bool | None, is_open: bool | None) -> None:
        roster = self.roster
        roster.is_held = roster.is_held if is_held is None else is_held
        roster.is_open = roster.is_open if is_open is None else is_open
        for room in self.rooms.values():
            room.is_held = roster.is_held
            self.scheduler.wake(room)
        roster.save()

    def _look_over(self, pupil: Pupil) -> None:
        self.lesson.look_over(pupil.number)
        room, task = self.rooms[pupil.number], self._task_of(pupil)
        room.tabs.tell(lesson={"nickname": pupil.nickname, "is_held": room.is_held, "task": task})

    def _task_of(self, pupil: Pupil) -> dict[str, Any] | None:
        experiment, assignment = self.lesson.current, self.lesson.assignment_of(pupil.number)
        return _task(experiment, assignment) if experiment and assignment else None

    def shown(self, number: int) -> Session | None:
        """The run that a pupil has open."""
        room = self.rooms.get(number)
        return room.runs.current_session if room else None

    def board(self, experiment_number: int) -> dict[str, Any]:
        """All that the teacher's page shows, but for the worlds themselves."""
        experiments = self.lesson.experiments
        current = self.lesson.current
        usual = [current] if current else experiments[-1:]
        asked = [one for one in experiments if one.number == experiment_number] or usual
        return {
            "is_private": self.is_private,
            "is_open": self.roster.is_open,
            "is_held": self.roster.is_held,
            "places": self.places,
            "pupils": [self._tile(pupil) for pupil in self.roster.pupils],
            "experiments": [one.number for one in experiments],
            "current": current.number if current else None,
            "gathering": {"changes": self.gatherer.changes},
            "experiment": self._results(asked[0]) if asked else None,
        }

    def nicknames(self) -> dict[int, str]:
        return {pupil.number: pupil.nickname for pupil in self.roster.pupils}

    def _tile(self, pupil: Pupil) -> dict[str, Any]:
        session = self.shown(pupil.number)
        return {
            "number": pupil.number,
            "nickname": pupil.nickname,
            "is_here": bool(self.rooms[pupil.number].tabs),
            "run": session and {
                "id": session.key,
                "world": session.topics["run"]["world"],
                "title": session.topics["run"]["title"],
                "tick": session.tick,
                "is_moving": session.is_moving,
            },
            "task": self._task_of(pupil),
        }  # fmt: skip

    def _results(self, experiment: Experiment) -> dict[str, Any]:
        comparison, is_current = self.lesson.comparison(experiment)
        nicknames = self.nicknames()
        assignments = [
            _task(experiment, assignment)
            | {
                "pupil": assignment.pupil,
                "nickname": nicknames.get(assignment.pupil or 0),
                "is_set_aside": assignment.is_set_aside,
                "value": (assignment.measures or {}).get(experiment.measure),
            }
            for assignment in (*experiment.assignments, *experiment.set_aside)
        ]
        described = experiment.model_dump(exclude={"params", "assignments", "set_aside"})
        return described | {
            "awaited": experiment.awaited,
            "assignments": assignments,
            "comparison": comparison,
            "is_compared": is_current,
        }


def _task(experiment: Experiment, assignment: Assignment) -> dict[str, Any]:
    treatment = experiment.treatments[assignment.treatment]
    return {
        "experiment": experiment.number,
        "treatment": treatment.name,
        "changes": dict(treatment.changes),
        "seed": assignment.seed,
        "unit": experiment.unit,
        "end": experiment.end,
        "run": assignment.run,
        "status": experiment.status_of(assignment),
        "interventions": list(assignment.interventions),
        "failure": assignment.failure,
    }
