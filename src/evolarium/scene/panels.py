"""What the inspector can show of one individual."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Facts:
    """Labelled values."""

    title: str
    values: Mapping[str, str | int | float]


@dataclass(frozen=True)
class Bars:
    """Labelled values as bars from zero, on a scale from `low` to `high`."""

    title: str
    values: Mapping[str, float]
    low: float = 0.0
    high: float = 1.0
    colours: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    """Rows under headings. Numbers are tinted by sign and size; the `marked` rows stand out."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str | int | float | None]]
    marked: Sequence[int] = ()


@dataclass(frozen=True)
class Arrows:
    """Labelled vectors from one point, in the world's axes."""

    title: str
    vectors: Mapping[str, tuple[float, float]]
    colours: Sequence[str] = ()


@dataclass(frozen=True)
class Wiring:
    """A layered network at work. Activations and weights are scaled to -1…1."""

    title: str
    activations: Sequence[ArrayLike]
    """One vector for each layer, inputs first."""
    weights: Sequence[ArrayLike]
    """One matrix for each layer after the first: (its neurons, the layer before's)."""
    inputs: Sequence[str]
    outputs: Sequence[str]


@dataclass(frozen=True)
class Circuit:
    """A network of single links at work. Neurons are numbered: inputs, then hidden ones, then outputs."""

    title: str
    activations: ArrayLike
    """One for each neuron, scaled to -1…1."""
    links: Sequence[tuple[int, int, float]]
    """The source, the target and the weight of each. A weight of 1 is a middling one."""
    inputs: Sequence[str]
    outputs: Sequence[str]


Panel = Facts | Bars | Table | Arrows | Wiring | Circuit
