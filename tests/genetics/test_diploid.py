"""Alleles, the traits that they make, meiosis and mutation, and the statistics of a population."""

from itertools import combinations, product

import numpy as np
import pytest
from support.peas import Garden
from support.runs import workplace  # noqa: F401

import evolarium
from evolarium import kit
from evolarium.ancestry.lineage import Lineage
from evolarium.errors import InputError
from evolarium.evidence.genedrop import Descent
from evolarium.genetics.diversity import allele_frequencies, diversity

TWO = {"a": 0, "A": 1}
IDS = np.arange(20_000)


def made(genome, first, second, count=1):
    genomes = np.zeros((count, genome.length), genome.dtype)
    genome.alleles(genomes)[:] = first, second
    return genome.express(genomes)


@pytest.mark.parametrize(("dominance", "between"), [(0, 2), (0.25, 3), (0.5, 4), (1, 6)])
def test_dominance_is_the_weight_of_the_higher_allele(dominance, between):
    genome = kit.Diploid({"size": kit.Loci({"large": 6, "small": 2}, dominance=dominance)})
    assert [made(genome, [one], [other])[0, 0] for one, other in product((0, 1), repeat=2)] == [
        6,
        between,
        between,
        2,
    ]


def test_a_trait_is_the_mean_over_its_loci_or_that_of_logarithms():
    genome = kit.Diploid(
        {"sum": kit.Loci(kit.Trait(0, 20), 2), "product": kit.Loci(kit.Trait(1, 20, by_factor=True), 2)}
    )
    assert made(genome, [1, 2, 1, 2], [8, 16, 8, 16])[0, :2] == pytest.approx([6.75, 4])


def test_founders_draw_each_allele_by_its_frequency_or_are_homozygous_at_the_start():
    named = kit.Loci({"a": 0, "b": 1, "c": 2}, start={"b": 0.7})
    genome = kit.Diploid({"coat": named, "size": kit.Loci(kit.Trait(1, 9, start=3, by_factor=True), 2)})
    genomes = genome.draw(1, IDS)
    alleles = genome.alleles(genomes)
    assert list(allele_frequencies(alleles, genome.loci).values()) == pytest.approx(
        [0.15, 0.7, 0.15], abs=0.01
    )
    assert np.mean(alleles[:, 0, 0] == alleles[:, 1, 0]) == pytest.approx(0.49 + 2 * 0.15**2, abs=0.015)
    assert (alleles[:, :, 1:] == 3).all() and (genomes[:, 1] == 3).all()


def test_gametes_recombine_by_haldanes_map_and_parents_do_so_independently():
    genome = kit.Diploid({"x": kit.Loci(TWO, 5)}, chromosomes=[{"x_4": 40, "x_1": 10, "x_3": 0, "x_5": 40}])
    parents = made(genome, [0] * 5, [1] * 5, len(IDS))
    children = genome.cross(parents, parents, 7, IDS)
    gametes = genome.alleles(children)
    assert np.array_equal(gametes, genome.strands(7, IDS)) and np.allclose(
        children[:, 0], gametes.mean((1, 2))
    )
    assert gametes.mean(axis=0) == pytest.approx(np.full((2, 5), 0.5), abs=0.015)
    places = np.array([0.1, np.inf, 0, 0.4, 0.4])
    for one, other in combinations(range(5), 2):
        expected = 0.5 * (1 - np.exp(-2 * abs(places[one] - places[other])))
        assert np.mean(gametes[:, :, one] != gametes[:, :, other]) == pytest.approx(expected, abs=0.01)
    assert np.mean(gametes[:, 0] == gametes[:, 1]) == pytest.approx(0.5, abs=0.015)


def test_a_child_has_one_allele_from_each_parent_and_depends_on_its_mating_alone():
    genome = kit.Diploid({"x": kit.Loci(kit.Trait(0, 9))})
    first, second = made(genome, [1], [2], 50), made(genome, [3], [4], 50)
    children = genome.cross(first, second, 7, IDS[:50])
    assert set(map(tuple, children[:, 1:].tolist())) == set(product((1, 2), (3, 4)))
    assert np.array_equal(genome.cross(first[:5], second[:5], 7, IDS[45:50]), children[45:])


