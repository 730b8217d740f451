"""The rules of Gravitoids, in order."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from evolarium import kit
from evolarium.kit import Array
from evolarium.worlds.gravitoids import breeding, flight, inspector, scene, solo
from evolarium.worlds.gravitoids.assays import SURVIVAL
from evolarium.worlds.gravitoids.claims import CLAIMS
from evolarium.worlds.gravitoids.params import GravitoidsParams
from evolarium.worlds.gravitoids.presets import PRESETS
from evolarium.worlds.gravitoids.state import Planets, Ships, ship_genome
from evolarium.worlds.gravitoids.tables import PLANET_COLUMNS, sky_of
from evolarium.worlds.gravitoids.universe import draw_planets

_STRIDE_WORK = 20_000_000
"""Encounters of a ship and a thing in one call of `advance`: a few hundredths of a second."""
_WATCHED_UNIVERSES = 64
"""Held-out universes in which the statistics try each champion."""


class Gravitoids(kit.World[GravitoidsParams]):
    """A generational genetic algorithm in which fitness is time survived.

    In a tick, ships choose their thrust, gravity pulls, everything moves, and ships that hit something are
    out. If that ends the trial, the next is set up in the same tick; after the last, so is a new generation.
    """

    name = "gravitoids"
    title = "Gravitoids"
    description = (
        "Ships fall among moving planets, and only the longest-lived breed. "
        "Watch a blind burst of crashes turn, in a few generations, into a fleet that dodges and hovers."
    )
    presets = PRESETS
    default_generations = 50
    default_ticks = 150_000
    assays = (SURVIVAL,)
    claims = CLAIMS
    keys = (
        kit.Switch("m", "Fear lines", default=True),
        kit.Switch("t", "Thrust lines", default=True),
        kit.Action("k", "End this trial"),
    )
    charts = (
        kit.Chart(
            "Survival by generation",
            {
                "champion, in its trials": "champion_survival",
                "champion, held out": "held_out_survival",
                "all ships": "mean_survival",
            },
            unit="ticks",
        ),
        kit.Chart(
            "Flights that reach the cap",
            {"champion, held out": "held_out_at_cap", "all ships": "share_at_cap"},
            unit="share",
        ),
        kit.Chart("Time at full thrust", {"all ships": "share_at_full_thrust"}, unit="share"),
    )

    ships = kit.Species("ship", Ships, ship_genome, colour=scene.SHIP_BLUE)
    planets = kit.Things(Planets)

    universes = kit.State(0)
    """How many universes the run has drawn."""
    trial = kit.State(0)
    """Finished trials of this generation."""
    trial_tick = kit.State(0)
    flights_at_cap = kit.State(0)

    # What the last finished generation achieved.
    champion = kit.State(-1)
    """The id of its longest-lived ship, which is always in the present generation too."""
    champion_survival = kit.State(0.0)
    mean_survival = kit.State(0.0)
    share_at_cap = kit.State(0.0)
    share_at_full_thrust = kit.State(0.0)

    def populate(self) -> None:
        self.found(self.ships, self.params.fleet_size)
        self.start_trial()

    def settle(self, ships: Ships, rows: slice) -> None:
        """Put ships at rest in the exact centre."""
        ships.x[rows], ships.y[rows] = self.params.universe.width / 2, self.params.universe.height / 2
        ships.vx[rows] = ships.vy[rows] = ships.thrust_x[rows] = ships.thrust_y[rows] = 0
        ships.flying[rows], ships.survived[rows] = True, 0

    def step(self) -> None:
        self.fly(1)
        self.end_trial_if_over()

    def advance(self, limit: int) -> None:
        if type(self).step is Gravitoids.step:
            self.tick += self.fly(min(limit, self._longest_stride()))
            self.end_trial_if_over()
        else:  # A variant's own rules have to see every tick.
            self.tick += 1
            self.step()

    def fly(self, ticks: int) -> int:
        """Fly on for `ticks`, or until the last ship is out. Gives the ticks that passed, at least one."""
        ships, sky = self.ships, sky_of(self.planets)
        # Many flights end early, so a long stride is no reason to wake threads for a small fleet.
        self.parallel(flight.fly, len(ships), ships, sky, self.params, ticks, cost=0.5 + min(ticks, 32) / 4)
        passed = int(ships.flown.max(initial=1))
        self.agent_steps += int(ships.flown.sum(dtype=np.int64))
        self.trial_tick += passed
        if not self.is_trial_over():  # Otherwise these planets are about to go.
            flight.drift(sky, self.params.universe, passed)
            for name in ("x", "y", "vx", "vy"):
                setattr(self.planets, name, sky[:, PLANET_COLUMNS[name], 0])
        return passed

    def is_trial_over(self) -> bool:
        return 0 < self.params.trial.cap <= self.trial_tick or not self.ships.flying.any()

    def end_trial_if_over(self) -> None:
        if not self.is_trial_over():
            return
        self.flights_at_cap += int(np.count_nonzero(self.ships.flying))
        self.trial += 1
        if self.trial >= self.params.trial.count:
            self.end_generation()
        self.start_trial()

    def start_trial(self) -> None:
        self.remove(self.planets, np.ones(len(self.planets), np.bool_))
        self.place_planets()
        self.universes += 1
        self.settle(self.ships, slice(None))
        self.trial_tick = 0

    def place_planets(self) -> None:
        """Universes go by number and not by tick, so runs with one seed meet the same ones in turn."""
        drawn = draw_planets(kit.Random(self.seed).key("universes"), self.universes, self.params)
        self.add(self.planets, len(drawn), **{name: drawn[:, at] for name, at in PLANET_COLUMNS.items()})

    def end_generation(self) -> None:
        ships = self.ships
        if len(ships):
            best = self.choose_best()
            self._note_results(best[0])
            if not self.sterile:
                self.replace_generation(best)
        ships.fitness[:] = ships.full_thrust[:] = 0
        self.trial = self.flights_at_cap = 0
        self.generation += 1

    def choose_best(self) -> Array:
        """The rows of the ships that stay and breed, the champion first."""
        return breeding.choose_best(self.ships, max(1, breeding.group_sizes(self.params).best), self.random)

    def replace_generation(self, best: Array) -> None:
        """Keep the best, the worst and the lucky; add children of the best; fill up with random ships."""
        ships, sizes = self.ships, breeding.group_sizes(self.params)
        leaving = np.ones(len(ships), np.bool_)
        leaving[best] = leaving[breeding.choose_others(ships, best, sizes, self.random)] = False
        if len(best) > 1:
            self.mate(ships, *breeding.choose_parents(best, sizes.offspring, self.random))
        else:
            self.breed(ships, np.repeat(best, sizes.offspring))
        self.remove(ships, np.pad(leaving, (0, len(ships) - len(leaving))))
        self.found(ships, max(0, self.params.fleet_size - len(ships)))

    def act(self, key: str) -> None:
        if key == "k":
            self.ships.flying[:] = False

    def kill(self, ships: Ships, row: int) -> None:
        """The ship is out of this trial, as if it had crashed."""
        ships.flying[row] = False

    def champion_rows(self) -> Array:
        """The row of the last champion; before there is one, of a ship at random. Empty with no ships."""
        row = self.ships.row_of(self.champion)
        return self.random.order("specimen", self.ships.id)[:1] if row is None else np.array([row])

    def specimens(self, ships: Ships) -> Array:
        return ships.inherited(self.champion_rows())

    def measure(self) -> dict[str, float]:
        """Results of the last finished generation, in ticks a flight and in shares."""
        results = {
            "champion_survival": self.champion_survival,
            "mean_survival": self.mean_survival,
            "share_at_cap": self.share_at_cap,
            "share_at_full_thrust": self.share_at_full_thrust,
        }
        row = self.ships.row_of(self.champion)
        if row is None:
            return dict.fromkeys([*results, "held_out_survival", "held_out_at_cap"], math.nan)
        times = solo.survival_times(
            self.ships.inherited([row])[0], self.params, self.seed, _WATCHED_UNIVERSES
        )
        at_cap = float(np.mean(times == solo.horizon(self.params)))
        return results | {"held_out_survival": float(times.mean()), "held_out_at_cap": at_cap}

    def scene(self, switches: Mapping[str, bool]) -> kit.Scene:
        return scene.draw(self, switches)

    def inspect(self, ships: Ships, row: int) -> Sequence[kit.Panel]:
        return inspector.panels(self, row)

    def _longest_stride(self) -> int:
        planets, cap = len(self.planets), self.params.trial.cap
        work = (int(np.count_nonzero(self.ships.flying)) + kit.lanes.WIDTH * (planets + 1)) * (planets + 4)
        affordable = _STRIDE_WORK // work
        return max(1, min(affordable, cap - self.trial_tick) if cap else affordable)

    def _note_results(self, champion: int) -> None:
        ships = self.ships
        flights, ticks = len(ships) * self.trial, int(ships.fitness.sum())
        self.champion = int(ships.id[champion])
        self.champion_survival = int(ships.fitness[champion]) / self.trial
        self.mean_survival = ticks / flights
        self.share_at_cap = self.flights_at_cap / flights
        self.share_at_full_thrust = int(ships.full_thrust.sum()) / max(1, ticks)
