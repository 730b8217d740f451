"""The keys and charts that a world offers."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Switch:
    """A key that turns part of the look on or off. It reaches `World.scene` and never the state."""

    key: str
    label: str
    default: bool = False


@dataclass(frozen=True)
class Action:
    """A key that changes the world through `World.act`. Each press is an event in the run's log."""

    key: str
    label: str


@dataclass(frozen=True)
class Steering:
    """The two actions that a person's arrow keys set, each to its highest value for right or for ahead.

    Without `turns`, they are the x and y of a vector in the world's axes, with y down.
    """

    sideways: str
    lengthways: str
    turns: bool = False
    """Whether they are a turn to the right and a move ahead."""
    strength: float | None = None
    """How far a key takes an action from rest, where its whole range is too much for a hand."""
    full: float | None = None
    """The length of the vector beyond which the rules steer no harder, where they have one."""


@dataclass(frozen=True)
class Chart:
    """Lines over time. `lines` maps each label to a column of the statistics."""

    title: str
    lines: Mapping[str, str]
    unit: str = ""
    running_total: bool = False
    """The columns count up from the start; the chart shows their rise per 100 ticks or generation."""
