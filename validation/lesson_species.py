"""A class does docs/lesson-species.md at once, on a laptop that may open 256 files, as a Mac may.

python validation/lesson_species.py [--pupils 30] [--ticks 40000] [--watch 180] [--hard]

During the second jump the classroom is restarted at another address, where no cookie holds. Everyone must
get their runs back, and the teacher the class's table before the discussion. It exits with 1 otherwise.
The pupils are scripts that do what a page does, but for the drawing. It needs 127.0.0.2, which Linux has.
"""

import argparse
import contextlib
import json
import resource
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import evolarium
from evolarium.viewer.assets import STATIC

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.classroom import Class, Visitor, classroom
from support.viewer import Client, frame_header

OPEN_FILES = 256
MINUTES_BEFORE_THE_DISCUSSION = 35
CONNECTIONS_OF_A_BROWSER = 6
NO_BITING = {"bite.chance": 0}
VERDICT = "animal_specialisation_verdict"


class Page(Client):
    """It asks for frame after frame, and waits for as long as the period lasts."""

    def until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + 60 * MINUTES_BEFORE_THE_DISCUSSION
        while not condition():
            assert time.monotonic() < deadline, "Waited in vain."
            with contextlib.suppress(TimeoutError):
                if isinstance(message := self.socket.recv(0.5), bytes):
                    self.send("ready", frame=frame_header(message)["number"])
                else:
                    self.topics |= json.loads(message)
                    assert not self.status.get("halted"), self.status["halted"]

    def must(self, kind: str, **fields: object) -> None:
        refusal = self.do(kind, **fields)
        assert refusal is None, refusal

    def jump(self, tick: int) -> None:
        self.must("seek", tick=tick)
        self.until(lambda: self.status["tick"] == tick and self.status["skipping_to"] is None)


class Pupil:
    def __init__(self, nickname: str, ticks: int) -> None:
        self.nickname, self.ticks = nickname, ticks
        self.runs: list[str] = []
        self.verdicts: list[str] = []
        self.browser: Visitor

    def load_page(self) -> None:
        own = [file for file in STATIC.rglob("*") if file.parent.name != "classroom"]
        files = [
            f"static/{file.relative_to(STATIC).as_posix()}" for file in own if file.suffix in (".js", ".css")
        ]
        with ThreadPoolExecutor(CONNECTIONS_OF_A_BROWSER) as connections:
            for answer in connections.map(self.browser.http.get, ["", *files]):
                answer.raise_for_status()

    def watch_and_branch(self, lesson: Class, seconds: float) -> None:
        """Steps 1 to 3, up to the start of the second jump."""
        self.browser = lesson.join(self.nickname)
        self.load_page()
        with self.browser.client(kind=Page, open_timeout=None) as page:
            page.must("open", world="origins", start="anew", paused=True)
            self.runs.append(page.topics["run"]["id"])
            page.must("suggest", species="animal")
            page.must("select", id=page.topics["inspected"])
            page.must("select", id=None)
            page.must("pause")
            end = time.monotonic() + seconds
            page.until(lambda: time.monotonic() > end)
            page.jump(self.ticks)
            assert self.browser.get(f"api/kinds?run={self.runs[0]}&width=900&height=200")["tree"]
            page.jump(0)
            page.must("branch")
            self.runs.append(page.topics["run"]["id"])
            for key, value in NO_BITING.items():
                page.must("change", key=key, value=value)
            page.must("seek", tick=self.ticks)

    def finish_and_test(self, lesson: Class) -> None:
        """The rest of step 3, and step 4."""
        assert lesson.look_in(self.browser) == 200, f"{self.nickname} was not let back in."
        self.load_page()
        kept = sorted(run["id"] for run in self.browser.get("api/runs")["runs"])
        assert kept == sorted(self.runs), f"{self.nickname} had {self.runs}, and has {kept}."
        with self.browser.client(kind=Page, open_timeout=None) as page:
            for run in reversed(self.runs):
                page.must("visit", run=run)
                page.jump(self.ticks)
                page.must("verify")
                page.until(lambda: page.topics["verdict"] and page.topics["verdict"]["progress"] is None)
                assert page.topics["verdict"]["tests"], page.topics["verdict"]["notes"]
                self.verdicts.insert(0, page.topics["verdict"]["tests"][0]["verdict"])


