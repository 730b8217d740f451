"""What the page may say over its connection, and what each message does. Anything else is refused."""

import random
from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from evolarium.engine.model.params import Value, flat_values, read_changes
from evolarium.engine.model.typed_values import read_number
from evolarium.engine.world import default_switches
from evolarium.errors import InputError, shorten
from evolarium.limits import MAX_TICK
from evolarium.runs import events
from evolarium.runs.folder.listing import checked_name
from evolarium.runs.simulation import Simulation
from evolarium.scene.layers import Sprites
from evolarium.settings.settings import Settings, whole_number
from evolarium.viewer.library.gallery import Start, settings_to_start
from evolarium.viewer.library.links import Link, read_link, start_linked_run
from evolarium.viewer.library.watched import continue_latest, start_watched
from evolarium.viewer.modes.arenas import ChallengeMode, ThenAndNowMode
from evolarium.viewer.modes.mode import Identity, Look
from evolarium.viewer.modes.then_and_now import Sides, ancestor_and_descendant, founders_and_living
from evolarium.viewer.playback import analyses
from evolarium.viewer.playback.bookmark import FollowedLink, Tick, TicksPerSecond
from evolarium.viewer.playback.pause_when import PauseCondition
from evolarium.viewer.playback.session import Session
from evolarium.viewer.room.room import Room
from evolarium.viewer.room.tab import Tab

MAX_MESSAGE_BYTES = 16_384


class _Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, strict=True)


class Looking(Look):
    type: Literal["look"]


class Ready(_Message):
    """This frame is being drawn, so another is welcome."""

    type: Literal["ready"]
    frame: Identity


class Command(_Message):
    def apply(self, room: Room, tab: Tab) -> None:
        """Runs between two of the room's turns."""
        raise NotImplementedError


class SlowCommand(Command):
    def prepare(self, room: Room, tab: Tab) -> Callable[[], object]:
        """Runs in the background, and gives what is left to do between two turns."""
        raise NotImplementedError


class Open(SlowCommand):
    """Start a world, or go on with its latest run under a preset."""

    type: Literal["open"]
    world: str
    start: Start
    preset: str | None = None
    seed: str | int | None = None
    params: dict[str, Value] = {}
    name: str = ""
    paused: bool = False

    def prepare(self, room: Room, tab: Tab) -> Callable[[], object]:
        name = checked_name(self.name) if self.name.strip() else None
        settings = room.admit(settings_to_start(self.world, self.start, self.preset, self.seed, self.params))
        latest = room.library.latest(settings.world_type.name) if self.start == "continue" else {}
        if entry := latest.get(self.preset):
            return partial(self._continue, room, tab, entry["id"], settings)
        return partial(self._start, room, tab, name, settings)

    def _continue(self, room: Room, tab: Tab, identity: str, settings: Settings) -> None:
        opener = partial(
            continue_latest, room.library.path(identity), settings, room.threads, room.library.root
        )
        room.show(tab, room.runs.sessions.get(identity) or room.open(opener))

    def _start(self, room: Room, tab: Tab, name: str | None, settings: Settings) -> None:
        session = room.open(partial(start_watched, settings, room.threads, room.library.root))
        session.set_paused(self.paused)
        if name:
            room.rename(session.key, name)
        room.show(tab, session)


class FollowLink(SlowCommand):
    """Start the run that a link describes, once for each `visit`."""

    type: Literal["follow_link"]
    link: str
    visit: str = Field(max_length=64)

    def prepare(self, room: Room, tab: Tab) -> Callable[[], object]:
        link = read_link(self.link)
        return partial(self._start, room, tab, link._replace(settings=room.admit(link.settings)))

    def _start(self, room: Room, tab: Tab, link: Link) -> None:
        if earlier := room.library.started_by(self.visit):
            room.show(tab, room.session(earlier))
            return
        session = room.open(partial(start_linked_run, link, room.threads, room.library.root))
        session.follow_link(FollowedLink(visit=self.visit, tick=link.tick, digest=link.digest))
        if link.name:
            room.rename(session.key, link.name)
        room.show(tab, session)


