import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.meadow import Meadow
from support.runs import assert_same_past, contents, crash, flip_bit, make_run, start

import evolarium
from evolarium import EvolariumError, InputError
from evolarium.plugins import registry
from evolarium.runs.events import Change, Kill, Press, Release, Select
from evolarium.runs.folder import writer as run_module
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.folder.writer import Run, branch
from evolarium.settings.settings import Length
from evolarium.viewer.library.watched import continue_folder, continue_world

RUN, FORK = Path("run"), Path("fork")
FAMINE = [{"tick": 30, "set": {"grass.rate": 0.2}}]


def resumed(path, ticks):
    with Run.open(path) as run:
        run.run_to(Length(ticks=ticks))
    return evolarium.load(path)


def meddle(subject, until):
    """Events before, at and after the checkpoint at tick 20, on a run or a simulation."""
    world = getattr(subject, "simulation", subject).world
    script = [
        (0, lambda: Select(id=3)),
        (13, lambda: Kill(id=int(world.voles.id[0]))),
        (20, lambda: Release(species="vole", genomes=[[0.5, 0.25]], count=4)),
        (20, lambda: Press(key="f")),
        (27, lambda: Change(params={"grass.rate": 3.0})),
    ]
    for tick, event in script:
        while tick <= until and world.tick < tick:
            subject.stride(tick)
        if tick <= until:
            subject.intervene(event())
    while world.tick < until:
        subject.stride(until)
    return subject


@pytest.mark.parametrize("world", ["meadow", "seasons"])
def test_stopping_and_resuming_changes_nothing(world):
    make_run(world=world, ticks=23, schedule=FAMINE, checkpoint_every=10)
    resumed(RUN, 30)
    assert_same_past(resumed(RUN, 64), start(world, schedule=FAMINE).step(64))


def test_a_generational_run_has_a_row_a_generation_and_a_checkpoint_every_fifth():
    folder = RunFolder(make_run(world="seasons"))
    assert list(folder.checkpoints()) == [0, 35, 70, 84]
    assert folder.newest().stats()["generation"].to_pylist() == list(range(13))


def test_other_programs_can_read_the_tables_as_they_lie():
    simulation = evolarium.load(make_run(ticks=35, checkpoint_every=2))
    files = sorted(Path("run/stats").iterdir())
    assert pa.concat_tables(map(pq.read_table, files)).equals(simulation.stats())
    assert pq.read_table("run/births")["id"].to_pylist() == simulation.pedigree().births["id"].tolist()


def test_gene_files_are_written_on_the_way_and_on_closing(monkeypatch):
    monkeypatch.setattr(run_module, "GENE_FILE_TICKS", 12)
    with Run.create(start(), RUN) as run:
        run.run_to(Length(ticks=30))
        assert json.loads(run.folder.gene_file("vole").read_text())["tick"] == 24
    assert json.loads(run.folder.gene_file("vole").read_text())["tick"] == 30


def test_a_slow_run_is_saved_by_the_clock(monkeypatch):
    monkeypatch.setattr(run_module, "CHECKPOINT_SECONDS", -1)
    with Run.create(start(), RUN) as run:
        run.stride(3)
        assert list(run.folder.checkpoints()) == [0, 3]


@pytest.mark.parametrize("killed_at", [0, 13, 20, 29])
def test_events_are_replayed_after_a_kill(killed_at):
    crash(meddle(Run.create(start(checkpoint_every=20), RUN), killed_at))
    expected = meddle(start(), killed_at).run_to(Length(ticks=50))
    resumed(RUN, 22)  # Stopping short of the last event must not lose it.
    assert_same_past(resumed(RUN, 50), expected)
    assert RunFolder(RUN).read_events() == expected.events


@pytest.mark.parametrize("tick", [0, 12, 13, 20, 21, 27, 40])
def test_rewinding_shows_the_earlier_state_and_changes_no_file(tick):
    meddle(Run.create(start(checkpoint_every=20), RUN), 40).close()
    before = contents(RUN)
    assert_same_past(RunFolder(RUN).at(tick), meddle(start(), tick))
    assert contents(RUN) == before


