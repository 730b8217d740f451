"""The tank as a whole: repeatability, odd settings, and its look."""

import math

import numpy as np
import pytest
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st
from worlds.fishtank.scenes import empty, put, put_corpse, put_mature, started

from evolarium.engine.model.params import flat_values, parameters
from evolarium.engine.state import capture, digest, restore
from evolarium.errors import InputError
from evolarium.worlds.fishtank import FishTank, TankParams
from evolarium.worlds.fishtank.state import INFANT, SPECIES

EVERY_SWITCH = {switch.key: True for switch in FishTank.keys}
OPTIONS = [
    {},
    {"neighbours": "genes", "steering.keep_target": True, "top_up.enabled": True, "top_up.rate": 2},
    {"neighbours": "any", "steering.controls": "velocity", "food.layout": "scattered", "selection": False},
]


def look(tank):
    panels = [tank.inspect(fish, len(fish) - 1) for fish in tank.species.values() if fish]
    return tank.scene(EVERY_SWITCH), tank.measure(), panels


@pytest.mark.parametrize("changes", OPTIONS, ids=str)
def test_a_restored_and_watched_tank_goes_on_like_an_untouched_one(changes):
    tank = started(4, changes).run(150)
    for _ in range(3):
        copy = FishTank(tank.params, tank.seed)
        restore(copy, capture(tank))
        for _ in range(10):
            look(copy)
            copy.run(5)
        assert digest(copy) == digest(tank.run(50))


@pytest.mark.parametrize("changes", OPTIONS, ids=str)
def test_threads_change_nothing(changes, monkeypatch):
    monkeypatch.setattr("evolarium.engine.threads.MIN_ROWS_PER_THREAD", 1)
    one, three = (started(5, changes, threads=threads).run(60) for threads in (1, 3))
    assert digest(one) == digest(three)
    assert one.measure() == three.measure()


@pytest.mark.parametrize("absent", [*([name] for name in SPECIES), SPECIES], ids=str)
def test_a_species_with_no_founders_stays_absent(absent):
    tank = started(1, {"neighbours": "genes"} | {f"{name}.founders": 0 for name in absent}).run(100)
    _, measures, _ = look(tank)
    assert measures.keys() == started().measure().keys()
    for name, fish in tank.species.items():
        assert (len(fish) == 0) == (name in absent) == math.isnan(measures[f"{name}_polarisation"])
        assert len(tank.specimens(fish)) == min(len(fish), 50)


def test_with_no_food_everyone_starves_and_rescues_keep_the_floor():
    tank = started(1, {"food.rate": 0, "scale": 0.5}).run(4000)
    assert len(tank.tetras) <= 8
    assert tank.tetras.rescues > 5


@pytest.mark.parametrize("species", SPECIES)
def test_one_fish_swims_alone(species):
    tank = empty({"steering.noise": 0.5, "food.rate": 12})
    put_mature(tank, species)
    look(tank.run(200))
    assert [len(fish) for fish in tank.species.values()] == [name == species for name in SPECIES]


def test_a_mating_that_parents_could_not_pay_for_is_refused():
    with pytest.raises(InputError, match=r"mating\.cost \(80\) is more than mating\.energy \(70\)"):
        TankParams().changed({"mating.cost": 80})


@pytest.mark.parametrize("name", FishTank.presets)
def test_a_preset_changes_the_tank(name):
    assert digest(started(1, FishTank.presets[name].params).run(50)) != digest(started(1).run(50))


def values_of(parameter):
    if parameter.kind in (bool, str):
        return st.sampled_from(parameter.choices or (False, True))
    between = (st.integers if parameter.kind is int else st.floats)(parameter.low, parameter.high)
    return st.sampled_from((parameter.low, parameter.high)) | between


def changes_to(chosen):
    return st.fixed_dictionaries({}, optional={parameter.key: values_of(parameter) for parameter in chosen})


@settings(
    max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(
    changes_to(parameter for parameter in parameters(TankParams()) if parameter.key != "scale"),
    changes_to(parameter for parameter in parameters(TankParams()) if parameter.live),
    st.sampled_from((0.01, 0.05, 0.2)),
)
def test_any_allowed_settings_run(first, later, scale):
    first = flat_values(TankParams()) | first
    # Where every fish sees all the others, thousands would take seconds.
    founders = sum(value for key, value in first.items() if key.endswith(".founders"))
    scale = first["scale"] = min(scale, 600 / max(founders, 1))
    length = max(first["tank.width"], first["tank.height"]) * math.sqrt(scale)

    def fitted(changes):
        radii = [key for key in changes if key.endswith(("_radius", "_sight")) and "mate" not in key]
        return changes | {key: min(changes[key], length) for key in radii}

    try:
        tank = started(1, fitted(first)).run(25)
        tank.change(fitted(later))
    except InputError:
        reject()
    tank.drop_food(-5, 1e4)
    look(tank.run(25))
    assert all(np.isfinite(values).all() for values in capture(tank).values())
    for things in tank.populations.values():
        assert ((things.x >= 0) & (things.x <= np.float32(tank.width))).all()
        assert ((things.y >= 0) & (things.y <= np.float32(tank.height))).all()


def test_a_tank_smaller_than_a_sight_radius_is_refused():
    with pytest.raises(InputError, match=r"72 long is smaller than shark\.flock_radius"):
        started(1, {"scale": 0.01})


def test_each_species_and_state_has_a_look_of_its_own():
    tank = empty()
    for species in SPECIES:
        put(tank, species, 100, stage=INFANT, growth=0.9)
        put(tank, species, 200, vx=-1)
        put_mature(tank, species, 300)
        put_corpse(tank, species, 400, 300)
    shown = [layer for layer in tank.scene({}).layers if layer.y.tolist() == [300]]
    infants, adults, mature, dead = (
        [layer for layer in shown if layer.x[0] == x] for x in (100, 200, 300, 400)
    )
    assert [layer.label for layer in adults] == ["Tetra", "Angelfish", "Shark"]
    assert adults[0].size < adults[1].size < adults[2].size
    assert len({id(layer.shape) for layer in adults + dead}) == 6
    for infant, adult, ready in zip(infants, adults, mature, strict=True):
        assert infant.size[0] < adult.size == ready.size
        assert (adult.glow, adult.facing[0][0]) == (None, -1)
        green, pink = (list(bytes.fromhex(layer.glow[1:])) for layer in (infant, ready))
        assert (np.argmax(green), np.argmin(pink)) == (1, 1)


@pytest.mark.parametrize("switch", FishTank.keys, ids=lambda switch: switch.label)
def test_every_switch_changes_the_scene(switch):
    tank = started().run(50)
    on, off = (
        [getattr(layer, "glow", None) for layer in tank.scene({switch.key: state}).layers]
        for state in (True, False)
    )
    assert on != off


def test_the_inspector_shows_the_weighted_urges():
    tank = empty()
    put(tank, "tetra", weights={"flee": 2.5})
    put(tank, "angelfish", 300, 310)
    arrows = tank.inspect(tank.tetras, 0)[1].vectors
    pulls = {f"pull by {name}": (0, 0) for name in tank.tetras.genome.names}
    assert arrows == pulls | {"pull by flee": (0, -2.5)}


def test_charts_name_real_measures():
    columns = {column for chart in FishTank.charts for column in chart.lines.values()}
    assert columns == set(started().measure())