class Visit(Command):
    """Go to a run of the library or, with `beside`, compare two."""

    type: Literal["visit"]
    run: str
    beside: str | None = None
    tick: Tick | None = None

    def apply(self, room: Room, tab: Tab) -> None:
        if self.beside is None:
            room.show(tab, room.session(self.run))
            return
        compared = room.compare(self.run, self.beside)
        if self.tick is not None:
            compared.seek(self.tick)
        room.show(tab, compared)


class Pause(Command):
    """Pauses a world that moves, be it only to a tick, and plays one that stands still."""

    type: Literal["pause"]

    def apply(self, room: Room, tab: Tab) -> None:
        playback = tab.require_playback()
        if playback.is_moving:
            playback.set_paused(True)
        else:
            room.able_to_reach(tab, playback.tick + 1).set_paused(False)


class Step(Command):
    type: Literal["step"]

    def apply(self, room: Room, tab: Tab) -> None:
        room.require_not_held()
        room.able_to_reach(tab, tab.require_playback().tick + 1).step()


class Speed(Command):
    type: Literal["speed"]
    ticks_per_second: TicksPerSecond | None

    def apply(self, room: Room, tab: Tab) -> None:
        tab.require_playback().speed = self.ticks_per_second


class Skip(Command):
    type: Literal["skip"]
    ticks: Tick

    def apply(self, room: Room, tab: Tab) -> None:
        playback = tab.require_playback()
        goal = playback.tick + self.ticks
        playback = room.able_to_reach(tab, goal)
        playback.skip(goal - playback.tick)


class PauseOnExtinction(Command):
    type: Literal["pause_on_extinction"]
    on: bool

    def apply(self, room: Room, tab: Tab) -> None:
        tab.require_session().pause_on_extinction = self.on


class PauseWhen(Command):
    """With no column, it no longer waits for anything."""

    type: Literal["pause_when"]
    column: str | None
    side: Literal["above", "below"] = "above"
    number: str | float = 0.0

    def apply(self, room: Room, tab: Tab) -> None:
        condition = None
        if self.column is not None:
            if (number := read_number("The value", self.number)) is None:
                raise InputError(f"Pause when needs a number, such as 0.5, not {shorten(self.number)}.")
            condition = PauseCondition(column=self.column, side=self.side, number=number)
        tab.require_session().pause_when(condition)


class Seek(Command):
    type: Literal["seek"]
    tick: Tick
    is_milestone: bool = False

    def apply(self, room: Room, tab: Tab) -> None:
        playback = room.able_to_reach(tab, self.tick)
        with room.tabs.waiting_for("Reading a checkpoint…"):
            playback.seek(self.tick)
        if self.is_milestone and isinstance(playback, Session):
            playback.note_picked(self.tick, "a milestone")


class Present(Command):
    type: Literal["present"]

    def apply(self, room: Room, tab: Tab) -> None:
        tab.require_session().return_to_present()


class Branch(SlowCommand):
    type: Literal["branch"]
    undoing: bool = False

    def prepare(self, room: Room, tab: Tab) -> Callable[[], object]:
        original = tab.require_session()
        return partial(self._branch, room, tab, original, original.before_events() if self.undoing else None)

    def _branch(self, room: Room, tab: Tab, original: Session, start: Simulation | None) -> None:
        if tab.playback is not original:
            raise InputError("That run is no longer on show.")
        room.branch(tab, start)


class Select(Command):
    type: Literal["select"]
    id: Identity | None

    def apply(self, room: Room, tab: Tab) -> None:
        tab.require_session().intervene(events.Select(id=self.id))


class Act(Command):
    type: Literal["act"]
    key: str

    def apply(self, room: Room, tab: Tab) -> None:
        room.require_not_held()
        tab.require_real_world().press(self.key, tab.look.inspected)


class Kill(Command):
    type: Literal["kill"]
    id: Identity

    def apply(self, room: Room, tab: Tab) -> None:
        room.require_not_held()
        tab.require_real_world().intervene(events.Kill(id=self.id))


