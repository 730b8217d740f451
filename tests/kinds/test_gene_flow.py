"""Kinds where there are two parents. A test says who mates with whom, and the young are taken away again."""

import numpy as np
import pytest
from support import mosses, snails
from support.mosses import Wall
from support.runs import cli, workplace  # noqa: F401
from support.snails import Shore

import evolarium
from evolarium import kit
from evolarium.engine import state
from evolarium.errors import InputError
from evolarium.kinds.accounts import account, mating_counts, news
from evolarium.kinds.tree import bands
from evolarium.plugins import registry
from evolarium.runs import replay

THIN, THICK = np.arange(30), np.arange(30, 40)


def shore():
    """Thirty with thin shells and ten with thick, all of one kind and of two parents."""
    world = Shore(kit.Params(), 1).start()
    world.mate(world.snails, np.arange(40), np.arange(40)[::-1])
    world.remove(world.snails, np.arange(40))
    world.snails._give_genes(0, np.repeat([[0.5, 2], [2, 2]], [30, 10], axis=0), 40)
    return world


def live(world, censuses, thick=40, mixed=0):
    """With so many matings between two censuses among the thick, and between the two sorts."""
    for _ in range(censuses):
        world.run(5)
        for one, other, count in ((THIN, THIN, 100), (THICK, THICK, thick), (THIN, THICK, mixed)):
            young = world.mate(world.snails, np.resize(one, count), np.resize(other[::-1], count))
            world.remove(world.snails, np.arange(young.start, young.stop))
        world.run(5)
    return world


def test_groups_that_do_not_interbreed_are_two_kinds_after_four_censuses():
    world = live(shore(), 3)
    assert len(world.snails.taxa) == 1
    assert live(world, 1).snails.taxon.tolist() == [0] * 30 + [1] * 10
    assert mating_counts(world.snails, world.tick) == (40, [0, 1], [[400, 0], [0, 160]])


@pytest.mark.parametrize(("thick", "mixed", "kinds"), [(50, 1, 2), (49, 1, 1), (8, 0, 2), (7, 0, 1)])
def test_a_split_takes_thirty_matings_of_which_under_two_percent_cross(thick, mixed, kinds):
    assert len(live(shore(), 12, thick, mixed).snails.taxa) == kinds


def test_a_kind_merges_when_over_a_tenth_of_its_matings_are_with_a_larger_one():
    world = live(live(shore(), 4), 12, 36, 4)
    assert len(world.snails.taxa.living) == 2
    assert len(live(world, 3, 35, 5).snails.taxa.living) == 2
    snails_, taxa = live(world, 1, 35, 5).snails, world.snails.taxa
    merged = account(snails_, 1)
    assert (merged["fate"], merged["merged_into"], merged["last_tick"]) == ("merged", 0, 200)
    assert (account(snails_, 0)["count"], set(snails_.taxon)) == (40, {0})
    assert news(snails_)[-1].text.startswith(f"{taxa.name(1)} has merged into {taxa.name(0)}")

    branch, trunk = bands(snails_, live(world, 10, 35, 5).tick, 900, 200)
    top, bottom = (np.interp(branch.x, trunk.x, edge) for edge in (trunk.top, trunk.bottom))
    is_inside = (branch.top > top - 1) & (branch.bottom < bottom + 1)
    assert is_inside[-1] and not is_inside[len(is_inside) // 2] and len(taxa.living) == 1


def test_a_kind_whose_last_matings_cross_has_not_merged():
    assert len(live(live(shore(), 4), 12, 0, 1).snails.taxa.living) == 2


def test_matings_of_the_released_count_for_the_kind_that_they_found():
    world = live(shore(), 1).run(1)
    rows = world.release(world.snails, [[4, 0]], 10)
    world.mate(world.snails, [rows.start] * 3, [rows.start + 1] * 3)
    assert mating_counts(world.run(9).snails, 20).partners_of(1) == [(1, 3), (0, 0)]


def test_a_child_of_two_kinds_joins_the_nearer():
    world = live(shore(), 4)
    young = world.mate(world.snails, np.resize(THIN, 40), np.resize(THICK, 40))
    is_thick = world.snails.genes[young, 0] > 1.25
    assert np.array_equal(world.snails.taxon[young], is_thick) and 5 < is_thick.sum() < 35


@pytest.mark.parametrize(
    ("genome", "at_first"),
    [(kit.RealGenes(["a", "b"]), False), (kit.Diploid({"a": kit.Loci({"x": 0, "y": 1}, dominance=1)}), True)],
    ids=["haploid", "diploid"],
)
def test_random_founders_that_interbreed_are_one_kind(genome, at_first):
    class Mixed(Shore):
        snails = kit.Species("snail", snails.Snails, genome)

        def populate(self):
            self.found(self.snails, 100)

        def step(self):
            self.mate(self.snails, *kit.choose_mates(self.random, self.snails, np.arange(20)))
            self.remove(self.snails, self.random.order("death", self.snails.id)[:20])

    world = Mixed(kit.Params(), 1).start()
    assert (len(world.snails.taxa) == 1) == at_first
    assert [(kind.tick, kind.text.split()[1]) for kind in news(world.run(60).snails)] == [(0, "arrives")]


def test_matings_and_mergers_are_saved_and_a_damaged_record_is_refused():
    world, copy = live(live(shore(), 4), 3, 20, 20), Shore(kit.Params(), 1)
    saved = {name: values.copy() for name, values in state.capture(world).items()}
    state.restore(copy, saved)
    assert state.digest(live(copy, 2, 20, 20)) == state.digest(live(world, 2, 20, 20))
    assert copy.snails.taxa.merged_into.tolist() == [-1, 0]
    wrongs = {
        "matings.kinds": saved["snails.matings.kinds"] + 9,
        "matings.tick": [1],
        "taxa.merged_into": [-1, 7],
    }
    for name, wrong in wrongs.items():
        with pytest.raises(InputError, match="The record of"):
            state.restore(Shore(kit.Params(), 1), saved | {f"snails.{name}": np.array(wrong)})


def test_a_run_whose_kinds_the_first_release_found_opens_replays_and_goes_on(pytestconfig):
    """The file is of `evolarium.make(Wall, seed=1).step(60)`, in that release."""
    registry.register(Wall)
    run = evolarium.load(pytestconfig.rootpath / "tests" / "fixtures" / "kinds-1" / "wall.evo")
    assert len(run.world.mosses.taxa.living) == 9
    genes = replay.at(run, 25).world.mosses.genes
    assert np.array_equal(genes, evolarium.make(Wall, seed=1).step(25).world.mosses.genes)
    assert len(run.step(100).world.mosses.taxa.living) == 1


def test_a_line_can_be_traced_through_founders_that_turned_out_to_be_one_kind(cli):  # noqa: F811
    assert cli("run", mosses.__file__, "--seed", 1, "--ticks", 12, "--out", "run").status == 0
    run = evolarium.load("run")
    for identity in run.world.mosses.id[::25].tolist():
        kinds = {one["kind"] for one in evolarium.trace(run, id=identity, workers=1)["ancestors"]}
        assert kinds <= {None, run.world.mosses.taxa.name(0)}
