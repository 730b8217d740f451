"""A world with its settings, its events and its past."""

import contextlib
import dataclasses
import io
import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from evolarium.ancestry.pedigree import Pedigree
from evolarium.arenas.probe import probe
from evolarium.arrays import Array
from evolarium.compiler.activity import compile_clock
from evolarium.engine import state
from evolarium.engine.model.params import Value, flat_values, read_changes
from evolarium.engine.threads import thread_count
from evolarium.engine.world import World, default_switches
from evolarium.errors import EvolariumError, InputError
from evolarium.interrupts import deferred_interrupts
from evolarium.limits import MAX_TICK
from evolarium.plugins.fingerprint import fingerprint
from evolarium.runs.columns import population_table, statistics_definitions, with_definitions
from evolarium.runs.events import Change, Event, Reseed
from evolarium.runs.evo_file import take_history, with_history
from evolarium.runs.history import History
from evolarium.runs.identity import Identity
from evolarium.runs.layout import require_no_record
from evolarium.runs.pedigree import as_pedigree, vital_records
from evolarium.runs.record import Record
from evolarium.runs.snapshot import STATE, Snapshot, announced, pack, unpack
from evolarium.runs.statistics import as_columns, population_named, statistics_row
from evolarium.runs.stopping import Stop
from evolarium.settings.conditions import Condition
from evolarium.settings.settings import Length, Settings, make_length, whole_number
from evolarium.shell import expand_home
from evolarium.storage.archive import Archive, section, write_archive
from evolarium.storage.chunked_table import Columns, joined
from evolarium.storage.files import remove_partials

if TYPE_CHECKING:
    import pyarrow as pa
    from PIL.Image import Image

log = logging.getLogger("evolarium")

_STRIDE_SECONDS = 0.1
_STALL_TICKS = 100_000


class PopulationLimitError(EvolariumError):
    """Raised between ticks, so the world is whole and can be saved."""


