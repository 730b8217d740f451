"""Nothing is written, deleted, linked or read as another run's."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from support.runs import assert_same_past, contents, crash, make_run, start

import evolarium
from evolarium.runs.events import Press
from evolarium.runs.folder.listing import list_runs, parent_of, set_name
from evolarium.runs.folder.reader import RunFolder
from evolarium.runs.folder.writer import Run
from evolarium.settings.settings import Length
from evolarium.storage.folder_lock import FolderGoneError

RUN = Path("run")
EVERY_TEN = {"ticks": 30, "checkpoint_every": 10}
NAME = "Ann & Bo's test (v1.2)"
RELEASED = Path(__file__).parents[1] / "fixtures"
can_move = pytest.mark.skipif(sys.platform == "win32", reason="Windows moves no folder that is in use")


def parent_folder(branch):
    runs = list_runs(".")
    parent = parent_of(next(run for run in runs if run["run_dir"] == branch), runs)
    return parent and parent["run_dir"]


@can_move
@pytest.mark.parametrize("place", ["old", "elsewhere/deeper/old"])
def test_a_writer_follows_its_folder_and_leaves_its_successor_alone(place):
    Path(place).parent.mkdir(parents=True, exist_ok=True)
    expected = start().step(25)
    with Run.create(start(checkpoint_every=10), RUN) as run:
        run.run_to(Length(ticks=25))
        RUN.rename(place)
        successor = contents(make_run(seed=2, **EVERY_TEN))
        assert_same_past(run.simulation, expected)
        for subject in (run, expected):
            subject.intervene(Press(key="f"))
            subject.run_to(Length(ticks=400))
    assert contents(RUN) == successor
    assert run.summary()["run_dir"] == str(Path(place).absolute())
    assert_same_past(evolarium.load(place), expected)
    assert RunFolder(Path(place)).read_events() == expected.events


@can_move
@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_writer_whose_folder_is_deleted_stops_and_writes_nothing(is_replaced):
    with Run.create(start(checkpoint_every=10), RUN) as run:
        shutil.rmtree(RUN)
        if is_replaced:
            make_run(seed=2, **EVERY_TEN)
        before = contents(".")
        with pytest.raises(FolderGoneError, match="run was deleted"):
            run.run_to(Length(ticks=50))
        assert run.is_gone
    assert contents(".") == before


@pytest.mark.parametrize("table", ["stats", "births", "deaths"])
def test_another_runs_table_is_not_read(table, caplog):
    make_run(**EVERY_TEN)
    foreign = sorted((make_run("twin", **EVERY_TEN) / table).iterdir())[-1]
    shutil.copy(foreign, RUN / table)
    assert evolarium.load(RUN).history.table(table)["tick"].max() <= 20
    assert f"{foreign.name} is of another run" in caplog.text


@pytest.mark.parametrize("folder", ["run", "released"])
@pytest.mark.parametrize("source", ["stats", "births"])
def test_a_file_in_the_place_of_another_is_not_read(cli, folder, source):
    make_run(**EVERY_TEN)
    shutil.copytree(RELEASED / "version-1/strangeworld/run", "released")
    shutil.copy(min(Path(folder, source).iterdir()), max(Path(folder, "births").iterdir()))
    exported = cli("export", folder, "lineage", "-o", "lineage.csv")
    assert exported.status == 0 and "The history goes without its rows" in exported.err


def test_another_runs_checkpoint_is_passed_over_and_kept(cli):
    make_run(**EVERY_TEN)
    shutil.copy(make_run("other", ticks=50, preset="lush") / "checkpoints/50.evo", RUN / "checkpoints")
    shutil.copy("other/latest.json", RUN)
    assert list_runs(RUN)[0]["tick"] == 30
    resumed = cli("resume run --json")
    assert resumed.json["digest"] == start().step(30).digest()
    assert "50.evo is of another run" in resumed.err and Path("run/checkpoints/50.evo.damaged").exists()


def test_an_unmarked_checkpoint_must_start_as_its_folder_does(cli):
    shutil.copytree(RELEASED / "version-1/strangeworld/run", RUN)
    shutil.copy(RELEASED / "version-1/fishtank/run/checkpoints/120.evo", RUN / "checkpoints")
    shown = cli("info run --json")
    assert (shown.json["world"], shown.json["tick"]) == ("strangeworld", 0)


def test_another_runs_events_do_not_happen(cli):
    other = Run.create(start(), Path("other"))
    other.run_to(Length(ticks=40))
    other.intervene(Press(key="f"))
    crash(other)
    shutil.copy("other/events.jsonl", make_run(ticks=30))
    assert "of another run" in cli("resume run --ticks 50").err
    assert_same_past(evolarium.load(RUN), start().step(50))


def test_a_copied_folder_keeps_its_past_and_becomes_another_run(cli):
    shutil.copytree(make_run(**EVERY_TEN), "copy")
    cli("fork run --out branch")
    assert parent_folder("branch") == "run"
    assert cli("resume copy --ticks 40").err == cli("resume run --ticks 50").err == ""
    assert len({run["run_id"] for run in list_runs(".")}) == 3
    assert_same_past(evolarium.load("copy"), start().step(40))
    shutil.copy("run/checkpoints/50.evo", "copy/checkpoints")
    assert cli("info copy --json").json["tick"] == 40
    RUN.rename("renamed")
    assert parent_folder("branch") == "renamed"


def test_a_run_keeps_its_id_when_it_is_renamed_or_loses_its_provenance(cli):
    before = list_runs(make_run(**EVERY_TEN))[0]["run_id"]
    RUN.rename("renamed")
    cli("resume renamed --ticks 40")
    Path("renamed/provenance.json").write_text("{")
    cli("resume renamed --ticks 50")
    assert json.loads(Path("renamed/provenance.json").read_text())["id"] == before
    assert Path("renamed/provenance.json.damaged").read_text() == "{"
    assert_same_past(evolarium.load("renamed"), start().step(50))


def test_a_branch_knows_its_parent_from_one_that_took_its_place(cli):
    make_run(**EVERY_TEN)
    cli("fork run --at 15 --out branch")
    RUN.rename(".bin")
    make_run(**EVERY_TEN)
    assert parent_folder("branch") is None
    Path(".bin").rename("run-2")
    assert parent_folder("branch") == "run-2"


def test_a_released_branch_is_linked_as_far_as_it_can_be():
    for name in ("run", "branch"):
        shutil.copytree(RELEASED / "version-1-branch" / name, name)
    assert parent_folder("branch") == "run"
    shutil.rmtree(RUN)
    make_run(world="strangeworld", ticks=1, params={"scale": 0.03})
    provenance = json.loads(Path("run/provenance.json").read_text())
    Path("run/provenance.json").write_text(json.dumps(provenance | {"created": "2100-01-01T00:00:00+00:00"}))
    assert parent_folder("branch") is None


def test_name_and_origin_travel_in_a_saved_file(cli):
    set_name(make_run(**EVERY_TEN), "The original")
    cli("fork run --at 15 --out branch --name", NAME)
    for folder in ("run", "branch"):
        evolarium.load(folder).save(f"{folder}.evo")
        shutil.rmtree(folder)
        assert cli(f"resume {folder}.evo --out opened-{folder}").status == 0
    [opened] = list_runs("opened-branch")
    assert opened["name"] == NAME
    assert (opened["forked_from"]["name"], opened["forked_from"]["tick"]) == ("The original", 15)
    assert parent_folder("opened-branch") == "opened-run"


def test_a_run_from_a_lone_checkpoint_misses_nothing(cli):
    shutil.copy(make_run(ticks=30) / "checkpoints/30.evo", "alone.evo")
    cli("resume alone.evo --ticks 60 --out later")
    assert cli("info later").err == ""
    min(Path("later/stats").iterdir()).unlink()
    assert "missing its statistics for ticks 31 to 60" in cli("info later").err
