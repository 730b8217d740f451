"""How a world lets its genomes be judged (assays), and what its original reports (claims)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.random import make_key
from evolarium.limits import MAX_SEED
from evolarium.significance import GeneDrop

FIRST_ARENA_SEED = MAX_SEED + 1
"""Arena seeds start above the seeds that a run may have."""


@dataclass(frozen=True)
class Arena:
    """The fixed setting of an assay, the same for every sample that is compared."""

    world_type: type[Any]
    params: Any
    """The run's parameters, with `scale = 1` and `selection = true`."""
    seed: int
    residents: Mapping[str, Array] = field(default_factory=dict)
    """Genomes of each species in the run, for assays among the run's own prey. Empty without a run."""

    def stage(self, genes: Mapping[str, Array], changes: Mapping[str, Any] | None = None) -> Any:
        """A started world in which nobody is born, whose founders carry `genes`, by species, in turn."""
        world = self.world_type(self.params.changed(changes or {}), self.seed, sterile=True)
        world.start(genes)
        return world

    def company(self, species: str, genomes: Array, count: int) -> Array:
        """`genomes`, and after them residents of the species or else random genomes, up to `count` in all."""
        missing = np.arange(max(0, count - len(genomes)))
        if len(residents := self.residents.get(species, ())):
            return np.concatenate([genomes, np.asarray(residents)[missing % len(residents)]])
        genome = self.world_type(self.params, self.seed).members(species).genome
        return np.concatenate([genomes, genome.draw(make_key(self.seed, 0, "company"), missing)])


Score = Callable[[Array, Arena], float]


@dataclass(frozen=True, kw_only=True)
class Episode:
    """An assay as one life of one individual, so that a person or a learning agent can take it too.

    The functions `gain` and `deaths` take the species, and give a running total for each member.
    """

    ticks: int | Callable[[Any], int] = 1000
    """The time limit, or a function from the parameters to it."""
    gain: Callable[[Any], Array] | None = None
    """What the assay counts, such as meals. By default, ticks alive."""
    unit: str = "ticks survived"
    deaths: Callable[[Any], Array] | None = None
    """Needed where the dead stay in their rows. Whoever is removed has died in any case."""
    stage: Callable[[Array, Arena], Any] | None = None
    """A started world whose first members carry these genomes. Those that it lacks are released into it.

    By default it is the world as it starts, with nobody born, and with `arena.residents` for the others.
    """
    apart: Callable[[Array, Arena], Any] | None = None
    """Like `stage`, but no member can affect another, and its `settle` takes an array of rows too.

    It may give None where that cannot be done.
    """
    meets_residents: bool = True
    """False where the other species are scripted, or absent."""
    rivals: Callable[[Array], Array] | None = None
    """Where the assay scores only some of a sample, those of a sample whom a person plays against."""
    rivals_name: str = ""
    """What sentences call them, after their number: "most carnivorous"."""


@dataclass(frozen=True)
class Assay:
    """Genomes in, one score out, in a fixed arena with no evolution."""

    name: str
    species: str
    score: Score
    """The score of a sample of genomes, (individuals, genes), as a pure function of its arguments."""
    _: KW_ONLY
    unit: str = "points"
    """What the score counts, to follow a number in a sentence: "meals in 1,000 ticks"."""
    higher_is_better: bool | None = True
    """None where neither way is better, as with size. The test is then two-sided."""
    headline: bool = True
    """Whether `verify` tests it. Keep to one headline assay a species."""
    sample_size: int = 20
    choose: Callable[[Any], Array] | None = None
    """The rows to sample from a world, such as its champion's. By default, living individuals at random."""
    chosen: str = ""
    """What sentences call those that `choose` picks: "the champion"."""
    against: str = ""
    """Whom the sample meets, where they do not come from `arena.residents`: "prey that drive straight"."""
    yardsticks: Mapping[str, Callable[[Arena], float]] = field(default_factory=dict)
    """Scores of scripted policies, by name."""
    knockouts: Mapping[str, Score] = field(default_factory=dict)
    """The same score with something taken away, by name: "antennas blinded"."""
    show: Callable[[Array, Arena], Any] | None = None
    """A started world in which to watch these genomes. By default, `arena.stage` with them as founders."""
    episode: Episode | None = None
    """Offers it to outside controllers: `evolarium.envs`, and a person in the viewer."""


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
