"""Cases that open what a release wrote, and go on with it."""

import json
import shutil
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
from common import SHORT_TRIALS, Answer, Case, columns, command, fresh, state

import evolarium

SWEEP = 'world = "strangeworld"\nticks = 200\nseeds = [1, 2]\n[vary]\n"food.rate" = [0.5, 3.0]\n'


def write_run(world: str, *plugin: object) -> None:
    """With a schedule and an event of each kind, the last of them after its newest checkpoint."""
    run = Path(f"{world}-run")
    sets = [f"--set={key}={value}" for key, value in SHORT_TRIALS.get(world, {}).items()]
    command(f"run {world} --seed 3 --ticks 100 --checkpoint-every 150 --out {world}-first", *sets, *plugin)
    change = ["--set", "mutation=0.2" if plugin else "mutation.rate=0.03"]
    command(f"fork {world}-first --at 60 --out {run}", *change, *plugin)
    genes = json.loads(min(run.glob("genes/*.json")).read_text())
    simulation = evolarium.load(run).step(50)
    first, second = simulation.population(genes["species"])["id"].to_pylist()[:2]
    events = [
        {"tick": 110, "kind": "select", "id": first},
        {"tick": 110, "kind": "kill", "id": second},
        {
            "tick": 130,
            "kind": "release",
            "species": genes["species"],
            "genomes": genes["genomes"],
            "count": 3,
        },
        {"tick": 150, "kind": "select", "id": None},
        {"tick": 170, "kind": "change", "params": {"food": 3.0} if plugin else {"mutation.rate": 0.1}},
        {"tick": 180, "kind": "press", "key": "k"} if world in ("strangeworld", "gravitoids") else None,
        {"tick": 190, "kind": "drop_food", "x": 50, "y": 50}
        if world in ("strangeworld", "fishtank")
        else None,
        {"tick": 420, "kind": "reseed", "seed": 9},
    ]
    (run / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events if event))
    command(f"resume {run} --ticks 400", *plugin)
    evolarium.load(run).save(f"{world}.evo")
    command(f"export {run} genes -o {world}-genes.json", *plugin)


def write_own_world() -> None:
    command("new mine.py")
    write_run("mine", "--plugin", "mine.py")


def write_sweep() -> None:
    """One that is finished, and one with half of its runs still to do."""
    Path("sweep.toml").write_text(SWEEP)
    command("sweep sweep.toml --out sweep --workers 1")
    shutil.copytree("sweep", "finished-sweep")
    journal = Path("sweep/journal.jsonl")
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:2]))


def copy_of(folder: str) -> Path:
    shutil.rmtree("copy", ignore_errors=True)
    return shutil.copytree(Path(folder), Path("copy"))


def stored_run(world: str, *plugin: object) -> Answer:
    run = copy_of(f"{world}-run")
    answer = {"info": command(f"info {run}", *plugin), "opened": state(evolarium.load(run))}
    answer["checkpoint"] = state(evolarium.load(run / "checkpoints/150.evo"))
    for tick in (30, 110, 140, 399):
        answer[f"fork at {tick}"] = command(f"fork {run} --at {tick} --out {run}/f{tick}", *plugin)["digest"]
    command(f"resume {run} --ticks 600", *plugin)
    command(f"export {run} lineage -o lineage.parquet", *plugin)
    answer |= {"resumed": state(evolarium.load(run)), "lineage": columns(pq.read_table("lineage.parquet"))}
    answer["saved"] = state(evolarium.load(f"{world}.evo").step(100))
    answer["config"] = state(evolarium.make(run / "settings.toml").step(200))
    answer["gene files"] = fresh(world, 200, genes=sorted(Path(f"{world}-run/genes").iterdir()))
    answer["joint gene file"] = fresh(world, 200, genes=[f"{world}-genes.json"])
    return answer


def stored_sweep() -> Answer:
    answer = {}
    for folder in ("finished-sweep", "sweep"):
        summary = command("sweep sweep.toml --workers 1 --out", copy_of(folder))
        command("report copy -o sweep.html")
        answer[folder] = {"summary": summary, "results": columns(pq.read_table("copy/results.parquet"))}
    return answer


def write_report() -> None:
    command("run fishtank --seed 5 --ticks 200 --set scale=0.2 --out reported-first")
    command("fork reported-first --at 100 --set mutation.rate=0.1 --out reported")
    command("resume reported --ticks 300")
    command("report reported --workers 1 -o report.html")


def stored_report() -> Answer:
    shutil.rmtree("again", ignore_errors=True)
    summary = command("rerun report.html --out again")
    return {key: summary[key] for key in ("tick", "digest", "reproduced")}


def cases(worlds: Iterable[str]) -> Iterator[Case]:
    for world in worlds:
        yield Case(f"stored run of {world}", partial(stored_run, world), partial(write_run, world))
    yield Case(
        "stored run of an own world", partial(stored_run, "mine", "--plugin", "mine.py"), write_own_world
    )
    yield Case("stored sweep", stored_sweep, write_sweep)
