"""Text from files that people have typed, or saved from a spreadsheet."""

import json
from pathlib import Path

from evolarium.errors import InputError
from evolarium.storage.files import MAX_TEXT_BYTES, require_file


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