def all_at_once(pupils: list[Pupil], step: Callable[[Pupil], object], lesson: Class) -> None:
    """The teacher's board is open meanwhile."""
    with ThreadPoolExecutor(len(pupils)) as threads:
        working = [threads.submit(step, pupil) for pupil in pupils]
        while not all(one.done() for one in working):
            numbers = [pupil["number"] for pupil in lesson.board()["pupils"]]
            lesson.teacher.http.get("api/class/frame", params={"pupil": numbers[:6]}).raise_for_status()
            time.sleep(0.5)
    for one in working:
        one.result()


def check_table(rows: list[dict[str, Any]], pupils: Iterable[Pupil], ticks: int) -> None:
    for pupil in pupils:
        own = [row for row in rows if row["pupil"] == pupil.nickname]
        found = [(row["changed"], row["tick"], row["interfered"], row[VERDICT]) for row in own]
        changes = ("", "bite.chance = 0.0")
        wanted = [
            (one, str(ticks), "no", verdict) for one, verdict in zip(changes, pupil.verdicts, strict=True)
        ]
        assert found == wanted, f"The table has {found} for {pupil.nickname}, not {wanted}."
        assert all(row["living_kinds"] and row["seed"] == own[0]["seed"] for row in own), own
    # The run that the restart broke into, made again in one go.
    direct = evolarium.make("origins", seed=int(rows[-1]["seed"]))
    direct.change(NO_BITING)
    assert direct.step(ticks).digest() == rows[-1]["digest"], "The restart changed a run."


def teach(folder: Path, count: int, ticks: int, watch_seconds: float, *, is_hard: bool) -> float:
    """Returns the minutes until the teacher had the table."""
    limits = (OPEN_FILES, OPEN_FILES if is_hard else resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    start = partial(classroom, folder, preexec_fn=partial(resource.setrlimit, resource.RLIMIT_NOFILE, limits))
    pupils, began = [Pupil(f"Pupil {number}", ticks) for number in range(1, count + 1)], time.monotonic()

    def note(what: str) -> float:
        print(f"{(minutes := (time.monotonic() - began) / 60):5.1f} min  {what}", flush=True)
        return minutes

    def stop(lesson: Class) -> None:
        status, said = lesson.server.stop(signal.SIGINT), lesson.server.said()
        assert status == 130 and "Traceback" not in said and "Too many open files" not in said, said

    with start("--host", "127.0.0.1") as lesson:
        all_at_once(pupils, lambda pupil: pupil.watch_and_branch(lesson, watch_seconds), lesson)
        note("Everyone has made the first run, and begun the second.")
        stop(lesson)
    with start("--host", "127.0.0.2") as lesson:
        for pupil in pupils:
            pupil.browser = lesson.ask_back(pupil.nickname)
        numbers = [request["number"] for request in lesson.board()["returning"]]
        lesson.teacher.post("api/class/returning", numbers=numbers, is_granted=True)
        note(f"The class is at {lesson.teacher.site}, and the teacher has handed {len(numbers)} places back.")
        all_at_once(pupils, lambda pupil: pupil.finish_and_test(lesson), lesson)
        note("Everyone has both runs, and both verdicts.")
        lesson.gather("origins", 60 * MINUTES_BEFORE_THE_DISCUSSION, at=f"{ticks:,}")
        rows = lesson.teacher.rows("api/gathered/results.csv")
        minutes = note(f"The teacher has a table of {len(rows)} runs.")
        stop(lesson)
    check_table(rows, pupils, ticks)
    for (changed, verdict), runs in sorted(Counter((row["changed"], row[VERDICT]) for row in rows).items()):
        print(f"{changed or 'With biting'}: {verdict} in {runs} of {count}")
    return minutes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pupils", type=int, default=30)
    parser.add_argument("--ticks", type=int, default=40_000)
    parser.add_argument("--watch", type=float, default=180, metavar="SECONDS", help="before the first jump")
    parser.add_argument("--hard", action="store_true", help="a limit that the classroom cannot raise")
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep the class in this new folder")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        (folder := given.out or Path(scratch)).mkdir(exist_ok=True)
        minutes = teach(folder, given.pupils, given.ticks, given.watch, is_hard=given.hard)
    is_met = minutes <= MINUTES_BEFORE_THE_DISCUSSION
    print(f"{'Met' if is_met else 'Missed'}: {minutes:.1f} minutes, of {MINUTES_BEFORE_THE_DISCUSSION}.")
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
