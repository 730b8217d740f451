"""Installs Evolarium with the lowest libraries that `pyproject.toml` allows, and uses each of them."""

import os
import re
import subprocess
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXTRAS = ("cluster", "envs", "trees", "video")


def lowest_versions() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = project["dependencies"]
    for extra in EXTRAS:
        requirements += project["optional-dependencies"][extra]
    pins = []
    for requirement in requirements:
        found = re.match(r"([\w.-]+)>=([\w.]+)", requirement)
        assert found, f"{requirement} states no minimum version."
        pins.append(f"{found[1]}=={found[2]}")
    return pins


def main() -> None:
    pins = lowest_versions()
    print(*pins, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(Path(scratch, "venv"), with_pip=True)
        python = Path(scratch, "venv", "Scripts" if os.name == "nt" else "bin", "python")
        options = {"cwd": scratch, "env": os.environ | {"PYTHONPATH": ""}, "check": True}
        subprocess.run(
            [python, "-m", "pip", "install", "--quiet", "--only-binary=:all:", ROOT, *pins], **options
        )
        subprocess.run([python, ROOT / "scripts" / "use_libraries.py"], **options)


if __name__ == "__main__":
    main()
