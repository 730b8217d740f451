"""A missing piece is told of, nothing is lost unasked, and whatever is written can be read."""

import json
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support.meadow import Meadow, Seasons
from support.runs import assert_same_past, contents, crash, make_run, start

import evolarium
from evolarium import InputError, kit
from evolarium.runs import stepper
from evolarium.runs.events import Press, Release
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.folder.writer import Run
from evolarium.settings import genefiles
from evolarium.settings.config import MAX_CONFIG_BYTES
from evolarium.storage import files, reading

RUN = Path("run")


@pytest.mark.parametrize("world", ["meadow", "seasons"])
def test_every_missing_piece_gets_a_warning_and_a_whole_run_gets_none(cli, world):
    make_run(world=world, ticks=9, checkpoint_every=8, genes={"vole": [[0.5, 0.5]]})
    for ticks in (11, 13, 23):  # Stopping between rows leaves gaps that hold nothing.
        cli(f"resume run --ticks {ticks}")
    assert cli("info run").err == ""
    pieces = [*RUN.glob("*/*.parquet"), *RUN.glob("founders/*"), RUN / "checkpoints/23.evo"]
    for piece in (*pieces, *(RUN / name for name in ("settings.toml", "provenance.json", "events.jsonl"))):
        piece.rename("aside")
        shown = cli("info run")
        assert (shown.status, shown.err.count("Warning")) == (0, 1), piece
        Path("aside").rename(piece)


def test_resuming_writes_again_what_a_checkpoint_holds(cli):
    before = contents(make_run(genes={"vole": [[0.5, 0.5]]}))
    pieces = [RUN / name for name in ("settings.toml", "founders/vole.json", "events.jsonl")]
    for piece in (*pieces, RUN / "provenance.json"):
        piece.unlink()
    cli("resume run")
    assert [piece.read_bytes() for piece in pieces] == [before[piece] for piece in pieces]
    assert cli("info run").err == ""


@pytest.mark.parametrize("is_from_the_release", [False, True])
def test_a_lost_newest_checkpoint_costs_no_row_and_is_made_again(cli, is_from_the_release):
    folder = RunFolder(make_run(ticks=20))
    cli("resume run --ticks 40")
    folder.checkpoint_file(40).unlink()
    if is_from_the_release:
        folder.latest_file.unlink()
    tables = {path: path.read_bytes() for path in RUN.glob("*/*.parquet")}
    assert "had got to tick 40" in cli("resume run --ticks 20").err
    assert {path: path.read_bytes() for path in RUN.glob("*/*.parquet")} == tables
    assert cli("resume run --ticks 27 --json").json["tick"] == 27
    assert cli("resume run --json").json["tick"] == 40
    assert_same_past(evolarium.load(RUN), start().step(40))
    assert cli("info run").err == ""


def test_a_new_event_sets_the_lost_future_aside(cli):
    RunFolder(make_run(ticks=40, checkpoint_every=20)).checkpoint_file(40).unlink()
    expected = start().step(20)
    with Run.open(RUN) as run:
        for subject in (run, expected):
            subject.intervene(Press(key="f"))
    assert len(list(RUN.glob("*/*.abandoned"))) == 3
    assert cli("info run").err == ""
    cli("resume run")
    assert_same_past(evolarium.load(RUN), expected.step(20))


def test_no_result_goes_over_a_record(cli):
    Path("sweep.toml").write_text('world = "meadow"\nticks = 5\nseeds = [1]\n')
    assert cli("sweep sweep.toml --out sweep --workers 1").status == 0
    make_run()
    before = contents(".")
    for file in ("sweep/sweep.json", "sweep/results.csv", "run/latest.json", "run/genes/vole.json"):
        refusal = cli("export run stats -o", file)
        assert refusal.status == 2 and "keeps its own records" in refusal.err
    for file in ("run/checkpoints/100.evo", "run/checkpoints/900.evo", "run/events.jsonl"):
        with pytest.raises(InputError, match="keeps its own records"):
            start().save(file)
    assert contents(".") == before


def test_a_log_of_any_size_is_read_back(monkeypatch, caplog):
    monkeypatch.setattr(reading.read_text, "__defaults__", (2000,))
    run = Run.create(start(), RUN)
    for _ in range(3):
        run.intervene(Release(species="vole", genomes=[[0.5, 0.25]] * 100, count=1))
    crash(run)
    with Run.open(RUN) as reopened:
        assert (len(reopened.simulation.events), caplog.text) == (3, "")