def test_each_allele_mutates_by_its_step_or_into_another():
    traits = {"x": kit.Trait(-9, 9, step=0.5), "y": kit.Trait(1e-3, 1, step=0.2, by_factor=True)}
    loci = {name: kit.Loci(trait) for name, trait in traits.items()} | {
        "z": kit.Loci({"a": 0, "b": 1, "c": 5})
    }
    genome = kit.Diploid(loci, rate=0.2)
    genomes = made(genome, [0, 1, 1], [0, 1, 1], len(IDS))
    genome.mutate(genomes, 3, IDS)
    x, y, z = genome.alleles(genomes).T
    assert np.mean(x != 0) == pytest.approx(0.2, abs=0.01) and x[x != 0].std() == pytest.approx(0.5, rel=0.03)
    assert np.mean((x != 0).all(axis=0)) == pytest.approx(0.04, abs=0.005)
    assert y.max() == 1 and np.sqrt(np.mean(np.log(y[y < 1]) ** 2)) == pytest.approx(0.2, rel=0.04)
    assert [np.mean(z == allele) for allele in (0, 2)] == pytest.approx([0.1, 0.1], abs=0.01)
    assert np.array_equal(genome.express(genomes.copy()), genomes)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: kit.Diploid({"x": kit.Trait(0, 1)}), "kit.Loci"),
        (lambda: kit.Diploid({"my trait": kit.Loci(TWO)}), "letters"),
        (lambda: kit.Loci(["a", "A"]), "values by name"),
        (lambda: kit.Loci({"a,b": 1}), "letters"),
        (lambda: kit.Loci(TWO, 0), "from 1 to"),
        (lambda: kit.Loci(TWO, dominance=2), "dominance"),
        (lambda: kit.Loci(TWO, start={"b": 1}), "'b'"),
        (lambda: kit.Loci(TWO, start={"a": 0.2, "A": 0.2}), "add up to 1"),
        (lambda: kit.Diploid({"x": kit.Loci(TWO, 2), "x_1": kit.Loci(TWO)}), "Two genes"),
        (lambda: kit.Diploid({"x": kit.Loci(TWO, 2)}, chromosomes=[{"x": 0}]), "x_1"),
        (lambda: kit.Diploid({"x": kit.Loci(TWO)}, chromosomes=[{"x": 0}] * 2), "two chromosomes"),
        (lambda: kit.Diploid({"x": kit.Loci(TWO)}, chromosomes={"x": 0}), "is a list"),
        (lambda: kit.Parts(**{name: kit.Diploid({name: kit.Loci(TWO)}) for name in "xy"}), "Only one part"),
    ],
)
def test_a_wrong_declaration_says_what_is_wrong(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


def test_named_genes_come_first_among_parts_and_a_gene_table_comes_back_whole():
    run = evolarium.make(Garden, seed=1).step(8)
    genome, genomes = run.world.peas.genome, run.world.peas.inherited()
    assert genome.names == ("luck", "colour", "height")
    table = evolarium.export(run, "genes", "genes.csv")
    assert "gene_luck,gene_colour,gene_height,gene_colour_a,gene_height_1_a" in table.read_text()
    assert np.allclose(evolarium.make(Garden, seed=2, genes=[table]).world.peas.genes, genomes, rtol=1e-6)


def test_given_traits_must_agree_with_their_alleles_but_for_rounding():
    genomes = evolarium.make(Garden, seed=1).world.peas.inherited()
    rounded = evolarium.make(Garden, seed=1, genes={"pea": genomes.round(2)}).world.peas.genes
    assert np.allclose(rounded[:, 2], np.exp(np.log(rounded[:, [4, 5, 6, 8, 9, 10]]).mean(axis=1)), rtol=1e-6)
    for gene, value, message in (
        (2, 8, "height of 8, but its alleles give"),
        (3, 0.5, "green, yellow, gold"),
    ):
        edited = genomes.copy()
        edited[1, gene] = value
        with pytest.raises(InputError, match=f"Genome 2 of pea .*{message}"):
            evolarium.make(Garden, seed=1, genes={"pea": edited})
        with pytest.raises(InputError, match=message):
            evolarium.make(Garden, seed=1).release("pea", edited, 2)


def test_a_designed_trait_gets_alleles_that_breed_true_and_the_others_keep_theirs():
    genome = kit.Diploid(
        {"x": kit.Loci(TWO, 2), "y": kit.Loci(TWO, dominance=1), "z": kit.Loci(kit.Trait(0, 9))}
    )
    genomes = made(genome, [0, 0, 0, 2], [0, 0, 0, 4])
    assert genome.with_genes(genomes, {"x": 0.7, "y": 0.8, "z": 3}).tolist() == [
        [0.75, 1, 3, 0, 1, 1, 2, 1, 1, 1, 4]
    ]
    assert genome.alleles(genome.with_genes(genomes, {"z": 5}))[0, :, 3].tolist() == [5, 5]


def test_changes_read_by_trait_and_can_be_undone():
    genome = kit.Diploid(
        {"coat": kit.Loci({"pale": 0, "dark": 1}, dominance=1), "size": kit.Loci(kit.Trait(0, 9))}
    )
    parent, swapped, child, later = (
        made(genome, *pair)[0]
        for pair in (([1, 2], [1, 4]), ([1, 4], [1, 2]), ([1, 5], [0, 2]), ([0, 2], [0, 7]))
    )
    assert genome.changes(parent, swapped) == []
    coat, size = genome.changes(parent, child)
    assert (coat.text, size.text) == ("coat stays 1 (dark/dark → pale/dark)", "size 3.00 → 3.50")
    assert genome.changes(parent, genome.undo(genome.undo(child, coat), size)) == []
    assert genome.undo(later, size)[:2].tolist() == [0, 4]


def test_diversity_equals_a_count_over_all_pairs():
    random = np.random.default_rng(1)
    alleles = random.choice([-0.0, 0.0, 0.25, -3.5], (14, 2, 3))
    groups = np.array([-1, 0, 0, 0, 0, 0, 0, 0, 4, 4, 4, 4, 4, 9])

    def differing(one, other):
        pairs = product(*(np.argwhere(np.tile(rows[:, None], 2)).tolist() for rows in (one, other)))
        return np.mean([alleles[tuple(a)] != alleles[tuple(b)] for a, b in pairs if a != b])

    table = np.array(
        [[differing(groups == one, groups == other) for one in (0, 4, 9)] for other in (0, 4, 9)]
    )
    observed, expected = np.mean(alleles[:, 0] != alleles[:, 1]), differing(groups < 10, groups < 10)
    assert diversity(alleles, groups) == pytest.approx(
        (observed, expected, 1 - table.diagonal().mean() / table.mean())
    )
    assert np.isnan(diversity(alleles).fst) and np.isnan(diversity(alleles[:0])).all()


def test_the_statistics_are_defined_and_the_gene_drop_and_trace_follow_a_run():
    run = evolarium.make(Garden, seed=1).step(30)
    stats, peas = run.stats(), run.world.peas
    assert all(field.metadata for field in stats.schema)
    assert stats["pea_allele_colour_gold"][-1].as_py() == np.mean(peas.genes[:, [3, 7]] == 2)
    verdict = evolarium.verify(run, per_gene=True, workers=1)
    assert [gene["gene"] for gene in verdict["genes"]] == ["luck", "colour", "height"]
    assert not any(result["reason"] for result in (*verdict["genes"], *verdict["tests"]))
    notes = " ".join(evolarium.verify(run, since=10, workers=1)["notes"])
    assert "keeps the real crossovers" in notes and "about the mutations since then" in notes
    changes = [text for one in evolarium.trace(run, workers=1)["ancestors"] for text in one["changes"]]
    assert any(text.startswith("height") for text in changes)


@pytest.mark.parametrize("linked", [False, True])
def test_a_gene_drop_keeps_the_real_crossovers_only_where_genes_are_linked(linked):
    loci = {name: kit.Loci(kit.Trait(0, 1)) for name in "xy"}

    class Plot(Garden):
        name = "plot"
        peas = kit.Species(
            "pea", kit.Organisms, kit.Diploid(loci, chromosomes=[{"x": 0, "y": 5}] if linked else [])
        )

    run = evolarium.make(Plot, seed=1).step(12)
    descent = Descent(Lineage.of(run.pedigree(), Plot, "pea"), run.world.peas.id, 1)
    real, *drops = (genomes[:, 2:].ravel() for genomes in (descent.real(), *descent.dropped(range(2))))
    for dropped in drops:  # Copies of one founder's allele are equal.
        assert np.array_equal(real[:, None] == real, dropped[:, None] == dropped) == linked
        assert not np.isin(dropped, real).any()
