"""Can you beat evolution? A person, the evolved and the founders share an arena, and are scored alike."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from evolarium.arrays import Array
from evolarium.engine.signals import Signals, is_controllable
from evolarium.engine.world import World
from evolarium.envs.game import Game, make_task, playable_assays
from evolarium.errors import InputError
from evolarium.runs.simulation import Simulation
from evolarium.scene.layers import Scene, Sprites
from evolarium.scene.shapes import Circle, Shape
from evolarium.studies.sampling import arena_of, founders_at_random, sample_of
from evolarium.viewer.comparison import to_show
from evolarium.viewer.frames import locate, plain
from evolarium.viewer.stick import Stick

_TEAM = 5
_HURRY = 12
"""Ticks a frame once the person is out, while the others finish."""
_RING: Shape = (Circle(outline=True),)
_BOLD_RING: Shape = tuple(Circle(radius=radius, outline=True) for radius in (1.0, 1.1, 1.2))
_ROUND_SEEDS = 1000


class _Team(NamedTuple):
    name: str
    colour: str
    places: slice


def challenges_of(world: World[Any]) -> list[dict[str, str | None]]:
    world_type = type(world)
    return [
        {"species": species, "assay": assay}
        for species in world.species
        if is_controllable(world_type, world.params, species)
        for assay in [one.name for one in playable_assays(world_type, species)] or [None]  # type: ignore[list-item]
    ]


class Challenge:
    """One round. It reads the simulation once, and from then on leaves it alone."""

    def __init__(
        self, simulation: Simulation, species: str, assay: str | None, before: "Challenge | None"
    ) -> None:
        world, settings = simulation.world, simulation.settings
        self._task = task = make_task(arena_of(world), species, assay)
        self._stick = Stick(world, task.actions)
        founders = type(world)(settings.params, settings.seed).start(settings.genes).members(species)
        then = founders.inherited(founders_at_random(founders.id, world.seed, _TEAM))
        scored = [one for one in playable_assays(type(world), species) if one.name == task.assay]
        now = (sample_of(world, scored[0])[1] if scored else to_show(world.members(species)))[:_TEAM]
        if not len(then) or not len(now):
            raise InputError(f"This run began with no {species}, so there is nobody to play against.")
        genomes = np.concatenate([now[:1], now, then])  # The person has an evolved body.
        self._teams = (
            _Team("You", "#ffffff", slice(0, 1)),
            _Team("Evolved", "#5fe3c3", slice(1, 1 + len(now))),
            _Team("Founders", "#ffc266", slice(1 + len(now), len(genomes))),
        )
        self._what, self._date = (species, task.assay), world.tick
        goes_on = before is not None and before._what == self._what
        self._number: int = before._number + 1 if before else 0
        self._results: list[list[float]] = before._results if before and goes_on else []
        """Each team's score in the rounds that were played to the end."""
        self._game = Game(task, _ROUND_SEEDS * world.seed + self._number, len(genomes), genomes=genomes)
        self._scores = np.zeros(len(genomes))

    @property
    def stage(self) -> str:
        game = self._game
        if game.steps >= self._task.ticks or not game.alive.any():
            return "over"
        return "ready" if not game.steps else "playing" if game.alive[0] else "out"

    def is_moving(self, stick: tuple[float, float]) -> bool:
        """A round waits for the person's first move."""
        return any(stick) if self.stage == "ready" else self.stage != "over"

    def step(self, stick: tuple[float, float]) -> None:
        for _ in range(_HURRY if self.stage == "out" else 1):
            actions = self._game.takeover.own_actions()
            if self._game.alive[0]:
                actions[0] = self._stick.actions(*stick)
            self._scores += self._game.step(actions)[0]
            if self.stage == "over":
                self._results.append([self._scores[team.places].mean() for team in self._teams])
                return

    def show(self, only_senses: bool) -> tuple[Scene | None, dict[str, Any]]:
        """The scene, and the rest as `static/types.d.ts` declares it."""
        game, focus, senses = self._game, None, []
        if is_sensed := only_senses and self.stage in ("ready", "playing"):
            if (scene := game.sensed(0)) is None:
                senses = _bars(self._task.senses, game.observations[0])
        else:
            scene = game.scene()
            focus = locate(scene, game.takeover.ids[0]) if game.alive[0] else None
            scene = replace(
                scene, layers=[*scene.layers, *(self._rings(scene, team) for team in self._teams)]
            )
        means = np.mean(self._results, axis=0) if self._results else [None] * len(self._teams)
        teams = [
            {
                "name": name,
                "colour": colour,
                "size": len(self._scores[places]),
                "alive": game.alive[places].sum(),
                "score": self._scores[places].mean(),
                "mean": mean,
            }
            for (name, colour, places), mean in zip(self._teams, means, strict=True)
        ]
        return scene, plain(
            {
                "stage": self.stage,
                "turns": self._stick.turns,
                "unit": self._task.episode.unit,
                "date": self._date,
                "ticks_left": self._task.ticks - game.steps,
                "rounds": len(self._results),
                "teams": teams,
                "is_sensed": is_sensed,
                "focus": focus,
                "senses": senses,
            }
        )

    def _rings(self, scene: Scene, team: _Team) -> Sprites:
        living = self._game.takeover.ids[team.places][self._game.alive[team.places]]
        found = [list(place.values()) for identity in living if (place := locate(scene, identity))]
        x, y, size = np.reshape(found, (-1, 3)).T
        is_person, least = team is self._teams[0], min(scene.width, scene.height) / 120
        size = 1.5 * size + least * (2 if is_person else 1)
        return Sprites(x, y, size=size, colour=team.colour, shape=_BOLD_RING if is_person else _RING)


def _bars(senses: Signals, values: Array) -> list[tuple[str, float, float]]:
    shares = values / np.maximum(np.maximum(-senses.low, senses.high), 1e-9)
    return list(zip(senses.labels, values, shares, strict=True))
