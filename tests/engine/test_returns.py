import numpy as np
import pytest
from support.toy import Bugs, Toy

from evolarium import EvolariumError, kit
from evolarium.engine.model.returns import has_finished

ACTIONS = np.zeros((2, 3))


def nothing(self, *arguments):
    pass


def an_array(self, *arguments):
    return np.zeros(5)


def arrays_by_name(self):
    return {"fine": 1, "energy": np.zeros(5)}


def yields(self):
    yield


def world_with(**members):
    return type("Mine", (Toy,), members)(Toy.params_type(), 1)


@pytest.mark.parametrize(
    ("name", "method", "use", "got", "wanted"),
    [
        ("scene", nothing, lambda w: w.scene({}), "None", "kit.Scene"),
        ("sensed", an_array, lambda w: w.sensed(w.bugs, {}), "an array of shape (5,)", "kit.Scene"),
        ("measure", nothing, lambda w: w.measure(), "None", "single numbers"),
        ("measure", an_array, lambda w: w.measure(), "an array of shape (5,)", "single numbers"),
        ("measure", arrays_by_name, lambda w: w.measure(), "an array of shape (5,) as 'energy'", "single"),
        ("inspect", nothing, lambda w: w.inspect(w.bugs, 0), "None", "a list of panels"),
        ("specimens", an_array, lambda w: w.specimens(w.bugs), "an array of shape (5,)", "an array with a"),
        ("limit_actions", nothing, lambda w: w.limit_actions(w.bugs, ACTIONS), "None", "the actions"),
        ("finished", an_array, has_finished, "an array of shape (5,)", "True or False"),
        ("step", yields, lambda w: w.run(1), "a generator, since it has `yield`", "nothing"),
        ("populate", yields, lambda w: w.start(), "a generator, since it has `yield`", "nothing"),
    ],
)
def test_a_wrong_return_names_the_method_and_what_it_should_return(name, method, use, got, wanted):
    with pytest.raises(EvolariumError) as error:
        use(world_with(**{name: method}))
    place = f"`{method.__name__}` (test_returns.py, line {method.__code__.co_firstlineno})"
    assert str(error.value).startswith(f"{place} returns {got}. It should return {wanted}")


def test_right_returns_pass_through():
    world = world_with(measure=lambda self: {"a": np.float32(2), "b": np.True_}, finished=nothing)
    assert world.measure() == {"a": 2, "b": True}
    assert not has_finished(world)


def test_a_function_for_a_genome_must_return_one():
    with pytest.raises(EvolariumError, match=r"returns None\. It should return a genome"):
        world_with(bugs=kit.Species("bug", Bugs, lambda params: None))


@pytest.mark.parametrize(
    ("name", "method", "wanted"),
    [
        ("draw", nothing, r"an array of shape \(5, 2\)"),
        ("cross", nothing, r"an array of shape \(1, 2\)"),
        ("mutate", lambda self, genomes, key, ids: genomes + 1, "nothing, and change the rows in place"),
    ],
)
def test_a_genomes_own_operators_are_checked(name, method, wanted):
    genome = type("Own", (kit.RealGenes,), {name: method})(2)
    world = world_with(bugs=kit.Species("bug", Bugs, genome))
    with pytest.raises(EvolariumError, match=f"It should return {wanted}"):
        world.start().mate(world.bugs, [0], [1])