class DropFood(Command):
    type: Literal["drop_food"]
    x: float
    y: float

    def apply(self, room: Room, tab: Tab) -> None:
        room.require_not_held()
        tab.require_real_world().intervene(events.DropFood(x=self.x, y=self.y))


class Change(Command):
    type: Literal["change"]
    key: str
    value: Value

    def apply(self, room: Room, tab: Tab) -> None:
        room.require_not_held()
        session = tab.require_session()
        params = session.shown.world.params
        changes = read_changes(params, {self.key: self.value}, live=True)
        if not changes.items() <= flat_values(params).items():
            session.intervene(events.Change(params=changes))


class Suggest(Command):
    """Look at any one of a species, for those who cannot catch one with the pointer."""

    type: Literal["suggest"]
    species: str

    def apply(self, room: Room, tab: Tab) -> None:
        session = tab.require_session()
        world, before = session.shown.world, tab.look.inspected
        alive = world.members(self.species).id
        layers = world.scene(default_switches(type(world))).layers
        drawn = [layer.ids for layer in layers if isinstance(layer, Sprites) and layer.ids is not None]
        choices = np.intersect1d(alive, np.concatenate(drawn)) if drawn else alive
        if not len(choices):
            raise InputError(f"There is no {self.species} to look at just now.")
        chosen = int(random.choice([one for one in choices[:10_000] if one != before] or choices))
        if before is not None and before == session.selected and not session.past:
            session.intervene(events.Select(id=chosen))  # The selection goes along with the inspector.
        tab.tell("inspected", chosen)


class _Ancestor(_Message):
    """A place in the line of an individual."""

    id: Identity
    place: Identity
    assay: str | None = None


class ThenAndNow(Command):
    """The founders and the living of a species, or an ancestor and its descendant. Neither closes it."""

    type: Literal["then_and_now"]
    species: str | None
    ancestor: _Ancestor | None = None

    def apply(self, room: Room, tab: Tab) -> None:
        tab.close_arena(ThenAndNowMode)
        if self.species is not None or self.ancestor:
            session = tab.require_session()
            with room.tabs.waiting_for("Setting up the arenas…"):
                tab.open_arena(ThenAndNowMode(session, self._sides(session), room.background))

    def _sides(self, session: Session) -> Callable[[], Sides]:
        if wanted := self.ancestor:
            subject = session.tracings.subject(wanted.id, wanted.assay)
            return partial(ancestor_and_descendant, subject, wanted.place)
        return lambda: founders_and_living(session.shown, str(self.species))


class Challenge(Command):
    """Can you beat evolution?"""

    type: Literal["challenge"]
    species: str | None
    assay: str | None = None

    def apply(self, room: Room, tab: Tab) -> None:
        before = tab.arena
        tab.close_arena(ChallengeMode)
        if self.species is not None:
            with room.tabs.waiting_for("Setting up the arena…"):
                tab.open_arena(ChallengeMode(tab.require_session(), self.species, self.assay, before))


class Verify(Command):
    type: Literal["verify"]
    since: str = ""

    def apply(self, room: Room, tab: Tab) -> None:
        since = whole_number("The tick to test from", self.since.strip() or 0, 0, MAX_TICK)
        session = tab.require_session()
        if session.past and since and since >= session.tick:
            raise InputError(
                f"You are looking back at tick {session.tick:,}, and the test goes up to there. "
                f"To test from tick {since:,}, go to a later tick first."
            )
        room.analyse(session, "verdict", partial(analyses.verdict, since))


Message = (
    Looking | Ready | Open | FollowLink | Visit | Pause | Step | Speed | Skip | PauseOnExtinction | PauseWhen
    | Seek | Present | Branch | Select | Act | Kill | DropFood | Change | Suggest | ThenAndNow
    | Challenge | Verify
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
        raise not_valid("message", error) from None


def not_valid(what: str, error: ValidationError) -> InputError:
    problem = error.errors()[0]
    place = "".join(f"{part}: " for part in problem["loc"])[:80]
    return InputError(f"Not a valid {what}: {place}{problem['msg'][:200]}.")
