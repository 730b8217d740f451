"""The one writer of CSV, for spreadsheets and for programs.

A value that is missing or NaN is an empty cell. Text keeps all its characters, and is never a formula.
"""

import codecs
import math
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evolarium.storage.files import writing

# In many countries a spreadsheet parts cells at semicolons, and then overlooks our quotes. So a cell may
# also begin in mid-text. Apostrophes are skipped too, so that different texts stay different.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"']*[=+\-@＝＋－＠])""")
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')


def csv_bytes(rows: Iterable[Mapping[str, Any]], first: Sequence[str] = ()) -> bytes:
    """A whole file. Its columns are `first`, and then the rows' other keys in the order that they appear."""
    rows = list(rows)
    headings = list(dict.fromkeys([*first, *(name for row in rows for name in row)]))
    body = _line(headings) + b"".join(_line(map(row.get, headings)) for row in rows)
    return _byte_order_mark(body.isascii()) + body


def write_csv(path: Path, headings: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """The rows are never all in memory."""
    # The file's first bytes depend on its last row, so the rows wait in another file.
    with writing(path) as file, tempfile.TemporaryFile(dir=path.parent) as body:
        heading = _line(headings)
        is_ascii = heading.isascii()
        for line in map(_line, rows):
            is_ascii &= line.isascii()
            body.write(line)
        file.write(_byte_order_mark(is_ascii) + heading)
        body.seek(0)
        shutil.copyfileobj(body, file)


def _byte_order_mark(is_ascii: bool) -> bytes:
    """Excel reads UTF-8 only after the mark. Simple readers trip on it, so plain ASCII goes without."""
    return b"" if is_ascii else codecs.BOM_UTF8


def _line(values: Iterable[Any]) -> bytes:
    # Not `csv.writer`, which cannot be told to quote a semicolon.
    return (",".join(map(_cell, values)) + "\r\n").encode()


def _cell(value: Any) -> str:
    if isinstance(value, (float, np.floating)):
        return "" if math.isnan(value) else str(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (int, np.integer)):
        return str(value)
    if value is None:
        return ""
    text = _FORMULA_START.sub("'", str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
