"""Where the viewer left a run, kept in the run's folder so that it outlasts the tab and the server."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from evolarium.errors import InputError
from evolarium.limits import MAX_TICK
from evolarium.storage.files import write_text
from evolarium.storage.reading import read_text
from evolarium.viewer.playback.pause_when import PauseCondition
from evolarium.viewer.playback.playback import FIRST_SPEED

VIEWER_FOLDER = ".viewer"
"""In a run's folder: what only the viewer needs, and can do without."""
Tick = Annotated[int, Field(ge=0, le=MAX_TICK)]
TicksPerSecond = Annotated[float, Field(ge=0.1, le=1e6)]


class FollowedLink(BaseModel):
    """Of a run that a link has started."""

    visit: str
    """Names one following of the link, so that a reload finds this run and starts no other."""
    tick: Tick | None = None
    digest: str | None = None
    """How the digest should begin at that tick, until the run has got there or a person has changed it."""


class Bookmark(BaseModel):
    paused: bool = False
    speed: TicksPerSecond | None = FIRST_SPEED
    tick: Tick | None = None
    """Where it was paused, or was heading."""
    present: Tick | None = None
    """The run's newest tick, if it was looking back."""
    pause_on_extinction: bool = False
    pause_when: PauseCondition | None = None
    paused_on: dict[int, str] = {}
    """The ticks that Pause when or a milestone has picked, each with what picked it."""
    link: FollowedLink | None = None


def read_bookmark(run: Path) -> Bookmark | None:
    try:
        return Bookmark.model_validate_json(read_text(run / VIEWER_FOLDER / "bookmark.json"))
    except (InputError, ValidationError):
        return None


def write_bookmark(run: Path, bookmark: Bookmark) -> None:
    write_text(run / VIEWER_FOLDER / "bookmark.json", bookmark.model_dump_json(), durable=False)
