"""Tries each feature that rests on a library, in the working folder. `try_minimum_versions.py` runs it."""

import contextlib
import json
import re
import socket
import subprocess
import sys
import time
import traceback
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import av
import distributed
import gymnasium
import pettingzoo
import tskit
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

import evolarium.envs  # noqa: F401

EVOLARIUM = (sys.executable, "-m", "evolarium")
SWEEP = '# Été\nworld = "strangeworld"\nticks = 200\nreplicates = 3\n[vary]\nselection = [false, true]\n'
COMMANDS = """
    --help
    worlds
    config origins
    new pond.py
    check pond.py
    run strangeworld --seed 1 --ticks 300 --out first
    resume first --ticks 600
    fork first --at 200 --set food.rate=2 --out branch
    info branch
    runs .
    verify first --assay foraging
    export first stats -o stats.parquet
    export first lineage -o lineage.csv
    export first tracks --ticks 5 -o tracks.json
    export first genes -o genes.csv
    run strangeworld --genes genes.csv --ticks 10 --out second
    run origins --seed 1 --ticks 600 --set scale=0.2 --out origins
    report origins -o origins.html
    rerun origins.html --out again
    record origins -o picture.png
    record first --ticks 20 -o film.gif
    sweep sweep.toml --out sweep
    compare sweep --by selection --measure herbivore
    report sweep -o sweep.html
"""


def command(line: str) -> None:
    done = subprocess.run([*EVOLARIUM, *line.split()], capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr, f"{line}\n{done.stdout}{done.stderr}"


def commands() -> None:
    for line in COMMANDS.strip().splitlines():
        command(line)


def video() -> None:
    command("record origins --ticks 20 --every 2 -o film.mp4")
    with av.open("film.mp4") as film:
        assert len(list(film.decode(video=0))) == 11


def tree_sequences() -> None:
    command("run origins --preset sexual --ticks 500 --out two-parents")
    command("export two-parents lineage -o animals.trees")
    assert tskit.load("animals.trees").diversity() > 0


def environments() -> None:
    name = "evolarium/Gravitoids-Survival-v0"
    for env in (gymnasium.make(name), gymnasium.make_vec(name, 4)):
        env.reset(seed=1)
        assert env.step(env.action_space.sample())[0] in env.observation_space
    herd = pettingzoo.make("parallel", name)
    herd.reset(seed=1)
    herd.step(herd.own_actions())
    assert herd.state() in herd.state_space


def cluster() -> None:
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as local:
        command(f"sweep sweep.toml --out on-cluster --scheduler {local.scheduler_address}")


@contextlib.contextmanager
def serving(line: str) -> Iterator[str]:
    """Yields the first address that the server prints."""
    words = [*EVOLARIUM, *line.split(), "--port=0", "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def viewer_with_pings() -> None:
    """Without pings, a server never notices a device that has gone. The first comes after 20 seconds."""
    with serving("watch pond.py") as url:
        place = urlsplit(url)
        protocol = ClientProtocol(parse_uri(f"ws://{place.netloc}/live"), max_size=None)
        protocol.send_request(protocol.connect())
        opcodes, deadline = set(), time.monotonic() + 90
        with socket.create_connection((place.hostname, place.port), timeout=90) as line:
            line.sendall(b"".join(protocol.data_to_send()))
            while not {Opcode.TEXT, Opcode.PING} <= opcodes:
                data = line.recv(2**16)
                assert data and time.monotonic() < deadline, f"It sent only {opcodes}."
                protocol.receive_data(data)
                opcodes |= {event.opcode for event in protocol.events_received() if isinstance(event, Frame)}


def classroom() -> None:
    with serving("classroom") as url:
        handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        browser = urllib.request.build_opener(*handlers)
        browser.open(url, timeout=120)
        board = url.partition("?")[0]
        assert json.load(browser.open(f"{board}api/class", timeout=120))["pupils"] == []
        assert b"<svg" in browser.open(f"{board}api/class/code.svg", timeout=120).read()


def main() -> int:
    Path("sweep.toml").write_text(SWEEP, "cp1252")
    status = 0
    for trial in (commands, video, tree_sequences, environments, cluster, viewer_with_pings, classroom):
        try:
            trial()
        except Exception:
            print(f"FAILS {trial.__name__}\n{traceback.format_exc()}", flush=True)
            status = 1
        else:
            print(f"ok    {trial.__name__}", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
