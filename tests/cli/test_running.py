# ruff: noqa: F811
from pathlib import Path

import pytest
from support.runs import BUILT_IN, MEADOW, cli, contents, make_run, start, workplace  # noqa: F401

import evolarium
from evolarium.plugins import registry

KEYS = [
    "world", "seed", "tick", "generation", "digest", "stopped_by", "population", "rescues", "agent_steps",
    "step_seconds", "run_dir",
]  # fmt: skip


@pytest.mark.parametrize("world", BUILT_IN)
def test_run_info_fork_and_resume_agree(cli, world):
    ran = cli(f"run {world} --seed 3 --set scale=0.2 --ticks 4e1 --checkpoint-every 25 --out a --json").json
    shown = cli("info a --json").json
    forked = cli("fork a --at 30 --out b --threads 2 --json").json
    resumed = cli("resume b --json").json
    assert list(ran) == list(shown) == list(forked) == list(resumed) == KEYS
    assert ran["digest"] == shown["digest"] == resumed["digest"]
    assert ran["digest"] == start(world, 3, params={"scale": 0.2}).step(40).digest()
    assert (forked["tick"], forked["run_dir"], ran["generation"]) == (30, "b", {"gravitoids": 0}.get(world))
    assert shown["agent_steps"] == forked["agent_steps"] == 0 < resumed["agent_steps"] < ran["agent_steps"]
    assert sorted(file.stem for file in Path("b/genes").iterdir()) == sorted(ran["population"])


def test_a_seed_is_drawn_and_printed_and_each_run_gets_a_folder_of_its_own(cli):
    first = cli("run meadow")
    (folder,) = Path("evolarium-runs").iterdir()
    seed = evolarium.load(folder).seed
    assert f"seed {seed}, tick 100" in first.out and str(folder) in first.out
    assert cli("run meadow --json --seed", seed).json["run_dir"] == f"{folder}-2"


def test_resume_counts_in_total_and_keeps_the_original_target(cli):
    cli("run seasons --seed 1 --generations 4 --checkpoint-every 10 --out run")
    Path("run/checkpoints/28.evo").unlink()
    assert cli("resume run --ticks 22 --json").json["tick"] == 22
    assert cli("resume run --json").json["generation"] == 4
    assert cli("resume run --generations 6 --json").json["tick"] == 42
    before, again = contents("run"), cli("resume run --json")
    assert (again.json["tick"], "6 generations already" in again.err, contents("run")) == (42, True, before)


def test_a_fork_takes_a_preset_with_settings_on_top(cli):
    make_run()
    cli("fork run --out lush --preset lush")
    cli("fork run --out other --preset lush --set Grass.Rate=0,5")
    assert [evolarium.load(path).params["grass.rate"] for path in ("lush", "other")] == [4, 0.5]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run medow", "Did you mean 'meadow'"),
        ("run missing.toml", "missing.toml"),
        ("run missing.py", "missing.py"),
        ("run run/genes/vole.json", "not a world's name"),
        ("run meadow --set gras.rate=1", "Did you mean 'grass.rate'"),
        ("run meadow --set scale", "KEY=VALUE"),
        ("run meadow --set scale=-1", "scale must be"),
        ("run meadow --set scale=nan", "scale must be"),
        ("run meadow --seed 1.5", "seed must be"),
        ("run meadow --ticks -1", "ticks must be"),
        ("run meadow --generations 3", "has no generations"),
        ("run seasons --ticks 1 --generations 3", "not both"),
        ("run meadow --checkpoint-every 0", "checkpoint_every must be"),
        ("run meadow --threads 0", "threads must be"),
        ("run meadow --preset dry", "lush"),
        ("run fishtank --genes run/genes/vole.json", "are for 'meadow'"),
        ("run meadow --genes run", "not a file"),
        ("run meadow --out run", "already holds a run"),
        ("run meadow --out run/genes", "not an empty folder"),
        ("run meadow --out run/settings.toml", "not an empty folder"),
        ("run meadow --out run/settings.toml/inside", "settings.toml"),
        ("run meadow --out " + "a" * 300, "aaa"),
        ("run meadow --fast", "--fast"),
        ("resume nowhere", "does not exist"),
        ("resume run/genes", "not a run's folder"),
        ("resume run --generations 3", "has no generations"),
        ("resume run --threads 0", "threads must be"),
        ("info nowhere", "does not exist"),
        ("info run/settings.toml", "not a checkpoint"),
        ("fork run --out run", "already holds a run"),
        ("fork run --out new --at 101", "has reached tick 100"),
        ("fork run --out new --at x", "--at must be"),
        ("fork run --out new --set founders=5", "cannot change in mid-run"),
        ("fork run --out new --set fewest=50", "cannot be above"),
        ("config medow", "Did you mean 'meadow'"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_gets_status_2_and_its_cause_and_nothing_is_written(cli, command, cause):
    make_run()
    before, result = contents("."), cli(command, "--json")
    assert (result.status, result.out, contents(".")) == (2, "", before)
    assert cause in result.err


def test_a_plugin_may_print_and_json_stays_clean(cli, monkeypatch):
    Path("noisy.py").write_text(MEADOW.read_text() + "\nprint('Hello')")
    ran = cli("run noisy.py --seed 1 --out run --json")
    assert (ran.json["world"], "Hello" in ran.err) == ("seasons", True)
    monkeypatch.setattr(registry, "_registered", {})
    assert cli("info run").status == 2
    assert cli("info run --plugin noisy.py --json").json["digest"] == ran.json["digest"]


def test_a_world_that_fails_keeps_its_last_checkpoint(cli):
    Path("faulty.py").write_text(
        MEADOW.read_text().replace("self.tick % 7 == 0", "1 // (self.tick - 25) > 9")
    )
    result = cli("run faulty.py --ticks 40 --checkpoint-every 10 --out run")
    assert (result.status, evolarium.load("run").tick) == (1, 20)
    assert "faulty.py, line" in result.err and "saved at tick 20" in result.err
