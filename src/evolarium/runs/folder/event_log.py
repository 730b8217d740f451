"""A run's `events.jsonl`: a line for each event, appended as it happens."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path

from evolarium.errors import InputError
from evolarium.runs.events import Event, parse_event
from evolarium.runs.folder.handle import RunHandle
from evolarium.runs.layout import RunLayout
from evolarium.storage.files import set_aside, sync, write_failure, write_text
from evolarium.storage.reading import MAX_BYTES, parse_json, read_text

log = logging.getLogger("evolarium")


class EventLog:
    def __init__(self, handle: RunHandle) -> None:
        self._handle = handle
        self._is_damaged, self._written = False, -1

    @property
    def file(self) -> Path:
        return RunLayout(self._handle.path).events_file

    def _line(self, event: Event) -> str:
        return json.dumps(event.model_dump() | {"run": self._handle.id}) + "\n"

    def _event(self, line: str) -> Event:
        plain = parse_json(line)
        mark = plain.pop("run", None) if isinstance(plain, dict) else None
        event = parse_event(plain)
        if mark is not None and not self._handle.owns(str(mark), event.tick):
            raise InputError("It is of another run.")
        return event

    def read(self) -> list[Event]:
        """As far as it can be read."""
        events: list[Event] = []
        try:
            *lines, unended = (read_text(self.file, MAX_BYTES) if self.file.exists() else "").split("\n")
            for line in filter(str.strip, lines):
                events.append(self._event(line))
            if unended.rstrip().endswith("}") and unended.count("{") == unended.count("}"):
                events.append(self._event(unended))  # Otherwise its writing was cut short.
            elif unended.strip() and not unended.startswith("{"):
                raise InputError("It is not JSON.")
        except InputError as error:
            log.warning(f"{self.file} is damaged from event {len(events) + 1} on. {error}")
            self._is_damaged = True
        return events

    def leading_through(self, saved: Sequence[Event], tick: int) -> list[Event]:
        """All events, given those in a checkpoint of `tick`. The checkpoint has a checksum, so it wins."""
        logged = self.read()
        earlier, later = logged[: len(saved)], logged[len(saved) :]
        if earlier == list(saved) and all(event.tick >= tick for event in later):
            return logged
        if self.file.exists() and not self._is_damaged:
            log.warning(
                f"{self.file} does not agree with the checkpoint at tick {tick:,}, whose events count."
            )
            self._is_damaged = True
        return [*saved, *(event for event in later if earlier == list(saved) and event.tick >= tick)]

    def write(self, events: Sequence[Event]) -> None:
        """Make it hold these, ready for `end_with`. One that was found damaged is kept beside it."""
        if self._is_damaged and self.file.exists():
            log.warning(f"The damaged file is kept as {set_aside(self.file)}.")
        self._is_damaged = False
        text = "".join(map(self._line, events))
        if not self.file.is_file() or self.file.read_bytes() != text.encode():
            write_text(self.file, text)
        self._written = len(events)

    def end_with(self, events: Sequence[Event]) -> None:
        """Log the last of `events`, at a cost that does not grow with the others."""
        written, self._written = self._written, -1  # Until this one is whole too.
        if written != len(events) - 1:
            if written >= len(events):
                kept = set_aside(self.file, "abandoned")
                log.warning(f"The later events of the log will no longer happen. It is kept as {kept}.")
            self.write(events)
            return
        try:
            with self.file.open("ab") as file:
                file.write(self._line(events[-1]).encode())
                sync(file)
        except OSError as error:
            raise write_failure(self.file, error) from error
        self._written = len(events)
