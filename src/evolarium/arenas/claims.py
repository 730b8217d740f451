"""What a world's original reports, as experiments with thresholds that are fixed beforehand."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from evolarium.arenas.arena import Arena
from evolarium.arenas.assays import Assay
from evolarium.arrays import Array
from evolarium.significance import GeneDrop


class Lab(Protocol):
    """What a claim's experiment works with, for one seed."""

    seed: int

    def start(self, changes: Mapping[str, Any] | None = None) -> Any:
        """A new started world with this seed, the claim's preset, and `changes` on top."""

    def arena(self, world: Any) -> Arena:
        """The arena in which to assay genomes from `world` as it is now."""

    def sample(self, world: Any, assay: Assay) -> Array:
        """The genomes that `verify` would assay in `world` now."""

    def gene_drop(self, world: Any, assay: Assay, drops: int = 19) -> GeneDrop:
        """The gene drop of `assay` on a world from `start`, as it is now."""


class Finding(NamedTuple):
    """Whether a claim held, and what was seen, in a sentence with figures."""

    reproduced: bool
    seen: str


@dataclass(frozen=True)
class Claim:
    """Something that a world's original reports, as a measurement with a threshold fixed beforehand."""

    statement: str
    criterion: str
    """The measurement and its threshold, in a sentence."""
    experiment: Callable[[Lab], Any]
    """Runs once for each seed. Claims with the same experiment and preset share its runs."""
    judge: Callable[[Sequence[Any]], Finding]
    """Takes the experiment's result for every seed."""
    preset: str | None = None
