"""TOML and JSON as people type them. What has one meaning is mended; what has two is refused by its line."""

import contextlib
import json
import re
import tomllib
from typing import Any

from evolarium.engine.model.typed_values import read_number
from evolarium.errors import InputError, about, shorten
from evolarium.storage.reading import parse_json

MAX_NESTING = 16

_ODD_SPACE = r"[^\S\n]|[\u200b-\u200f\u2060]"
_CURLY = "“”„«»"
_COMMON = re.compile(
    rf"""(?P<space>(?:{_ODD_SPACE})+)
    | (?P<comment>\#.*)
    | (?P<long>\"\"\"[\s\S]*?\"\"\"+|'''[\s\S]*?'''+)
    | (?P<quoted>"(?:\\.|[^"\\\n])*+"|'[^'\n]*+')
    | (?P<curly>["{_CURLY}][^"{_CURLY}\n]*+["{_CURLY}]|['‘’‚][^'‘’‚\n]*+['‘’])
    | (?P<mark>[][{{}}=,\n])""",
    re.VERBOSE,
)
_BARE_KEY = re.compile(rf"(?P<key>.[^][{{}}=,#\s\"'‘’{_CURLY}\u200b-\u200f\u2060]*)")
_BARE_VALUE = {
    "": re.compile(r"(?P<value>[^#\n]+)"),
    "{": re.compile(r"(?P<value>[+-]?\d+,\d+(?=\s*[,}])|[^,}#\n]+)"),
    "[": re.compile(r"(?P<value>[^],#\n]+)"),
}
"""By the bracket that they stand in."""
_DIGITS = r"[0-9](?:_?[0-9]){0,30}"
_NUMBER = re.compile(
    rf"[+-]?(?!0[0-9_]){_DIGITS}(?:\.{_DIGITS})?(?:[eE][+-]?{_DIGITS})?|0x[0-9a-fA-F]{{1,15}}"
)
_DOTTED_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.000")
_DECIMAL_COMMAS = re.compile(r"\s*(?:-?\d++(?:,\d++)?+(?:, +|\s*;\s*)){1,1000}-?\d+(?:,\d+)?\s*]")
_ESCAPED = re.compile(r"(?:[^\\]|\\\\|\\u[0-9a-fA-F]{4})*+")
_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
"""Comes along when an example is copied from Markdown."""
_REMARK = re.compile(r"^ *(```|//|#).*", re.MULTILINE)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _bare_value(key: str, text: str) -> str:
    """Whatever is not plainly a number or a truth becomes text, which each setting reads in its own way."""
    text = re.sub(_ODD_SPACE, " ", text).strip()
    if text.lower() in ("true", "false"):
        return text.lower()
    if _NUMBER.fullmatch(text) and not _DOTTED_THOUSANDS.fullmatch(text):
        return text
    read_number(key, text)  # It refuses 1,500, and here the line is known.
    return _string(text)


def _quoted(text: str) -> str:
    is_path = text.lower().endswith(('.json"', '.csv"', '.tsv"', '.txt"'))
    is_windows_path = is_path and not _ESCAPED.fullmatch(text)
    return _string(text[1:-1]) if is_windows_path else text


def _is_a_space_short(listed: str) -> bool:
    """As in [10, 20,30]: the numbers run in order, and nothing suggests decimals, as 0,5 or [1,5, 2,5] do."""
    items = re.split(r", +", listed.strip(" \n]"))
    if re.search(r";|(?<!\d)0,?\d|\d{19}", listed) or all("," in item for item in items):
        return False
    numbers = [int(number) for number in re.findall(r"-?\d+", listed)]
    return sorted(set(numbers)) in (numbers, numbers[::-1])


class _Mender:
    """Rewrites TOML a token at a time, line for line, so that the parser's line numbers still hold."""

    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0
        self._brackets: list[str] = []
        self._follows_equals = self._is_past_top = False
        self._key, self._dots = "", 0

    def mended(self) -> str:
        pieces = []
        while self._position < len(self._text):
            try:
                pieces.append(self._next())
            except InputError:
                with about(f"Line {self._text.count(chr(10), 0, self._position) + 1}"):
                    raise
        return "".join(pieces)

    def _next(self) -> str:
        inside = self._brackets[-1] if self._brackets else ""
        wants_value = self._follows_equals or inside == "["
        bare = _BARE_VALUE[inside] if wants_value else _BARE_KEY
        token = _COMMON.match(self._text, self._position) or bare.match(self._text, self._position)
        assert token
        group, text, self._position = token.lastgroup, token[0], token.end()
        if group in ("space", "comment"):
            return " "
        self._follows_equals = text == "="
        if group == "mark":
            self._note_mark(text, wants_value)
            return text
        if not wants_value:
            self._key = text
            self._dots += text.count(".")
            self._check_nesting(self._dots)
        if group == "value":
            return _bare_value(self._key, text)
        if group == "key":
            return text.lower()
        return _string(text[1:-1]) if group == "curly" else _quoted(text)

    def _note_mark(self, mark: str, wants_value: bool) -> None:
        self._dots = 0
        if mark in "[{" and wants_value:
            self._brackets.append(mark)
            self._check_nesting(len(self._brackets))
            # Lists above the first heading hold seeds and files, which have no decimals.
            listed = self._is_past_top and _DECIMAL_COMMAS.match(self._text, self._position)
            if listed and re.search(r"\d,\d", listed[0]) and not _is_a_space_short(listed[0]):
                raise InputError(
                    f"In [{listed[0][:60]} a comma could be a decimal mark or part two numbers. "
                    "Write decimals with a point, as in [0.5, 1.5]."
                )
        elif mark == "[":
            self._is_past_top = True
        elif mark in "]}" and self._brackets:
            self._brackets.pop()

    def _check_nesting(self, depth: int) -> None:
        if depth > MAX_NESTING:
            raise InputError(f"It nests deeper than the limit of {MAX_NESTING}.")


def parse_toml(text: str) -> dict[str, Any]:
    """Keys that are not in quotes come in lower case."""
    try:
        return tomllib.loads(_Mender(_FENCE.sub("", text)).mended() + "\n")
    except tomllib.TOMLDecodeError as error:
        lines = text.rstrip().split("\n")
        cause, _, place = str(error).rpartition(" (at ")
        number = min(int(found[1]) if (found := re.match(r"line (\d+)", place)) else len(lines), len(lines))
        if re.search("overwrite|twice|Duplicate|redefine", cause):
            cause, advice = "This is given twice", "Keep one of them."
        else:
            advice = 'A setting is a line of its own, such as seed = 7 or world = "NAME"; # starts a comment.'
        raise InputError(f"Line {number}, {shorten(lines[number - 1].strip())}: {cause}. {advice}") from None


def by_lower_keys(pairs: Any) -> dict[str, Any]:
    """A table from its pairs, whatever the case of their keys and the spaces around them."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        first = table.setdefault(key.strip().lower(), value)
        if first is not value and first != value:  # NaN equals nothing, not even itself.
            raise InputError(f"{shorten(key)} is given twice, with different values. Keep one of them.")
    return table


def parse_typed_json(text: str) -> Any:
    """Proper JSON, or else with quotes, spaces, comments and last commas mended. Keys in lower case."""
    with contextlib.suppress(InputError):
        return parse_json(text, object_pairs_hook=by_lower_keys)
    text = re.sub(f"[{_CURLY}‘’']", '"', _REMARK.sub("", text)).replace("−", "-")
    text = re.sub(rf"{_ODD_SPACE}|,(?=\s*+[]}}])", " ", text)
    return parse_json(text, object_pairs_hook=by_lower_keys)
