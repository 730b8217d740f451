"""Can you beat evolution? A person, the evolved and the founders share an arena, and are scored alike."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from evolarium.arenas.signals import Signals
from evolarium.arrays import Array
from evolarium.envs.game import Game, make_task, playable_assays
from evolarium.evidence.sampling import arena_of
from evolarium.runs.simulation import Simulation
from evolarium.scene.layers import Scene, Sprites
from evolarium.scene.shapes import Circle, Shape
from evolarium.viewer.modes.lineup import first_squad, todays_squad
from evolarium.viewer.payloads.frames import locate, plain
from evolarium.viewer.payloads.joystick import Joystick

_HURRY = 12
"""Ticks a frame once the person is out, while the others finish."""
_RING: Shape = (Circle(outline=True),)
_BOLD_RING: Shape = tuple(Circle(radius=radius, outline=True) for radius in (1.0, 1.1, 1.2))
_ROUND_SEEDS = 1000


class _Team(NamedTuple):
    name: str
    colour: str
    places: slice


class _Result(NamedTuple):
    """A round that was played to the end."""

    tick: int
    """The tick of the run that today's team was from."""
    scores: list[float]


class Challenge:
    """One round. It reads the simulation once, and from then on leaves it alone."""

    def __init__(
        self, simulation: Simulation, species: str, assay: str | None, before: "Challenge | None"
    ) -> None:
        world = simulation.world
        self._task = task = make_task(arena_of(world), species, assay)
        self._joystick = Joystick(world, task.actions)
        self._number: int = before._number + 1 if before else 0
        scored = next((one for one in playable_assays(type(world), species) if one.name == task.assay), None)
        self._squads = todays_squad(simulation, species, scored), first_squad(simulation, species, scored)
        now, then = (squad.team(self._number) for squad in self._squads)
        genomes = np.concatenate([now[:1], now, then])  # The person has one of today's bodies.
        self._teams = (
            _Team("You", "#ffffff", slice(0, 1)),
            _Team(self._squads[0].name, "#5fe3c3", slice(1, 1 + len(now))),
            _Team(self._squads[1].name, "#ffc266", slice(1 + len(now), len(genomes))),
        )
        self._match = (species, task.assay, self._squads[0].name)
        self._tick = world.tick
        self._results: list[_Result] = []
        if before and before._match == self._match:
            while before.stage == "out":  # Leaving a lost round early must not wipe it from the tally.
                before.step((0, 0))
            self._results = before._results
        self._game = Game(task, _ROUND_SEEDS * world.seed + self._number, len(genomes), genomes=genomes)
        self._scores = np.zeros(len(genomes))

    @property
    def stage(self) -> str:
        game = self._game
        if game.steps >= self._task.ticks or not game.alive.any():
            return "over"
        return "ready" if not game.steps else "playing" if game.alive[0] else "out"

    def is_moving(self, joystick: tuple[float, float]) -> bool:
        """A round waits for the person's first move."""
        return any(joystick) if self.stage == "ready" else self.stage != "over"

    def step(self, joystick: tuple[float, float]) -> None:
        for _ in range(_HURRY if self.stage == "out" else 1):
            actions = self._game.takeover.own_actions()
            if self._game.alive[0]:
                actions[0] = self._joystick.actions(*joystick)
            self._scores += self._game.step(actions)[0]
            if self.stage == "over":
                self._results.append(_Result(self._tick, self._team_scores()))
                return

    def _team_scores(self) -> list[float]:
        """To one decimal, as they are shown, so that what looks like a draw is one."""
        return [round(float(self._scores[team.places].mean()), 1) for team in self._teams]

    def show(self, only_senses: bool) -> tuple[Scene | None, dict[str, Any]]:
        """The scene, and the rest as `static/core/types.d.ts` declares it."""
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
        tally = [result.scores for result in self._results]
        means = np.mean(tally, axis=0) if tally else [None] * len(self._teams)
        teams = [
            {
                "name": name,
                "colour": colour,
                "size": len(self._scores[places]),
                "alive": game.alive[places].sum(),
                "score": score,
                "mean": mean,
            }
            for (name, colour, places), score, mean in zip(
                self._teams, self._team_scores(), means, strict=True
            )
        ]
        return scene, plain(
            {
                "stage": self.stage,
                "turns": self._joystick.turns,
                "unit": self._task.episode.unit,
                "outcome": self._outcome() if self.stage == "over" else None,
                "rivals": self._rivals(),
                "ticks_left": self._task.ticks - game.steps,
                "rounds": len(self._results),
                "teams": teams,
                "is_sensed": is_sensed,
                "focus": focus,
                "senses": senses,
            }
        )

    def _outcome(self) -> str:
        """One round is largely luck, so after several it also says how many were won."""
        yours, *theirs = self._results[-1].scores
        against = [
            f"{_how_it_went(yours, score)} {squad.called}"
            for squad, score in zip(self._squads, theirs, strict=True)
        ]
        sentence = f"In this round you {', and '.join(against)}."
        if len(self._results) == 1:
            return sentence
        wins = sum(_how_it_went(*result.scores[:2]) == "beat" for result in self._results)
        first, last = (pick(result.tick for result in self._results) for pick in (min, max))
        whom = self._squads[0].called + (f" of ticks {first:,} to {last:,}" if first < last else "")
        return f"{sentence} You have beaten {whom} in {wins} of {len(self._results)} rounds."

    def _rivals(self) -> str:
        sizes = [len(self._scores[team.places]) for team in self._teams[1:]]
        return " ".join(
            f"{squad.name}: {f'{size} drawn from ' if size < len(squad.genomes) else ''}{squad.who}."
            for squad, size in zip(self._squads, sizes, strict=True)
        )

    def _rings(self, scene: Scene, team: _Team) -> Sprites:
        living = self._game.takeover.ids[team.places][self._game.alive[team.places]]
        found = [list(place.values()) for identity in living if (place := locate(scene, identity))]
        x, y, size = np.reshape(found, (-1, 3)).T
        is_person, least = team is self._teams[0], min(scene.width, scene.height) / 120
        size = 1.5 * size + least * (2 if is_person else 1)
        return Sprites(x, y, size=size, colour=team.colour, shape=_BOLD_RING if is_person else _RING)


def _how_it_went(yours: float, theirs: float) -> str:
    return "beat" if yours > theirs else "lost to" if yours < theirs else "drew with"


def _bars(senses: Signals, values: Array) -> list[tuple[str, float, float]]:
    shares = values / np.maximum(np.maximum(-senses.low, senses.high), 1e-9)
    return list(zip(senses.labels, values, shares, strict=True))
