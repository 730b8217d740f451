"""What `publish` works out twice and compares: once as installed, and once in the page's own Python."""

import json
import tempfile
from pathlib import Path

from evolarium.plugins.registry import Plugin, WorldType, find_world, load_plugin
from evolarium.plugins.user_errors import describe
from evolarium.published import CHECKED_TICKS, short_digest
from evolarium.publishing.rehearsal import Outcomes, outcome_of, rehearse
from evolarium.runs.simulation import Simulation
from evolarium.storage.archive import read_archive

_PROVED_TICKS = 300
_WORK = Path("/work")


def digests_of_world(world_type: WorldType) -> Outcomes:
    """Enough for a built-in world, whose every setting the project's own checks compare."""
    return {"running": outcome_of(lambda: short_digest(world_type, _PROVED_TICKS))}


def digest_of_run(file: bytes) -> str:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "run.evo")).write_bytes(file)
        return outcome_of(lambda: Simulation.from_archive(read_archive(path)).step(CHECKED_TICKS).digest())


def prove_in_page() -> str:
    """The answer to `build._try_in_node`, as JSON."""
    job = json.loads((_WORK / "job.json").read_bytes())
    for filename, source in job["plugins"]:
        try:
            load_plugin(Plugin(filename, source))
        except Exception as error:
            lacks = (
                "A page has Python's standard library, NumPy and Pydantic, and no files of yours but this."
            )
            return json.dumps({"error": f"{filename} cannot be published. {lacks}\n{describe(error)}"})
    worlds = {
        name: (digests_of_world if is_built_in else rehearse)(find_world(name))
        for name, is_built_in in job["worlds"].items()
    }
    runs = [digest_of_run((_WORK / f"{number}.evo").read_bytes()) for number in range(job["runs"])]
    return json.dumps({"worlds": worlds, "runs": runs})
