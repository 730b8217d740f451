"""Runs the experiments behind a world's claims, and has each claim judged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from evolarium.ancestry.lineage import Lineage
from evolarium.ancestry.pedigree import pedigree_of
from evolarium.arenas.arena import Arena
from evolarium.arenas.assays import Assay
from evolarium.arenas.claims import Claim, Lab
from evolarium.arrays import Array
from evolarium.engine.model.params import Value, flat_values
from evolarium.engine.world import World
from evolarium.errors import EvolariumError
from evolarium.evidence.genedrop import Descent
from evolarium.evidence.results import ClaimResult
from evolarium.evidence.sampling import arena_of, sample_of
from evolarium.jobs.tasks import TaskRunner
from evolarium.plugins.registry import WorldType
from evolarium.settings.settings import Settings, make_settings
from evolarium.significance import GeneDrop


@dataclass
class SeedLab:
    """The `kit.Lab` for one seed. `params` go on top of the preset."""

    world_type: WorldType
    seed: int
    preset: str | None = None
    params: Mapping[str, Any] | None = None

    def start(self, changes: Mapping[str, Any] | None = None) -> Any:
        settings = make_settings(self.world_type, seed=self.seed, preset=self.preset, params=self.params)
        return self.world_type(settings.params.changed(changes or {}), self.seed).start()

    def arena(self, world: World[Any]) -> Arena:
        return arena_of(world)

    def sample(self, world: World[Any], assay: Assay) -> Array:
        return sample_of(world, assay)[1]

    def gene_drop(self, world: World[Any], assay: Assay, drops: int = 19) -> GeneDrop:
        ids, genomes = sample_of(world, assay)
        if not len(ids):  # A species that never had a member ties with chance.
            return GeneDrop(0.0, np.zeros(drops))
        descent = Descent(Lineage.of(pedigree_of(world), type(world), assay.species), ids, world.seed)
        if not np.array_equal(descent.real(), genomes):
            raise EvolariumError(
                f"The births of {world.name} do not account for its genes. "
                "An experiment must not change mutation in mid-run before a gene drop."
            )
        arena = arena_of(world)
        neutral = [assay.score(dropped, arena) for dropped in descent.dropped(range(drops))]
        return GeneDrop(float(assay.score(genomes, arena)), np.array(neutral, float))


class _Experiment(NamedTuple):
    procedure: Callable[[Lab], Any]
    preset: str | None


def own_changes(settings: Settings) -> dict[str, Value]:
    """The parameters that were set on top of the preset."""
    usual = flat_values(make_settings(settings.world_type, preset=settings.preset).params)
    return {key: value for key, value in flat_values(settings.params).items() if value != usual[key]}


class ClaimStudy:
    """Every claim of a world or, with a preset, that preset's. One with none tries those of the defaults."""

    def __init__(self, settings: Settings, seeds: Sequence[int]) -> None:
        self._world_type, self._changes, self._seeds = settings.world_type, own_changes(settings), seeds
        claims, preset = self._world_type.claims, settings.preset
        if preset:
            own = [claim for claim in claims if claim.preset == preset]
            claims = own or [replace(claim, preset=preset) for claim in claims if claim.preset is None]
        self._claims = sorted(claims, key=lambda claim: claim.preset is not None)
        self._experiments = list(dict.fromkeys(map(_experiment_of, self._claims)))

    def __len__(self) -> int:
        """The number of runs."""
        return len(self._experiments) * len(self._seeds)

    def carry_out(self, workers: TaskRunner, advance: Callable[[], object]) -> list[ClaimResult]:
        perform = partial(_perform, self._world_type, self._changes, self._experiments)
        seen = {}
        for task, result in workers.results(perform, product(range(len(self._experiments)), self._seeds)):
            seen[task] = result
            advance()
        results = []
        for claim in self._claims:
            number = self._experiments.index(_experiment_of(claim))
            finding = claim.judge([seen[number, seed] for seed in self._seeds])
            results.append(
                ClaimResult(
                    claim=claim.statement,
                    verdict="reproduced" if finding.reproduced else "not reproduced",
                    preset=claim.preset,
                    criterion=claim.criterion,
                    seen=finding.seen,
                )
            )
        return results


def _experiment_of(claim: Claim) -> _Experiment:
    return _Experiment(claim.experiment, claim.preset)


def _perform(
    world_type: WorldType,
    changes: Mapping[str, Value],
    experiments: Sequence[_Experiment],
    task: tuple[int, int],
) -> Any:
    number, seed = task
    procedure, preset = experiments[number]
    return procedure(SeedLab(world_type, seed, preset, changes))