def test_an_event_is_added_to_the_log_and_a_torn_one_is_passed_over(caplog):
    run = Run.create(start(), RUN)
    run_id = run.folder.identity().id
    with run.folder.events_file.open("rb") as follower:
        for _ in range(3):
            run.intervene(Press(key="f"))
            assert json.loads(follower.read()) == {"tick": 0, "kind": "press", "key": "f", "run": run_id}
    crash(run)
    with run.folder.events_file.open("a") as log:
        log.write('{"tick": 0, "ki')
    with Run.open(RUN) as reopened:
        reopened.intervene(Press(key="f"))
    assert (len(run.folder.read_events()), caplog.text) == (4, "")


@pytest.mark.parametrize("file", ["genes.json", "genes.csv"])
def test_exported_genes_of_any_size_are_read_back(monkeypatch, file):
    monkeypatch.setattr(genefiles, "MAX_TEXT_BYTES", 500)
    simulation = start().step(20)
    assert evolarium.export(simulation, "genes", file).stat().st_size > 500
    np.testing.assert_array_equal(
        start(genes=[file]).settings.genes["vole"], simulation.world.voles.inherited()
    )


def test_settings_that_outgrow_their_config_are_read_back(cli, monkeypatch):
    monkeypatch.setattr("evolarium.settings.config.MAX_CONFIG_BYTES", MAX_CONFIG_BYTES // 5000)
    Path("short.toml").write_text('world = "meadow"\nticks = 3\n')
    ran = cli("run short.toml --out run --json").json
    assert cli("run run/settings.toml --json").json["digest"] == ran["digest"]
    shutil.copy("run/settings.toml", "long.toml")
    assert "larger than the limit" in cli("run long.toml").err


def test_what_a_killed_export_left_goes_with_the_next_and_one_being_written_stays():
    script = "import os, pathlib; from evolarium.storage.files import writing\n"
    script += "with writing(pathlib.Path('a.csv')) as file: file.write(b'x'); file.flush(); os._exit(9)"
    subprocess.run([sys.executable, "-c", script])
    assert len(list(Path().glob(".*.partial"))) == 1
    with files.writing(Path("b.csv")) as file:
        file.write(b"x" * 10**5)
        evolarium.export(start(), "stats", "c.csv")
    assert sorted(os.listdir()) == ["b.csv", "c.csv"]  # noqa: PTH208


@pytest.mark.parametrize("command", ["info", "resume", "rerun", "fork --out fork"])
def test_a_zipped_run_is_called_that(cli, command):
    with zipfile.ZipFile("run.zip", "w") as archive:
        archive.writestr("run/settings.toml", "")
    refusal = cli(command, "run.zip")
    assert refusal.status == 2 and "Unpack it" in refusal.err


def test_a_generation_that_never_ends_is_told_of(monkeypatch, caplog):
    class Slow(Seasons):
        name = "slow"

        def step(self):
            self.generation += self.tick in (5, 150)

    monkeypatch.setattr(stepper, "_STALL_TICKS", 100)
    monkeypatch.setattr(stepper.Stepper.stride, "__defaults__", (None, 0))
    start(Slow, params={"most": 0}).step(generations=2)
    assert caplog.text.count("generation 2 has gone on for over 100 ticks with most = 0") == 1


def test_two_threads_take_turns_at_one_simulation():
    simulation = evolarium.make("meadow", seed=1, threads=np.int64(1))
    threads = [threading.Thread(target=lambda: [simulation.step(50) for _ in range(4)]) for _ in range(2)]
    for act in (threading.Thread.start, threading.Thread.join):
        list(map(act, threads))
    assert_same_past(simulation, start().step(400))


def test_a_variant_takes_the_genes_of_its_base_unless_its_genome_differs():
    class Larger(Meadow):
        name = "larger"
        voles = kit.Species("vole", Meadow.voles.columns, kit.RealGenes(3))

    file = RunFolder(make_run()).gene_file("vole")
    assert start("seasons", genes=[file]).settings.genes["vole"].shape == (1, 2)
    with pytest.raises(InputError, match="has 2 genes"):
        start(Larger, genes=[file])
