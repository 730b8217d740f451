"""A controller for whoever calls the world and is not called by it: an environment, or a person's keys."""

from typing import Any

import numpy as np

from evolarium.arenas.signals import limited, signals_of
from evolarium.arrays import Array
from evolarium.engine.control import Controller
from evolarium.engine.phases import BoundPhase, pause
from evolarium.engine.world import World, _tick


class Takeover:
    """Runs a world from decision to decision, and overwrites the actions of those in `rows`.

    A tick of phases is paused before they decide, so the senses are those that a brain gets. A tick in
    plain Python cannot be paused. There they are what `perceive` gives between ticks.
    """

    def __init__(self, world: World[Any], species: str, ids: Array) -> None:
        self.world, self.members = world, world.members(species)
        self.senses, self.actions = signals_of(world, species)
        self._actions: Array | None = None
        self.follow(ids)
        self._controller = Controller(self.members, observe=pause, after=self._overwrite)
        world._controllers.add(self._controller)
        self._can_pause = isinstance(world.step, BoundPhase) and any(
            planned.function is pause for planned in world._planner.plan(_tick).calls.values()
        )

    def follow(self, ids: Array) -> None:
        """Drive these individuals from now on."""
        self.ids = ids
        self._counts = -1, -1
        """The species' length and deaths when the rows were last found."""
        self._locate()

    def _locate(self) -> None:
        """Set `present`, the places in `ids` of those who have not been removed, and their `rows`."""
        members = self.members
        now = len(members), members.deaths
        if now == self._counts:
            return
        self._counts = now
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
            self.world._planner.run_to_pause(_tick)
        else:
            self.world.perceive()
        self._locate()
        return self.senses.read(self.world, self.rows, self.count)

    def finish_tick(self, actions: Array) -> None:
        """`actions` has a row for each of `ids`."""
        self._actions = limited(self.world, self.actions, actions)
        if self._can_pause:
            self.world._planner.resume()
        else:
            self.world.run(1)
        self._locate()
        if self.count:
            self._controller.require_a_turn(self.world)

    def _overwrite(self, members: Any) -> None:
        self._locate()
        if self._actions is not None:
            self.actions.write(self.world, self.rows, self._actions[self.present])

    def own_actions(self) -> Array:
        """What their own brains would do now, with a row for each of `ids`. It changes nothing."""
        members, actions = self.members, np.zeros((len(self.ids), len(self.actions)), np.float32)
        before = {name: getattr(members, name).copy() for name in members._columns}
        self._actions = None  # So that what the brains decide stands.
        self.world.decide(members)
        actions[self.present] = self.actions.read(self.world, self.rows, self.count)
        for name, values in before.items():
            setattr(members, name, values)
        return limited(self.world, self.actions, actions)
