"""Parameters, declared once. Validation, `config`, the viewer's controls and the docs all read this."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeVar, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evolarium.compiler.records import OWNER_ATTRIBUTES, Record
from evolarium.engine.model.typed_values import read_boolean, read_number, read_text, snapped
from evolarium.errors import InputError, shorten, unknown

Value = bool | int | float | str
Default = TypeVar("Default")


def param(
    default: Default,
    meaning: str,
    *,
    low: float | None = None,
    high: float | None = None,
    unit: str = "",
    live: bool = False,
) -> Default:
    """Declare a parameter. Its annotation is `bool`, `int`, `float` or a `Literal` of strings.

    `low` and `high` are both allowed values. A `live` parameter may change in mid-run.
    """
    extra: dict[str, Any] = {"unit": unit, "live": live, "low": low, "high": high}
    return Field(default, description=meaning, ge=low, le=high, json_schema_extra=extra)


class Parameter(NamedTuple):
    """One parameter's declaration, with its dotted key and its value in some set of parameters."""

    key: str
    value: Value
    kind: type
    meaning: str
    unit: str
    live: bool
    low: float | None
    high: float | None
    choices: tuple[str, ...]

    @property
    def allowed(self) -> str:
        """The allowed values, in words."""
        if self.kind is bool:
            return "true or false"
        if self.choices:
            return " or ".join(f'"{choice}"' for choice in self.choices)
        noun = {int: "a whole number", float: "a number"}.get(self.kind, "text")
        if self.low is not None and self.high is not None:
            return f"{noun} from {self.low:.12g} to {self.high:.12g}"
        if self.low is not None:
            return f"{noun}, {self.low:.12g} or more"
        return noun if self.high is None else f"{noun}, {self.high:.12g} or less"

    def read(self, given: object) -> Value:
        """The value that a person meant by `given`, which may be text."""
        value: Value | None
        plain = given.item() if isinstance(given, np.generic) else given
        if self.kind is bool:
            value = read_boolean(plain)
        elif self.kind is str:
            value = read_text(plain, self.choices)
        else:
            value = self._read_number(plain)
        if value is None:
            raise InputError(f"{self.key} must be {self.allowed}, not {shorten(given)}.")
        return value

    def _read_number(self, given: object) -> float | None:
        number = read_number(self.key, given, whole=self.kind is int)
        if number is None:
            return None
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        if not low <= number <= high:
            number = snapped(number, low, high)
        if not low <= number <= high:
            return None
        if self.kind is float:
            return float(number)
        return int(number) if number == int(number) else None


class Group(BaseModel):
    """Parameters under one heading, such as `food`. Kernels take a group whole, without its text fields.

    A check across fields is a Pydantic `model_validator` that raises `ValueError`.
    """

    __slots__ = OWNER_ATTRIBUTES
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            """Make the record on first use. Being in slots, it is left out of copies and pickles."""
            if name not in OWNER_ATTRIBUTES:
                return super().__getattr__(name)
            fields = {key: value._record if isinstance(value, Group) else value for key, value in self}
            numbers = {key: value for key, value in fields.items() if not isinstance(value, str)}
            Record(type(self).__name__, numbers).attach(self)
            return getattr(self, name)

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with other values, given by dotted key or as nested tables."""
        values = self.model_dump()
        for key, value in read_changes(self, changes).items():
            *headings, name = key.split(".")
            table = values
            for heading in headings:
                table = table[heading]
            table[name] = value
        try:
            return self.model_validate(values)
        except ValidationError as error:
            raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


class Params(Group):
    """The base of a world's parameters."""

    scale: float = param(
        1.0, "More area and individuals, at the same density", low=0.01, high=10_000, unit="×"
    )
    selection: bool = param(
        True, "When false, genes are inherited as usual but everyone behaves by a random genome of their own"
    )


@dataclass(frozen=True)
class Preset:
    """A named set of changes to a world's defaults, by dotted key."""

    description: str
    params: Mapping[str, Value] = field(default_factory=dict)
    _: KW_ONLY
    ticks: int | None = None
    generations: int | None = None
    """With `ticks`, one of the two: the default length of a run, in place of the world's."""
    speed: int | None = None
    """The ticks a second at which the viewer opens it."""
    featured: bool = False
    """Whether it is the gallery's first choice, ahead of the defaults."""


def parameters(group: Group, prefix: str = "") -> Iterator[Parameter]:
    """Every parameter in `group`, in the order of declaration."""
    for name, declared in type(group).model_fields.items():
        value = getattr(group, name)
        if isinstance(value, Group):
            yield from parameters(value, f"{prefix}{name}.")
            continue
        extra: Any = declared.json_schema_extra or {}
        yield Parameter(
            key=prefix + name,
            value=value,
            kind=type(value),
            meaning=declared.description or "",
            unit=extra.get("unit", ""),
            live=extra.get("live", False),
            low=extra.get("low"),
            high=extra.get("high"),
            choices=get_args(declared.annotation) if get_origin(declared.annotation) is Literal else (),
        )


def flat_values(group: Group) -> dict[str, Value]:
    return {parameter.key: parameter.value for parameter in parameters(group)}


def flatten(changes: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested tables as dotted keys."""
    if not isinstance(changes, Mapping):
        raise InputError(f"Parameters must be a table of keys and values, not {shorten(changes)}.")
    for name, value in changes.items():
        key = prefix + ".".join(part.strip() for part in str(name).split("."))
        if isinstance(value, Mapping) and key.count(".") < 16:
            yield from flatten(value, key + ".")
        else:
            yield key, value


def read_changes(group: Group, changes: Mapping[str, Any], *, live: bool = False) -> dict[str, Value]:
    """Check changes to `group` one by one, and give them by their proper keys and types."""
    if isinstance(changes, dict) and not changes:
        return {}
    known = {parameter.key.lower(): parameter for parameter in parameters(group)}
    checked: dict[str, Value] = {}
    for key, given in flatten(changes):
        parameter = known.get(key.lower().replace("-", "_"))
        if parameter is None:
            raise unknown("parameter", key, (parameter.key for parameter in known.values()))
        value = parameter.read(given)
        if checked.setdefault(parameter.key, value) != value:
            raise InputError(f"{parameter.key} is given twice, with different values.")
        if live and not parameter.live and value != parameter.value:
            raise InputError(f"{parameter.key} cannot change in mid-run. Start a new run to change it.")
    return checked
