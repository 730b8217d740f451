"""A mode is one thing that a tab can show. It says when a frame is due, and what is in it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from evolarium.engine.world import World, default_switches
from evolarium.scene.layers import Scene
from evolarium.viewer.payloads.frames import FrameWriter

Identity = Annotated[int, Field(ge=0, lt=2**63)]
_Coordinate = Annotated[float, Field(ge=-1e12, le=1e12)]
_Push = Annotated[float, Field(ge=-1, le=1)]


class Look(BaseModel):
    """A tab's camera and switches. None of it reaches the world's state."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, strict=True)

    number: Identity = 0
    view: tuple[_Coordinate, _Coordinate, _Coordinate, _Coordinate] | None = None
    """Left, top, right and bottom, or None for the whole world. While following, from the inspected one."""
    switches: dict[str, bool] = {}
    drawing: bool = True
    safe: bool = False
    inspected: Identity | None = None
    following: bool = False
    details: bool = False
    """Whether the inspector is open."""
    joystick: tuple[_Push, _Push] = (0, 0)
    """In a challenge, how far a person pushes to the right and down."""
    pace: Annotated[int, Field(ge=0, le=60)] = 30
    """A challenge's ticks a second."""
    only_senses: bool = False


class Viewing(NamedTuple):
    look: Look
    now: float
    """In seconds, by `time.perf_counter`."""
    is_held: bool
    """Whether a teacher has stopped time for everyone."""


class Mode(ABC):
    refusal = ""
    """Of an arena: why the run cannot be changed while it is open."""
    _drawn: tuple[object, ...] = ()
    """All that the last frame depended on."""

    def is_ready(self, viewing: Viewing) -> bool:
        """While an arena is not, the tab shows the run."""
        return True

    @abstractmethod
    def wait(self, viewing: Viewing) -> float:
        """The seconds until a frame is due: 0 for now, and infinity if there is nothing new."""

    @abstractmethod
    def draw(self, viewing: Viewing, writer: FrameWriter) -> dict[str, Any]:
        """Add scenes to the writer, and give the frame's header."""

    @abstractmethod
    def give_up(self, look: Look) -> None:
        """Drawing has failed, and would fail again."""

    def invalidate(self) -> None:
        """The tab has shown something else since the last frame."""
        self._drawn = ()

    def close(self) -> None:  # noqa: B027
        """Stop any background work."""


def scene_of(world: World[Any], look: Look) -> Scene:
    defaults = default_switches(type(world))
    return world.scene({key: look.switches.get(key, default) for key, default in defaults.items()})


def whole_scenes(worlds: Sequence[World[Any]], look: Look, writer: FrameWriter) -> list[dict[str, Any]]:
    return [writer.add(scene_of(world, look), None, safe=look.safe) for world in worlds]
