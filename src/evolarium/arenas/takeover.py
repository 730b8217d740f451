"""Hands some individuals to an outside controller, and runs their world from decision to decision."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evolarium.arenas.signals import limited, signals_of
from evolarium.arrays import Array
from evolarium.engine.phases import BoundPhase, call, pause, phase
from evolarium.engine.world import World, _tick
from evolarium.errors import InputError


class Takeover:
    """It replaces `decide`: brains decide as ever, and then the actions of those in `rows` are overwritten.

    A tick of phases is paused just before that, so the senses are those that a brain gets. A tick in plain
    Python cannot be paused. There they are what `perceive` gives between ticks.
    """

    def __init__(self, world: World[Any], species: str, ids: Array) -> None:
        self.world, self.members = world, world.members(species)
        self.senses, self.actions = signals_of(world, species)
        self._usual_decide = usual = world.decide
        self._actions: Array | None = None
        self._has_decided, self._paused_at = False, 0
        self.follow(ids)

        @phase
        def decide(world: World[Any], kind: Any) -> Iterator[Any]:
            yield from (
                [pause, call(usual, kind), self._overwrite] if kind is self.members else [call(usual, kind)]
            )

        world.replace(decide=decide)
        self._can_pause = isinstance(world.step, BoundPhase) and any(
            planned.function is pause for planned in world._planner.plan(_tick).calls.values()
        )

    def follow(self, ids: Array) -> None:
        """Drive these individuals from now on."""
        self.ids, self._comings_and_goings = ids, (-1, -1)
        self._locate()

    def _locate(self) -> None:
        """Set `present`, the places in `ids` of those who have not been removed, and their `rows`."""
        members = self.members
        if (now := (len(members), members.deaths)) == self._comings_and_goings:
            return
        self._comings_and_goings = now
        self.present: Array | slice
        self.rows: Array | slice
        if np.array_equal(members.id[: len(self.ids)], self.ids):  # Slices are several times as quick.
            self.present = self.rows = slice(len(self.ids))
            self.count = len(self.ids)
        else:
            _, self.present, self.rows = np.intersect1d(self.ids, members.id, True, return_indices=True)
            self.count = len(self.rows)

    def run_to_decision(self) -> Array:
        """Begin the next tick. Gives the senses of those who are present."""
        if self._can_pause:
            self._actions = None
            self._paused_at = self.world._planner.run(_tick, (), 1, pauses=True)
        else:
            self.world.perceive()
        self._locate()
        return self.senses.read(self.world, self.rows, self.count)

    def finish_tick(self, actions: Array) -> None:
        """`actions` has a row for each of `ids`."""
        self._actions = limited(self.world, self.actions, actions)
        if not self._can_pause:
            self.world.run(1)
        elif self._paused_at:  # A tick may leave out the decisions of a species that has nobody.
            self.world._planner.run(_tick, (), 1, self._paused_at)
        self._locate()
        if self.count and not self._has_decided:
            raise InputError(
                f"The step of {self.world.name} does not call self.decide for {self.members.name}, "
                "so its actions cannot be replaced."
            )

    def _overwrite(self) -> None:
        self._locate()
        self._has_decided = True
        if self._actions is not None:
            self.actions.write(self.world, self.rows, self._actions[self.present])

    def own_actions(self) -> Array:
        """What their own brains would do now, with a row for each of `ids`. It changes nothing."""
        members, actions = self.members, np.zeros((len(self.ids), len(self.actions)), np.float32)
        before = {name: getattr(members, name).copy() for name in members._columns}
        self._usual_decide(members)
        actions[self.present] = self.actions.read(self.world, self.rows, self.count)
        for name, values in before.items():
            setattr(members, name, values)
        return limited(self.world, self.actions, actions)
