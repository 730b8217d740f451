"""Holds the working tree to the releases: the same digests, their files open, and their programs run.

    python validation/release/check.py [WORD ...]

Each release is unpacked from git into the cache folder, where it answers the cases of `answers.py` and writes
the files that they open. Both are kept until a file of this folder changes. The working tree then answers the
same cases, and runs the examples of the last release's manual. Words choose the cases whose names hold one
of them, such as preset, stored, manual or fishtank.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock
from programs import programs

RELEASE = "10c25d6"
EARLIER_RELEASES = ("e8b6480",)
"""Only what they stored is checked."""
HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CACHE = platformdirs.user_cache_path("evolarium-release", appauthor=False)
CORRECTED = {"stored sweep": r"/sweep/results/\w+_score:"}
"""Where a case may differ, on purpose. A sweep now scores each new run in its own seed's arena."""
Result = tuple[str, list[str]]
"""A case's name, and its faults."""


def installed(release: str) -> tuple[Path, Path]:
    """The release's source, and the folder with its package. It uses our libraries."""
    source, site, new, archive = (CACHE / release / name for name in ("source", "site", "new", "source.zip"))
    if not site.exists():
        archive.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["git", "archive", "-o", archive, release], cwd=ROOT, check=True)
        shutil.unpack_archive(archive, source)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--no-deps", "--upgrade", "--target", new, source], check=True)
        new.rename(site)
    return source, site


def environment(packages: Path) -> dict[str, str]:
    """In which `python` and `evolarium` use the package in that folder."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"PATH": path, "PYTHONPATH": str(packages), "OPENBLAS_NUM_THREADS": "1"}
    locate = [sys.executable, "-c", "import evolarium; print(evolarium.__file__)"]
    found = subprocess.check_output(locate, env=variables, text=True)
    assert Path(found).is_relative_to(packages), f"Wrong package: {found}"
    return variables


def answers(source: Path, packages: Path, folder: Path, *arguments: str) -> Iterator[tuple[str, Any]]:
    """What the package in `packages` answers to each case."""
    command = [sys.executable, HERE / "answers.py", source, *arguments]
    with subprocess.Popen(
        command, cwd=folder, env=environment(packages), stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout
        yield from map(json.loads, process.stdout)
    if process.returncode:
        sys.exit(f"The cases stopped with status {process.returncode}.")


def released_answers(release: str, arguments: Sequence[str]) -> tuple[dict[str, Any], Path]:
    """With the folder of the files that the release wrote."""
    questions = [*(file.read_bytes() for file in sorted(HERE.glob("*.py"))), arguments, sys.version]
    folder = CACHE / release / hashlib.sha256(repr(questions).encode()).hexdigest()[:16]
    with FileLock(CACHE / "lock"):
        source, site = installed(release)
        if not (folder / "answers.json").exists():
            print(f"Asking the release {release}. This is done once.", flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(source / "examples", folder / "examples")
            given = dict(answers(source, site, folder, *arguments, "--write"))
            if failed := {name: answer for name, answer in given.items() if "error" in answer}:
                sys.exit(f"The release itself fails: {failed}")
            (folder / "answers.json").write_text(json.dumps(given))
    return json.loads((folder / "answers.json").read_text()), folder


def differences(old: Any, new: Any, place: str = "") -> Iterator[str]:
    """A table may have gained keys. All else must be equal."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            yield from differences(old[key], new.get(key, "(missing)"), f"{place}/{key}")
    elif old != new:
        yield f"{place}: was {str(old)[:70]}, is {str(new)[:70]}"


def compare_with(release: str, *arguments: str) -> Iterator[Result]:
    expected, written = released_answers(release, arguments)
    if not expected:
        return
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(written, scratch, dirs_exist_ok=True)
        for name, answer in answers(ROOT, ROOT / "src", Path(scratch), *arguments):
            old = expected.pop(name)
            faults = [answer["error"]] if "error" in answer else [*differences(old, answer)]
            if name in CORRECTED:
                faults = [fault for fault in faults if not re.match(CORRECTED[name], fault)]
            yield f"{name} ({release})", faults
    for name in expected:
        yield f"{name} ({release})", ["It was not answered."]


def run_programs(words: Sequence[str]) -> Iterator[Result]:
    variables = environment(ROOT / "src")
    for name, script in programs(installed(RELEASE)[0]):
        if any(word in name for word in words or [""]):
            with tempfile.TemporaryDirectory() as scratch:
                command = ["bash", "-euo", "pipefail", "-c", script]
                done = subprocess.run(command, cwd=scratch, env=variables, capture_output=True, text=True)
            yield f"{name} ({RELEASE})", [done.stderr[-1500:]] if done.returncode else []


def results(words: Sequence[str]) -> Iterator[Result]:
    yield from compare_with(RELEASE, *words)
    for release in EARLIER_RELEASES:
        yield from compare_with(release, *words, "--starting=stored")
    yield from run_programs(words)


def main(words: list[str]) -> int:
    passed = total = 0
    for name, faults in results(words):
        print(f"{'FAILS' if faults else 'ok':<6}{name}", *faults[:6], sep="\n    ", flush=True)
        passed += not faults
        total += 1
    print(f"{passed} of {total} cases keep the promises.")
    return 0 if passed == total > 0 else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
