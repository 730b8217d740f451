"""A run as the text of a link, such as `start=origins&seed=3&set=bite.chance=0&tick=9000`, and back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, quote

from evolarium.engine.model.params import Params, Value, flat_values, read_changes
from evolarium.engine.model.population import Population
from evolarium.errors import InputError, about, shorten, unknown
from evolarium.limits import population_limits
from evolarium.plugins.registry import WorldType, find_world
from evolarium.runs import events
from evolarium.runs.events import Event, parse_event
from evolarium.runs.folder.creating import new_folder
from evolarium.runs.folder.listing import checked_name
from evolarium.runs.folder.writer import Run
from evolarium.runs.simulation import Simulation
from evolarium.settings.settings import Settings, checked_schedule, make_settings, whole_number
from evolarium.viewer.library.changes import preset_values
from evolarium.viewer.library.gallery import settings_to_start
from evolarium.viewer.library.showcase import Showcase
from evolarium.viewer.playback.digests import DIGEST_DIGITS, digest_without_selection

# Anyone can send a link, so it may ask for less than a person may type.
MAX_CHARACTERS = 8000
MAX_TICK = 10_000_000
MAX_SCALE = 100
MAX_POPULATION, MAX_POPULATION_BYTES = 100_000, 256 * 2**20

_SINGLE_KEYS = ("start", "preset", "seed", "genes", "name", "tick", "digest")
_REPEATED_KEYS = ("set", "schedule", "at")
_VERBS = ("set", "select", "kill", "feed", "press")


class Link(NamedTuple):
    settings: Settings
    events: Sequence[Event]
    tick: int | None
    """Where it pauses. With None it plays."""
    digest: str | None
    """How the digest at that tick should begin."""
    name: str | None


def read_link(text: str) -> Link:
    """`text` is what follows the `#`."""
    single, repeated = _fields(text)
    settings = _settings(single, repeated)
    tick = _tick(single["tick"]) if "tick" in single else None
    digest = single.get("digest", "").lower() or None
    if digest and (tick is None or len(digest) < DIGEST_DIGITS or not set(digest) <= set("0123456789abcdef")):
        raise InputError(f"digest needs a tick, and at least {DIGEST_DIGITS} of the digits that Save shows.")
    done = sorted((_event(one, settings.params) for one in repeated["at"]), key=lambda event: event.tick)
    return Link(settings, done, tick, digest, checked_name(single["name"]) if "name" in single else None)


def start_linked_run(link: Link, threads: int | None, root: Path) -> tuple[Run, str]:
    """A new run at tick 0, with the link's later events still to come, and a sentence that says so."""
    rows, size = population_limits.get()
    before = population_limits.set((min(rows, MAX_POPULATION), min(size, MAX_POPULATION_BYTES)))
    try:
        simulation = Simulation.start(link.settings, threads)
    finally:
        population_limits.reset(before)
    for event in link.events:
        if event.tick == 0:
            simulation.intervene(event)
    simulation.replay(link.events)
    run = Run.create(simulation, new_folder(simulation, root))
    return run, f"Started {run.folder.path} from a link, with seed {link.settings.seed}."


def write_link(simulation: Simulation) -> str:
    """The link that leads to this moment, or an `InputError` that says why there is none."""
    world, settings = simulation.world, simulation.settings
    if simulation.rule_changes:
        raise InputError("Its world's code has changed since it began.")
    if any(map(_is_too_crowded, world.populations.values())):
        raise InputError("Its world is too crowded.")
    if settings.genes and not _has_evolved_genes(settings):
        raise InputError("It began from gene files, which do not fit.")
    done = _needed_events(simulation)
    fields = [
        *_settings_fields(settings),
        # Before the events, so that a link which has lost its end is found out.
        ("tick", simulation.tick),
        ("digest", digest_without_selection(world)[:DIGEST_DIGITS]),
        *(("at", f"{event.tick}:{_event_text(event)}") for event in done),
    ]
    text = "&".join(f"{key}={quote(str(value), safe=':=;')}" for key, value in fields)
    if len(text) > MAX_CHARACTERS:
        raise InputError("Too much has been done to it.")
    link = read_link(text)
    if (link.settings.params, link.settings.schedule, link.events) != (
        settings.params,
        settings.schedule,
        done,
    ):
        raise InputError("One of its settings cannot be written in a link.")
    return text


def _fields(text: str) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The values of the keys that come once, and of those that may repeat. An empty one is left out."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A link may have at most {MAX_CHARACTERS:,} characters after its #.")
    single: dict[str, str] = {}
    repeated: dict[str, list[str]] = {key: [] for key in _REPEATED_KEYS}
    for given_key, value in parse_qsl(text, keep_blank_values=True):
        if (key := given_key.strip().lower()) not in _SINGLE_KEYS + _REPEATED_KEYS:
            raise unknown("part of a link", given_key, _SINGLE_KEYS + _REPEATED_KEYS)
        if not value.strip():
            continue
        if key in repeated:
            repeated[key].append(value)
        elif single.setdefault(key, value) != value:
            raise InputError(f"{key} is given twice, with different values.")
    return single, repeated


