"""Existing runs together, assays passed in, and each gene alone."""

from dataclasses import replace
from pathlib import Path

import pytest
from support.cells import cells, only_test, verify
from support.moths import CAMOUFLAGE, MothWood
from support.runs import cli, make_run, start, workplace  # noqa: F401

import evolarium
from evolarium import kit
from evolarium.runs.events import Reseed

# ruff: noqa: F811


def test_existing_runs_pool_as_fresh_ones_do(cli):
    fresh = verify(MothWood, seeds="1..3", ticks=40, per_gene=True)
    simulations = [start(MothWood, seed).step(40) for seed in (1, 2, 3)]
    assert verify(simulations, per_gene=True) == fresh and fresh["tests"][0]["change"] == "improved"
    simulations[2].save("3.evo")
    folders = [make_run(f"run{seed}", MothWood, seed=seed, ticks=40) for seed in (1, 2)]
    assert cli("verify --per-gene --workers 1 --json", *folders, "3.evo").json == fresh
    assert verify(simulations[:1]) == verify(simulations[0])


def test_runs_that_differ_are_pooled_with_a_note():
    runs = [start(MothWood, 1).step(30), start(MothWood, 2).step(40)]
    runs[1].change({"birds": 0.3})
    result = verify(runs)
    assert "2 runs of 30 to 40 ticks" in str(result) and result["interfered"]
    assert "the run with seed 2" in result["notes"][0] and "differ in birds" in result["notes"][1]


def test_what_cannot_be_pooled_is_named():
    first, fork = start(MothWood).step(5), start(MothWood).step(5)
    fork.intervene(Reseed(seed=2))
    for runs, options, message in [
        ([first, fork], {}, "run 1 and run 2: both began with seed 1"),
        ([first, cells(5, seed=2)], {}, "run 2: it is a run of wright-fisher"),
        ([first, "moths"], {}, "moths is not one"),
        ([], {}, "empty"),
        ([first, fork], {"ticks": 5}, "takes no ticks"),
        ([start(MothWood, 2).step(9), first], {"since": 7}, "In run 2: The test goes up to tick 5"),
    ]:
        with pytest.raises(evolarium.InputError, match=message):
            verify(runs, **options)


def test_an_assay_can_be_passed_in():
    simulation = start(MothWood).step(100)
    shine = kit.Assay("shine", "moth", lambda genomes, arena: -genomes[:, 0].mean(), higher_is_better=None)
    camouflage, passed = verify(simulation, assays=[shine, "camouflage"])["tests"]
    assert (camouflage["verdict"], passed["assay"], passed["verdict"]) == ("selected", "shine", "selected")
    assert only_test(simulation, assays=[CAMOUFLAGE, "camouflage"]) == only_test(simulation)
    for wrong, message in (
        (replace(shine, species="mouth"), "'moth'"),
        (replace(shine, unit="mm"), "Two assays"),
    ):
        with pytest.raises(evolarium.InputError, match=message):
            verify(simulation, assays=[shine, wrong])


@pytest.mark.parametrize(("advantage", "direction"), [(2, "up"), (-0.7, "down")])
def test_each_gene_is_tested_either_way(advantage, direction):
    simulation = cells(20, advantage=advantage, sexual=True, size=300)
    result, stats = verify(simulation, per_gene=True), simulation.stats().to_pydict()
    counted, idle = result["genes"]
    assert (counted["gene"], counted["verdict"], counted["direction"]) == ("gene_0", "selected", direction)
    assert counted["p_adjusted"] == 0.01 and counted["neutral"] == pytest.approx(0.5, abs=0.03)
    assert (idle["gene"], idle["verdict"], idle["direction"]) == ("idle", "not shown", None)
    assert [counted["founders"], counted["evolved"]] == pytest.approx(stats["cell_gene_gene_0"])
    assert f"selected {direction}" in str(result)
    plain = verify(simulation)
    assert plain["tests"] == result["tests"] and "genes" not in plain


def test_genes_that_cannot_be_tested_say_why():
    genes = verify(start(MothWood, params={"frost": 1}).step(3), per_gene=True)["genes"]
    assert [(gene["reason"], gene["p"], gene["evolved"]) for gene in genes] == [
        ("The moths died out.", 1, None)
    ] * 2
    nameless = kit.Species("moth", MothWood.moths.columns, kit.RealGenes(2, 0, 1))
    world = type("Nameless", (MothWood,), {"name": "nameless", "moths": nameless, "assays": ()})
    result = verify(start(world).step(30), per_gene=True)
    assert result["genes"] == [] and "have names" in result["notes"][0]


def test_fresh_runs_that_stop_on_their_genes_are_tested_at_full_length():
    Path("dark.toml").write_text('world = "moths"\nticks = 500\nuntil = "moth_gene_darkness > 0.7"')
    start(MothWood)
    result = verify("dark.toml", seeds="1..2")
    assert "runs of 500 ticks" in str(result) and "A rule stopped 2 of 2 runs" in result["notes"][0]
    assert result["tests"] == verify(MothWood, seeds="1..2", ticks=500)["tests"]
