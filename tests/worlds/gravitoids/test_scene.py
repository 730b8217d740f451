"""The look, the keys and the inspector."""

import numpy as np
import pytest
from worlds.gravitoids import reference
from worlds.gravitoids.scenes import FLEES_NEAREST, INERT, empty, genome, layer, place, put_planet, started

from evolarium import kit
from evolarium.worlds.gravitoids.scene import THRUST_LENGTH

FEAR = "What it fears most"


def ends(lines):
    return lines.x + 1j * lines.y, lines.to_x + 1j * lines.to_y


def test_the_blue_line_points_at_what_the_brain_chose():
    """These ships thrust straight away from what they fear most, so their next tick shows the choice."""
    genomes = np.random.default_rng(1).uniform(-1, 1, (300, 28))
    genomes[:, 21:] = genome(strength_c=0.05, share=1)[21:]
    world = started({"ship.count": 300, "ship.thrust_change": 40}, genes=genomes).run(30)
    targets = set()
    for _ in range(10):
        flying = world.ships.flying.nonzero()[0]
        start, end = ends(layer(world, FEAR))
        planets = (world.planets.x + 1j * world.planets.y).tolist()
        targets |= {"planet" if to in planets else "side" if to.real in (0, 800) else "lid" for to in end}
        world.run(1)
        thrust = (world.ships.thrust_x + 1j * world.ships.thrust_y)[flying]
        assert thrust == pytest.approx(-0.1 * (end - start) / abs(end - start), abs=1e-5)
    assert targets == {"planet", "side", "lid"}


def test_the_blue_line_and_the_inspector_agree_with_the_reference():
    world = started({"ship.count": 40}).run(25)
    _, line_ends = ends(layer(world, FEAR))
    assert len(line_ends) > 20
    for row, end in zip(world.ships.flying.nonzero()[0], line_ends, strict=True):
        ship, planets = reference.ship_of(world, row), reference.planets_of(world)
        threats = reference.threats(ship, world.ships.genes[row], planets, world.params)
        (table,) = [panel for panel in world.inspect(world.ships, row) if isinstance(panel, kit.Table)]
        assert [line[1] for line in table.rows] == pytest.approx(
            [threat.fear for threat in threats], abs=1e-4
        )
        assert {len(line) for line in table.rows} == {len(table.headings)}
        assert end == reference.ranked(threats)[0].point == threats[table.marked[0]].point


def test_the_red_line_is_as_long_as_the_thrust_is_strong():
    world = empty(genes=[FLEES_NEAREST, INERT])
    put_planet(world, 450, 300)
    start, end = ends(layer(world.run(5), "Thrust"))
    assert end - start == pytest.approx([-THRUST_LENGTH * 0.5 / 2, 0], abs=1e-3)


@pytest.mark.parametrize(("key", "label"), [("m", FEAR), ("t", "Thrust")])
def test_a_key_hides_its_lines_and_nothing_else(key, label):
    world = started()
    shown, hidden = ({layer.label for layer in world.scene({key: on}).layers} for on in (True, False))
    assert shown - hidden == {label}


def test_the_scene_marks_pinned_planets_and_counts_the_ships_alive():
    world = empty({"trial.cap": 10}, [INERT] * 3).run(120)
    put_planet(world, 100, 100)
    put_planet(world, 700, 100, free=True)
    place(world, 0, x=1)
    world.run(1)
    pinned, free = layer(world, "Pinned planet"), layer(world, "Free planet")
    assert (pinned.x.tolist(), free.x.tolist()) == ([100], [700]) and pinned.shape != free.shape
    assert world.scene({}).readings == {"Generation": 1, "Trial": "3 of 10", "Ships alive": 2}
    assert layer(world, "Ship").ids.tolist() == world.ships.id[1:].tolist()
    assert len(layer(world, "Crash").x) == 1
    assert world.inspect(world.ships, 0)[0].values["Status"] == "out of this trial"
