# ruff: noqa: F811
import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support.ponds import line_of, write_pond
from support.processes import EVOLARIUM, EXAMPLES, POND, dask_cluster, started, wait_for
from support.runs import cli, contents, workplace  # noqa: F401

import evolarium
from evolarium import EvolariumError, InputError
from evolarium.sweeps.folder import SweepFolder
from evolarium.sweeps.grid import RunId
from evolarium.sweeps.plan import read_plan
from evolarium.sweeps.results import Results

SWEEP = """
world = "variant"
ticks = 30
seeds = [7, 3]

[params]
founders = 40

[vary]
food = [1, 2.5]
selection = [true, false]

[[schedule]]
tick = 10
set = { sight = 5 }
"""
COMMAND = "sweep sweep.toml --out out --plugin variant.py"
GATED = """
assays = [kit.Assay("keenness", "swimmer", lambda genomes, arena: genomes.mean())]

def step(self):
    import os, time
    if self.tick == 1 and not self.sterile:
        with open(STARTS, "a") as log:
            print(self.seed, os.getpid(), file=log)
        while self.seed > 4 and not os.path.exists(GATE):
            time.sleep(0.01)
    super().step()
"""


def write_sweep(text=SWEEP, body="", top=""):
    write_pond(body, top)
    Path("sweep.toml").write_text(text)


def rows(folder="out"):
    return pq.read_table(Path(folder, "results.parquet")).to_pylist()


def write_gated_sweep():
    """Ten runs that note their start, of which all after the fourth wait for the file `gate`."""
    top = f"STARTS, GATE = {str(Path('starts').resolve())!r}, {str(Path('gate').resolve())!r}"
    write_sweep(
        'world = "variant"\nticks = 30\nreplicates = 10\nkeep_runs = true\nuntil = "tick >= 20"', GATED, top
    )
    Path("starts").touch()


def starts():
    return [tuple(map(int, line.split())) for line in Path("starts").read_text().splitlines()]


def finished_seeds():
    return [entry["seed"] for entry in SweepFolder(Path("out")).entries()]


def assert_as_if_undisturbed():
    """The rows, the time courses and the kept runs."""
    assert rows() == evolarium.sweep("sweep.toml", "calm", workers=1).to_pylist()
    assert {row["stopped_by"] for row in rows()} == {"until"}
    out, calm = (evolarium.export(name, "stats", f"{name}.csv").read_text() for name in ("out", "calm"))
    assert out == calm
    assert [evolarium.load(Path("out", row["run_dir"])).digest() for row in rows()] == [
        row["digest"] for row in rows()
    ]
    assert not list(Path("out").rglob("*.partial"))


def test_a_row_is_what_run_gives(cli):
    write_sweep()
    assert cli(f"{COMMAND} --workers 2 --json").json["ok"] == 8
    choices = [(row["food"], row["selection"], row["seed"]) for row in rows()]
    assert choices == [(food, on, seed) for food in (1, 2.5) for on in (True, False) for seed in (7, 3)]
    assert len({row["digest"] for row in rows()}) == 8
    Path("one.toml").write_text(
        SWEEP.replace("seeds = [7, 3]", "seed = 3")
        .replace("[vary]", "")
        .replace("[1, 2.5]", "2.5")
        .replace("[true, false]", "false")
    )
    run, last = cli("run one.toml --plugin variant.py --json").json, rows()[-1]
    assert (last["digest"], last["swimmer"], last["tick"]) == (
        run["digest"],
        run["population"]["swimmer"],
        30,
    )
    with Path("out/results.csv").open(newline="") as file:
        assert [line["digest"] for line in csv.DictReader(file)] == [row["digest"] for row in rows()]


def test_a_generational_world_is_swept_by_generations():
    params = {"scale": 0.1, "trial.count": 1}
    [row] = evolarium.sweep(
        {"world": "gravitoids", "generations": 1, "params": params}, workers=1
    ).to_pylist()
    alone = evolarium.make("gravitoids", seed=1, params=params).step(generations=1)
    assert (row["generation"], row["digest"]) == (1, alone.digest())


def test_replicates_count_up_from_the_seed():
    assert read_plan({"world": POND, "replicates": 3}).grid.seeds == [1, 2, 3]
    assert read_plan({"world": POND, "replicates": 2, "seed": 50}).grid.seeds == [50, 51]
    assert read_plan({"world": POND, "seeds": "4..6"}).grid.seeds == [4, 5, 6]


