"""Runs the experiments behind a world's claims, and has each claim judged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from evolarium.engine.assays import Claim, Lab
from evolarium.engine.model.params import Value, flat_values
from evolarium.evidence.lab import SeedLab
from evolarium.evidence.results import ClaimResult
from evolarium.jobs.workers import Workers
from evolarium.plugins.registry import WorldType
from evolarium.settings.settings import Settings, make_settings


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

    def carry_out(self, workers: Workers, advance: Callable[[], object]) -> list[ClaimResult]:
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
