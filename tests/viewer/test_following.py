"""What a tab is told stays true to the runs, whoever changes them. A room is driven here with no server."""

import asyncio
import errno
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from support.ponds import write_quick_pond
from support.processes import POND, wait_for
from support.rooms import background
from support.viewer import PATIENCE, viewer

import evolarium
from evolarium.errors import InputError
from evolarium.runs.folder.listing import set_name
from evolarium.runs.folder.reader import RunFolder
from evolarium.settings.config import resolve
from evolarium.viewer.hosting.disk import DiskStore
from evolarium.viewer.http.app import in_room, make_app
from evolarium.viewer.library.watched import start_watched
from evolarium.viewer.modes.mode import Look, Viewing
from evolarium.viewer.modes.runs import mode_of
from evolarium.viewer.payloads.frames import FrameWriter, to_json
from evolarium.viewer.playback import analyses
from evolarium.viewer.protocol.messages import SlowCommand, parse_message
from evolarium.viewer.room.notices import show_warnings
from evolarium.viewer.room.room import Room
from evolarium.viewer.room.tab import Tab

ROOT = Path("evolarium-runs")


class Person:
    """One tab of a room."""

    def __init__(self, room):
        self.room, self.tab = room, Tab(lambda: None)
        room.tabs.join(self.tab)

    def start(self, world=POND, seed=1, **settings):
        session = self.room.open(partial(start_watched, resolve(str(world), seed=seed, **settings), 1, ROOT))
        session.set_paused(True)
        self.room.show(self.tab, session)
        return session.key

    def send(self, kind, **fields):
        command = parse_message(to_json({"type": kind, **fields}))
        if isinstance(command, SlowCommand):
            command.prepare(self.room, self.tab)()
        else:
            command.apply(self.room, self.tab)
        self.room.refresh()

    def do(self, kind, **fields):
        self.send(kind, **fields)
        self.wait()

    def wait(self):
        """Until it has noticed what was done elsewhere, and has got to where it was heading."""
        self.room._follow_at = 0
        self.room.turn(0.01)
        while self.tab.playback and self.tab.playback.target is not None:
            self.room.turn(0.01)
        self.room.refresh()

    def __getitem__(self, topic):
        return self.tab.playback.topics[topic]


