"""Holds the working tree to the release: the same digests, and the release's files open and go on.

    python validation/release/check.py [WORD ...]

The release is installed from git into the cache folder, where it answers the questions in `cases.py` and
writes the files that they open. Both are kept until a file of this folder changes. The working tree then
answers the same questions. Words choose the cases whose names hold one of them.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

RELEASE = "e8b6480"
HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CACHE = platformdirs.user_cache_path("evolarium-release", appauthor=False) / RELEASE
CORRECTED = dict.fromkeys(["gravitoids variant windy", "gravitoids variant heavy"], ("/stats/held_out_",))
"""Wrong results of the release, by case. It scored a variant's champion under the built-in rules."""


def installed_release() -> Path:
    """A folder with the release's `source`, and its package in `site`. It uses our libraries."""
    source, site = CACHE / "source", CACHE / "site"
    if not site.exists():
        subprocess.run(["git", "archive", "-o", CACHE / "source.zip", RELEASE], cwd=ROOT, check=True)
        shutil.unpack_archive(CACHE / "source.zip", source)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--no-deps", "--upgrade", "--target", CACHE / "new", source], check=True)
        (CACHE / "new").rename(site)
    return CACHE


def answers(packages: Path, source: Path, folder: Path, *words: str) -> Iterator[tuple[str, Any]]:
    """What the package in `packages` answers to each case."""
    command = [sys.executable, HERE / "cases.py", packages, source, *words]
    environment = os.environ | {"PYTHONPATH": str(packages), "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        yield from map(json.loads, process.stdout)
    if process.returncode:
        sys.exit(f"The cases stopped with status {process.returncode}.")


def released_answers() -> tuple[dict[str, Any], Path]:
    """With the folder of the files that the release wrote."""
    CACHE.mkdir(parents=True, exist_ok=True)
    questions = b"".join(file.read_bytes() for file in sorted(HERE.glob("*.py")))
    folder = CACHE / hashlib.sha256(questions + sys.version.encode()).hexdigest()[:16]
    with FileLock(CACHE / "lock"):
        if not (folder / "answers.json").exists():
            print("Asking the release. This is done once.", flush=True)
            release = installed_release()
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(release / "source" / "examples", folder / "examples")
            given = dict(answers(release / "site", release / "source", folder, "--write"))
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


def main(words: list[str]) -> int:
    expected, written = released_answers()
    expected = {name: expected[name] for name in expected if not words or any(w in name for w in words)}
    passed = 0
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(written, scratch, dirs_exist_ok=True)
        for name, answer in answers(ROOT / "src", ROOT, Path(scratch), *words):
            if name in expected:
                faults = [answer["error"]] if "error" in answer else [*differences(expected[name], answer)]
                faults = [fault for fault in faults if not fault.startswith(CORRECTED.get(name, ()))]
                print(f"{'DIFFERS' if faults else 'same':<8}{name}", *faults[:6], sep="\n    ", flush=True)
                passed += not faults
    print(f"{passed} of {len(expected)} cases are as in the release ({RELEASE}).")
    return 0 if passed == len(expected) > 0 else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
