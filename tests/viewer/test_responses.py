"""What it does, against how evolved animals really move in their own worlds."""

import numpy as np
import pytest
from support.controlled import Garden
from support.evolved import evolved

import evolarium
from evolarium import kit
from evolarium.viewer.payloads.responses import responses
from evolarium.worlds.fishtank import FishTank
from evolarium.worlds.gravitoids import Gravitoids
from evolarium.worlds.origins import Origins
from evolarium.worlds.origins.params import DIET, LINKS
from evolarium.worlds.strangeworld import StrangeWorld

CELLS = [(4, 3), (4, 9), (3, 7), (8, 4)]
"""Each is a row and a column of a map."""
SETTLING = 60


def map_of(world, identity, thing):
    return next(one for one in responses(world, int(identity))["maps"] if one["thing"].startswith(thing))


def offset_of(picture, cell):
    down, across = (picture["reach"] * (place - 6) / 6 for place in cell)
    return complex(across, down)


def turn_and_speed(world, animals, hold):
    """The mean of many whole ticks, after as many to settle. The first animal begins each facing up."""
    moves = []
    for _ in range(2 * SETTLING):
        animals.x[0], animals.y[0], animals.heading_x[0], animals.heading_y[0] = 300, 300, 0, -1
        hold()
        world.run(1)
        facing = complex(animals.heading_x[0], animals.heading_y[0])
        move = complex(animals.x[0] - 300, animals.y[0] - 300)
        moves.append((np.angle(facing / -1j), (move / facing).real))
    return np.mean(moves[SETTLING:], axis=0)


def really_in_origins(world_type, genome, other, offset):
    world = world_type(Origins.params_type().changed({"bite.chance": 0, "land.regrowth": 0}), 7, sterile=True)
    animals = world.animals
    world.release(animals, np.array([genome, other]), 2)
    hungry = animals.energy / 2

    def hold():
        animals.energy, animals.heading_x[1], animals.heading_y[1] = hungry, 0, -1
        animals.x[1], animals.y[1] = 300 + offset.real, 300 + offset.imag

    return turn_and_speed(world, animals, hold)


def test_in_origins_an_arrow_is_the_turn_and_the_speed_with_a_hunter_there():
    world = evolved(Origins).world
    animals, steered_by_hidden_neurons = world.animals, 0
    hunter = animals.genes[(animals.diet * animals.size).argmax()]
    for row in np.flatnonzero(animals.diet < 0.3)[:40:4]:
        picture = map_of(world, animals.id[row], "animal: stronger")
        for cell in CELLS:
            turn, speed = really_in_origins(Origins, animals.genes[row], hunter, offset_of(picture, cell))
            shown_turn, shown_speed = picture["places"][cell[0]][cell[1]]
            assert shown_turn == pytest.approx(turn, abs=0.015)  # What is left of its wobble.
            assert shown_speed == pytest.approx(speed, abs=0.03)
        at_once = evolved(Origins).probe(animals.id[row], {"memory": np.zeros(8)})
        later = evolved(Origins).probe(animals.id[row])
        steered_by_hidden_neurons += at_once != later
    assert steered_by_hidden_neurons


def with_links(*links):
    """A grazer with these links, each a source, a target and a weight, beside a hunter."""
    founder = evolarium.make(Origins, seed=1).world.animals.inherited([0])[0]
    founder[LINKS:] = 0
    founder[LINKS], founder[LINKS + 1 : LINKS + 1 + 3 * len(links)] = len(links), np.ravel(links)
    hunter = founder.copy()
    hunter[DIET] = 1
    return {"genes": {"animal": np.array([founder, hunter])}, "params": {"founders": 2}, "seed": 1}


ALWAYS, STRONGER_RIGHT, HIDDEN, PACE, TURN = 0, 8, 12, 20, 21


def test_steering_through_a_hidden_neuron_shows_and_probe_keeps_its_one_tick():
    simulation = evolarium.make(Origins, **with_links((STRONGER_RIGHT, HIDDEN, 4), (HIDDEN, TURN, -4)))
    places = map_of(simulation.world, 0, "animal: stronger")["places"]
    assert places[6][9][0] < -0.25 and places[6][3][0] > 0.25
    assert simulation.probe(0, {"stronger_right": 1})["turn"] == 0


def test_a_pace_of_nothing_is_half_speed_and_a_slow_animal_still_goes_ahead():
    for links, least, most in (((), 0.99, 1.01), ([(ALWAYS, PACE, -0.5)], 0.1, 0.9)):
        pictures = responses(evolarium.make(Origins, **with_links(*links)).world, 0)
        turn, speed = pictures["maps"][0]["places"][6][9]
        assert pictures["gait"]["top_speed"] == pytest.approx(2, 1e-3) and turn == 0 and least < speed < most
        curve = pictures["curves"][0]["lines"][pictures["lines"].index("speed ahead")]
        assert curve == pytest.approx([speed / 2] * len(curve), abs=1e-3)


def test_a_variants_own_way_to_move_is_what_is_shown():
    class Muddy(Origins):
        name = "muddy"

        def move(self):
            self.animals.pace -= 0.5
            super().move()

    picture = map_of(evolarium.make(Muddy, **with_links()).world, 0, "animal")
    assert picture["places"][6][9][1] == pytest.approx(0.5, 1e-3)


