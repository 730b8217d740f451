"""All that it takes to make a run again from tick 0. A report carries it inside, as data."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from evolarium.errors import InputError, about
from evolarium.limits import MAX_TICK
from evolarium.plugins.code_changes import was_edited
from evolarium.runs.events import Event
from evolarium.runs.folder.listing import find_run
from evolarium.runs.folder.reader import load
from evolarium.runs.folder.writer import Run
from evolarium.runs.simulation import Simulation
from evolarium.runs.snapshot import as_damage, read_start, software
from evolarium.settings.settings import Settings, whole_number
from evolarium.storage.reading import MAX_BYTES, parse_json, read_text

FORMAT, VERSION = "evolarium-provenance", 1
_KEYS = ("tick", "digest", "rules_version", "code", "rule_changes", "software", "settings", "events")
_IN_PAGE = re.compile(r'<script type="application/json" id="provenance">([^<]*)</script>')


def provenance_text(simulation: Simulation) -> str:
    """JSON with no `<`, so that it can stand in a page's `<script id="provenance">`."""
    header = simulation.opened_as
    if not header or (header["tick"], len(header["events"])) != (simulation.tick, len(simulation.events)):
        header = simulation.snapshot().header | {"digest": simulation.digest()}
    document = {"format": FORMAT, "version": VERSION} | {key: header.get(key) for key in _KEYS}
    return json.dumps(document).replace("<", "\\u003c")


@dataclass(frozen=True)
class Provenance:
    source: Path
    settings: Settings
    events: list[Event]
    tick: int
    digest: str
    doubt: str
    """The likeliest reason why it might not come out the same."""

    @classmethod
    def read(cls, given: str | Path) -> Self:
        """From a report, a run's folder or a saved file."""
        path = find_run(given)
        is_page = path.suffix.lower() in (".html", ".htm") and not path.is_dir()
        with about(path), as_damage():
            document = parse_json(_text_in_page(path) if is_page else provenance_text(load(path, threads=1)))
            if document["version"] > VERSION:
                raise InputError("It is from a later version. Upgrade Evolarium to run it again.")
            settings, events = read_start(document)
            tick = whole_number("Its tick", document["tick"], 0, MAX_TICK)
            return cls(path, settings, events, tick, str(document["digest"]), _doubt(document, settings))

    def start(self, out: Path | None, threads: int | None) -> Run:
        """At tick 0, with the events still to come. `Run.run_past_stops` takes it to `tick`."""
        simulation = Simulation.start(self.settings, threads)
        simulation.replay(self.events)
        return Run.create(simulation, out, {"rerun_of": self.source.resolve().name})

    def compared(self, run: Run) -> dict[str, Any]:
        """The run's summary, and whether it is the one on record."""
        summary = run.summary()
        return summary | {"recorded_digest": self.digest, "reproduced": summary["digest"] == self.digest}


def _text_in_page(path: Path) -> str:
    if found := _IN_PAGE.search(read_text(path, MAX_BYTES)):
        return found[1]
    raise InputError(
        "It has no run inside it. A sweep's report has none, nor has a report from an earlier version; "
        "their section on settings says how to make them again."
    )


def _doubt(document: dict[str, Any], settings: Settings) -> str:
    world_type = settings.world_type
    if ticks := document.get("rule_changes"):
        return f"The rules of {world_type.name} were changed at tick {int(ticks[0]):,} of the recorded run."
    if (version := int(document["rules_version"])) != world_type.rules_version:
        return f"It followed version {version} of the rules, and this is version {world_type.rules_version}."
    if was_edited(document, world_type):
        return f"The code of {world_type.name} has changed since."
    if (made_by := str(document["software"]["evolarium"])) != software()["evolarium"]:
        return f"It was made with Evolarium {made_by[:40]!r}, and this is {software()['evolarium']}."
    return (
        "The world's code, or a file that it reads, may have changed; "
        "`evolarium check` finds a world that does not repeat itself."
    )
