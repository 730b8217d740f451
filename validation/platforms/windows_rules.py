"""Checks of what Windows does in its own way: sockets, a console that closes, and files that others hold."""

import contextlib
import socket
import struct
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from commands import PATIENCE, answer, press_ctrl_c, same, started, wait_for
from systems import System

BROWSER = urllib.request.build_opener(urllib.request.ProxyHandler({}))

CLOSE_THE_CONSOLE = """
import ctypes, os, pathlib, threading, time
from evolarium.cli import main

def close():
    while not pathlib.Path("close").exists():
        time.sleep(0.1)
    ctypes.windll.kernelbase.CtrlRoutine(2)  # The thread that Windows starts for CTRL_CLOSE_EVENT.
    os._exit(1)

threading.Thread(target=close, daemon=True).start()
main()
"""
HOLD_A_FILE = """
import sys
with open(sys.argv[1]):
    print("Held.", flush=True)
    sys.stdin.read()
"""
LET_GO_SOON = """
import pathlib, threading
from evolarium.storage.files import rename, write_text

file, other = pathlib.Path("file"), pathlib.Path("other")
for change in (lambda: write_text(file, "new"), lambda: rename(file, other)):
    file.touch()
    held = file.open()
    try:
        file.rename(other)
    except PermissionError:
        threading.Timer(0.2, held.close).start()
        change()
    else:
        raise SystemExit("This system renames a file that is held.")
print(other.read_text())
"""


def script(system: System, code: str) -> System:
    """One whose command is this code."""
    (file := Path("script.py")).write_text(code)
    return system._replace(evolarium=[*system.python, file])


@contextlib.contextmanager
def serving(system: System, options: str = "") -> Iterator[str]:
    with started(system, f"watch --port 0 --no-browser {options}") as process:
        url = process.stdout.readline().strip()
        assert url.startswith("http"), process.communicate()[1]
        same(BROWSER.open(url, timeout=PATIENCE).status, 200)
        yield url
        press_ctrl_c(process)


def connections_that_drop(system: System) -> None:
    with serving(system) as url:
        for _ in range(300):
            with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as dropped:
                dropped.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))  # A reset.
        same(BROWSER.open(url, timeout=120).status, 200)


def both_kinds_of_address(system: System) -> None:
    with serving(system, "--host ::") as url:
        for host in ("127.0.0.1", "[::1]"):
            same(BROWSER.open(url.replace("localhost", host), timeout=120).status, 200)


def a_port_in_use(system: System) -> None:
    with serving(system) as url:
        line = f"classroom --host 0.0.0.0 --port {urlsplit(url).port} --no-browser"
        with started(system, line) as second:
            same(second.stdout.readline(), "")
            assert "is in use" in (said := second.communicate(timeout=PATIENCE)[1]), said


def a_console_that_closes(system: System) -> None:
    line = "run strangeworld --seed 3 --ticks 100000000 --out run"
    with started(script(system, CLOSE_THE_CONSOLE), line) as process:
        wait_for(lambda: len(list(Path("run").glob("checkpoints/*.evo"))) > 1, process)
        Path("close").touch()
        said = process.communicate(timeout=120)[1]
    assert (process.returncode, "saved at tick" in said) == (130, True), (process.returncode, said)


def a_file_held_for_a_moment(system: System) -> None:
    with started(script(system, LET_GO_SOON), "") as process:
        printed, said = process.communicate(timeout=PATIENCE)
    same((printed.strip(), said), ("new", ""))


def a_csv_held_by_a_spreadsheet(system: System) -> None:
    answer(system, "run strangeworld --seed 3 --ticks 10 --out run")
    Path("stats.csv").write_text("as it was")
    with started(script(system, HOLD_A_FILE), "stats.csv") as spreadsheet:
        same(spreadsheet.stdout.readline().strip(), "Held.")
        with started(system, "export run stats -o stats.csv") as export:
            said = export.communicate(timeout=PATIENCE)[1]
    assert "Another program has it open" in said, said
    same((export.returncode, Path("stats.csv").read_text()), (1, "as it was"))


CHECKS = [
    connections_that_drop,
    both_kinds_of_address,
    a_port_in_use,
    a_console_that_closes,
    a_file_held_for_a_moment,
    a_csv_held_by_a_spreadsheet,
]