@pytest.mark.parametrize(("species", "thing"), [("herbivore", "food"), ("carnivore", "herbivore")])
def test_in_strangeworld_an_arrow_is_the_turn_and_the_speed_with_food_there(species, thing):
    run = evolved(StrangeWorld).world
    for row in range(4):
        picture = map_of(run, run.species[species].id[row], thing)
        for cell in CELLS[:3]:
            world = StrangeWorld(run.params.changed({"food.rate": 0}), 7, sterile=True)
            animals, offset = world.species[species], offset_of(picture, cell)
            world.release(animals, run.species[species].genes[[row]], 1)
            things = world.food if thing == "food" else world.herbivores
            world.add(things, 1) if thing == "food" else world.release(things, run.herbivores.genes[:1], 1)
            traits = world.traits(animals)

            def hold(animals=animals, things=things, offset=offset, traits=traits, world=world):
                world.herbivores.health = 500
                animals.health = traits.newborn_health + traits.living_cost
                things.x, things.y = 300 + offset.real, 300 + offset.imag

            turn, speed = turn_and_speed(world, animals, hold)
            shown_turn, shown_speed = picture["places"][cell[0]][cell[1]]
            assert shown_turn == pytest.approx(turn, abs=0.005)
            assert shown_speed == pytest.approx(speed, abs=0.1)


@pytest.mark.parametrize(
    ("species", "thing"), [("tetra", "pellets"), ("angelfish", "tetra"), ("tetra", "tetra")]
)
def test_in_the_tank_an_arrow_is_the_steering_with_that_thing_there(species, thing):
    run = evolved(FishTank).world
    for row in range(4):
        picture = map_of(run, run.species[species].id[row], thing)
        for cell in CELLS:
            tank = FishTank(run.params.changed({"steering.noise": 0, "food.rate": 0}), 7, sterile=True)
            fish, offset = tank.species[species], offset_of(picture, cell)
            tank.release(
                fish, run.species[species].genes[[row]], 1, x=300, y=300, energy=35, stage=1, vx=0, vy=0
            )
            place = {"x": 300 + offset.real, "y": 300 + offset.imag}
            if thing == "pellets":
                tank.add(tank.pellets, 1, **place)
            else:
                tank.release(tank.tetras, run.tetras.genes[:1], 1, **place, vx=0, vy=0)
            tank.run(1)
            full = tank.shoals[species].traits.top_acceleration / 2  # It is smoothed with the last, none.
            steering = [fish.ax[0] / full, fish.ay[0] / full]
            assert picture["places"][cell[0]][cell[1]] == pytest.approx(steering, abs=1e-3)


def test_in_gravitoids_an_arrow_is_the_thrust_with_a_planet_there():
    run = evolved(Gravitoids).world
    (row,) = run.champion_rows()
    picture = map_of(run, run.ships.id[row], "planets")
    planet = {name: getattr(run.planets, name)[0] for name in ("radius", "mass", "free")}
    for cell in CELLS:
        world = Gravitoids(run.params.changed({"ship.thrust_change": 1000}), 7, sterile=True)
        ships, offset = world.ships, offset_of(picture, cell)
        world.release(ships, run.ships.genes[[row]], 1)
        world.add(world.planets, 1, x=ships.x[0] + offset.real, y=ships.y[0] + offset.imag, **planet)
        world.run(1)
        thrust = np.array([ships.thrust_x[0], ships.thrust_y[0]]) / run.params.ship.max_thrust
        assert thrust.any() and picture["places"][cell[0]][cell[1]] == pytest.approx(thrust, abs=1e-3)


class Beetles(Garden.snails.columns):
    angle = kit.Column()


class Lawn(Garden):
    """Plain Python. A beetle turns by `go_x` times 0.2, and walks at 3 plus `go_y`."""

    name = "lawn"
    snails = kit.Species(
        "snail", Beetles, Garden.snails.genome(None), senses=Garden.snails.senses(None),
        actions=Garden.snails.actions(None), steering=kit.Steering("go_x", "go_y", turns=True),
    )  # fmt: skip

    def step(self):
        beetles = self.snails
        self.perceive()
        self.decide(beetles)
        beetles.angle += 0.2 * beetles.go_x
        beetles.x += (3 + beetles.go_y) * np.sin(beetles.angle)
        beetles.y -= (3 + beetles.go_y) * np.cos(beetles.angle)


class DrawnLawn(Lawn):
    name = "drawn-lawn"

    def scene(self, switches):
        beetles = self.snails
        facing = np.sin(beetles.angle), -np.cos(beetles.angle)
        return kit.Scene(200, 140, [kit.Sprites(beetles.x, beetles.y, ids=beetles.id, facing=facing)])


def test_an_own_world_gets_its_own_movement_or_curves_alone_if_it_shows_no_heading():
    drawn, undrawn = (
        responses(evolarium.make(world, seed=1, genes={"snail": [[1, 0, 0, 0]]}).world, 0)
        for world in (DrawnLawn, Lawn)
    )
    assert drawn["maps"][0]["places"][6][9] == pytest.approx([0.2, 3], 1e-3)
    assert not undrawn["maps"] and undrawn["curves"][0]["lines"][0] == pytest.approx(np.linspace(-1, 1, 21))