def _settings(single: Mapping[str, str], repeated: Mapping[str, list[str]]) -> Settings:
    # The name is only looked up, so it can never be taken for a file to run.
    world_type = find_world(single.get("start", ""))
    if (genes := single.get("genes")) and genes.lower() != "evolved":
        raise InputError(f"genes can only be evolved, not {shorten(genes)}.")
    params = _changes(";".join(repeated["set"]), world_type.params_type())
    preset, seed = _preset(world_type, single.get("preset")), single.get("seed")
    settings = settings_to_start(world_type.name, "evolved" if genes else "anew", preset, seed, params)
    if settings.params.scale > MAX_SCALE:
        raise InputError(f"In a link, scale can be {MAX_SCALE} at most.")
    timed = (one.partition(":") for one in repeated["schedule"])
    entries = [{"tick": tick, "set": _changes(changes, settings.params)} for tick, _, changes in timed]
    return replace(settings, schedule=checked_schedule(settings.params, entries))


def _preset(world_type: WorldType, name: str | None) -> str | None:
    """The viewer calls having no preset "Default"."""
    is_default = name and name.lower() == "default" and "default" not in map(str.lower, world_type.presets)
    return None if is_default else name


def _tick(text: str) -> int:
    return whole_number("tick", text, 0, MAX_TICK)


def _changes(text: str, params: Params, *, live: bool = False) -> dict[str, Value]:
    """From `KEY=VALUE;KEY=VALUE`."""
    changes: dict[str, Value] = {}
    for change in filter(None, text.split(";")):
        given_key, equals, given = change.partition("=")
        if not equals:
            raise InputError(f"A setting is written KEY=VALUE, not {shorten(change)}.")
        for key, value in read_changes(params, {given_key: given}, live=live).items():
            if changes.setdefault(key, value) != value:
                raise InputError(f"{key} is given twice, with different values.")
    return changes


def _changes_text(changes: Mapping[str, Value]) -> str:
    return ";".join(
        f"{key}={str(value).lower() if isinstance(value, bool) else value}" for key, value in changes.items()
    )


def _event(text: str, params: Params) -> Event:
    """From `TICK:VERB:DETAIL`."""
    tick, _, rest = text.partition(":")
    verb, _, detail = rest.partition(":")
    fields: dict[str, object]
    with about(f"at={shorten(text)}"):
        match verb:
            case "set":
                fields = {"kind": "change", "params": _changes(detail, params, live=True)}
            case "select":
                fields = {"kind": "select", "id": None if detail == "nobody" else detail}
            case "kill":
                fields = {"kind": "kill", "id": detail}
            case "feed":
                x, _, y = detail.partition(":")
                fields = {"kind": "drop_food", "x": x, "y": y}
            case "press":
                fields = {"kind": "press", "key": detail}
            case _:
                raise unknown("intervention", verb, _VERBS)
        return parse_event(fields | {"tick": _tick(tick)})


def _event_text(event: Event) -> str:
    match event:
        case events.Change():
            return f"set:{_changes_text(event.params)}"
        case events.Select():
            return f"select:{'nobody' if event.id is None else event.id}"
        case events.Kill():
            return f"kill:{event.id}"
        case events.DropFood():
            return f"feed:{event.x}:{event.y}"
        case events.Press():
            return f"press:{event.key}"
        case events.Reseed():
            raise InputError("It has gone on with another seed.")
        case events.Release():
            raise InputError("Newcomers were released into it, and their genes do not fit.")


def _settings_fields(settings: Settings) -> Iterator[tuple[str, object]]:
    world_type = settings.world_type
    yield "start", world_type.name
    if settings.preset:
        yield "preset", settings.preset
    yield "seed", settings.seed
    if settings.genes:
        yield "genes", "evolved"
    usual = preset_values(world_type, settings.preset)
    for key, value in flat_values(settings.params).items():
        if value != usual[key]:
            yield "set", _changes_text({key: value})
    for tick, changes in settings.schedule:
        yield "schedule", f"{tick}:{_changes_text(changes)}"


def _needed_events(simulation: Simulation) -> list[Event]:
    """Without the clicks that only looked. They end with nobody selected."""
    selection_matters = simulation.world.selection_matters
    log = [*simulation.events, events.Select(id=None, tick=simulation.tick)]
    needed: list[Event] = []
    selected = None
    for event, following in zip(log, [*log[1:], None], strict=True):
        if isinstance(event, events.Select):
            is_replaced_unused = isinstance(following, events.Select) and (
                following.tick == event.tick or not selection_matters
            )
            if is_replaced_unused or event.id == selected:
                continue
            selected = event.id
        elif isinstance(event, events.Kill) and event.id == selected:
            selected = None
        needed.append(event)
    return needed


def _is_too_crowded(members: Population) -> bool:
    return len(members) > min(MAX_POPULATION, MAX_POPULATION_BYTES // members._bytes_per_row())


def _has_evolved_genes(settings: Settings) -> bool:
    """Whether its founders are those of Start evolved."""
    if (evolved := Showcase(settings.world_type).genes(settings.preset)) is None:
        return False
    usual = make_settings(settings.world_type, preset=settings.preset, genes=evolved.files)
    return bool(usual.to_plain()["genes"] == settings.to_plain()["genes"])
