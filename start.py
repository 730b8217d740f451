"""Sets Evolarium up in .venv, with pinned libraries, and starts it. It needs only Python.

python start.py                   opens the gallery of worlds
python start.py watch fishtank    any command of evolarium
python start.py --site [FOLDER]   writes the website, with the lessons
python start.py --test [...]      the tests, with any options for pytest
python start.py --install [dev]   only sets up
"""

import os
import platform
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / os.environ.get("EVOLARIUM_VENV", ".venv")
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
NO_WHEEL = """
Evolarium is not installed: a library that it needs (named above) has no wheel, or ready-built package,
for Python {} on {}. Building one takes compilers and up to an hour, so that was not tried.
There are wheels for 64-bit Python 3.11 to 3.15 on Linux with glibc, Windows on x86-64 and Macs with Apple
silicon. There are none for Intel Macs, Alpine Linux or Windows on ARM.
If this computer should have them, check that pip can reach its package index."""


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def install(for_tests: bool) -> None:
    stamps = [VENV / "installed", VENV / "installed-dev"][: 1 + for_tests]
    # Not the files' dates, which an unpacked archive has from long ago. A moved folder is installed anew.
    wanted = bytes(ROOT) + b"".join(
        (ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")
    )
    if PYTHON.exists() and stamps[-1].exists() and stamps[-1].read_bytes() == wanted:
        return
    tell(f"Installing Evolarium in {VENV}. The first time takes a minute or two.")
    if not PYTHON.exists() or not any(PYTHON.parent.glob("pip*")):
        if sys.version_info < (3, 11):  # noqa: UP036
            sys.exit(f"Evolarium needs Python 3.11 or newer, and this is {platform.python_version()}.")
        if subprocess.call([sys.executable, "-m", "venv", str(VENV)], stdout=sys.stderr):
            sys.exit(f"Python could not make the environment {VENV}.")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    pip += [
        "--only-binary=:all:",
        "--constraint=constraints.txt",
        "--editable",
        ".[dev]" if for_tests else ".",
    ]
    done = subprocess.run(pip, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    said = done.stdout.decode(errors="replace")
    sys.stderr.write(said)
    if done.returncode:
        # With a pinned version, pip calls a missing wheel a conflict.
        is_missing = "No matching distribution" in said or "ResolutionImpossible" in said
        if is_missing and "Retrying" not in said:
            sys.exit(NO_WHEEL.format(platform.python_version(), sysconfig.get_platform()))
        sys.exit("Evolarium is not installed, because pip failed. The first time needs a network connection.")
    for stamp in stamps:
        stamp.write_bytes(wanted)


def run(*arguments: str) -> None:
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # The console gives Ctrl-C to the child too, which saves before it stops.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


def main(arguments: list) -> None:
    if arguments[:1] == ["--install"]:
        install(arguments[1:] == ["dev"])
    elif arguments[:1] == ["--test"]:
        install(True)
        os.chdir(ROOT)
        # Tests often wait for a server or a browser, so three keep two cores busy.
        # Each takes whole files, whose tests share servers and runs, in the order of tests/conftest.py.
        sharing = ("--numprocesses=3", "--dist=loadfile", "--no-loadscope-reorder")
        run("-m", "pytest", *sharing, *arguments[1:])
    elif arguments[:1] == ["--site"]:
        install(False)
        run(str(ROOT / "scripts" / "make_site.py"), *arguments[1:])
    else:
        install(False)
        run("-P", "-m", "evolarium", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
