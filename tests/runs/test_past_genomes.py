"""The genomes of the dead, and their distributions, are those that were seen in life."""

from pathlib import Path

import numpy as np
import pytest
from support.meadow import Meadow
from support.moths import MothWood
from support.runs import BUILT_IN, start

import evolarium
from evolarium import kit
from evolarium.plugins import registry
from evolarium.runs import history
from evolarium.runs.distributions import Distributions, distributions
from evolarium.runs.events import Reseed
from evolarium.runs.folder.writer import Run

RATES = {
    "strangeworld": {"mutation.rate": 0.05},
    "gravitoids": {"mutation.rate": 0.2},
    "fishtank": {},
    "origins": {"mutation.step": 0.2},
}
SMALL = {"gravitoids": {"trial.cap": 10, "trial.count": 1}}


class Diary:
    """Everybody who is seen alive, and the living's genes at each tick at which it looks."""

    def __init__(self):
        self.genomes, self.living = {}, {}

    def follow(self, simulation, ticks, every=1, step=None):
        for _ in range(0, ticks, every):
            self.look(simulation)
            step(simulation.tick + every) if step else simulation.step(every)
        self.look(simulation)

    def look(self, simulation):
        for name, members in simulation.world.species.items():
            genomes = self.living[name, simulation.tick] = members.inherited()
            self.genomes.setdefault(name, {}).update(zip(members.id.tolist(), genomes, strict=True))

    def check_genomes(self, simulation):
        for seen in self.genomes.values():
            ids = list(seen)[::-1]
            np.testing.assert_array_equal(simulation.genomes(ids), [seen[one] for one in ids])

    def check_distributions(self, species, found, unit=1):
        for gene, (_, ticks, edges, counts) in enumerate(found):
            seen = [np.histogram(self.living[species, tick][:, gene] * unit, edges)[0] for tick in ticks]
            np.testing.assert_array_equal(counts, seen)
            assert counts.sum(axis=1).tolist() == [len(self.living[species, tick]) for tick in ticks]


def follow_recorded(diary, simulation, ticks):
    with Run.create(simulation, Path("run")) as run:
        diary.follow(simulation, ticks, step=run.stride)
    return evolarium.load("run")


@pytest.mark.parametrize("world", BUILT_IN)
def test_in_a_built_in_world_with_a_release_a_fork_and_other_rates(world):
    diary, simulation = Diary(), start(world, params=SMALL.get(world, {"scale": 0.3}))
    diary.follow(simulation, 300, every=20)
    species, members = next(iter(simulation.world.species.items()))
    simulation.release(species, members.inherited([0, 1]), 5)
    diary.follow(simulation, 40, every=20)
    fork = simulation.fork(seed=9, params=RATES[world])
    diary.follow(fork, 400, every=20)
    newest = [max(seen) for seen in diary.genomes.values()]
    assert max(newest) > simulation.world.next_id and any(
        members.deaths for members in fork.world.species.values()
    )
    diary.check_genomes(fork)


@pytest.mark.parametrize("is_recorded", [False, True])
def test_with_every_operator_and_through_extinction(is_recorded):
    schedule = [
        {"tick": 12, "set": {"mutation": 0.9}},
        {"tick": 20, "set": {"frost": 1}},
        {"tick": 33, "set": {"frost": 0.1, "rescue": True}},
    ]
    diary, simulation = Diary(), start(MothWood, schedule=schedule, checkpoint_every=15)
    if is_recorded:
        simulation = follow_recorded(diary, simulation, 60)
    else:
        diary.follow(simulation, 60)
    assert simulation.world.moths.rescues and not len(diary.living["moth", 30])
    diary.check_genomes(simulation)
    found = distributions(simulation.past_genomes(), "moth")
    assert found[0].ticks == list(range(61))
    diary.check_distributions("moth", found)


def test_distributions_follow_a_run_that_goes_on():
    diary, simulation = Diary(), start(MothWood)
    following = Distributions(simulation.past_genomes(), "moth")
    for ticks in (7, 1, 260):
        diary.follow(simulation, ticks)
        while not following.catch_up(simulation.past_genomes(), seconds=0.002):
            pass
        simulation.release("moth", [0.5, 1.0], 3)
        diary.look(simulation)
        diary.check_distributions("moth", following.genes(simulation.world))
    assert following.genes(simulation.world)[0].ticks == [*range(0, 268, 5), 268]


def test_distributions_of_a_run_whose_last_ticks_had_no_births():
    diary, simulation = Diary(), start(MothWood, schedule=[{"tick": 5, "set": {"frost": 0, "birds": 0}}])
    diary.follow(simulation, 12)
    diary.check_distributions("moth", distributions(simulation.past_genomes(), "moth"))


