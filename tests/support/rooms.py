"""The parts of a room, for tests that drive it with no server."""

from evolarium.jobs.workers import Workers
from evolarium.runs.layout import RUNS
from evolarium.viewer.hosting.background import ProcessBackground
from evolarium.viewer.hosting.disk import DiskStore
from evolarium.viewer.playback.session import Session
from evolarium.viewer.room.quota import UNLIMITED


def background():
    """Its one worker is a thread of this process."""
    return ProcessBackground(Workers(1), UNLIMITED)


def session_of(run):
    return Session(run, DiskStore(RUNS))
