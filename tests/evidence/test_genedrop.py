from dataclasses import replace

import numpy as np
import pytest
from support.moths import CAMOUFLAGE, MothWood
from support.runs import make_run, start, workplace  # noqa: F401

import evolarium
from evolarium import kit
from evolarium.ancestry.lineage import Lineage
from evolarium.ancestry.pedigree import pedigree_of
from evolarium.arenas.arena import FIRST_ARENA_SEED
from evolarium.engine.model.genome import Operator
from evolarium.evidence import genedrop
from evolarium.evidence.claims import SeedLab
from evolarium.evidence.genedrop import Descent
from evolarium.plugins.registry import world_names
from evolarium.runs.events import Release, Reseed


def descent_of(simulation, species="moth"):
    """Of the whole gene pool."""
    lineage = Lineage.of(simulation.pedigree(), type(simulation.world), species)
    return Descent(lineage, simulation.world.members(species).gene_pool().id, simulation.world.seed)


def assert_accounts_for_every_genome(simulation):
    for name, members in simulation.world.species.items():
        real = descent_of(simulation, name).real()
        np.testing.assert_array_equal(real, members.gene_pool().genomes, strict=True)


@pytest.mark.parametrize("selection", [True, False])
@pytest.mark.parametrize("world", world_names())
def test_the_runs_own_key_gives_the_real_genomes(world, selection):
    simulation = start(world, params={"selection": selection, "scale": 0.5})
    for rate in (0.9, 0.05):
        simulation.step(400) if simulation.generation is None else simulation.step(generations=2)
        simulation.change({"mutation.rate": rate})
        for name, members in simulation.world.species.items():
            simulation.intervene(Release(species=name, genomes=members.inherited()[:2].tolist(), count=5))
    simulation.step(200) if simulation.generation is None else simulation.step(generations=1)
    assert_accounts_for_every_genome(simulation)


def test_it_follows_every_operator_and_change():
    schedule = [{"tick": 0, "set": {"mutation": 1}}, {"tick": 7, "set": {"mutation": 0.5}}]
    simulation = start(MothWood, params={"rescue": True}, schedule=schedule).step(12)
    simulation.change({"frost": 1})
    simulation.step(2).change({"frost": 0.1, "mutation": 0.9})
    simulation.intervene(Release(species="moth", genomes=[[1, 0], [0.9, 1]], count=5))
    simulation.intervene(Reseed(seed=5))
    simulation.step(9)
    lineage = Lineage.of(simulation.pedigree(), MothWood, "moth")
    assert set(lineage.ancestors(lineage.rows_of(simulation.world.moths.id)).operator) == set(Operator)
    assert_accounts_for_every_genome(simulation)


@pytest.mark.parametrize("length", [8, 9])
def test_a_long_chromosome_of_bytes_keeps_its_real_crossovers(length):
    class Cells(kit.World[kit.Params]):
        name = "cells"
        cells = kit.Species("cell", kit.Organisms, kit.ByteGenes(list("abcdefghi"[:length])))

        def populate(self):
            parents = self.release(self.cells, np.repeat([[0], [1]], length, axis=1), 2)
            self.mate(self.cells, [0] * 20, [1] * 20)
            self.remove(self.cells, np.arange(parents.stop))

    world = Cells(kit.Params(), 1).start()
    descent = Descent(Lineage.of(pedigree_of(world), Cells, "cell"), world.cells.id, 1)
    real, dropped = descent.real(), next(descent.dropped(range(1)))
    assert np.array_equal(np.diff(real) != 0, np.diff(dropped) != 0) == (length == 9)


def test_a_trimmed_history_starts_from_real_genomes(tmp_path):
    simulation = start(MothWood, params={"founders": 1000}, history_mb=1).step(150)
    simulation.save(tmp_path / "trimmed.evo")
    for one in (simulation, evolarium.load(tmp_path / "trimmed.evo")):
        assert 0 < one.pedigree().start_tick < 150
        assert_accounts_for_every_genome(one)


