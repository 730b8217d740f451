import copy

import numpy as np
import pytest
from support.toy import LaneToy, Toy, ToyParams

from evolarium import InputError
from evolarium.compiler.kernels import kernel
from evolarium.engine.model.birth_log import BIRTH_COLUMNS
from evolarium.engine.model.genome import Operator
from evolarium.engine.state import capture, digest, restore


@pytest.fixture(params=[Toy, LaneToy])
def make(request):
    return lambda seed=1, sterile=False, **params: request.param(
        ToyParams(**params), seed, sterile=sterile
    ).start()


def last_births(world, count):
    return dict(zip(BIRTH_COLUMNS, world.birth_log.rows[-count:].T.tolist(), strict=True))


@pytest.mark.parametrize("selection", [True, False])
def test_rows_keep_their_values_through_growth_and_removal(make, selection):
    world, generator = make(selection=selection), np.random.default_rng(0)
    bugs, expected = world.bugs, {}

    def facts(row):
        genes = bugs.inherited([row]).tolist(), bugs.expressed([row]).tolist()
        return bugs.energy[row], bugs.awake[row], bugs.memory[row].tolist(), genes

    for _ in range(12):
        world.breed(bugs, generator.integers(len(bugs), size=50), energy=generator.random(50))
        for row, identity in enumerate(bugs.id.tolist()):
            if identity not in expected:
                assert (bugs.awake[row], bugs.memory[row].tolist()) == (True, [-3] * 3)
                bugs.awake[row], bugs.memory[row] = identity % 2, identity + np.arange(3)
                expected[identity] = facts(row)
        doomed = generator.random(len(bugs)) < 0.1
        for identity in bugs.id[doomed].tolist():
            del expected[identity]
        world.remove(bugs, doomed)
        assert {identity: facts(row) for row, identity in enumerate(bugs.id.tolist())} == expected
    assert sorted([*world.death_log.rows[:, 0], *expected]) == list(range(605))
    assert (bugs.births, bugs.deaths) == (600, 605 - len(expected))


def test_a_child_is_its_parent_mutated_and_is_logged(make):
    world = make()
    world.tick = 9
    bugs = world.bugs
    rows = world.breed(bugs, [2, 2], energy=3)
    change = bugs.genes[rows] - bugs.genes[2]
    assert 0 < abs(change).max() < 0.6 and (change[0] != change[1]).any()
    assert (bugs.young[2], bugs.generation[5], bugs.born[5], bugs.energy[5]) == (2, 1, 9, 3)
    assert last_births(world, 1) == {
        "id": [6], "tick": [9], "species": [0], "operator": [Operator.MUTATION], "parent": [2],
        "other_parent": [-1], "mating": [-1],
    }  # fmt: skip
    copied = world.breed(bugs, [3], mutate=False)
    assert (bugs.genes[copied] == bugs.genes[3]).all()


def test_twins_share_a_mating_and_split_their_parents(make):
    world = make(nudge=0, genes=40)
    bugs = world.bugs
    genes = bugs.inherited()
    twins = bugs.inherited(np.arange(9)[world.mate(bugs, [0, 3], [1, 2], twins=True)])
    assert (twins[0] + twins[1] == genes[0] + genes[1]).all()
    assert 5 < (twins[0] == genes[0]).sum() < 35
    births = last_births(world, 4)
    assert (births["parent"], births["other_parent"], births["mating"]) == (
        [0, 1, 3, 2],
        [1, 0, 2, 3],
        [5, 5, 7, 7],
    )


def test_without_selection_genes_descend_but_behaviour_does_not(make):
    world = make(selection=False, nudge=0)
    bugs = world.bugs
    world.breed(bugs, [0])
    assert (bugs.inherited([5]) == bugs.inherited([0])).all()
    assert (bugs.genes[5] != bugs.genes[0]).all()
    assert (bugs.genes != bugs.inherited()).all()