@pytest.fixture
def new_room(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rooms = []

    def make():
        rooms.append(Room(DiskStore(ROOT), background(), 1, lambda _: None))
        return rooms[-1]

    yield make
    for room in rooms:
        room.close()


@pytest.fixture
def compared(new_room):
    """One person compares a run with its branch, which the other has open."""
    room = new_room()
    comparer, other = Person(room), Person(room)
    first = other.start()
    other.do("seek", tick=60)
    other.do("seek", tick=20)
    other.do("branch")
    comparer.do("visit", run=first, beside=other.tab.playback.key)
    assert comparer["differences"] == {"settings": [], "interventions": [[], []], "ends": [60, 20]}
    return comparer, other


def test_compare_follows_a_run_that_is_changed_and_goes_on_in_another_tab(compared):
    comparer, other = compared
    other.do("change", key="food", value=2)
    assert [(row["key"], row["values"]) for row in comparer["differences"]["settings"]] == [("food", [5, 2])]
    assert comparer["differences"]["interventions"] == [[], [{"tick": 20, "text": "Set food to 2"}]]
    assert comparer["labels"][1]["changes"] == [{"key": "food", "value": 2, "tick": 20}]

    other.do("seek", tick=50)
    comparer.wait()
    assert (comparer["status"]["tick"], comparer["status"]["present"]) == (20, 50)
    comparer.do("seek", tick=50)
    assert comparer.tab.playback.shown[1].digest() == other.tab.playback.shown.digest()


def test_every_label_follows_a_name_given_in_another_tab_or_outside(compared):
    comparer, other = compared
    comparer.room.rename("pond-1-2", "Branch")
    set_name(ROOT / "pond-1", "Original")
    comparer.wait()
    assert [label["name"] for label in comparer["labels"]] == ["Original", "Branch"]
    assert other["labels"][0]["forked_from"]["name"] == "Original"


@pytest.mark.parametrize("where", ["in the viewer", "outside"])
def test_screens_leave_a_run_that_is_deleted_and_say_so(compared, where):
    comparer, other = compared
    for _ in range(2):
        comparer.room._tidy()  # The original is put away.
    comparer.room.delete("pond-1") if where == "in the viewer" else shutil.rmtree(ROOT / "pond-1")
    other.wait()
    assert comparer.tab.playback is None and other["labels"][0]["forked_from"]["id"] is None
    assert comparer.room.tabs.topics["notices"][-1]["text"].startswith("pond-1 has been deleted")


def test_a_tab_goes_along_with_a_renamed_folder_and_a_new_run_may_take_the_old_name(new_room):
    room = new_room()
    person, other = Person(room), Person(room)
    person.start()
    person.do("seek", tick=30)
    (ROOT / "pond-1").rename(ROOT / "kept")
    assert other.start() == "pond-1"
    assert (person["labels"][0]["id"], person["status"]["tick"], other["status"]["tick"]) == ("kept", 30, 0)

    shutil.rmtree(ROOT / "kept")
    person.wait()
    assert person.tab.playback is None and not (ROOT / "kept").exists()


def test_a_branch_never_takes_a_stranger_for_its_original(compared):
    _, person = compared
    room = person.room
    room.rename("pond-1", "Original")
    key = room.delete("pond-1")
    assert Person(room).start(params={"food": 9}) == "pond-1"
    person.wait()
    assert person["labels"][0]["forked_from"]["id"] is None
    room.library.restore(key)
    person.wait()
    origin = {"id": "pond-1-3", "name": "Original", "tick": 20}
    assert person["labels"][0]["forked_from"] == origin
    assert [entry["forked_from"] for entry in room.library.entries() if entry["forked_from"]] == [origin]


def test_a_run_is_deleted_and_restored_though_a_scanner_holds_it_for_a_moment(new_room, monkeypatch):
    room = new_room()
    run, usual, refused = Person(room).start(), Path.rename, set()

    def rename(path, target):
        if path.is_dir() and path not in refused:
            refused.add(path)
            raise PermissionError(errno.EACCES, "Access is denied")
        return usual(path, target)

    monkeypatch.setattr(Path, "rename", rename)
    room.library.restore(room.delete(run))
    assert len(refused) == 2 and RunFolder(ROOT / run).is_run


def test_a_label_has_what_was_changed_at_the_start_and_since(new_room):
    person = Person(new_room())
    person.start(params={"selection": False, "food": 5}, schedule=[{"tick": 5, "set": {"food": 1}}])
    person.do("seek", tick=10)
    for value in (3, 1):  # Changed and put back, with no tick between.
        person.do("change", key="food", value=value)
    assert person["labels"][0]["changes"] == [
        {"key": "selection", "value": False, "tick": None},
        {"key": "food", "value": 1, "tick": 5},
    ]


def test_pause_stops_a_run_that_is_heading_for_a_tick(new_room):
    person = Person(new_room())
    person.start()
    person.send("seek", tick=10**9)
    person.do("pause")
    assert not person.tab.playback.is_moving


def test_a_run_that_is_closed_while_its_past_plays_opens_there(new_room):
    person = Person(new_room())
    run = person.start()
    person.do("seek", tick=300)
    person.do("seek", tick=100)
    person.send("speed", ticks_per_second=1)
    person.send("pause")
    session = person.tab.playback
    session.keep_bookmark()
    session.past.step(7)
    person.room.close()

    again = new_room().session(run)
    assert (again.target, again.paused, again.past is not None) == (107, False, True)


def test_a_test_from_a_tick_after_the_one_on_show_says_that_it_is_looking_back(new_room):
    person = Person(new_room())
    person.start()
    person.do("seek", tick=60)
    person.do("seek", tick=30)
    with pytest.raises(InputError, match=r"looking back at tick 30, .* from tick 40"):
        person.send("verify", since="40")


def test_a_verdict_learns_that_a_measure_picked_its_tick_even_in_a_branch_or_tomorrow(new_room):
    person = Person(new_room())
    run = person.start(write_quick_pond(Path.cwd()))
    column = next(name for name in person.tab.playback.series.line_names() if "gene" in name)
    person.send("pause_when", column=column, side="above", number=-1e9)
    person.do("seek", tick=500)
    picked = person["status"]["tick"]
    person.do("seek", tick=picked + 20)
    assert person.tab.playback.copy().paused_on is None
    person.do("seek", tick=picked + 10, is_milestone=True)
    assert person.tab.playback.copy().paused_on == "a milestone"
    person.do("seek", tick=picked)
    person.do("branch")
    assert person.tab.playback.copy().paused_on == column
    branch = person.tab.playback.key
    person.room.close()
    assert "a copy that ran on" in " ".join(evolarium.verify(ROOT / branch, workers=1)["notes"])

    person = Person(new_room())
    person.do("visit", run=run)
    person.do("seek", tick=picked)
    circumstances = analyses.case_of(0, person.tab.playback.copy()).circumstances
    assert circumstances.stopped_at == picked < circumstances.tick


def test_a_click_that_changes_nothing_leaves_no_mark(new_room):
    person = Person(new_room())
    person.start()
    person.do("select", id=3)
    assert not person["status"]["has_events"]
    person.do("seek", tick=5)
    assert person.tab.playback.outline()["runs"][0]["marks"] == []


def records_of(run):
    files = (file for file in (ROOT / run).rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in files if not any(part[0] == "." for part in file.parts)}


@pytest.mark.parametrize(
    ("command", "fields"), [("pause", {}), ("step", {}), ("skip", {"ticks": 9}), ("seek", {"tick": 49})]
)
def test_after_an_edit_an_older_run_only_shows_and_going_on_makes_a_branch(
    new_room, request, command, fields
):
    (file := Path("mine.py")).write_text(POND.read_text())
    person = Person(new_room())
    run = person.start(file)
    person.do("seek", tick=40)
    person.send("pause")
    person.room.close()
    before = records_of(run)

    file.write_text(POND.read_text().replace("param(5.0,", "param(6.0,"))
    resolve(str(file))
    person, warnings = Person(new_room()), []
    request.addfinalizer(show_warnings(warnings.append))
    person.do("visit", run=run)
    assert [person["status"][key] for key in ("is_outdated", "paused", "tick")] == [True, True, 40]
    person.do("select", id=int(person.tab.playback.shown.world.swimmers.id[0]))
    with pytest.raises(InputError, match="only a branch can be changed"):
        person.send("change", key="food", value=2)

    person.do(command, **fields)
    while person.tab.playback.tick == 40:
        person.room.turn(0.01)
    assert person["labels"][0]["forked_from"] == {"id": run, "name": run, "tick": 40}
    assert not person["status"]["is_outdated"]
    person.room.close()
    assert records_of(run) == before and warnings == []


def test_a_skip_is_drawn_only_as_often_as_its_ticks_pay_for(new_room):
    person = Person(new_room())
    person.start()
    session, mode = person.tab.playback, mode_of(person.tab.playback, 0)
    began = time.perf_counter() - 1  # As if the frame took a second.
    mode.draw(Viewing(Look(), began, False), FrameWriter())
    session.step()
    session.skip(10**6)

    def is_due(seconds):
        return mode.wait(Viewing(Look(), began + seconds, False)) == 0

    assert not is_due(1.5) and is_due(2.5)
    session.seconds_worked += 1000
    assert not is_due(0.1) and is_due(0.3)


def test_a_start_clears_what_a_killed_viewer_was_transferring_and_nothing_else(new_room):
    transfers = ROOT / ".transfers"
    killed = (
        "import os, pathlib; from evolarium.viewer.hosting.disk import DiskStore; "
        f"held = DiskStore(pathlib.Path({str(ROOT)!r})).transfer(); "
        "held.file.write_text('half'); os._exit(0)"
    )
    under_way = DiskStore(ROOT).transfer()
    subprocess.run([sys.executable, "-c", killed], check=True)
    under_way.file.write_text("whole")
    assert len(list(transfers.iterdir())) == 2
    new_room()
    assert [file.read_text() for file in transfers.glob("*/*.evo")] == ["whole"]
    assert len(list(transfers.iterdir())) == 1


def test_no_request_waits_for_a_picture_even_while_every_worker_is_busy(new_room, monkeypatch):
    room = new_room()
    person = Person(room)
    runs = [person.start(seed=seed) for seed in range(6)]
    for _ in range(2):
        room._tidy()
    is_free, results = threading.Event(), room.background.workers.results
    monkeypatch.setattr(
        room.background.workers, "results", lambda *task: is_free.wait(PATIENCE) and results(*task)
    )

    def submit(_, job):
        (future := Future()).set_result(job())
        return future

    def ask(path, method="GET"):
        transport = httpx.ASGITransport(in_room(make_app(SimpleNamespace(submit=submit)), room))
        request = httpx.AsyncClient(transport=transport).request(method, f"http://viewer/api/runs/{path}")
        return asyncio.run(request)

    assert {ask(f"{run}/picture?update").status_code for run in runs} == {204}
    room.turn(0)
    assert ask(f"{runs[0]}/name?name=Quick", "POST").status_code == 200
    assert room.background.run(lambda: "free").result(PATIENCE) == "free"
    is_free.set()
    wait_for(lambda: room.turn(0) and set(room.tabs.topics["pictures"]) == set(runs))
    assert ask(f"{runs[0]}/picture").content[8:12] == b"WEBP"


def test_the_viewers_options_need_no_command(tmp_path):
    with viewer(tmp_path, "--port", 0, "--no-browser", command=()) as running:
        assert running.http.get("/").status_code == 200
