"""Installs Evolarium in a clean environment, then runs every world and serves the viewer and the classroom.

    python scripts/try_install.py WHEEL_OR_GIT_URL [--publish]

The installed copy gets an empty PATH, so it can find neither Node nor a compiler. `--publish` then gives it
the PATH back, and has it publish every world, which takes some minutes.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
import venv
from pathlib import Path

CONSTRAINTS = Path(__file__).resolve().parents[1] / "constraints.txt"
PINNED = CONSTRAINTS.parent / "tests" / "digests.json"


def try_install(source: str, folder: Path, *, publish: bool) -> None:
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    install = [
        programs / "python",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--only-binary=:all:",
        "-c",
        CONSTRAINTS,
    ]
    subprocess.run([*install, source], check=True)
    bare = {"cwd": folder, "env": os.environ | {"PATH": "", "PYTHONPATH": ""}, "text": True}

    def evolarium(*arguments: str) -> dict:
        return json.loads(subprocess.check_output([programs / "evolarium", *arguments, "--json"], **bare))

    worlds = [world["name"] for world in evolarium("worlds")["worlds"]]
    assert set(worlds) == {case.split()[0] for case in json.loads(PINNED.read_text())}, worlds
    for world in worlds:
        summary = evolarium("run", world, "--seed=1", "--ticks=500", "--out", world)
        assert summary["tick"] == 500 and all(summary["population"].values()), summary
        print(world, summary["digest"])

    for arguments in (["watch", worlds[0]], ["classroom"]):
        try_server([programs / "evolarium", *arguments, "--port=0", "--no-browser"], bare)

    if publish:
        bare["env"]["PATH"] = os.environ["PATH"]
        page = evolarium("publish", "-o", "laboratory.html")
        assert [world["name"] for world in page["worlds"]] == worlds, page
        print(f"`publish` wrote {(folder / 'laboratory.html').stat().st_size:,} bytes")


def try_server(command: list, bare: dict) -> None:
    with subprocess.Popen(command, stdout=subprocess.PIPE, **bare) as server:
        try:
            url = next(found[0] for line in server.stdout if (found := re.search(r"http://[\w.:]+", line)))
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            page = browser.open(url, timeout=120).read().decode()
            assets = re.findall(r'(?:src|href)="/?([^":]+\.(?:js|css))"', page)
            assert assets, page
            for asset in assets:
                assert browser.open(f"{url}/{asset}", timeout=120).read(), asset
            print(f"`{command[1]}` serves its page and", ", ".join(assets))
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        try_install(sys.argv[1], Path(scratch), publish="--publish" in sys.argv[2:])
