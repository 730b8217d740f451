"""One difference between a parent's genome and its child's."""

from typing import Any, NamedTuple

_FEWEST_DECIMALS, _MOST_DECIMALS = 2, 8


class GeneChange(NamedTuple):
    """What `Genome.changes` gives and `Genome.undo` takes. Only the genome reads `before` and `after`."""

    text: str
    """In words: "diet 0.41 → 0.52"."""
    place: Any
    """Equal for all changes of the same gene."""
    before: Any
    after: Any


def from_to(before: float, after: float) -> str:
    """Two values with an arrow, and with enough decimals to tell them apart."""
    if float(before).is_integer() and float(after).is_integer():
        return f"{before:.0f} → {after:.0f}"
    for decimals in range(_FEWEST_DECIMALS, _MOST_DECIMALS + 1):
        first, second = (round(value, decimals) + 0.0 for value in (before, after))  # Never "-0.00".
        if first != second:
            return f"{first:.{decimals}f} → {second:.{decimals}f}"
    return f"{before} → {after}"


def moved_back(value: float, before: float, after: float, low: float, high: float) -> float:
    """`value` without the step from `before` to `after`. Later steps stay."""
    return before if value == after else min(max(value - (after - before), low), high)
