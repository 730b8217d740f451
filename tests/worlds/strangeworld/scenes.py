"""Small StrangeWorld scenes, built by hand."""

import math

import numpy as np

from evolarium.worlds.strangeworld import StrangeParams, StrangeWorld

HEALTH_INPUT = 6


def started(seed=1, changes=None, **options):
    return StrangeWorld(StrangeParams().changed(changes or {}), seed, **options).start()


def empty(changes=None, seed=1):
    """A world with nothing in it, in which no food appears."""
    return StrangeWorld(StrangeParams().changed({"food.rate": 0, **(changes or {})}), seed)


def driver(params, rotation=0, displacement=0):
    """A genome that, while it has health, gives full outputs with these signs, or none for 0."""
    genes = params.genome(params.herbivore)
    genome = np.zeros(genes.length, np.int16)
    *hidden, output = genes.matrices(genome)
    hidden[0][0, HEALTH_INPUT] = 1000
    for matrix in hidden[1:]:
        matrix[0, 0] = 1000
    for neuron, sign in enumerate((rotation, displacement)):
        # The second weight reads a silent neuron, and keeps the mean positive.
        output[neuron, :2] = sign * 500, 1000
    return genome


def put(world, animals, x, y, *, degrees=0, age=100, rotation=0, displacement=0, **columns):
    """Add one animal, which stands still unless told otherwise, and give its id."""
    heading = {"heading_x": math.cos(math.radians(degrees)), "heading_y": math.sin(math.radians(degrees))}
    genome = driver(world.params, rotation, displacement)
    rows = world.release(animals, genome[np.newaxis], 1, x=x, y=y, **heading, **columns)
    animals.born[rows] = world.tick - age
    return int(animals.id[rows][0])


def put_food(world, x, y):
    world.add(world.food, 1, x=x, y=y)


def value(world, identity, column):
    animals, row = world.find(identity)
    return getattr(animals, column)[row]


def alive(world, *identities):
    return [world.find(identity) is not None for identity in identities]
