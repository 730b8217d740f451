"""What the three kinds of environment share."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from evolarium.arenas.signals import Signals
from evolarium.arrays import Array
from evolarium.envs.game import Game, Task
from evolarium.errors import EvolariumError
from evolarium.limits import MAX_SEED
from evolarium.scene.drawing import draw
from evolarium.scene.layers import Scene

RENDERING: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 30}
_PICTURE_WIDTH = 640


def space_of(signals: Signals) -> Box:
    return Box(signals.low, signals.high, dtype=np.float32)


def picture_of(scene: Scene, width: int = _PICTURE_WIDTH) -> Array:
    """With even sides, which most video players need."""
    picture = draw(scene, width).convert("RGB")
    return np.pad(np.asarray(picture), ((0, picture.height % 2), (0, picture.width % 2), (0, 0)), mode="edge")


class Played:
    """Public: `senses`, `actions`, `assay`, `ticks` and `world`."""

    def __init__(self, task: Task, count: int, render_mode: str | None) -> None:
        self._task, self._count = task, count
        self._current: Game | None = None
        self.render_mode = render_mode
        self.senses, self.actions = task.senses.labels, task.actions.labels
        """The name of each value in an observation, and in an action."""
        self.assay, self.ticks = task.assay, task.ticks

    def __getstate__(self) -> dict[str, Any]:
        """A world cannot be pickled, so a copy for another process begins with a reset."""
        return vars(self) | {"_current": None}

    @property
    def world(self) -> Any:
        """The arena of this episode, in the middle of a tick."""
        return self._game.world

    @property
    def _game(self) -> Game:
        if self._current is None:
            raise EvolariumError("No episode has begun. Call reset() first.")
        return self._current

    def _begin(self, random: np.random.Generator, *, apart: bool = False) -> Game:
        self._current = Game(self._task, int(random.integers(MAX_SEED)), self._count, apart=apart)
        return self._current

    def _picture(self) -> Array | None:
        return picture_of(self._game.scene()) if self.render_mode else None
