"""Worlds as Gymnasium and PettingZoo environments. It needs the extra `envs`.

Observations and actions are a species' declared senses and actions, and the reward is the gain in its assay.
Importing this registers ids such as "evolarium/Origins-Grazing-v0" with both libraries.

`target`, `params` and `preset` are as in `evolarium.make`. `genes` are gene files, genomes by species, or a
simulation, for the other animals. `assay` names the task. `render_mode` is None or "rgb_array".
"""

from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evolarium.envs.game import Task, make_task
from evolarium.envs.ids import register
from evolarium.errors import InputError, missing_extra, shorten
from evolarium.evidence.sampling import arena_of, make_arena
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import Target, resolve
from evolarium.settings.settings import whole_number

if TYPE_CHECKING:
    from evolarium.envs.many_agents import ParallelEnv
    from evolarium.envs.one_agent import SingleEnv, VectorEnv

__all__ = ["parallel", "single", "vector"]

MAX_COUNT = 100_000
Genes = Iterable[str | Path] | str | Path | Mapping[str, Any] | Simulation

register()


def single(
    target: Target,
    species: str | None = None,
    *,
    params: Mapping[str, Any] | None = None,
    preset: str | None = None,
    genes: Genes = (),
    assay: str | None = None,
    render_mode: str | None = None,
) -> "SingleEnv":
    """A `gymnasium.Env` for one individual."""
    task = _task(target, species, params, preset, genes, assay, render_mode)
    from evolarium.envs.one_agent import SingleEnv

    return SingleEnv(task, render_mode)


def vector(
    target: Target,
    species: str | None = None,
    count: int = 8,
    *,
    params: Mapping[str, Any] | None = None,
    preset: str | None = None,
    genes: Genes = (),
    assay: str | None = None,
    render_mode: str | None = None,
) -> "VectorEnv":
    """A `gymnasium.vector.VectorEnv` of `count` individuals, kept apart where the assay keeps them so."""
    count = whole_number("count", count, 1, MAX_COUNT)
    task = _task(target, species, params, preset, genes, assay, render_mode)
    from evolarium.envs.one_agent import VectorEnv

    return VectorEnv(task, count, render_mode)


def parallel(
    target: Target,
    species: str | None = None,
    count: int = 8,
    *,
    params: Mapping[str, Any] | None = None,
    preset: str | None = None,
    genes: Genes = (),
    assay: str | None = None,
    render_mode: str | None = None,
) -> "ParallelEnv":
    """A `pettingzoo.ParallelEnv` of `count` individuals in one arena."""
    count = whole_number("count", count, 1, MAX_COUNT)
    task = _task(target, species, params, preset, genes, assay, render_mode, "pettingzoo")
    from evolarium.envs.many_agents import ParallelEnv

    return ParallelEnv(task, count, render_mode)


def _task(
    target: Target,
    species: str | None,
    params: Mapping[str, Any] | None,
    preset: str | None,
    genes: Genes,
    assay: str | None,
    render_mode: str | None,
    *libraries: str,
) -> Task:
    if not all(map(find_spec, ("gymnasium", *libraries))):
        raise missing_extra("An environment", "envs")
    if render_mode not in (None, "rgb_array"):
        raise InputError(
            f'render_mode must be None or "rgb_array", not {shorten(render_mode)}. '
            "For a window, put gymnasium.wrappers.HumanRendering around that."
        )
    pools = arena_of(genes.world).residents if isinstance(genes, Simulation) else genes
    settings = resolve(target, params=params, preset=preset, genes=pools)
    return make_task(make_arena(settings.world_type, settings.params, settings.genes), species, assay)