def test_a_run_that_raises_or_booms_is_a_failed_row(cli):
    body = """
        def step(self):
            super().step()
            if self.params.food == 2.5 and self.seed == 7:
                raise RuntimeError("the pond froze")
            if self.params.food == 2.5:
                self.swimmers.limit = 100
                self.breed(self.swimmers, np.arange(len(self.swimmers)))
    """
    write_sweep(body=body)
    result = cli(f"{COMMAND} --workers 1")
    assert (result.status, "4 ok, 4 failed" in result.out) == (0, True)
    assert [row["status"] for row in rows()] == ["ok"] * 4 + ["failed"] * 4
    assert f"the pond froze at variant.py, line {line_of('variant.py', 'froze')}" in rows()[4]["reason"]
    assert "past the limit" in rows()[5]["reason"]
    assert (rows()[5]["digest"], rows()[5]["swimmer"]) == (None, None)


def test_it_fails_when_every_run_does(cli):
    write_sweep(body="def step(self):\n    raise SystemExit(0)")
    assert cli(f"{COMMAND} --workers 1").status == 1
    assert {row["status"] for row in rows()} == {"failed"}


def test_text_stays_text_and_no_column_hides_another(cli):
    top = "class Labelled(PondParams):\n    label: str = kit.param('', 'A label')"
    body = "params_type = Labelled\ndef measure(self):\n    return {'label': -1, 'status': 2, '=sum': 3}"
    write_sweep('world = "variant"\nticks = 1\n[vary]\nlabel = ["=1+1", "<b>a,\\"b"]', body, top)
    cli(f"{COMMAND} --workers 1")
    with Path("out/results.csv").open(newline="") as file:
        first, second = csv.DictReader(file)
    assert (first["label"], second["label"], rows()[0]["label"]) == ("'=1+1", '<b>a,"b', "=1+1")
    assert (first["status"], first["final_status"], first["final_label"], first["'=sum"]) == (
        "ok",
        "2.0",
        "-1.0",
        "3.0",
    )


def test_only_what_is_missing_or_damaged_is_run_again(cli):
    write_sweep()
    cli(f"{COMMAND} --workers 1")
    whole, journal = rows(), Path("out/journal.jsonl")
    journal.write_text(journal.read_text().replace('"setting": 2', '"setting": 1', 1)[:-9])
    Path("sweep.toml").write_bytes(
        ("# A comment changes nothing.\n" + SWEEP).replace("\n", "\r\n").encode("utf-16")
    )
    assert cli(f"{COMMAND} --workers 1 --json").json["ran"] == 2
    assert cli(f"{COMMAND} --workers 1 --json").json["ran"] == 0
    assert rows() == whole


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("sweep.toml", "2.5", "3", "[vary]"),
        ("sweep.toml", "ticks = 30", "ticks = 31", "ticks"),
        ("sweep.toml", "[7, 3]", "[7, 4]", "seeds"),
        ("sweep.toml", "founders = 40", "founders = 41", "params"),
        ("sweep.toml", "tick = 10", "tick = 11", "schedule"),
        ("variant.py", "energy -= 0.01", "energy -= 0.02", "the world's code"),
    ],
)
def test_a_changed_sweep_is_never_mixed_with_old_results(cli, file, old, new, cause):
    write_sweep()
    cli(f"{COMMAND} --workers 1")
    before = contents("out")
    Path(file).write_text(Path(file).read_text().replace(old, new))
    result = cli(COMMAND)
    assert (result.status, f"differs in {cause}." in result.err, contents("out")) == (2, True, before)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("food =", "fod =", "Did you mean 'food'"),
        ("[1, 2.5]", "[1, 500]", "from 0 to 100"),
        ("[1, 2.5]", "[1, nan]", "from 0 to 100"),
        ("[1, 2.5]", "[]", "takes a list"),
        ("[1, 2.5]", "2.5", "takes a list"),
        ("[1, 2.5]", "[1, 1.0]", "a value twice"),
        ("[1, 2.5]", "[0,5, 1,5]", "decimal"),
        ("[7, 3]", "[7, 7]", "given twice"),
        ("[7, 3]", "[7]\nreplicates = 2", "not both"),
        ("seeds = [7, 3]", "replicates = 0", "replicates"),
        ("[1, 2.5]", "[1]\nreplicates = 3", "top of the file"),
        ("[7, 3]", '"1..9000"\n[vary.params]\nsight = [1, 2, 3]', "limit of 100,000"),
    ],
)
def test_a_wrong_sweep_is_refused_before_anything_is_written(cli, old, new, cause):
    write_sweep(SWEEP.replace(old, new))
    result = cli(COMMAND)
    assert (result.status, Path("out").exists()) == (2, False)
    assert cause in result.err and "sweep.toml" in result.err


