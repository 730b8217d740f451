import csv
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import dendropy
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from Bio import Phylo
from support.moths import CAMOUFLAGE, MothWood
from support.runs import cli, contents, make_run, start, workplace  # noqa: F401

import evolarium
from evolarium.plugins.registry import world_names
from evolarium.storage.tables import write_table


def read_csv(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def alife_rows(simulation, **options):
    """By id, once the file has been held to the standard."""
    rows = {}
    for row in read_csv(evolarium.export(simulation, "lineage", "lineage.csv", **options)):
        assert list(row)[:4] == ["id", "ancestor_list", "origin_time", "destruction_time"]
        row["parents"] = [] if row["ancestor_list"] == "[none]" else json.loads(row["ancestor_list"])
        assert all(int(rows[parent]["origin_time"]) <= int(row["origin_time"]) for parent in row["parents"])
        assert rows.setdefault(int(row["id"]), row) is row
    living = {identity for identity, row in rows.items() if not row["destruction_time"]}
    assert living == {identity for kind in simulation.world.species.values() for identity in kind.id}
    return rows


@pytest.mark.parametrize("world", world_names())
def test_a_lineage_agrees_with_the_living(world):
    simulation = start(world)
    simulation.step(300) if simulation.generation is None else simulation.step(generations=2)
    rows = alife_rows(simulation)
    for name, kind in simulation.world.species.items():
        assert sum(row["species"] == name for row in rows.values()) == len(kind) + kind.deaths
        for at, identity in enumerate(kind.id):
            row = rows[identity]
            assert row["parents"] == [
                parent for parent in (kind.parent[at], kind.other_parent[at]) if parent >= 0
            ]
            assert (int(row["origin_time"]), int(row["generation"])) == (kind.born[at], kind.generation[at])


def test_survivors_keeps_just_the_living_and_their_ancestors():
    simulation = start(MothWood).step(40)
    whole, kept = alife_rows(simulation), alife_rows(simulation, survivors=True)
    assert len(kept) < len(whole) and all(row == whole[identity] for identity, row in kept.items())
    parents = {parent for row in kept.values() for parent in row["parents"]}
    assert all(identity in parents or not row["destruction_time"] for identity, row in kept.items())


def test_a_pruned_lineage_has_everybody_since_a_tick_with_their_ancestors_and_says_so(caplog):
    pruned, whole = (start("meadow", history_mb=size, checkpoint_every=50).step(2500) for size in (1, 1000))
    since, everybody = pruned.pedigree().start_tick, alife_rows(whole)
    wanted = {
        identity for identity, row in everybody.items() if float(row["destruction_time"] or "inf") > since
    }
    for identity in reversed(everybody):
        if identity in wanted:
            wanted.update(everybody[identity]["parents"])
    assert alife_rows(pruned) == {identity: everybody[identity] for identity in wanted} != everybody
    assert f"died out before tick {since:,} " in caplog.text and "ancestors back to tick 0." in caplog.text


def test_a_lineage_whose_ancestors_do_not_fit_has_roots_and_says_so(caplog):
    simulation = start(MothWood, params={"founders": 5000}, history_mb=1).step(60)
    ((operator, tick),) = {
        (row["operator"], int(row["origin_time"]))
        for row in alife_rows(simulation).values()
        if not row["parents"]
    }
    assert operator == "checkpoint" and 0 < tick <= simulation.pedigree().start_tick
    assert f"Births before tick {tick} are no longer on record" in caplog.text


@pytest.mark.parametrize("survivors", [False, True])
def test_newick_is_the_same_tree_with_the_living_as_tips(survivors):
    simulation = start("strangeworld").step(1500)
    rows = alife_rows(simulation, survivors=survivors)
    path = evolarium.export(simulation, "lineage", "tree.nwk", survivors=survivors)
    young = Counter(parent for row in rows.values() for parent in row["parents"])
    living = {identity for identity, row in rows.items() if not row["destruction_time"]}
    kept = {identity for identity in rows if identity in living or young[identity] != 1}
    assert living & young.keys() and (kept < rows.keys() or not survivors)

    def kept_ancestor(identity):
        (parent,) = rows[identity]["parents"] or [None]
        return parent if parent is None or parent in kept else kept_ancestor(parent)

    def id_of(node):
        """The fork of a living parent has no name, and that parent is its last tip."""
        name = node.taxon.label if node.is_leaf() else node.label
        return int(name.split("-")[1]) if name else id_of(node.child_nodes()[-1])

    tree = dendropy.Tree.get(path=path, schema="newick")
    found = {}
    for node in tree.postorder_node_iter(lambda node: node is not tree.seed_node):
        parent = None if node.parent_node is tree.seed_node else id_of(node.parent_node)
        found[id_of(node)] = parent, node.distance_from_root()
    assert found == {one: (kept_ancestor(one), int(rows[one]["origin_time"])) for one in kept}
    tips = living if survivors else living | (rows.keys() - young.keys())
    assert sorted(map(id_of, tree.leaf_nodes())) == sorted(tips)
    assert Phylo.read(path, "newick").count_terminals() == len(tips)


def test_newick_merges_a_line_of_only_children():
    class Line(MothWood):
        name = "line"

        def step(self):
            self.breed(self.moths, [0])
            self.remove(self.moths, [0])

    path = evolarium.export(start(Line, params={"founders": 1}).step(1500), "lineage", "tree.nwk")
    assert path.read_text() == "(moth-1500:1500);\n"


def test_newick_takes_a_tree_of_any_depth():
    class Comb(MothWood):
        name = "comb"

        def step(self):
            self.breed(self.moths, [0, 0])
            self.remove(self.moths, [0, 1])

    path = evolarium.export(start(Comb, params={"founders": 1}).step(1500), "lineage", "tree.nwk")
    assert path.read_text().count("(") == 1501 and path.read_text().endswith(")moth-2:1)moth-0:0);\n")


@pytest.mark.parametrize("world", world_names())
def test_exported_genes_found_a_new_run(world):
    simulation = start(world, seed=2)
    refounded = evolarium.make(world, seed=3, genes=[evolarium.export(simulation, "genes", "genes.json")])
    table = pq.read_table(evolarium.export(simulation, "genes", "genes.parquet")).to_pylist()
    for name, kind in simulation.world.species.items():
        np.testing.assert_array_equal(refounded.world.species[name].inherited(), kind.inherited())
        first = next(row for row in table if row["species"] == name)
        names = (*kind.genome.names, *range(len(kind.genome.names), kind.genome.length))
        values = [first[f"gene_{gene}"] for gene in names]
        assert values == (kind.inherited([0])[0] * kind.genome.unit).tolist()
        one = json.loads(evolarium.export(simulation, "genes", "one.json", species=name).read_text())
        assert (one["species"], len(one["genomes"])) == (name, len(kind))


def test_the_living_can_end_at_infinity(cli):  # noqa: F811
    usual = alife_rows(evolarium.load(make_run(world=MothWood, ticks=20)))
    assert cli("export run lineage --living-inf -o inf.csv").status == 0
    ends = {int(row["id"]): float(row["destruction_time"]) for row in read_csv("inf.csv")}
    assert ends == {identity: float(row["destruction_time"] or "inf") for identity, row in usual.items()}


def test_the_best_come_first(cli):  # noqa: F811
    moths = evolarium.load(make_run(world=MothWood, ticks=5)).world.moths
    darkness = np.sort(moths.genes[:, 0])
    assert cli("export run genes --best 7 --workers 1 -o best.json").status == 0
    assert evolarium.make(MothWood, genes=["best.json"]).world.moths.genes[:7, 0].tolist() == [
        *darkness[::-1][:7]
    ]
    pale = replace(CAMOUFLAGE, name="pallor", higher_is_better=False)
    rows = read_csv(evolarium.export("run", "genes", "pale.csv", best=1000, assay=pale, workers=1))
    assert [float(row["score"]) for row in rows] == darkness.tolist()
    assert all(moths.genes[moths.row_of(int(row["id"])), 0] == float(row["score"]) for row in rows)


def test_the_best_get_a_score_that_did_not_help_to_pick_them():
    def luck(genomes, arena):
        return np.random.default_rng([arena.seed, *genomes.tobytes()]).normal()

    simulation = start(MothWood, params={"founders": 400})
    assay = replace(CAMOUFLAGE, score=luck)
    best = pq.read_table(evolarium.export(simulation, "genes", "a.parquet", best=40, assay=assay, workers=1))
    assert np.mean(best["score"]) > 1.5 and abs(np.mean(best["held_out_score"])) < 0.5
    evolarium.make(MothWood, genes=[evolarium.export(simulation, "genes", "a.csv", best=3, workers=1)])


def test_statistics_in_each_format():
    folder = make_run(world=MothWood, params={"frost": 1}, ticks=10)
    before = contents(folder)
    assert pq.read_table(evolarium.export(folder, "stats", "a.parquet"))["moth"].to_pylist() == [60, 0, 0]
    last = read_csv(evolarium.export(folder, "Stats", "new/a.CSV"))[-1]
    assert (last["tick"], last["spread"], last["'=cmd()"]) == ("10", "", "-1.5")
    last = json.loads(evolarium.export(folder, "stats", "a.json").read_text())[-1]
    assert (last["tick"], last["spread"], last["=cmd()"]) == (10, None, -1.5)
    assert contents(folder) == before


def test_no_cell_is_a_formula():
    texts = ["=1+1", "+1", "-x", "@SUM(A1)", " =1"]
    write_table(pa.table({"text": [*texts, 'é, "a"\n=b']}), Path("a.csv"))
    assert [row["text"] for row in read_csv("a.csv")] == [*("'" + text for text in texts), 'é, "a"\n\'=b']


@pytest.mark.parametrize(
    ("what", "path", "options", "message"),
    [
        ("linage", "a.csv", {}, "Did you mean 'lineage'"),
        ("stats", "a.nwk", {}, r"\.csv or \.parquet"),
        ("lineage", "a.nwk", {}, "two parents"),
        ("genes", "a.json", {"species": "mouth"}, "Did you mean 'moth'"),
        ("genes", "a.json", {"survivors": True}, "lineage alone"),
        ("stats", "a.csv", {"species": "moth"}, "every species"),
        ("lineage", "a.json", {"living_inf": True}, "cannot hold inf"),
        ("stats", "a.csv", {"best": 3}, "genes alone"),
        ("genes", "a.csv", {"best": 0}, "best must be"),
        ("genes", "a.csv", {"assay": "camouflage"}, "how many"),
        ("genes", "a.csv", {"best": 1, "assay": "camoflage"}, "Did you mean"),
        ("genes", "a.csv", {"best": 1, "assay": replace(CAMOUFLAGE, higher_is_better=None)}, "neither way"),
        ("genes", "a.csv", {"best": 1, "assay": ["camouflage", replace(CAMOUFLAGE, name="b")]}, "one assay"),
        ("stats", "run/provenance.json", {}, "own records"),
        ("stats", "run/stats/1-2.parquet", {}, "own records"),
    ],
)
def test_a_wrong_request_writes_nothing(what, path, options, message):
    folder = make_run(world=MothWood, ticks=10)
    before = contents(".")
    with pytest.raises(evolarium.InputError, match=message):
        evolarium.export(folder, what, path, **options)
    assert contents(".") == before


def test_a_lineage_can_have_everybodys_genes():
    run = start(MothWood).step(20)
    rows = pq.read_table(evolarium.export(run, "lineage", "lineage.parquet", genes=True)).to_pydict()
    assert np.array_equal(np.transpose([rows["gene_darkness"], rows["gene_size"]]), run.genomes(rows["id"]))
    assert any(rows["destruction_time"])
    with pytest.raises(evolarium.InputError, match="Newick cannot hold genes"):
        evolarium.export(run, "lineage", "tree.nwk", genes=True)


def test_distributions_have_a_row_for_each_bin_of_each_gene_at_each_date():
    run = start("fishtank", params={"scale": 0.3}).step(20)
    table = pq.read_table(evolarium.export(run, "distributions", "spread.parquet", species="tetra"))
    assert table.column_names == ["tick", "species", "gene", "low", "high", "count"]
    food = [row for row in table.to_pylist() if (row["tick"], row["gene"]) == (20, "food")]
    values = run.population("tetra")["gene_food"].to_numpy()
    assert [row["count"] for row in food] == [
        sum((row["low"] <= values) & (values < row["high"])) for row in food
    ]
    assert (food[0]["low"], food[-1]["high"], sum(row["count"] for row in food)) == (-8, 8, len(values))
    with pytest.raises(evolarium.InputError, match="only named genes"):
        evolarium.export(start("strangeworld", params={"scale": 0.1}), "distributions", "none.csv")


def test_a_sweep_exports_its_runs_kinds_and_can_stop_on_their_number():
    plan = {
        "world": "origins",
        "ticks": 300,
        "seeds": [1, 2],
        "vary": {"scale": [0.1]},
        "until": "animal_kinds > 0",
    }
    assert evolarium.sweep(plan, "sweep", workers=1)["animal_kinds"].to_pylist() == [1, 1]
    kinds = pq.read_table(evolarium.export("sweep", "taxa", "kinds.parquet")).to_pylist()
    alone = pq.read_table(evolarium.export(start("origins", 2, params={"scale": 0.1}), "taxa", "one.parquet"))
    assert len(kinds) == 2 and kinds[1] == {"seed": 2, "case": None, "scale": 0.1} | alone.to_pylist()[0]