@pytest.mark.parametrize("sexual", [True, False])
def test_reading_only_the_ancestors_changes_no_drop(sexual):
    options = {"params": {"founders": 200, "sexual": sexual}, "ticks": 200, "checkpoint_every": 30}
    simulation = evolarium.load(make_run(world=MothWood, **options)).step(10)
    ids = simulation.world.moths.id[::20]
    whole, part = simulation.pedigree(), simulation.pedigree(ancestors_of=ids)
    assert len(part.births["id"]) < len(whole.births["id"]) / 2
    drops = [Descent(Lineage.of(one, MothWood, "moth"), ids, 1).dropped(range(2)) for one in (whole, part)]
    np.testing.assert_array_equal(*map(list, drops))
    recent = simulation.pedigree(most_lives=2000)
    assert 0 < recent.start_tick < 200 and len(recent.deaths["id"]) <= 2000
    real = Descent(Lineage.of(recent, MothWood, "moth"), ids, 1).real()
    np.testing.assert_array_equal(real, simulation.world.moths.inherited()[::20])


def test_drops_differ_and_do_not_depend_on_how_they_are_batched(monkeypatch):
    descent = descent_of(start(MothWood).step(30))
    together = list(descent.dropped(range(6)))
    assert len({genomes.tobytes() for genomes in [*together, descent.real()]}) == 7
    monkeypatch.setattr(genedrop, "_BATCH_BYTES", 1)
    np.testing.assert_array_equal(list(descent.dropped(range(2, 6))), together[2:])


def test_drops_keep_relatives_alike():
    simulation = start(MothWood, params={"sexual": False, "mutation": 0}).step(30)
    descent = descent_of(simulation)

    def who_is_like_whom(genomes):
        return genomes[:, 0] == genomes[:, :1]

    for dropped in descent.dropped(range(3)):
        np.testing.assert_array_equal(who_is_like_whom(dropped), who_is_like_whom(descent.real()))
        assert not np.isin(dropped, descent.real()).any()


def test_dropped_twins_share_their_cut():
    simulation = start(MothWood, params={"mutation": 0}).step(1)
    lineage = Lineage.of(simulation.pedigree(), MothWood, "moth")
    twin = np.flatnonzero(lineage.operator == Operator.CROSSOVER)[0]
    rows = [twin, twin + 1, lineage.parent[twin], lineage.other_parent[twin]]
    for genomes in Descent(lineage, lineage.id[rows], 1).dropped(range(10)):
        np.testing.assert_array_equal(np.sort(genomes[:2], axis=0), np.sort(genomes[2:], axis=0))


def test_founders_from_gene_files_are_dropped_from_the_same_genes():
    simulation = start(MothWood, params={"mutation": 0}, genes={"moth": [[0.25, 0.75]]}).step(20)
    assert (np.array(list(descent_of(simulation).dropped(range(3)))) == [0.25, 0.75]).all()


def test_a_hole_in_the_record_is_an_error():
    pedigree = start(MothWood).step(20).pedigree()
    births = {name: column[30:] for name, column in pedigree.births.items()}
    with pytest.raises(evolarium.EvolariumError, match="incomplete"):
        Lineage.of(replace(pedigree, births=births), MothWood, "moth")


def test_the_lab_samples_and_drops_as_verify_does():
    lab = SeedLab(MothWood, 1, "mild", {"scale": 2, "selection": False})
    world = lab.start({"birds": 0.2}).run(40)
    arena, drop = lab.arena(world), lab.gene_drop(world, CAMOUFLAGE)
    assert (arena.params.frost, arena.params.birds, arena.params.scale) == (0.05, 0.2, 1)
    assert arena.params.selection and arena.seed == FIRST_ARENA_SEED
    simulation = start(MothWood, params=world.params.model_dump()).step(40)
    [run] = evolarium.verify(simulation, workers=1)["tests"][0]["by_run"]
    assert drop.real == run["evolved"] == CAMOUFLAGE.score(lab.sample(world, CAMOUFLAGE), arena)
    assert drop.neutral.tolist() == run["drops"][:19]


def test_the_lab_refuses_a_pedigree_that_it_cannot_follow():
    lab = SeedLab(MothWood, 1)
    world = lab.start().run(10)
    world.change({"mutation": 1})
    with pytest.raises(evolarium.EvolariumError, match="do not account"):
        lab.gene_drop(world, CAMOUFLAGE)