def test_it_keeps_out_of_other_folders_and_of_a_running_sweep():
    plan = {"world": POND, "ticks": 1}
    Path("notes.txt").touch()
    with pytest.raises(InputError, match="not an empty folder"):
        evolarium.sweep(plan, ".")
    with pytest.raises(EvolariumError, match="in use"):
        evolarium.sweep(plan, "out", workers=1, progress=lambda *_: evolarium.sweep(plan, "out", workers=1))


def test_another_sweeps_journal_and_an_edited_plan_do_not_count(cli):
    own = evolarium.sweep({"world": POND, "ticks": 1}, "out", workers=1)
    evolarium.sweep({"world": POND, "ticks": 2, "replicates": 2}, "other", workers=1)
    Path("other/journal.jsonl").replace("out/journal.jsonl")
    assert "No run in out has finished" in cli("report out -o out.html").err
    assert evolarium.sweep({"world": POND, "ticks": 1}, "out", workers=1) == own
    Path("out/sweep.json").write_text(Path("out/sweep.json").read_text().replace('"vary"', '"very"'))
    assert "changed or damaged" in cli("report out -o out.html").err


def test_the_first_format_still_opens():
    results = Results(SweepFolder(Path(__file__).parents[1] / "fixtures" / "sweep-1")).table()
    assert results.select(["seed", "food", "status", "tick"]).to_pylist() == [
        {"seed": 1, "food": food, "status": "ok", "tick": 5} for food in (1, 2)
    ]


def test_a_missing_extra_gets_its_install_command(cli, monkeypatch):
    write_sweep()
    monkeypatch.setitem(sys.modules, "distributed.comm.addressing", None)
    assert (
        f'{sys.executable} -m pip install "distributed>='
        in cli(f"{COMMAND} --scheduler tcp://127.0.0.1:1").err
    )


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize(("ending", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_a_stopped_sweep_repeats_loses_and_doubles_nothing(cli, ending, status):
    write_gated_sweep()
    with started(*EVOLARIUM, *COMMAND.split(), "--workers", 2, stderr=subprocess.DEVNULL) as client:
        wait_for(lambda: len(finished_seeds()) == 4)
        client.send_signal(getattr(signal, ending))
        assert client.wait(30) == status
    if ending == "SIGINT":
        assert [row["seed"] for row in rows()] == [1, 2, 3, 4]
    Path("gate").touch()
    assert cli(f"{COMMAND} --workers 1 --json").json["ran"] == 6
    assert sorted(seed for seed, _ in starts() if seed <= 4) == [1, 2, 3, 4]
    assert_as_if_undisturbed()
    assert sorted(finished_seeds()) == list(range(1, 11))


def test_a_dask_cluster_that_loses_a_worker_gives_the_local_rows(cli, tmp_path):
    write_gated_sweep()
    with dask_cluster(tmp_path / "cluster") as (address, _, workers):
        command = (*EVOLARIUM, *COMMAND.split(), "--scheduler", address, "--json")
        with started(*command, stdout=subprocess.PIPE) as client:
            wait_for(lambda: finished_seeds() and len({pid for seed, pid in starts() if seed > 4}) == 2)
            source = Path("variant.py").read_text()
            Path("variant.py").unlink()
            workers[0].kill()
            workers[0].wait()
            Path("gate").touch()
            assert json.loads(client.communicate(timeout=90)[0])["ok"] == 10
        assert len(starts()) > 10
        Path("variant.py").write_text(source)
        for target in ("variant.py --seeds 1..2 --ticks 50", "out --plugin variant.py"):
            verify = f"verify {target} --json"
            assert cli(f"{verify} --scheduler {address}").json == cli(f"{verify} --workers 1").json
    assert_as_if_undisturbed()


def test_the_example_is_a_sweep():
    plan = read_plan(EXAMPLES / "famine.toml")
    assert (plan.grid.runs, len(plan.settings(RunId(8, 5)).schedule)) == (45, 1)
