"""The rules of Gravitoids, in order."""

from functools import cached_property
from typing import final

import numpy as np

from evolarium import kit
from evolarium.kit import Array
from evolarium.worlds.gravitoids import breeding, flight, sky
from evolarium.worlds.gravitoids.params import GravitoidsParams
from evolarium.worlds.gravitoids.state import (
    SENSES,
    SHIP_BLUE,
    STEERING,
    Planets,
    Ships,
    actions,
    ship_genome,
)
from evolarium.worlds.gravitoids.universe import draw_planets


class Rules(kit.World[GravitoidsParams]):
    """A generational genetic algorithm in which fitness is time survived.

    In a tick, ships choose their thrust, gravity pulls, everything moves, and ships that hit something are
    out. If that ends the trial, the next is set up in the same tick; after the last, so is a new generation.
    A subclass may override any method that is not final.
    """

    default_generations = 50
    counts_own_steps = True
    universe_purpose = "universes"
    """What the universes are drawn for. Arenas have others than trials have."""
    is_side_by_side = False
    """True in an arena where each ship has a universe of its own, in its own lane of `skies`."""

    ships = kit.Species(
        "ship", Ships, ship_genome, colour=SHIP_BLUE, senses=SENSES, actions=actions, steering=STEERING
    )
    planets = kit.Things(Planets, most=lambda params: params.planets.most)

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

    @cached_property
    def skies(self) -> sky.Skies:
        return sky.empty_skies(1)

    @kit.phase
    def step(self) -> kit.Calls:
        yield self.count_the_tick
        yield self.locate
        yield kit.call(self.decide, self.ships)
        yield self.accelerate
        yield self.move_planets
        yield self.move
        is_over = kit.call(flight.is_over, self.ships, self.live.trial_tick, self.params.trial.cap)
        yield kit.call(self.end_trial, when=is_over)
        yield self.skip_wrecks

    @final
    @kit.phase
    def count_the_tick(self) -> kit.Calls:
        yield self.live.sum(1, add_to=self.live.trial_tick)
        yield kit.call(flight.count_the_tick, self.ships, add_to=self.live.agent_steps)

    @final
    @kit.phase
    def locate(self) -> kit.Calls:
        """Copy the planets into `skies`, from which kernels read them."""
        if not self.is_side_by_side:
            yield kit.call(sky.show_planets, self.planets, *self.skies)

    def perceive(self) -> None:
        self.locate()

    @kit.phase
    def decide(self, ships: Ships) -> kit.Calls:
        yield kit.call(flight.decide, ships, *self.skies, self.params, rows=ships, cost=0.4)

    def limit_actions(self, ships: Ships, actions: Array) -> Array:
        """No thrust is stronger than the strongest, on a diagonal either. A brain's may be, by rounding."""
        strongest, length = self.params.ship.max_thrust, np.hypot(*actions.T)[:, np.newaxis]
        return np.where(length > 1.001 * strongest, actions * (strongest / np.maximum(length, 1e-9)), actions)

    @kit.phase
    def accelerate(self) -> kit.Calls:
        yield kit.call(flight.accelerate, self.ships, *self.skies, self.params, rows=self.ships, cost=0.2)

    @final
    @kit.phase
    def move_planets(self) -> kit.Calls:
        shared = not self.is_side_by_side
        yield kit.call(flight.move_planets, self.ships, *self.skies, self.params.universe, shared)
        if shared:
            yield kit.call(sky.note_planets, self.planets, self.skies.tables)

    @kit.phase
    def move(self) -> kit.Calls:
        yield kit.call(flight.move, self.ships, *self.skies, self.params, rows=self.ships, cost=0.2)

    @final
    @kit.phase
    def skip_wrecks(self) -> kit.Calls:
        """For speed alone. A variant's rules might do something with wrecks, so it keeps them."""
        if not self.is_side_by_side and not kit.is_variant(self, "step", "accelerate", "move"):
            yield self.live.set_aside(self.ships, unless="flying")

    @final
    def end_trial(self) -> None:
        self.flights_at_cap += int(np.count_nonzero(self.ships.flying))
        self.trial += 1
        if self.trial >= self.params.trial.count:
            self.end_generation()
        self.start_trial()

    @final
    def start_trial(self) -> None:
        self.remove(self.planets, np.ones(len(self.planets), np.bool_))
        self.place_planets()
        self.universes += 1
        self.settle(self.ships, slice(None))
        self.trial_tick = 0

    def place_planets(self) -> None:
        """Universes go by number and not by tick, so runs with one seed meet the same ones in turn."""
        drawn = draw_planets(kit.Random(self.seed).key(self.universe_purpose), self.universes, self.params)
        self.add(self.planets, len(drawn), **dict(zip(sky.PLANET_COLUMNS, drawn.T, strict=False)))

    @final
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

    @final
    def champion_rows(self) -> Array:
        """The row of the last champion; before there is one, of a ship at random. Empty with no ships."""
        row = self.ships.row_of(self.champion)
        return self.random.order("specimen", self.ships.id)[:1] if row is None else np.array([row])

    def specimens(self, ships: Ships) -> Array:
        return ships.inherited(self.champion_rows())

    def _note_results(self, champion: int) -> None:
        ships = self.ships
        flights, ticks = len(ships) * self.trial, int(ships.fitness.sum())
        self.champion = int(ships.id[champion])
        self.champion_survival = int(ships.fitness[champion]) / self.trial
        self.mean_survival = ticks / flights
        self.share_at_cap = self.flights_at_cap / flights
        self.share_at_full_thrust = int(ships.full_thrust.sum()) / max(1, ticks)
