import numpy as np
import pytest
from support.controlled import each_species
from support.processes import EXAMPLES
from support.runs import workplace  # noqa: F401

import evolarium
from evolarium import InputError
from evolarium.arenas.signals import limited, signals_of


@each_species
@pytest.mark.parametrize("selection", [True, False])
def test_it_gives_what_the_individual_decides_and_changes_nothing(world, species, selection):
    simulation = evolarium.make(world, seed=2, params={"scale": 0.3, "selection": selection}).step(15)
    live, before = simulation.world, simulation.digest()
    members, (senses, actions) = live.species[species], signals_of(live, species)
    by_name = simulation.probe(members.id[-1])
    seen = senses.read(live, slice(None), len(members))
    several = simulation.probe(members.id[-1], seen[-3:])
    assert simulation.digest() == before and simulation.probe(members.id[0], seen[:0]).shape == (0, 2)
    live.decide(members)
    decided = limited(live, actions, actions.read(live, slice(None), len(members)))[-1]
    assert list(by_name.values()) == several[-1].tolist() == decided.tolist()


def test_senses_by_name_replace_only_those():
    snails = evolarium.make(EXAMPLES / "snails.py", seed=1)
    x_from_x, _, y_from_x, _ = snails.world.snails.genes[0]
    assert snails.probe(0, {"leaf_x": 1, "leaf_y": 0}) == pytest.approx({"go_x": x_from_x, "go_y": y_from_x})
    now = float(snails.world.snails.leaf_y[0])
    assert snails.probe(0, {"leaf_x": 1}) == snails.probe(0, {"leaf_x": 1, "leaf_y": now})


@pytest.mark.parametrize(
    ("identity", "senses", "words"),
    [
        (10**9, None, "Nobody with the id 1000000000"),
        ("first", None, "id must be a whole number"),
        (0, {"leafx": 1}, "Did you mean 'leaf_x'"),
        (0, {"leaf_x": [1, 2]}, r"sense leaf_x must have the shape \(\)"),
        (0, {"leaf_y": np.nan}, "sense leaf_y of snail is NaN"),
        (0, [1, 2, 3], r"not \(3,\): leaf_x, leaf_y"),
        (0, "left", "must be numbers"),
    ],
)
def test_bad_senses_are_refused_by_name(identity, senses, words):
    with pytest.raises(InputError, match=words):
        evolarium.make(EXAMPLES / "snails.py", seed=1).probe(identity, senses)