def test_the_bins_grow_with_a_gene_that_has_no_bounds():
    class Climbing(kit.Genome):
        length, dtype, names, low, high = 1, np.float32, ("boldness",), -np.inf, np.inf

        def draw(self, key, ids):
            return np.zeros((len(ids), 1), np.float32)

        def mutate(self, genomes, key, ids):
            genomes += 3

    class Unbounded(Meadow):
        name = "unbounded"
        voles = kit.Species("vole", type(start().world.voles), Climbing())

    registry.register(Unbounded)
    diary, simulation = Diary(), start(Unbounded)
    following = Distributions(simulation.past_genomes(), "vole")
    diary.follow(simulation, 30)
    while not following.catch_up(simulation.past_genomes()):
        pass
    assert simulation.world.voles.genes.max() > 2
    diary.check_distributions("vole", following.genes(simulation.world))


def test_a_pruned_run_gives_what_it_has_kept_and_says_what_it_has_not(monkeypatch):
    monkeypatch.setattr(history, "_SHARES", history._SHARES | {"births": 0.06, "deaths": 0.02})
    diary = Diary()
    run = follow_recorded(diary, start(history_mb=1, checkpoint_every=50), 400)
    seen, lost = diary.genomes["vole"], []
    for identity in list(seen)[::23]:
        try:
            np.testing.assert_array_equal(run.genomes(identity), [seen[identity]])
        except evolarium.InputError as error:
            assert "history_mb" in str(error)
            lost.append(identity)
    assert 0 < max(lost) < 0.9 * max(seen)
    trace = evolarium.trace(run, workers=1)
    assert trace["reaches_founder"] and all(
        one["genome"] == seen[one["id"]].tolist() for one in trace["ancestors"]
    )
    found = distributions(run.past_genomes(), "vole")
    assert found[0].ticks[:3] == [0, 50, 100] and found[0].ticks[-3:] == [390, 395, 400]
    diary.check_distributions("vole", found)


def test_genes_that_the_record_does_not_account_for_are_refused():
    class Drifting(kit.RealGenes):
        shift = 0.0

        def mutate(self, genomes, key, ids):
            genomes[:] = (genomes + self.shift).clip(-1, 1)

    class Odd(Meadow):
        name = "odd"
        voles = kit.Species("vole", type(start().world.voles), Drifting(["boldness"]))

    registry.register(Odd)
    run = start(Odd).step(30)
    dead = next(one for one in run.pedigree().deaths["id"].tolist() if one > 40)
    Drifting.shift = 0.01
    with pytest.raises(evolarium.InputError, match="do not give the genes"):
        run.genomes([dead])
    assert distributions(run.past_genomes(), "vole")[0].ticks == [30]


def test_wrong_ids_are_named():
    run = start().step(10)
    tuft = int(run.world.tufts.id[0])
    for ids, message in [
        ([10**6], "no individual 1000000"),
        ([tuft], "such as food"),
        ([1.5], "whole"),
        ([], "one or"),
        (-1, "from 0"),
    ]:
        with pytest.raises(evolarium.InputError, match=message):
            run.genomes(ids)
    two = start("strangeworld", params={"scale": 0.1})
    with pytest.raises(evolarium.InputError, match="one species at a time"):
        two.genomes([members.id[0] for members in two.world.species.values()])


def test_a_fork_is_the_commands_and_leaves_its_run_alone(cli):
    cli("run meadow --seed 1 --ticks 40 --out run")
    cli("fork run --at 20 --seed 5 --set grass.rate=3 --out fork")
    run = evolarium.load("run")
    before, fork = run.digest(), run.fork(at=20, seed=5, params={"grass.rate": 3})
    assert fork.step(30).digest() == evolarium.load("fork").step(30).digest()
    assert run.fork(at=20).step(20).digest() == run.digest() == before
    with pytest.raises(evolarium.InputError, match="reached tick 40, not 41"):
        run.fork(at=41)


def test_forks_with_seeds_of_their_own_share_no_mutation_unless_their_event_is_an_old_one():
    def first_mutation(run):
        first = run.world.next_id
        run.world.breed(run.world.voles, [0] * 5)
        return run.world.voles.inherited(run.world.voles.id >= first)

    run, old = start().step(5), start().step(5)
    old.intervene(Reseed(seed=2))
    assert not np.array_equal(first_mutation(run.fork(seed=2)), first_mutation(run.fork(seed=3)))
    assert np.array_equal(first_mutation(old), first_mutation(run))


def test_a_release_gives_the_newcomers_ids():
    run = start().step(3)
    ids = run.release("vole", [[0.5, 0.25], [-1, 1]], 3)
    assert run.genomes(ids).tolist() == [[0.5, 0.25], [-1, 1], [0.5, 0.25]]
    assert run.events[-1].kind == "release" and len(run.release("vole", np.array([0, 0.5]))) == 1
    with pytest.raises(evolarium.InputError, match="from -1 to 1"):
        run.release("vole", [2, 0])