def test_a_new_event_during_a_replay_replaces_the_rest_of_the_log():
    crash(meddle(Run.create(start(), RUN), 29))
    with Run.open(RUN) as run:
        run.run_to(Length(ticks=5))
        run.intervene(Press(key="f"))
    assert [event.tick for event in resumed(RUN, 40).events] == [0, 5]
    assert "release" in Path("run/events.jsonl.abandoned").read_text()


def test_a_damaged_log_counts_as_far_as_it_reads_and_is_kept(caplog):
    crash(meddle(Run.create(start(), RUN), 29))
    log = RunFolder(RUN).events_file
    log.write_text(log.read_text().replace("release", "relapse"))
    assert [event.tick for event in resumed(RUN, 40).events] == [0, 13]
    assert "from event 3 on" in caplog.text
    assert "relapse" in Path("run/events.jsonl.damaged").read_text()


def test_a_lost_log_is_written_again_from_the_checkpoint():
    meddle(Run.create(start(checkpoint_every=10), RUN), 40).close()
    RunFolder(RUN).events_file.unlink()
    resumed(RUN, 40)
    assert_same_past(RunFolder(RUN).at(29), meddle(start(), 29))


def test_a_logged_event_that_cannot_happen_does_not_block_the_run(caplog):
    RunFolder(make_run(ticks=10)).log.write([Kill(tick=12, id=10**9)])
    assert_same_past(resumed(RUN, 20), start().step(20))
    assert "no longer fits" in caplog.text


def test_a_scheduled_change_that_clashes_with_one_by_hand_is_left_out(caplog):
    simulation = start(schedule=[{"tick": 10, "set": {"fewest": 30}}])
    simulation.change({"most": 20})
    assert simulation.step(20).params["fewest"] == 0
    assert "tick 10 was left out" in caplog.text
    assert simulation.pedigree().epochs[-1][1] == simulation.world.params


@pytest.mark.parametrize("tick", [0, 20, 25, 30, 50])
def test_a_fork_is_the_run_with_one_more_scheduled_change(tick):
    make_run(ticks=50, schedule=FAMINE, checkpoint_every=10)
    before = contents(RUN)
    branch(RunFolder(RUN).at(tick), RUN, FORK, {"grass.rate": "5"}).close()
    assert contents(RUN) == before
    shutil.rmtree(RUN)
    expected = start(schedule=[*FAMINE, {"tick": tick, "set": {"grass.rate": 5}}]).step(70)
    assert_same_past(resumed(FORK, 70), expected)
    assert_same_past(evolarium.make(FORK / "settings.toml").step(70), expected)
    for later, file in RunFolder(FORK).checkpoints().items():
        if later:
            file.unlink()
    assert_same_past(resumed(FORK, 70), expected)


@pytest.mark.parametrize("tick", [15, 20, 28])
def test_a_fork_of_a_meddled_run_keeps_earlier_events_alone(tick):
    meddle(Run.create(start(checkpoint_every=10), RUN), 40).close()
    branch(RunFolder(RUN).at(tick), RUN, FORK, {"grass.rate": 5}, seed=9).close()
    forked = resumed(FORK, 60)
    assert max(event.tick for event in forked.events) == tick
    assert (forked.seed, forked.params["grass.rate"]) == (9, 5)
    shutil.copytree(FORK, "again", ignore=shutil.ignore_patterns("checkpoints"))
    assert_same_past(resumed(Path("again"), 60), forked)


def test_another_seed_gives_a_fork_another_future():
    make_run(ticks=20)
    branch(RunFolder(RUN).newest(), RUN, FORK, seed=2).close()
    assert evolarium.load(FORK).digest() == evolarium.load(RUN).digest()
    assert resumed(FORK, 30).digest() != resumed(RUN, 30).digest()