class Simulation:
    """A running world, from `evolarium.make` or `evolarium.load`.

    Public: `tick`, `generation`, `seed`, `params`, `stopped_by`, `step`, `change`, `digest`, `stats`,
    `population`, `probe`, `render` and `save`. The rest serves the package itself.
    """

    def __init__(
        self, settings: Settings, world: World[Any], history: History, events: Sequence[Event]
    ) -> None:
        world._controllers.begin_record()
        self.settings, self.world, self.history = settings, world, history
        self.events = list(events)
        """The events that have happened."""
        self.future_events: list[Event] = []
        """Logged events that a replay has yet to reach."""
        self.origin = Identity()
        """The run that it was read from, if any."""
        self._stop = Stop()
        self._goal: Length | None = None
        self.step_seconds = 0.0
        self.is_whole = True
        """False once an error has broken off a tick half way."""
        self.opened_as: dict[str, Any] | None = None
        """The header and digest of the checkpoint that it came from, if that was saved under other rules."""
        self.rule_changes: list[int] = []
        """The ticks at which it has gone on under other rules."""
        self.record: Record | None = None
        """What a replay is checked against."""
        self._stall_notice_at = world.tick + _STALL_TICKS
        self._lock = threading.RLock()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())

    @classmethod
    def start(cls, settings: Settings, threads: int | None = None) -> Self:
        fingerprint(settings.world_type)
        world = settings.world_type(settings.params, settings.seed, threads=thread_count(threads))
        world.start(settings.genes)
        simulation = cls(settings, world, History(world, settings.history_mb, from_start=True), ())
        simulation._take_row()
        simulation._apply_what_is_due()
        return simulation

    @classmethod
    def from_snapshot(cls, snapshot: Snapshot) -> Self:
        """With no past; the caller attaches what there is."""
        history = History(snapshot.world, snapshot.settings.history_mb, from_start=False)
        simulation = cls(snapshot.settings, snapshot.world, history, snapshot.events)
        simulation._stop = snapshot.stop
        simulation.rule_changes = snapshot.rule_changes
        if snapshot.change_of_rules:
            simulation.rule_changes = sorted({*snapshot.rule_changes, simulation.tick})
            saved = state.digest_of(section(snapshot.archive.arrays, STATE))
            simulation.opened_as = snapshot.archive.header | {"digest": saved}
        return simulation

    @classmethod
    def from_archive(cls, archive: Archive, threads: int = 1) -> Self:
        """The counterpart of `to_archive`. A run's checkpoint holds no history, so the past starts there."""
        simulation = cls.from_snapshot(announced(unpack(archive, threads)))
        simulation.origin = (Identity.read(archive.header.get("run")) or Identity()).as_of(simulation.tick)
        if "history" in archive.header:
            take_history(simulation.history, simulation.world, archive)
        else:
            simulation.history.add_checkpoint(archive)
        return simulation

    @property
    def tick(self) -> int:
        return self.world.tick

    @property
    def generation(self) -> int | None:
        """Finished generations, or None in a world that has none."""
        return None if self.world.default_generations is None else self.world.generation

    @property
    def seed(self) -> int:
        reseeded = [event.seed for event in self.events if isinstance(event, Reseed)]
        return reseeded[-1] if reseeded else self.settings.seed

    @property
    def params(self) -> dict[str, Value]:
        """The parameters now in force, by dotted key."""
        return flat_values(self.world.params)

    @property
    def stopped_by(self) -> str | None:
        """`"until"` or `"finished"` if the condition or the world itself has stopped it at this tick."""
        return self._stop.reason

    @property
    def stopped_short_of(self) -> Length | None:
        """The length that it was heading for when it stopped by itself, if that is known."""
        return self._stop.short_of

    def step(self, ticks: int | None = None, *, generations: int | None = None) -> Self:
        """Go on for so many ticks (one by default) or generations, or to where it stops by itself."""
        more = make_length(type(self.world), ticks, generations) or Length(ticks=1)
        with self._lock:
            if more.total:
                self.go_on()
            return self.finish(Length(**{more.unit: more.done(self.world) + more.total}))

    def change(self, params: Mapping[str, Any]) -> None:
        """Change parameters from now on. A verdict will say that the run was interfered with."""
        self.intervene(Change(params=read_changes(self.world.params, params)))

    def digest(self) -> str:
        """A SHA-256 of the world's whole state."""
        return state.digest(self.world)

    def stats(self) -> "pa.Table":
        """A row every few ticks, or for each generation, and a last one for the tick that it has reached."""
        import pyarrow as pa

        return with_definitions(pa.table(self.statistics()), statistics_definitions(self.world))

    def statistics(self) -> Columns:
        """The last row is not stored, so stopping a run and going on changes none of its rows."""
        stored = self.history.table("stats")
        if self.tick in stored["tick"][-1:] or not self.is_whole:
            return stored
        return joined([stored, as_columns([statistics_row(self.world)])])

    def population(self, species: str) -> "pa.Table":
        """The living members of a species, or things such as food: ids, the world's columns, and genes."""
        return population_table(population_named(self.world, species))

    def probe(self, id: int, senses: Any = None) -> Any:
        """The actions that a living individual would take with these senses. It changes nothing.

        An observation of `evolarium.envs`, or several as rows, gives actions in the form that they take.
        Senses by name give actions by name, and any that are left out are as it senses them now.
        """
        return probe(self.world, whole_number("id", id, 0, 2**63 - 1), senses)

    def render(self, width: int = 960) -> "Image":
        """The scene that the viewer draws, as a picture."""
        from evolarium.scene.drawing import MAX_SIDE, draw

        width = whole_number("width", width, 1, MAX_SIDE)
        return draw(self.world.scene(default_switches(type(self.world))), width)

    def save(self, path: str | Path) -> None:
        """Write one file with the state, the statistics and the pedigree."""
        require_no_record(file := expand_home(path))
        with self._lock:
            write_archive(file, self.to_archive())
        remove_partials(file.parent)

    def to_archive(self) -> Archive:
        """What `save` writes. Its arrays are views that last until the world next changes."""
        saved = with_history(self.snapshot(), self.history)
        return Archive(saved.header | {"run": self.origin.model_dump(exclude_defaults=True)}, saved.arrays)

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.render().save(picture, "png")
        return picture.getvalue()

    def __repr__(self) -> str:
        counts = ", ".join(f"{name} {len(members):,}" for name, members in self.world.species.items())
        return f"<{self.world.name}, seed {self.seed}, tick {self.tick:,}: {counts}>"

    def is_over(self, length: Length) -> bool:
        """Whether it has reached `length`, or has stopped by itself."""
        return length.done(self.world) >= length.total or self.stopped_by is not None

    def go_on(self) -> None:
        """Lift a stop."""
        self._stop = self._stop._replace(reason=None, short_of=None)

    def stop_when(self, until: Condition | None) -> None:
        """Replace the condition, from the next row of statistics on."""
        if until != self.settings.until:
            checked = until and until.among(statistics_row(self.world))
            self.settings, self._stop = dataclasses.replace(self.settings, until=checked), Stop()

    def finish(self, length: Length | None = None) -> Self:
        """Run to `length`, by default its own, or to where it stops by itself."""
        goal = length or self.settings.length
        with self.heading_for(goal):
            return self._run(goal, lambda: self.is_over(goal))

    @contextlib.contextmanager
    def heading_for(self, length: Length) -> Iterator[None]:
        """A stop that comes meanwhile remembers this length."""
        self._goal = length
        try:
            yield
        finally:
            self._goal = None

    def run_to(self, length: Length) -> Self:
        """Run to `length`, past any stop."""
        return self._run(length, lambda: length.done(self.world) >= length.total)

    def _run(self, length: Length, is_there: Callable[[], bool]) -> Self:
        with self._lock, deferred_interrupts() as interruption:
            while not is_there() and not interruption.requested:
                self.stride(length.ticks)
                if self.history.is_due:
                    self._tidy_history()
        return self

    def stride(self, until: int | None = None, seconds: float = _STRIDE_SECONDS) -> None:
        """Go on by at least one tick, to tick `until` at most, and stop soon after `seconds`.

        It also stops wherever there is something to do: statistics, a scheduled change, a logged event.
        """
        self._require_whole()
        self._check_limits()
        world, record = self.world, self.record
        if record:
            record.require_same()
        generation = self.generation
        began, compiling = time.perf_counter(), compile_clock.seconds
        self.is_whole = False
        self.go_on()
        self._advance(self._next_stop(until), began + seconds)
        ends_generation = self.generation != generation
        if ends_generation or (generation is None and world.tick % world.sample_every == 0):
            self._take_row()
        self._apply_what_is_due()
        self.is_whole = True
        self.step_seconds += max(0.0, time.perf_counter() - began - (compile_clock.seconds - compiling))
        if ends_generation:
            self._stall_notice_at = world.tick + _STALL_TICKS
        elif generation is not None and until is None and world.tick >= self._stall_notice_at:
            self._tell_of_stall()
        if record:
            record.require_same()

    def _next_stop(self, until: int | None) -> int:
        now = self.tick
        stops = [MAX_TICK if until is None else until]
        stops += [tick for tick, _ in self.settings.schedule if tick > now]
        if self.future_events:
            stops.append(self.future_events[0].tick)
        if self.record:
            stops.append(self.record.next_checkpoint(now) or MAX_TICK)
        if self.generation is None:
            stops.append((now // self.world.sample_every + 1) * self.world.sample_every)
        return max(min(stops), now + 1)

    def _advance(self, stop: int, deadline: float) -> None:
        """To `stop`, unless a generation ends, the time is up or a population may be past its limit."""
        world = self.world
        generation, first_id = world.generation, world.next_id
        room = min((one.limit - len(one) for one in world.populations.values()), default=MAX_TICK)
        while True:
            world.advance(stop - world.tick)
            if world.tick >= stop or world.generation != generation or world.next_id - first_id > room:
                return
            if time.perf_counter() > deadline:
                return

    def _tell_of_stall(self) -> None:
        usual = flat_values(self.settings.world_type.params_type())
        own = ", ".join(f"{key} = {value}" for key, value in self.params.items() if value != usual[key])
        log.warning(
            f"At tick {self.tick:,}, generation {self.world.generation + 1:,} has gone on for over "
            f"{_STALL_TICKS:,} ticks{f' with {own}' if own else ''}, and may never end. "
            "Ctrl-C stops the run, and a length in ticks bounds it."
        )
        self._stall_notice_at = 10 * self.tick

    def _take_row(self) -> None:
        row = statistics_row(self.world)
        self.history.new_statistics.append(row)
        if self.record:
            self.record.check_row(row)
        self._stop = self._stop.at_row(row, self.settings.until, self.world, self._goal)

    def _check_limits(self) -> None:
        for population in self.world.populations.values():
            if len(population) > population.limit:
                raise PopulationLimitError(
                    f"Stopped at tick {self.tick:,}: there are {len(population):,} of {population.name}, "
                    f"past the limit of {population.limit:,}. Use a smaller scale or less food."
                )

    def _apply_what_is_due(self) -> None:
        for tick, changes in self.settings.schedule:
            if tick == self.tick:
                try:
                    self.world.change(changes)
                except InputError as error:  # It clashes with a change that a person has made since.
                    log.warning(f"The change scheduled for tick {tick:,} was left out. {error}")
        self._replay_due()

    def replay(self, logged: Sequence[Event]) -> None:
        """Take up the later events of a run's whole log."""
        if list(logged[: len(self.events)]) == self.events:
            self.future_events = [event for event in logged[len(self.events) :] if event.tick >= self.tick]
            self._replay_due()

    def _check_state(self) -> None:
        if self.record and self.record.check_state(self.world, len(self.events)):
            self.history.checkpoints[self.tick] = self.record.checkpoints[self.tick]

    def _replay_due(self) -> None:
        self._check_state()
        while self.future_events and self.future_events[0].tick <= self.tick:
            try:
                self._apply(self.future_events.pop(0))
            except InputError as error:
                log.warning(
                    f"The event log no longer fits the run at tick {self.tick:,}, and ends there. {error}"
                )
                self.future_events.clear()
                if self.record:
                    self.record.note(f"at tick {self.tick:,}, an event that happened cannot happen")
            self._check_state()

    def leave_record(self) -> None:
        """From here on it is no replay, and what one had yet to reach will not happen."""
        self.record = None
        self.future_events.clear()

    def intervene(self, event: Event) -> None:
        """Apply an event now and log it."""
        with self._lock:
            self._require_whole()
            self._apply(event.model_copy(update={"tick": self.tick}))
            self.leave_record()

    def _apply(self, event: Event) -> None:
        try:
            event.apply(self.world)
        except BaseException as error:
            self.is_whole &= isinstance(error, InputError)
            raise
        self.events.append(event)

    def _require_whole(self) -> None:
        if not self.is_whole:
            raise EvolariumError("This simulation broke off in the middle of a tick. Load its last save.")

    def _tidy_history(self) -> None:
        self.history.collect()
        if not self.history.is_stored:
            if self.history.needs_checkpoint:
                self.history.add_checkpoint(self.snapshot().copy())
            self.history.trim()

    def snapshot(self) -> Archive:
        with self._lock:
            self._require_whole()
            return pack(self.settings, self.events, self.world, self._stop, self.rule_changes)

    def pedigree(
        self, *, ancestors_of: Array | None = None, with_deaths: bool = False, most_lives: int | None = None
    ) -> Pedigree:
        """Everybody, since the tick from which all are on record. That can be gigabytes.

        `ancestors_of` keeps only the founders and the lines that lead to these ids, which reach further back.
        It has no deaths unless `with_deaths`.
        `most_lives` starts from a later checkpoint, if more than so many have died since the first.
        """
        records = vital_records(
            self.history, self.snapshot(), ancestors_of, most_lives, with_deaths=with_deaths
        )
        return as_pedigree(records, self.world, self.settings, self.events)

    def summary(self) -> dict[str, Any]:
        species = self.world.species
        return {
            "world": self.world.name,
            "seed": self.seed,
            "tick": self.tick,
            "generation": self.generation,
            "digest": self.digest(),
            "stopped_by": self.stopped_by,
            "population": {name: len(members) for name, members in species.items()},
            "rescues": {name: members.rescues for name, members in species.items()},
            "agent_steps": self.world.agent_steps,
            "step_seconds": round(self.step_seconds, 6),
        }