def test_a_rescue_copies_the_last_to_die_and_counts_once(make):
    world = make()
    bugs = world.bugs
    last = bugs.inherited([3])
    world.remove(bugs, bugs.id != 3)
    world.remove(bugs, [0])
    world.rescue(bugs, 3)
    assert (len(bugs), bugs.rescues, bugs.parent.tolist()) == (3, 1, [3] * 3)
    assert (bugs.genes == last).all()


def test_a_species_that_never_lived_is_not_rescued():
    world = Toy(ToyParams(), 1)
    world.rescue(world.bugs, 3)
    assert (len(world.bugs), world.bugs.rescues) == (0, 0)


def test_nobody_is_born_in_an_arena(make):
    world = make(sterile=True)
    world.breed(world.bugs, [0])
    world.mate(world.bugs, [0], [1])
    world.rescue(world.bugs, 2)
    assert len(world.bugs) == 5


def test_founders_carry_given_genes_in_turn():
    given = np.array([[0.5] * 6, [-0.5] * 6])
    world = Toy(ToyParams(), 1).start({"bug": given})
    assert world.bugs.genes[:, 0].tolist() == [0.5, -0.5, 0.5, -0.5, 0.5]
    assert last_births(world, 5)["mating"] == [0, 1, 0, 1, 0]
    with pytest.raises(InputError, match="has 6 genes, not 2"):
        Toy(ToyParams(), 1).start({"bug": given[:, :2]})


@pytest.mark.parametrize("rows", [[5], [-1], [0.5], np.ones(4, bool)])
def test_rows_that_do_not_exist_are_refused(make, rows):
    world = make()
    for operation in (world.remove, world.breed):
        with pytest.raises(IndexError):
            operation(world.bugs, rows)
    assert len(world.bugs) == 5


def test_too_many_founders_are_refused_before_allocating():
    world = Toy(ToyParams(), 1)
    with pytest.raises(InputError, match="past the limit"):
        world.found(world.bugs, 10**12)


@pytest.mark.parametrize("selection", [True, False])
def test_a_restored_world_goes_on_alike(make, selection):
    world = make(selection=selection)
    world.add(world.dots, 3, x=[1, 2, 3])
    world.score, world.trail[1] = 2.5, 4
    twin = type(world)(world.params, world.seed)
    assert twin.trail[1] == 0
    restore(twin, capture(world))
    for each in (world, twin):
        each.breed(each.bugs, [1])
    assert digest(twin) == digest(world)
    assert (twin.bugs.genes == world.bugs.genes).all()


def test_the_digest_sees_saved_state_and_not_scratch(make):
    world = make()
    digests = [digest(world)]
    world.bugs.note[0] = 1
    assert digest(world) == digests[0]
    for values in (world.bugs.memory[4], world.bugs.energy, world.trail, world.bugs._inherited[0, 0]):
        values[0] += 1
        digests.append(digest(world))
    assert len(set(digests)) == 5


def test_a_failed_change_changes_nothing(make):
    world = make()
    with pytest.raises(InputError, match="genome cannot change"):
        world.change({"genes": 7, "nudge": 0})
    assert (world.params.nudge, world.bugs.genome.length) == (1, 6)


@kernel
def feed(start, stop, bugs, params):
    for row in range(start, stop):
        bugs.energy[row] += params.nudge + len(bugs) + bugs.memory[row, 2]


def test_threads_cover_each_row_once_and_see_new_parameters():
    world = Toy(ToyParams(), 1, threads=3)
    world.found(world.bugs, 1001)
    world.parallel(feed, 1001, world.bugs, world.params, cost=1000)
    world.change({"nudge": 0.5})
    world.parallel(feed, 1001, world.bugs, copy.deepcopy(world.params), cost=1000)
    assert set(world.bugs.energy.tolist()) == {10 + 1.5 + 2 * (1001 - 3)}


def test_a_world_refuses_to_be_copied_with_its_addresses(make):
    with pytest.raises(TypeError, match="save it instead"):
        copy.deepcopy(make().bugs)
