"""What `gymnasium.make`, `gymnasium.make_vec` and `pettingzoo.make` call for a registered id."""

from typing import Any

from evolarium import envs
from evolarium.envs.base import RENDERING
from evolarium.envs.one_agent import SingleEnv, VectorEnv


def single(**arguments: Any) -> SingleEnv:
    return envs.single(**arguments)


# From this, Gymnasium knows that it can add the render modes "human" and "rgb_array_list".
single.metadata = RENDERING  # type: ignore[attr-defined]


def vector(num_envs: int, **arguments: Any) -> VectorEnv:
    return envs.vector(count=num_envs, **arguments)


def aec(**arguments: Any) -> Any:
    from pettingzoo.utils.conversions import parallel_to_aec

    return parallel_to_aec(envs.parallel(**arguments))
