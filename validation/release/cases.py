"""What `check.py` asks of both versions, through the commands and the public API alone.

It prints a line of JSON for each case. With `--write`, it first writes the files that the cases open.
"""

import contextlib
import hashlib
import io
import json
import shutil
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import pyarrow.parquet as pq

import evolarium
from evolarium.cli import execute

PRESETS = Path("presets.json")
TICKS = {"strangeworld": 1000, "gravitoids": 12_000, "fishtank": 1000}
VARIANTS = {
    "strangeworld": ("timid", "wandering", "restless", "culled"),
    "fishtank": ("neverland", "murky", "seasonal"),
    "gravitoids": ("windy", "heavy"),
}
SHORT_TRIALS = {"gravitoids": {"trial.count": 2, "trial.cap": 60}}
PLUGIN = Path(__file__).with_name("variants.py")
SWEEP = 'world = "strangeworld"\nticks = 200\nseeds = [1, 2]\n[vary]\n"food.rate" = [0.5, 3.0]\n'
ROUTES = """/ /plotly.min.js /api/gallery /api/pictures/fishtank /api/outline /api/charts /api/shares
    /api/stats.csv /api/report.html"""
Answer = dict[str, Any]


def command(line: str, *more: object) -> Any:
    """Its JSON. A warning is a failure: nothing that the release wrote should need one."""
    said, warned = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(warned):
        status = execute([*line.split(), *map(str, more), "--json"])
    if status or "Warning" in warned.getvalue():
        raise RuntimeError(f"`{line}` gave status {status}: {warned.getvalue()}")
    return json.loads(said.getvalue())


def columns(table: Any) -> Answer:
    return {
        name: hashlib.sha256(repr(table[name].to_pylist()).encode()).hexdigest()
        for name in table.column_names
    }


def state(simulation: evolarium.Simulation) -> Answer:
    """Without the last row of statistics, which later versions add for the tick that a run has reached."""
    stats = simulation.stats()
    earlier = stats.slice(0, sum(tick < simulation.tick for tick in stats["tick"].to_pylist()))
    return {"tick": simulation.tick, "digest": simulation.digest(), "stats": columns(earlier)}


def fresh(target: str | Path, ticks: int, threads: int = 1, **options: Any) -> Answer:
    return state(evolarium.make(target, seed=11, threads=threads, **options).step(ticks))


def starter() -> Answer:
    Path("own/pond.py").unlink(missing_ok=True)
    return fresh(command("new own/pond.py")["file"], 300)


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


def write_files() -> None:
    listed = command("worlds")["worlds"]
    PRESETS.write_text(json.dumps({world["name"]: list(world["presets"]) for world in listed}))
    command("new mine.py")
    for world in TICKS:
        write_run(world)
    write_run("mine", "--plugin", "mine.py")
    Path("sweep.toml").write_text(SWEEP)
    command("sweep sweep.toml --out sweep --workers 1")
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
    summary = command("sweep sweep.toml --workers 1 --out", copy_of("sweep"))
    command("report copy -o sweep.html")
    results = pq.read_table("copy/results.parquet")
    return {"summary": summary, "results": columns(results)}


def routes() -> Answer:
    """Each of the viewer's routes answers, with the same type of content and the same keys."""
    words = [sys.executable, "-m", "evolarium", "watch", copy_of("mine-run"), "--plugin", "mine.py"]
    words += ["--port", "0", "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as viewer:
        assert viewer.stdout
        try:
            with httpx.Client(
                base_url=viewer.stdout.readline().strip(), timeout=300, trust_env=False
            ) as client:
                replies = {route: client.get(route) for route in ROUTES.split()}
                genes, origin = Path("mine-genes.json").read_bytes(), str(client.base_url).rstrip("/")
                replies["/api/release"] = client.post(
                    "/api/release", content=genes, headers={"origin": origin}
                )
        finally:
            viewer.terminate()
    answer = {}
    for route, reply in replies.items():
        kind = reply.raise_for_status().headers["content-type"]
        answer[route] = {"type": kind, "keys": outline(reply.json()) if "json" in kind else None}
    return answer


def outline(value: Any) -> Any:
    if isinstance(value, dict):
        return dict.fromkeys(value)
    return {"first": outline(value[0])} if value else {}


def cases(source: Path) -> Iterator[tuple[str, Callable[[], Answer]]]:
    for world, presets in json.loads(PRESETS.read_text()).items():
        yield world, partial(fresh, world, 3 * TICKS[world])
        for preset in presets:
            ticks = TICKS[world] // (10 if preset == "vast" else 1)
            yield f"{world} --preset {preset}", partial(fresh, world, ticks, preset=preset)
        yield f"{world} without selection", partial(fresh, world, TICKS[world], params={"selection": False})
        yield f"{world} on two threads", partial(fresh, world, 60, threads=2, params={"scale": 40})
        for variant in VARIANTS[world]:
            yield f"{world} variant {variant}", partial(fresh, variant, 600, params=SHORT_TRIALS.get(world))
        yield f"{world} stored files", partial(stored_run, world)
    for example in ("flock.py", "oasis.py"):
        yield f"example {example} as released", partial(fresh, Path("examples", example), 300)
        yield f"example {example} of today", partial(fresh, source / "examples" / example, 300)
    yield "starter as released", partial(fresh, "mine.py", 300)
    yield "starter of today", starter
    yield "starter stored files", partial(stored_run, "mine", "--plugin", "mine.py")
    yield "stored sweep", stored_sweep
    yield "viewer routes", routes


def main(packages: str, source: str, *words: str) -> None:
    assert Path(evolarium.__file__).is_relative_to(packages), f"Wrong package: {evolarium.__file__}"
    if "--write" in words:
        write_files()
        words = ()
    command("worlds --plugin", PLUGIN)
    for name, case in cases(Path(source)):
        if not words or any(word in name for word in words):
            try:
                answer = case()
            except Exception:
                answer = {"error": traceback.format_exc(-4)}
            print(json.dumps([name, answer]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
