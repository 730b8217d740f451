"""What the page may say over the WebSocket, and what each message does. Anything else is refused."""

import random
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from evolarium.engine.params import Value, flat_values, read_changes
from evolarium.engine.world import default_switches
from evolarium.errors import InputError
from evolarium.limits import MAX_TICK
from evolarium.runs import events
from evolarium.scene.layers import Sprites
from evolarium.viewer.comparison import Comparison
from evolarium.viewer.gallery import Start, open_world
from evolarium.viewer.laboratory import Laboratory
from evolarium.viewer.tab import Identity, Look, Tab
from evolarium.viewer.watched import remember

MAX_MESSAGE_BYTES = 16_384
_Ticks = Annotated[int, Field(ge=0, le=MAX_TICK)]


class _Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, strict=True)


class Looking(Look):
    type: Literal["look"]


class Ready(_Message):
    """This frame is being drawn, so another is welcome."""

    type: Literal["ready"]
    frame: Identity


class Command(_Message):
    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        """Runs on the laboratory's thread."""
        raise NotImplementedError


class Open(Command):
    type: Literal["open"]
    world: str
    start: Start
    preset: str | None = None

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        session = laboratory.session
        if not (self.start == "continue" and session and session.shown.world.name == self.world):
            laboratory.open(lambda: open_world(self.world, self.start, self.preset, laboratory.threads))


class Pause(Command):
    """Pauses a world that runs, and plays one that is paused."""

    type: Literal["pause"]

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        session = laboratory.require_session()
        session.set_paused(not session.paused)


class Step(Command):
    type: Literal["step"]

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        laboratory.require_session().step()


class Speed(Command):
    type: Literal["speed"]
    ticks_per_second: Annotated[float, Field(ge=0.1, le=1e6)] | None

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        laboratory.require_session().speed = self.ticks_per_second


class Skip(Command):
    type: Literal["skip"]
    ticks: _Ticks

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        laboratory.require_session().skip(self.ticks)


class PauseOnExtinction(Command):
    type: Literal["pause_on_extinction"]
    on: bool

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        laboratory.require_session().pause_on_extinction = self.on


class Seek(Command):
    type: Literal["seek"]
    tick: _Ticks

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        with laboratory.doing("Reading a checkpoint…"):
            laboratory.require_session().seek(self.tick)


class Present(Command):
    type: Literal["present"]

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        laboratory.require_session().return_to_present()


class Branch(Command):
    type: Literal["branch"]

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        session = laboratory.require_session()
        with laboratory.doing("Making the branch…"):
            run = session.branch()
        sentence = (
            f"Branched at tick {run.simulation.tick:,} into {run.folder.path}. "
            f"The original stays in {session.run.folder.path}."
        )
        laboratory.open(lambda: (run, sentence))
        # It waits, so that the one thing to be different can be changed at this very tick.
        laboratory.require_session().set_paused(True)
        remember(run)


class Select(Command):
    type: Literal["select"]
    id: Identity | None

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        laboratory.require_session().intervene(events.Select(id=self.id))


class Act(Command):
    type: Literal["act"]
    key: str

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        laboratory.require_session().intervene(events.Press(key=self.key))


class Kill(Command):
    type: Literal["kill"]
    id: Identity

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        laboratory.require_session().intervene(events.Kill(id=self.id))


class DropFood(Command):
    type: Literal["drop_food"]
    x: float
    y: float

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        laboratory.require_session().intervene(events.DropFood(x=self.x, y=self.y))


class Change(Command):
    type: Literal["change"]
    key: str
    value: Value

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        session = laboratory.require_session()
        params = session.shown.world.params
        changes = read_changes(params, {self.key: self.value}, live=True)
        if not changes.items() <= flat_values(params).items():
            session.intervene(events.Change(params=changes))


class Suggest(Command):
    """Look at any one of a species, for those who cannot catch one with the pointer."""

    type: Literal["suggest"]
    species: str

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        world = laboratory.require_session().shown.world
        alive = world.members(self.species).id
        layers = world.scene(default_switches(type(world))).layers
        drawn = [layer.ids for layer in layers if isinstance(layer, Sprites) and layer.ids is not None]
        choices = np.intersect1d(alive, np.concatenate(drawn)) if drawn else alive
        if not len(choices):
            raise InputError(f"There is no {self.species} to look at just now.")
        tab.tell("inspected", int(choices[random.randrange(len(choices))]))


class Compare(Command):
    type: Literal["compare"]
    species: str | None

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        tab.compare(None)
        if self.species is not None:
            with laboratory.doing("Setting up the arenas…"):
                tab.compare(Comparison(laboratory.require_session().shown, self.species))


class Verify(Command):
    type: Literal["verify"]

    def apply(self, laboratory: Laboratory, tab: Tab) -> None:
        session = laboratory.require_session()
        if not session.readers.is_verifying:
            session.readers.verify(session.copy())


Message = (
    Looking | Ready | Open | Pause | Step | Speed | Skip | PauseOnExtinction | Seek | Present | Branch
    | Select | Act | Kill | DropFood | Change | Suggest | Compare | Verify
)  # fmt: skip
_MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


def parse_message(text: str | None) -> Message:
    """`text` is None for a binary message."""
    if text is None:
        raise InputError("A message must be JSON text.")
    if len(text) > MAX_MESSAGE_BYTES:
        raise InputError(f"A message may have at most {MAX_MESSAGE_BYTES:,} bytes.")
    try:
        return _MESSAGE.validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f"{part}: " for part in problem["loc"])[:80]
        raise InputError(f"Not a valid message: {place}{problem['msg'][:200]}.") from None
