"""The files of one table. Each says whose it is, and which part of which table."""

import re
import sys
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from evolarium.storage.archive import DamagedError
from evolarium.storage.chunked_table import Columns, Span

if sys.platform == "emscripten":  # There is no PyArrow for a browser.
    from evolarium.storage import array_table as table_file
else:
    from evolarium.storage import parquet as table_file


class Owner(Protocol):
    """A folder that may be moved, or have its name taken by another."""

    @property
    def path(self) -> Path: ...

    @property
    def id(self) -> str: ...

    def owns(self, mark: str | None, tick: int) -> bool: ...


@dataclass(frozen=True)
class TableFolder:
    owner: Owner
    name: str
    columns: Collection[str] = ("tick",)
    """Those that every file must have."""

    def file(self, span: Span) -> Path:
        return self.owner.path / self._part(span)

    def spans(self) -> list[Span]:
        names = (path.stem for path in (self.owner.path / self.name).glob(f"*{table_file.SUFFIX}"))
        matches = (re.fullmatch(r"([0-9]{12,16})-([0-9]{12,16})", name) for name in names)
        return sorted(Span(int(match[1]), int(match[2])) for match in matches if match)

    def size(self, span: Span) -> int:
        return table_file.size(self.file(span))

    def write(self, span: Span, columns: Columns) -> None:
        table_file.write(self.file(span), columns, {"run": self.owner.id, "part": self._part(span)})

    def read(self, span: Span) -> tuple[Columns, str | None]:
        columns, labels = table_file.read(file := self.file(span))
        if labels.get("part", self._part(span)) != self._part(span) or not {*self.columns} <= {*columns}:
            raise DamagedError(f"{file} is not the part of the table that its name says.")
        return columns, labels.get("run")

    def owns(self, mark: str | None, tick: int) -> bool:
        return self.owner.owns(mark, tick)

    def _part(self, span: Span) -> str:
        return f"{self.name}/{span.start:012}-{span.end:012}{table_file.SUFFIX}"
