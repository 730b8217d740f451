"""VCF and tree sequences, as other people's programs read them."""

import sys

import numpy as np
import pytest
import tskit
import vcfpy
from support.peas import Garden
from support.runs import cli, workplace  # noqa: F401

import evolarium
from evolarium.errors import InputError
from evolarium.genetics.diploid import diploid_part


def eventful():
    """Births of every sort, changes of mutation and of the map, another seed, and a kind of newcomers."""
    run = evolarium.make(Garden, seed=1).step(6)
    run.change({"mutation": 0.2, "distance": 5})
    run = run.step(6).fork(seed=2).step(7)
    peas = run.world.peas
    run.release(
        "pea", peas.genome.with_genes(peas.inherited()[:1], {"height": 8, "luck": 1, "colour": 0}), 12
    )
    return run.step(1)


def named_alleles(members):
    """By locus: (individuals, 2)."""
    part = diploid_part(members.genome)
    alleles = part.alleles(members.inherited()).T
    return {
        locus.name: np.vectorize(locus.allele_name)(own.T)
        for locus, own in zip(part.genome.loci, alleles, strict=True)
    }


def test_a_vcf_has_every_genotype_with_linked_loci_on_one_contig():
    run = eventful()
    peas, expected = run.world.peas, named_alleles(run.world.peas)
    with vcfpy.Reader.from_path(evolarium.export(run, "genes", "peas.vcf")) as reader:
        records, header = list(reader), reader.header
    assert header.samples.names == [f"pea_{identity}" for identity in peas.id]
    assert [line.mapping["Kind"] for line in header.get_lines("SAMPLE")] == list(
        map(peas.taxa.name, peas.taxon)
    )
    places = [(record.CHROM, record.POS, *record.ID) for record in records]
    assert places == [("1", 1, "colour"), ("1", 2, "height_2"), ("2", 1, "height_1"), ("3", 1, "height_3")]
    for record in records:
        names = np.array(record.INFO["ALLELE"])
        assert len({record.REF, *(allele.value for allele in record.ALT)}) == len(names) > 2
        assert np.array_equal(names[[call.gt_alleles for call in record.calls]], expected[record.ID[0]])


@pytest.mark.parametrize(
    "make", [eventful, lambda: evolarium.make(Garden, seed=1)], ids=["eventful", "founders"]
)
def test_a_tree_sequence_has_the_runs_genotypes_and_statistics(make):
    run = make()
    peas, expected, last = run.world.peas, named_alleles(run.world.peas), run.stats().to_pylist()[-1]
    trees = tskit.load(evolarium.export(run, "lineage", "peas.trees"))
    assert [one.metadata["id"] for one in trees.individuals()] == peas.id.tolist()
    for variant in trees.variants():
        assert np.array_equal(variant.states().reshape(-1, 2), expected[variant.site.metadata["locus"]])
    assert trees.diversity() == pytest.approx(last["pea_heterozygosity_expected"], rel=1e-12)
    assert trees.num_populations == len(peas.taxa.living) == (2 if run.tick else 1)
    if run.tick:
        assert trees.Fst([trees.samples(0), trees.samples(1)]) == pytest.approx(last["pea_fst"], rel=1e-9)


def test_the_trees_are_the_real_ones_for_with_no_mutation_they_need_none():
    run = evolarium.make(Garden, seed=1, params={"mutation": 0}).step(10).fork(seed=2).step(10)
    trees = tskit.load(evolarium.export(run, "lineage", "peas.trees"))
    born = dict(zip(*(run.pedigree().births[column].tolist() for column in ("id", "tick")), strict=True))
    assert all(node.time == pytest.approx(20 - born[node.metadata["id"]], abs=1e-4) for node in trees.nodes())
    assert trees.num_trees > 1 and {
        born[trees.node(one.node).metadata["id"]] for one in trees.mutations()
    } == {0}


def test_what_cannot_be_exported_says_why_and_writes_nothing(cli, tmp_path, monkeypatch):  # noqa: F811
    assert cli("run meadow --ticks 2 --out run").status == 0
    for line in ("genes -o out.vcf", "lineage -o out.trees"):
        refused = cli(f"export run {line}")
        assert refused.status == 2 and "not a kit.Diploid" in refused.err
    with pytest.raises(InputError, match="no pea is alive"):
        evolarium.export(evolarium.make(Garden, seed=1, params={"founders": 0}), "lineage", "out.trees")
    monkeypatch.setitem(sys.modules, "tskit", None)
    with pytest.raises(InputError, match='extra "trees"'):
        evolarium.export(evolarium.make(Garden, seed=1), "lineage", "out.trees")
    assert not list(tmp_path.glob("out*"))


def test_a_report_shows_alleles_and_who_mates_with_whom():
    page = evolarium.report(eventful(), "peas.html", workers=1).read_text(encoding="utf-8")
    assert all(text in page for text in ("Who mates with whom", "Alleles for colour", "Heterozygosity"))
