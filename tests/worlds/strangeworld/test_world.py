"""The world as a whole: its limits, its repeatability and its look."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from worlds.strangeworld.scenes import empty, put, put_food, started

from evolarium import kit
from evolarium.engine.model.params import parameters
from evolarium.engine.state import capture, digest, restore
from evolarium.errors import InputError
from evolarium.worlds.strangeworld import StrangeParams, StrangeWorld

EVERY_SWITCH = {key.key: not key.default for key in StrangeWorld.keys if isinstance(key, kit.Switch)}


def assert_sound(world):
    for things in world.populations.values():
        assert ((things.x >= -0.01) & (things.x <= world.field.width + 0.01)).all()
        assert ((things.y >= -0.01) & (things.y <= world.field.height + 0.01)).all()
    for animals, _ in world.animals:
        assert ((animals.health >= 0) & (animals.health <= 1000)).all()
        assert (np.abs([animals.rotation, animals.displacement]) <= 1000).all()
        np.testing.assert_allclose(np.hypot(animals.heading_x, animals.heading_y), 1, atol=1e-5)
        if len(animals):
            assert world.inspect(animals, 0)
    assert world.scene(EVERY_SWITCH).layers


def values_of(parameter):
    if parameter.kind is bool or parameter.choices:
        return st.sampled_from(parameter.choices or (False, True))
    high = 2 if parameter.key == "scale" else parameter.high
    anywhere = (st.integers if parameter.kind is int else st.floats)(parameter.low, high)
    return st.sampled_from((parameter.low, high)) | anywhere


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.fixed_dictionaries({}, optional={each.key: values_of(each) for each in parameters(StrangeParams())})
)
def test_any_settings_are_refused_with_a_way_out_or_run_soundly(changes):
    try:
        world = started(1, changes)
    except InputError as error:
        assert "too small" in str(error) or "multiply for ever" in str(error)
    else:
        assert_sound(world.run(4))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"field.height": 100, "carnivore.antenna_radius": 51}, "102 px or more"),
        ({"carnivore.meals_per_litter": 2}, "cannibalism.allowed"),
    ],
)
def test_impossible_settings_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        StrangeParams().changed(changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"herbivore.founders": 0},
        {"carnivore.founders": 0},
        {"herbivore.founders": 0, "carnivore.founders": 0},
        {"herbivore.founders": 1, "carnivore.founders": 0},
        {"food.rate": 0, "food.initial": 0},
        {"scale": 0.01},
        {"selection": False},
        *(preset.params for preset in StrangeWorld.presets.values()),
    ],
    ids=str,
)
def test_the_world_runs_on_and_only_species_without_founders_stay_empty(changes):
    world = started(2, changes).run(700)
    assert_sound(world)
    for animals, traits in world.animals:
        assert bool(len(animals)) == bool(traits.founders)
        assert math.isnan(world.measure()[f"{animals.name}_speed"]) == (not traits.founders)


def test_scale_keeps_the_density():
    world = started(1, {"scale": 4})
    assert (world.field.width, world.field.height) == (3840, 2400)
    assert [len(things) for things in (world.food, world.herbivores, world.carnivores)] == [1200, 1600, 800]


def test_two_threads_give_the_same_world_as_one():
    changes = {"scale": 90, "cannibalism.grace": 0}
    assert digest(started(3, changes, threads=2).run(6)) == digest(started(3, changes).run(6))


def test_a_restored_world_shows_the_same_and_goes_on_the_same_whoever_looks():
    world = started(4).run(150)
    copy = StrangeWorld(world.params, world.seed)
    restore(copy, capture(world))
    assert repr(copy.inspect(copy.carnivores, 5)) == repr(world.inspect(world.carnivores, 5))
    assert copy.measure() == world.measure()
    for _ in range(50):
        assert_sound(copy.run(1))
    assert digest(copy) == digest(world.run(50))


def test_a_live_change_takes_effect_at_the_next_tick():
    world = empty()
    put(world, world.herbivores, 300, 300, displacement=1)
    world.run(1).change({"herbivore.top_speed": 2, "herbivore.antenna_radius": 150, "food.rate": 5})
    assert (world.run(1).herbivores.x[0], len(world.food)) == (312, 5)


def test_measures_count_meals_and_average_the_living_and_feed_every_chart():
    world = empty({"herbivore.litter": 0})
    put(world, world.herbivores, 300, 300, displacement=-1)
    put(world, world.herbivores, 600, 300, health=100)
    put_food(world, 600, 300)
    measures = world.run(1).measure()
    assert (measures["food_eaten"], measures["herbivore_speed"]) == (1, 5)
    assert measures["herbivore_health"] == pytest.approx((597.8 + 499) / 2)
    assert {column for chart in world.charts for column in chart.lines.values()} == set(measures)


def layers(world, **switches):
    return {layer.label: layer for layer in world.scene(switches).layers}


def strongest_channel(colour):
    return "rgb"[np.argmax(list(bytes.fromhex(colour[1:])))]


def test_food_is_green_herbivores_blue_and_carnivores_red_with_a_tail_behind():
    drawn = layers(started())
    assert [strongest_channel(drawn[label].colour) for label in ("Food", "Herbivore", "Carnivore")] == [
        *"gbr"
    ]
    tail, disc = drawn["Herbivore"].shape
    assert disc == kit.Circle()
    assert max(x for x, _ in tail.points) < 0


def test_the_selected_animal_is_drawn_once_in_yellow():
    world = started()
    assert not len(layers(world)["Selected"].x)
    world.selected = int(world.carnivores.id[7])
    drawn = layers(world)
    red, green, blue = bytes.fromhex(drawn["Selected"].colour[1:])
    assert min(red, green) > 200 > 50 > blue
    assert list(drawn["Selected"].ids) == [world.selected]
    assert sorted([world.selected, *drawn["Carnivore"].ids]) == list(world.carnivores.id)


def test_each_switch_changes_its_part_of_the_look():
    world = empty()
    for health in (100, 1000):
        put(world, world.herbivores, 300, 300, health=health)
    plain, switched = world.scene({}), world.scene(EVERY_SWITCH)
    assert sorted(key.key for key in world.keys) == sorted("hbglvwk")
    assert (plain.antialias, plain.background, plain.wireframe) == (True, "#000000", False)
    assert (switched.antialias, switched.background, switched.wireframe) == (False, "#ffffff", True)
    weak, strong = layers(world, g=True)["Herbivore"].opacity
    assert weak < strong == pytest.approx(layers(world)["Herbivore"].opacity)
    assert [type(part) for part in layers(world, l=True)["Herbivore"].shape] == [kit.Stroke]
    ranges = layers(world, v=True)[""]
    for circle in ranges.shape:
        assert np.multiply([circle.radius, math.hypot(circle.x, circle.y)], ranges.size) == pytest.approx(
            [40, 38]
        )
    assert "" not in layers(world)


def test_the_inspector_shows_what_the_animal_senses_and_is_about_to_do():
    world = started(5, {"herbivore.living_cost": 0, "carnivore.living_cost": 0, "food.rate": 0}).run(3)
    animals = world.herbivores
    world.sense()
    row = int(np.argmax(animals.left_green))
    identity, seen = animals.id[row], animals.left_green[row]
    panels = {panel.title: panel for panel in world.inspect(animals, row)}
    assert panels["Antennas"].values["left green"] == seen > 0
    row = world.run(1).herbivores.row_of(identity)
    outputs = np.array([animals.rotation[row], animals.displacement[row]])
    assert panels["Brain"].activations[-1] == pytest.approx(outputs / 1000)
    assert [np.shape(matrix) for matrix in panels["Brain"].weights] == [(9, 9)] * 3 + [(2, 9)]
