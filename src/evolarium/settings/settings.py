"""All that decides a run before it starts, checked."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from evolarium.arrays import Array
from evolarium.engine.model.params import Params, Value, flat_values, read_changes
from evolarium.engine.model.typed_values import read_number
from evolarium.errors import InputError, about, shorten, unknown
from evolarium.limits import MAX_SEED, MAX_TICK
from evolarium.plugins.registry import WorldType, find_world
from evolarium.settings.conditions import Condition
from evolarium.settings.genefiles import Genes, checked_genes, in_equal_shares, read_genes
from evolarium.shell import expand_home

DEFAULT_HISTORY_MB = 1000


class ScheduledChange(NamedTuple):
    """Parameters that change once the world has reached `tick`."""

    tick: int
    changes: Mapping[str, Value]


@dataclass(frozen=True)
class Length:
    """How far a run goes in total: ticks or generations, one of the two."""

    ticks: int | None = None
    generations: int | None = None

    @property
    def unit(self) -> str:
        return "ticks" if self.generations is None else "generations"

    @property
    def total(self) -> int:
        return (self.ticks if self.generations is None else self.generations) or 0

    def done(self, world: Any) -> int:
        return int(world.tick if self.generations is None else world.generation)


@dataclass(frozen=True)
class Settings:
    world_type: WorldType
    seed: int
    params: Params
    """As at the start, with the preset applied."""
    length: Length
    schedule: Sequence[ScheduledChange] = ()
    genes: Mapping[str, Array] = field(default_factory=dict)
    """The founders' genomes, by species."""
    preset: str | None = None
    checkpoint_every: int | None = None
    history_mb: int = DEFAULT_HISTORY_MB
    until: Condition | None = None
    """Ends the run short of its length, at the first row of statistics where it holds."""
    gene_files: Sequence[tuple[Path, Genes]] = field(default=(), compare=False, repr=False)
    """Where `genes` came from, for messages. It is not stored."""

    def to_plain(self) -> dict[str, Any]:
        """As JSON types alone, for checkpoints, sweeps and `config --json`."""
        return {
            "world": self.world_type.name,
            "seed": self.seed,
            "preset": self.preset,
            self.length.unit: self.length.total,
            "checkpoint_every": self.checkpoint_every,
            "history_mb": self.history_mb,
            "params": flat_values(self.params),
            "schedule": [{"tick": tick, "set": dict(changes)} for tick, changes in self.schedule],
            "genes": {species: genomes.tolist() for species, genomes in self.genes.items()},
        } | ({"until": str(self.until)} if self.until else {})

    @staticmethod
    def from_plain(plain: Mapping[str, Any], world_type: WorldType | None = None) -> "Settings":
        values = dict(plain)
        name = values.pop("world")
        return make_settings(world_type or find_world(name), **values)


def whole_number(name: str, given: object, low: int, high: int) -> int:
    number = read_number(name, given, whole=True)
    if number is None or number != int(number) or not low <= number <= high:
        raise InputError(f"{name} must be a whole number from {low:,} to {high:,}, not {shorten(given)}.")
    return int(number)


def make_length(world_type: WorldType, ticks: object = None, generations: object = None) -> Length | None:
    """The length that was asked for, or None if none was."""
    if ticks is not None and generations is not None:
        raise InputError("Give ticks or generations, not both.")
    if generations is not None:
        if world_type.default_generations is None:
            raise InputError(f"{world_type.name} has no generations. Give its length in ticks.")
        return Length(generations=whole_number("generations", generations, 0, MAX_TICK))
    return None if ticks is None else Length(ticks=whole_number("ticks", ticks, 0, MAX_TICK))


def default_length(world_type: WorldType, preset: str | None = None) -> Length:
    """The preset's own, or else the world's."""
    chosen = None if preset is None else world_type.presets[preset]
    if chosen and (own := make_length(world_type, chosen.ticks, chosen.generations)):
        return own
    generations = world_type.default_generations
    return Length(ticks=world_type.default_ticks) if generations is None else Length(generations=generations)


def find_preset(world_type: WorldType, name: object) -> str:
    for known in world_type.presets:
        if known.lower() == str(name).strip().lower():
            return known
    raise unknown(f"preset of {world_type.name}", str(name), world_type.presets)


def preset_changes(world_type: WorldType, name: object) -> dict[str, Value]:
    """What a preset sets; nothing for None."""
    given = {} if name is None else world_type.presets[find_preset(world_type, name)].params
    return read_changes(world_type.params_type(), given)


def checked_schedule(params: Params, entries: object) -> tuple[ScheduledChange, ...]:
    if isinstance(entries, Mapping):  # Written under [schedule].
        entries = [entries]
    if not isinstance(entries, list | tuple):
        raise InputError("schedule must be a list of changes: write each under [[schedule]].")
    timed = []
    for entry in entries:
        fields = (
            {str(key).strip().lower(): value for key, value in entry.items()}
            if isinstance(entry, Mapping)
            else {}
        )
        if strangers := fields.keys() - {"tick", "set"}:
            raise unknown("key of a scheduled change", min(strangers), ("tick", "set"))
        if len(fields) != 2:
            raise InputError(
                'A scheduled change needs a tick and what to set, as in set = { "food.rate" = 0.3 }.'
            )
        timed.append((whole_number("A scheduled tick", fields["tick"], 0, MAX_TICK), fields["set"]))
    schedule = []
    for tick, given in sorted(timed, key=lambda pair: pair[0]):
        with about(f"The change scheduled for tick {tick}"):
            changes = read_changes(params, given, live=True)
            params = params.changed(changes)
        schedule.append(ScheduledChange(tick, changes))
    return tuple(schedule)


def make_settings(
    world_type: WorldType,
    *,
    seed: object = None,
    preset: object = None,
    params: Mapping[str, Any] | None = None,
    schedule: object = (),
    genes: Iterable[str | Path] | Mapping[str, Any] = (),
    ticks: object = None,
    generations: object = None,
    checkpoint_every: object = None,
    history_mb: object = DEFAULT_HISTORY_MB,
    until: object = None,
) -> Settings:
    """Check everything. `genes` is gene files, or genomes by species. Without a seed, one is drawn."""
    defaults = world_type.params_type()
    preset_name = None if preset is None else find_preset(world_type, preset)
    changes = preset_changes(world_type, preset_name)
    chosen = defaults.changed(changes | read_changes(defaults, {} if params is None else params))
    files: list[tuple[Path, Genes]] = []
    if isinstance(genes, Mapping):
        founders = [checked_genes(world_type, chosen, species, genomes) for species, genomes in genes.items()]
    else:
        paths = map(expand_home, [genes] if isinstance(genes, str | Path) else genes)
        files = [(path, one) for path in paths for one in read_genes(path, world_type, chosen)]
        founders = [one for _, one in files]
    return Settings(
        world_type=world_type,
        seed=secrets.randbelow(10**6) if seed is None else whole_number("seed", seed, 0, MAX_SEED),
        params=chosen,
        length=make_length(world_type, ticks, generations) or default_length(world_type, preset_name),
        schedule=checked_schedule(chosen, schedule),
        genes=in_equal_shares(founders),
        preset=preset_name,
        checkpoint_every=(
            None
            if checkpoint_every is None
            else whole_number("checkpoint_every", checkpoint_every, 1, MAX_TICK)
        ),
        history_mb=whole_number("history_mb", history_mb, 1, 10**9),
        until=None if until is None else Condition.parse(until),
        gene_files=files,
    )
