from pathlib import Path

import numpy as np
import pytest
from support import moths
from support.moths import MothWood
from support.runs import cli, make_run, workplace  # noqa: F401

import evolarium
from evolarium.settings.genefiles import gene_file_text

# ruff: noqa: F811
MOTHS = Path(moths.__file__)


def gene_file(name, *darkness):
    Path(name).write_text(gene_file_text("moths", "moth", np.array([[dark, 0] for dark in darkness])))


def test_verify_prints_the_document_or_its_sentences(cli):
    expected = evolarium.verify(MOTHS, seeds="1..3", ticks=40, claims=True, workers=1)
    line = "verify --seeds 1..3 --ticks 40 --claims --workers 1"
    assert cli(f"{line} --json", MOTHS).json == expected
    assert (expected["world"], expected["runs"]) == ("moths", 3)
    keys = ["species", "assay", "evolved", "founders", "neutral", "p", "p_adjusted", "verdict"]
    assert list(expected["tests"][0])[:8] == keys and list(expected["claims"][0])[:2] == ["claim", "verdict"]
    result = cli(line, MOTHS)
    assert result.out == f"{expected}\n" and "steps done" in result.err


def test_either_verdict_exits_zero(cli):
    for ticks, verdict in ((0, "not shown"), (100, "selected")):
        folder = make_run(f"run{ticks}", MothWood, ticks=ticks)
        assert cli("verify --json --threads 1", folder).json["tests"][0]["verdict"] == verdict


def test_assay_ranks_files_among_the_yardsticks(cli):
    gene_file("pale.json", 0.25)
    gene_file("dark.json", 0.5, 1)
    camouflage, pallor = cli("assay", MOTHS, "--genes", "pale.json", "dark.json", "--json").json["assays"]
    assert [(file["file"], file["score"]) for file in camouflage["files"]] == [
        ("pale.json", 0.25),
        ("dark.json", 0.75),
    ]
    assert camouflage["founders"] == pytest.approx(0.5, abs=0.1) and pallor["files"][0]["score"] == 0.75
    text = cli("assay --genes pale.json --genes dark.json", MOTHS).out
    names = [
        line.split(maxsplit=2)[2] for line in text.splitlines() if line[:1] == " " and "with" not in line
    ]
    assert names[:5] == ["(ink)", "dark.json", "(random genes)", "pale.json (one genome)", "(white)"]
    assert names[5:] == ["dark.json", "(random genes)", "pale.json (one genome)"]


def test_report_and_export_write_their_files(cli):
    make_run(world=MothWood, ticks=10)
    assert cli("report run -o r.html --workers 1 --json").json == {"file": "r.html"}
    assert cli("export run lineage --survivors --species moth -o l.csv").status == 0
    assert Path("r.html").read_bytes().startswith(b"<!doctype html>")
    assert Path("l.csv").read_bytes().startswith(b"id,ancestor_list,origin_time,destruction_time,")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("verify moth", "Did you mean 'moths'"),
        ("verify no/such/run", "does not exist"),
        ("verify run/genes", "not a run's folder"),
        ("verify run --ticks 5", "takes no ticks"),
        ("verify run --claims", "settings.toml"),
        ("verify run --assay palor", "Did you mean 'moth.pallor'"),
        ("verify run --workers 0", "workers"),
        ("verify moths --seed 1 --seeds 1..3", "not both"),
        ("verify moths --generations 3", "no generations"),
        ("verify meadow", "no assay"),
        ("assay moths --genes missing.json", "missing.json"),
        ("assay strangeworld --genes run/genes/moth.json", "are for 'moths'"),
        ("report run -o r.pdf", ".html"),
        ("report nowhere -o r.html", "does not exist"),
        ("export run everything -o a.csv", "stats, lineage, genes"),
    ],
)
def test_a_mistake_gets_a_message(cli, line, message):
    make_run(world=MothWood, ticks=10)
    result = cli(line)
    assert (result.status, result.out) == (2, "") and message in result.err
