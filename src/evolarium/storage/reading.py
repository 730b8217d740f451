"""Reads text and JSON, from Evolarium's own files and from those that people have typed."""

import json
from pathlib import Path
from typing import Any

from evolarium.errors import InputError

MAX_BYTES = 16 * 2**30
"""Of a file that Evolarium has written."""
MAX_TEXT_BYTES = 64 * 2**20
"""Of any other text."""


def require_file(path: Path, limit: int) -> None:
    """Refuse what is too large, and what reading might never finish, such as a pipe."""
    try:
        size = path.stat().st_size
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    if size > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 2**20:,} MB.")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    require_file(path, limit)
    try:
        return path.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def parse_json(text: str | bytes, **options: Any) -> Any:
    try:
        return json.loads(text, **options)
    except json.JSONDecodeError as error:
        raise InputError(
            f"It is not JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(
            "It is not JSON that can be read: it nests too deeply or has a broken value."
        ) from None


def decode(data: bytes) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ending."""
    from bs4 import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "windows-1252"]).unicode_markup
    # Joined files have marks in mid-text, and old editors end a file with Ctrl-Z.
    return (text or "").replace("\ufeff", "").rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n")


def read_typed_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    require_file(path, limit)
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
