"""`evolarium watch` as a process: which run it opens, and how it ends."""

import os
import signal
import socket
import subprocess
import sys

import pytest
from support.processes import EVOLARIUM, POND, wait_for

import evolarium
from evolarium.runs.folder.listing import set_name
from evolarium.runs.folder.reader import RunFolder

RUN = "evolarium-runs/strangeworld-1"


def watched_to(serve, tick, *arguments):
    server = serve(*arguments)
    with server.client() as client:
        client.go_to(tick)
        assert server.stop() == 130
    return server.said()


def refused(folder, *arguments):
    command = [*EVOLARIUM, "watch", *map(str, arguments), "--no-browser"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr
    return done.returncode, done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_the_untouched_run_has_the_headless_digest(serve, tmp_path, number):
    server = serve("strangeworld", "--seed", 1)
    with server.client() as client:
        client.send("speed", ticks_per_second=None)
        client.until(lambda: client.status.get("tick", 0) > 300)
        assert server.stop(number) == 130
    saved = evolarium.load(tmp_path / RUN)
    assert saved.tick >= client.status["tick"] and f"at tick {saved.tick:,}" in server.said()
    assert saved.digest() == evolarium.make("strangeworld", seed=1).step(saved.tick).digest()


def test_the_next_watch_goes_on_and_a_setting_or_fresh_leaves_the_old_run_alone(serve, tmp_path):
    assert "from random genomes" in watched_to(serve, 500, "strangeworld", "--seed", 1)
    assert f"Continuing {RUN} from its checkpoint at tick 500" in watched_to(serve, 900, "strangeworld")
    assert "Started" in watched_to(serve, 300, "strangeworld", "--fresh")
    assert "Started" in watched_to(serve, 300, "strangeworld", "--set", "food.rate=2")
    assert "at tick 900" in watched_to(serve, 1300, RUN)
    assert len(list((tmp_path / "evolarium-runs").glob("strangeworld-*"))) == 3
    assert (
        evolarium.load(tmp_path / RUN).digest() == evolarium.make("strangeworld", seed=1).step(1300).digest()
    )


def test_a_damaged_checkpoint_never_blocks_it(serve, tmp_path):
    watched_to(serve, 400, "strangeworld", "--seed", 1)
    folder = RunFolder(tmp_path / RUN)
    folder.checkpoint_file(400).write_bytes(folder.checkpoint_file(400).read_bytes()[:999])
    server = serve("strangeworld")
    with server.client() as client:
        client.until(lambda: any("400.evo" in notice["text"] for notice in client.topics.get("notices", ())))
    server.stop()
    assert "from its checkpoint at tick 0" in server.said() and list(folder.path.rglob("400.evo.damaged"))
    for file in folder.checkpoints().values():
        file.write_bytes(b"rubbish")
    assert "from gene files" in watched_to(serve, 300, "strangeworld")


def test_mistakes_are_refused_before_anything_is_written(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, message = refused(tmp_path, "strangeworld", "--port", port)
    assert status == 1 and f"Port {port} is in use" in message and "--port" in message
    for arguments, cause in (
        (["strangeworld", "--set", "food.rat=1"], "food.rate"),
        (["--seed", 1], "Name the world"),
        (["runs/missing"], "does not exist"),
    ):
        status, message = refused(tmp_path, *arguments)
        assert status == 2 and cause in message
    assert not list(tmp_path.iterdir())


def test_a_second_viewer_of_one_run_is_refused(serve, tmp_path):
    with serve("strangeworld", "--seed", 1).client() as client:
        client.sees_time_pass()
        status, message = refused(tmp_path, "strangeworld", "--port", 0)
        assert status == 1 and "in use by another process" in message
        client.sees_time_pass()


def test_with_no_command_it_opens_the_gallery_in_the_browser(serve, tmp_path):
    note = tmp_path / "opened.txt"
    browser = f"{sys.executable} -c \"import sys; open('opened.txt', 'w').write(sys.argv[1])\" %s"
    server = serve(command=(), env=os.environ | {"BROWSER": browser})
    assert wait_for(lambda: note.exists() and note.read_text()) == server.url
    with server.client() as client:
        client.until(lambda: "run" in client.topics)
    assert client.topics["run"] is None and server.stop() == 130


def test_when_the_last_tab_closes_the_selection_is_released_and_the_run_is_saved_and_stays_paused(
    serve, tmp_path
):
    server, folder = serve("strangeworld", "--seed", 1), RunFolder(tmp_path / RUN)
    with server.client() as client:
        client.go_to(333)
        client.send("suggest", species="carnivore")
        client.until(lambda: "inspected" in client.topics)
        client.send("select", id=client.topics["inspected"])
        client.until(lambda: client.status["selected"] is not None)
    wait_for(folder.checkpoint_file(333).exists)
    assert [event.id for event in folder.read_events()] == [client.topics["inspected"], None]
    with server.client() as client:
        client.until(lambda: client.status)
        assert [client.status[name] for name in ("selected", "paused", "tick")] == [None, True, 333]


def test_a_tab_that_draws_nothing_gets_no_pile_of_frames_and_holds_nothing_back(serve):
    with serve("strangeworld", "--seed", 1).client() as client:
        client.send("speed", ticks_per_second=None)
        client.until(lambda: client.status.get("tick", 0) > 2000)
        assert len(client.frames) <= 2
        seen = client.status["tick"]
        client.send("ready", frame=client.frames[-1]["number"])
        client.until(lambda: client.frames[-1]["tick"] >= seen)
        assert len(client.frames) <= 4


def test_an_error_in_a_users_world_pauses_it_and_points_at_the_line(serve, tmp_path):
    faulty = POND.read_text().replace(
        "        self.swim()\n", "        self.swim()\n        1 / (self.tick - 9)\n"
    )
    (tmp_path / "faulty.py").write_text(faulty)
    server = serve("faulty.py", "--seed", 1)
    with server.client() as client:
        client.until(lambda: client.status.get("halted"))
        assert "ZeroDivisionError" in client.status["halted"] and "faulty.py, line" in client.status["halted"]
        client.go_to(5)
    assert server.stop() == 130
    assert list(RunFolder(tmp_path / "evolarium-runs/pond-1").checkpoints()) == [0]


def test_an_edited_world_starts_a_new_run_and_a_file_or_a_name_opens_its_own(serve, tmp_path):
    (tmp_path / "mine.py").write_text(POND.read_text())
    watched_to(serve, 300, "mine.py", "--seed", 1)
    first = tmp_path / "evolarium-runs/pond-1"
    set_name(first, "My first")
    evolarium.load(first, plugin=POND).save(tmp_path / "kept.evo")
    assert "at tick 300" in watched_to(serve, 350, "my first", "--plugin", "mine.py")
    assert "Opened kept.evo as evolarium-runs/pond-1-2" in watched_to(
        serve, 100, "kept.evo", "--plugin", "mine.py"
    )
    (tmp_path / "mine.py").write_text(POND.read_text().replace("param(5.0,", "param(6.0,"))
    assert "pond has been edited since" in watched_to(serve, 300, "mine.py")
    assert max(RunFolder(first).checkpoints()) == 350
