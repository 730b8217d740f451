from pathlib import Path

import pytest
from support.runs import assert_same_past, contents, make_run, start

import evolarium
from evolarium import InputError
from evolarium.plugins import registry
from evolarium.runs.folder.listing import list_runs, set_name
from evolarium.runs.layout import RUNS, RunLayout


def test_runs_are_listed_without_their_world(cli, monkeypatch):
    assert cli("runs --json").json == {"runs": []}
    cli("run meadow --seed 4 --ticks 20 --preset lush --name", " My\tfirst ../run ")
    cli("fork meadow-4 --at 10 --seed 9 --out evolarium-runs/branch")
    Path("evolarium-runs/notes").mkdir()
    monkeypatch.setattr(registry, "_registered", {})
    common = {"world": "meadow", "preset": "lush", "copy_of": {}}
    branch_id, parent_id = (RunLayout(RUNS / name).identity().id for name in ("branch", "meadow-4"))
    assert cli("runs --json").json["runs"] == [
        common
        | {"run_dir": str(Path("evolarium-runs/branch")), "name": "branch", "seed": 9, "tick": 10}
        | {"forked_from": {"run": "meadow-4", "tick": 10, "run_id": parent_id, "name": "My first ../run"}}
        | {"run_id": branch_id},
        common
        | {"run_dir": str(Path("evolarium-runs/meadow-4")), "name": "My first ../run", "seed": 4, "tick": 20}
        | {"forked_from": None, "run_id": parent_id},
    ]
    assert "My first ../run at 10" in cli("runs .").out
    assert cli("runs nowhere").status == 2


@pytest.mark.parametrize("text", [None, "", "[1]", "world = 3\nseed = 1", '{"forked_from": 3}'])
@pytest.mark.parametrize("piece", ["settings.toml", "provenance.json", "events.jsonl"])
def test_a_run_is_listed_whatever_became_of_one_piece(piece, text):
    expected = list_runs(make_run(ticks=5))
    Path("run", piece).unlink() if text is None else Path("run", piece).write_text(text)
    assert list_runs(".") == expected != []


def test_a_run_is_found_by_its_name_unless_two_share_it(cli):
    set_name(make_run("evolarium-runs/a", ticks=5), "The Famine")
    assert cli("resume --ticks 8 --json", "the famine").json["run_dir"] == str(Path("evolarium-runs/a"))
    assert evolarium.load("The Famine").tick == evolarium.load("a").tick == 8
    set_name(make_run("evolarium-runs/b", ticks=5), "the famine")
    with pytest.raises(InputError, match="Several runs"):
        evolarium.load("The Famine")


def test_a_saved_file_is_resumed_in_a_new_folder(cli):
    start().step(12).save("saved.evo")
    before = Path("saved.evo").read_bytes()
    resumed = cli("resume saved.evo --ticks 30 --json")
    assert resumed.json["run_dir"] in resumed.err
    assert_same_past(evolarium.load(resumed.json["run_dir"]), start().step(30))
    assert cli("resume saved.evo --out here --json").json["tick"] == 100
    assert Path("saved.evo").read_bytes() == before


def test_resuming_one_of_a_runs_checkpoints_leaves_the_run_alone(cli):
    before = contents(make_run(ticks=20, checkpoint_every=10))
    assert cli("resume run/checkpoints/10.evo --ticks 15 --out new").status == 0
    assert_same_past(evolarium.load("new"), start().step(15))
    assert contents("run") == before
