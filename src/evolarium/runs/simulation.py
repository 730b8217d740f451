"""A world with its settings, its events and its past, as Python programs use it."""

import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from evolarium.ancestry.pedigree import Pedigree
from evolarium.arenas.probe import probe
from evolarium.arrays import Array
from evolarium.engine import state
from evolarium.engine.model.genome import checked_genomes
from evolarium.engine.model.params import Value, flat_values, read_changes
from evolarium.engine.threads import thread_count
from evolarium.engine.world import default_switches
from evolarium.limits import MAX_SEED, MAX_TICK
from evolarium.plugins.fingerprint import fingerprint
from evolarium.runs.columns import population_table, statistics_definitions, with_definitions
from evolarium.runs.events import MAX_RELEASE, Change, Release, Reseed
from evolarium.runs.evo_file import take_history, with_history
from evolarium.runs.history import History, no_rows
from evolarium.runs.identity import Identity
from evolarium.runs.layout import require_no_record
from evolarium.runs.past_genomes import PastGenomes
from evolarium.runs.pedigree import VitalRecords, as_pedigree, vital_records
from evolarium.runs.snapshot import STATE, Snapshot, announced, unpack
from evolarium.runs.statistics import as_columns, population_named, statistics_row
from evolarium.runs.stepper import Stepper
from evolarium.settings.settings import Length, Settings, make_length, whole_number
from evolarium.shell import expand_home
from evolarium.storage.archive import Archive, section, write_archive
from evolarium.storage.chunked_table import Columns, joined
from evolarium.storage.files import remove_partials

if TYPE_CHECKING:
    import pyarrow as pa
    from PIL.Image import Image


class Simulation(Stepper):
    """A running world, from `evolarium.make` or `evolarium.load`.

    Public: `tick`, `generation`, `seed`, `params`, `stopped_by`, `step`, `change`, `digest`, `stats`,
    `population`, `genomes`, `release`, `fork`, `probe`, `render` and `save`.
    The rest serves the package itself.
    """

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
    def seed(self) -> int:
        reseeded = [event.seed for event in self.events if isinstance(event, Reseed)]
        return reseeded[-1] if reseeded else self.settings.seed

    def genes_seeds(self, since: int = 0) -> list[int]:
        """The seeds that the births after a tick have drawn by. Runs that share one share mutations."""
        seeds = [self.settings.seed]
        for event in self.events:
            if isinstance(event, Reseed) and event.first_id is not None:
                seeds = [*seeds, event.seed] if event.tick > since else [event.seed]
        return seeds

    @property
    def params(self) -> dict[str, Value]:
        """The parameters now in force, by dotted key."""
        return flat_values(self.world.params)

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

    def release(self, species: str, genomes: Any, count: int | None = None) -> Array:
        """Add `count` individuals that carry these genomes in turn, one each by default. Gives their ids.

        `genomes` is one genome, or a row for each. A verdict will say that the run was interfered with.
        """
        is_one = isinstance(genomes, Iterable) and all(map(np.isscalar, genomes))
        rows = checked_genomes(self.world.members(species).genome, [genomes] if is_one else genomes, species)
        count = whole_number("count", len(rows) if count is None else count, 1, MAX_RELEASE)
        with self._lock:
            first = self.world.next_id
            self.intervene(Release(species=species, genomes=rows[:count].tolist(), count=count))
        return np.arange(first, first + count, dtype=np.int64)

    def fork(
        self, at: int | None = None, seed: int | None = None, params: Mapping[str, Any] | None = None
    ) -> "Simulation":
        """A new simulation that goes on from a tick of this one, by default the present.

        From there on it has `params`, and chance follows `seed`, mutations too. This one stays as it is.
        """
        from evolarium.runs import replay  # It makes simulations, so it cannot be imported sooner.

        tick = self.tick if at is None else whole_number("at", at, 0, MAX_TICK)
        new_seed = None if seed is None else whole_number("seed", seed, 0, MAX_SEED)
        with self._lock:
            forked = replay.at(self, tick, self.world.threads)
        replay.diverge(forked, params, new_seed)
        return forked

    def genomes(self, ids: Iterable[int] | int) -> Array:
        """The inherited genomes of individuals of one species, living or dead: a row for each id."""
        with self._lock:
            return self.past_genomes().look_up(ids)[1]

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

    def past_genomes(self) -> PastGenomes:
        """It holds until the simulation next changes."""
        nobody = VitalRecords(None, no_rows("births"), no_rows("deaths"))
        return PastGenomes(self.history, as_pedigree(nobody, self.world, self.settings, self.events))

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