def test_a_fork_that_clashes_with_the_later_schedule_is_refused():
    make_run(ticks=5, schedule=[{"tick": 10, "set": {"fewest": 30}}])
    with pytest.raises(InputError, match="tick 10: fewest cannot be above most"):
        branch(RunFolder(RUN).newest(), RUN, FORK, {"most": 20})
    assert not FORK.exists()


def test_one_writer_at_a_time_and_any_readers():
    with Run.create(start(), RUN):
        with pytest.raises(EvolariumError, match="in use by another process"):
            Run.open(RUN)
        assert evolarium.load(RUN).tick == 0
    Run.open(RUN).close()


@pytest.mark.parametrize("name", ["notes.txt", "settings.toml", "events.jsonl", "founders"])
def test_somebody_elses_folder_is_neither_taken_nor_resumed(name):
    RUN.mkdir()
    (RUN / name).write_text('world = "meadow"')
    with pytest.raises(InputError, match="not an empty folder"):
        Run.create(start(), RUN)
    with pytest.raises(InputError, match="not a run's folder"):
        Run.open(RUN)
    assert list(contents(RUN)) == [RUN / name]


def test_a_folder_of_a_newer_format_is_refused_by_name():
    provenance = RunFolder(make_run()).provenance_file
    provenance.write_text(json.dumps(json.loads(provenance.read_text()) | {"version": 3}))
    for opening in (Run.open, evolarium.load, lambda path: evolarium.load(path / "checkpoints/0.evo")):
        with pytest.raises(InputError, match=r"run folder format 3.*Upgrade"):
            opening(RUN)
    provenance.write_text("{")
    assert evolarium.load(RUN).tick == 100


def test_older_rules_go_on_with_a_notice_and_rewind_to_checkpoints_alone(monkeypatch, caplog):
    folder = RunFolder(make_run(ticks=20, checkpoint_every=10))
    monkeypatch.setattr(Meadow, "rules_version", 2)
    assert resumed(RUN, 40).tick == 40
    assert "under version 1 of the rules of meadow" in caplog.text
    assert [folder.at(tick).tick for tick in (10, 20, 25)] == [10, 20, 25]
    with pytest.raises(InputError, match=r"older rules.*such as tick 10"):
        folder.at(15)
    monkeypatch.setattr(Meadow, "rules_version", 1)
    with pytest.raises(InputError, match=r"version 2 of the rules.*Upgrade"):
        Run.open(RUN)
    assert list(folder.checkpoints()) == [0, 10, 20, 30, 40]


def test_a_run_of_an_unknown_world_asks_for_its_plugin_and_is_left_alone(monkeypatch):
    before = contents(make_run())
    monkeypatch.setattr(registry, "_registered", {})
    with pytest.raises(InputError, match="--plugin"):
        Run.open(RUN)
    assert contents(RUN) == before


def test_watching_continues_then_falls_back_to_gene_files_then_to_random_genomes():
    def watch():
        run, sentence = continue_world(start().settings)
        with run:
            run.run_to(Length(ticks=run.simulation.tick + 10))
        return run.folder, sentence

    assert "from random genomes" in watch()[1]
    folder, sentence = watch()
    assert "checkpoint at tick 10" in sentence
    flip_bit(folder.checkpoint_file(20))
    assert "checkpoint at tick 10" in watch()[1]
    for file in folder.checkpoints().values():
        flip_bit(file)
    before = contents(folder.path)
    second, sentence = watch()
    assert "from gene files for vole" in sentence
    assert contents(folder.path) == before
    shutil.rmtree(second.path / "checkpoints")
    second.gene_file("vole").write_text("{")
    assert "from random genomes" in watch()[1]


def test_watching_a_folder_without_checkpoints_keeps_its_history():
    shutil.rmtree(make_run() / "checkpoints")
    before = contents(RUN)
    run, sentence = continue_folder(RUN)
    run.close()
    assert "from gene files" in sentence
    assert contents(RUN) == before
