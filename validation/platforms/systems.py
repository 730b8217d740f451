"""Sets the working tree up on other systems, emulated on Debian for x86-64. What is downloaded is kept."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]


class System(NamedTuple):
    evolarium: list[Any]
    """The command, without its arguments."""
    environment: dict[str, str]
    python: list[Any]
    """One that can import the package."""


def call(*command: Any, **options: Any) -> None:
    """Wine needs pipes for all three streams."""
    done = subprocess.run(list(map(str, command)), input=b"", capture_output=True, **options)
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace")
        sys.exit(f"{' '.join(map(str, command))}\nexited with {done.returncode}:\n{said}")


def require(*programs: str) -> None:
    if missing := [program for program in programs if not shutil.which(program)]:
        sys.exit(f"This check needs {', '.join(missing)}. See docs/install.md.")


def arm(home: Path) -> System:
    """Debian's Python for arm64 under QEMU, with the wheel and its pinned libraries."""
    require("qemu-aarch64-static", "apt-get", "dpkg")
    root, site, apt = home / "root", home / "site", home / "apt"
    if not root.exists():
        for folder in ("lists/partial", "archives/partial"):
            (apt / folder).mkdir(parents=True, exist_ok=True)
        (apt / "status").touch()
        settings = {"APT::Architecture": "arm64", "APT::Architectures": "arm64", "Dir::State": apt}
        settings |= {"Dir::State::status": apt / "status", "Dir::Cache": apt}
        apt_get = ["apt-get", *(f"--option={key}={value}" for key, value in settings.items())]
        call(*apt_get, "update")
        call(*apt_get, "install", "-y", "--download-only", "--no-install-recommends", "python3", "libstdc++6")
        for package in apt.glob("archives/*.deb"):
            call("dpkg", "-x", package, home / "unpacking")
        (home / "unpacking").rename(root)
    python = root / "usr/bin/python3"
    shutil.rmtree(site, ignore_errors=True)
    tags = [f"--platform=manylinux{glibc}_aarch64" for glibc in ("2014", *(f"_2_{n}" for n in range(17, 37)))]
    tags.append(f"--python-version={python.resolve().name.removeprefix('python')}")
    pip = [sys.executable, "-m", "pip", "install", "--only-binary=:all:", "--no-compile", "--target", site]
    call(*pip, *tags, "--constraint", ROOT / "constraints.txt", ROOT)
    environment = {key: value for key, value in os.environ.items() if key != "OPENBLAS_CORETYPE"}
    emulated = ["qemu-aarch64-static", "-cpu", "neoverse-n1", "-L", root, python]
    return System(
        [*emulated, "-m", "evolarium"],
        environment | {"PYTHONPATH": str(site), "EVOLARIUM_CACHE": str(home / "cache")},
        emulated,
    )


def windows(home: Path) -> System:
    """conda-forge's Python for Windows under Wine, where `start.py` sets up a copy of the working tree."""
    require("wine", "micromamba", "ld", "git")
    python, prefix, tree = home / "python", home / "wine", home / "a copy"
    environment = os.environ | {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        # NumPy needs the C runtime that comes with Python. With no .NET or HTML, Wine downloads nothing.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=",
        "WINEPATH": f"Z:{python}",
        "EVOLARIUM_CACHE": f"Z:{home / 'cache'}",
        "EVOLARIUM_VENV": ".venv",
    }
    if not (python / "python.exe").exists():
        call("micromamba", "create", "-yp", python, "-c", "conda-forge", "--platform=win-64", "python=3.11")
    random_numbers = prefix / "drive_c/windows/system32/bcryptprimitives.dll"
    if not random_numbers.exists():  # Wine 8 lacks it, and libraries written in Rust need it.
        call("wine", "wineboot", "--init", env=environment)
        exports = home / "bcryptprimitives.def"
        exports.write_text(
            "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
        )
        call("ld", "-m", "i386pep", "--shared", "-e", "0", exports, "-o", random_numbers)
    shutil.rmtree(tree / "src", ignore_errors=True)
    listed = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listed, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).is_file():
            (tree / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, tree / name)
    start = ["wine", python / "python.exe", f"Z:{tree / 'start.py'}"]
    call(*start, "--install", env=environment)
    return System(start, environment, ["wine", tree / ".venv/Scripts/python.exe"])
