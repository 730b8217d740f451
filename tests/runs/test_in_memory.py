"""A simulation, its file, a branch and a verdict need none of the libraries that a browser lacks."""

import subprocess
import sys

from support import moths

SCRIPT = """
import sys
from pathlib import Path

import evolarium.kit  # The compiler's cache, and whatever Numba looks for, are not in question.

before = set(sys.modules)
from evolarium.evidence.cases import take_case
from evolarium.evidence.measuring import measure, pieces
from evolarium.evidence.verify import verify_case
from evolarium.jobs.tasks import TaskRunner
from evolarium.runs import replay
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import resolve
from evolarium.storage.archive import read_archive

simulation = Simulation.start(resolve(sys.argv[1], seed=1), threads=1).step(30)
simulation.save("run.evo")
opened = Simulation.from_archive(read_archive(Path("run.evo")))
assert opened.digest() == simulation.digest()
branch = replay.at(opened, 20, threads=1)
replay.diverge(branch, seed=2)
case = take_case(branch.step(10), branch.world.assays)
assert len(measure(case, pieces(case), TaskRunner()).assays[0].drops)
lacking = ("pyarrow", "psutil", "filelock", "cloudpickle", "rich", "bs4", "multiprocessing")
print([name for name in set(sys.modules) - before if name.partition(".")[0] in lacking])
"""


def test_a_run_in_memory_imports_nothing_for_folders_or_processes():
    result = subprocess.run([sys.executable, "-c", SCRIPT, moths.__file__], capture_output=True, text=True)
    assert (result.stdout, result.returncode) == ("[]\n", 0), result.stderr
