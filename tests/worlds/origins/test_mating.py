"""The preset `sexual`: its genome, the choice of partners, its look and its claims' judges."""

import numpy as np
import pytest
from worlds.origins import reference

import evolarium
from evolarium import kit
from evolarium.engine import state
from evolarium.kinds.accounts import account
from evolarium.viewer.library.showcase import Showcase
from evolarium.viewer.payloads.describe import describe_individual
from evolarium.worlds.origins import Origins, assays, speciation


def sexual(evolved=False, **params):
    genes = Showcase(Origins).genes("sexual").files if evolved else []
    return evolarium.make(Origins, preset="sexual", seed=1, params=params, genes=genes).world


def test_founders_are_homozygous_and_not_choosy():
    body, _ = sexual().animals.genome.split(sexual().animals.genes)
    traits = [1, 0.4, 0.5, 2, 40, 0]
    assert np.unique(body, axis=0).tolist() == [pytest.approx([*traits, *np.tile(np.repeat(traits, 2), 2)])]


@pytest.mark.parametrize(
    "params", [{}, {"mating.strength": 0}, {"mating.radius": 30}, {"scale": 0.05, "founders": 2000}], ids=str
)
def test_everyone_can_give_birth_at_once_with_the_partner_that_the_plain_rule_draws(params):
    world = sexual(evolved=True, **params)
    animals, count = world.animals, len(world.animals)
    weights = np.array([reference.mating_weights(world, row) for row in range(count)])
    pairs = kit.choose_mates(world.random, animals, np.arange(count), lambda one, other: weights[one, other])
    animals.energy[:] = 1000
    world.give_birth()
    assert np.array_equal([animals.parent[count:], animals.other_parent[count:]], animals.id[np.array(pairs)])
    assert np.array_equal(np.flatnonzero(animals.energy[:count] < 1000), pairs[0])
    assert (len(pairs[0]) < count) == ("mating.radius" in params)


def test_compiled_births_equal_those_made_in_python():
    fast, plain = (sexual(evolved=True, **{"mating.strength": 0.5}) for _ in range(2))
    plain.live._compiled_births = lambda *arguments: []
    for world in (fast, plain):
        world.run(260)
    kinds = fast.animals.recent_matings.kinds
    assert state.digest(fast) == state.digest(plain) and 0 < np.mean(kinds[:, 0] != kinds[:, 1]) < 1


def test_evolved_species_keep_apart_until_mating_is_random_and_then_merge():
    world = sexual(evolved=True).run(2000)
    assert speciation.has_three_species(world) and speciation.names_three_species(world.animals)
    assert world.measure()["hunters_crossing"] < 0.02
    world.change({"mating.strength": 0})
    assert world.run(750).measure()["hunters_crossing"] > 0.2
    taxa = world.run(2250).animals.taxa
    assert len(taxa.living) == 1
    assert "merged" in {account(world.animals, taxon)["fate"] for taxon in range(len(taxa))}


def test_a_line_joins_the_parents_of_a_newborn_the_short_way_round():
    world = sexual(founders=2)
    animals = world.animals
    animals.x[:], animals.y[:], animals.energy[0] = [10, 1170], [100, 120], 1000
    world.give_birth()
    (lines, _) = (layer for layer in world.scene({}).layers if isinstance(layer, kit.Lines))
    assert np.transpose([lines.x, lines.y, lines.to_x, lines.to_y]).tolist() == [
        [10, 100, -10, 110],
        [1170, 120, 1190, 110],
    ]
    assert not any(isinstance(layer, kit.Lines) for layer in world.scene({"m": False}).layers)
    world.remove(animals, [1])
    assert not any(len(layer.x) for layer in world.scene({}).layers if isinstance(layer, kit.Lines))
    world.remove(animals, [0, 1])
    assert world.scene({}).layers


def test_the_inspector_shows_both_alleles():
    world = sexual(evolved=True)
    panel = describe_individual(world, 7)["panels"][-1]
    assert panel["rows"][2] == ["diet 1", *(f"{allele:.3g}" for allele in world.animals.genes[7, [8, 20]])]


def test_a_brain_scores_the_same_whatever_its_number_of_parents():
    world = sexual(evolved=True)
    genomes = world.animals.inherited()[:100]
    clonal = kit.Arena(Origins, Origins.params_type(), 7), np.delete(genomes, np.s_[5:30], axis=1)
    scores = [
        assays.GRAZING.score(genes, arena)
        for arena, genes in (clonal, (kit.Arena(Origins, world.params, 7), genomes))
    ]
    assert scores[0] == scores[1] > 0


def test_each_claim_can_hold_and_fail():
    def verdicts(choosing, at_random, real):
        runs = [speciation.Runs(choosing, at_random, kit.GeneDrop(real, np.linspace(0.3, 0.5, 19)))] * 5
        return [claim.judge(runs).reproduced for claim in speciation.CLAIMS]

    species, none = speciation.Outcome(True, True, 3), speciation.Outcome(False, False, 1)
    assert verdicts(species, none, 0.6) == [True] * 3 and verdicts(none, species, 0.4) == [False] * 3
