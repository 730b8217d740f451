"""The server under the rules of other systems and networks, imitated on this one."""

import asyncio
import errno
import os
import socket
import subprocess
import sys
import textwrap
from types import SimpleNamespace

import httpx
import psutil
import pytest
from support.processes import wait_for
from support.viewer import PATIENCE, Viewer, viewer

from evolarium import interrupts
from evolarium.errors import EvolariumError
from evolarium.viewer.http import listening
from evolarium.viewer.http.server import run_server

needs_ipv6 = pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="This machine has no IPv6")
needs_limits = pytest.mark.skipif(sys.platform != "linux", reason="It reads another process's limits")
WATCH = """
import sys
from evolarium.cli import main
from evolarium.viewer.hosting.precompile import Precompiler

Precompiler.begin = lambda *_, **__: None
sys.argv[1:] = ["watch", "--port", "0", "--no-browser"]
main()
"""


@pytest.fixture
def serve_after(tmp_path):
    """A viewer in a process that runs some code first."""
    started = []

    def start(code):
        with (log := tmp_path / "viewer.log").open("w") as errors:
            command = [sys.executable, "-c", textwrap.dedent(code) + WATCH]
            process = subprocess.Popen(
                command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=errors, text=True
            )
        started.append(process)
        return Viewer(process, tmp_path, log)

    yield start
    for process in started:
        process.kill()
        process.communicate()


async def load_pages(port, connections):
    """All connect at once, as thirty browsers do, and each asks for a few files."""

    async def load(reader, writer):
        for name in ("core/dom.js", "core/base.css", "main.js"):
            writer.write(f"GET /static/{name} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
            head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
            await reader.readexactly(int(head.split("content-length: ")[1].split()[0]))
            statuses.append(head.split()[1])
        writer.close()

    statuses = []
    lines = [await asyncio.open_connection("127.0.0.1", port) for _ in range(connections)]
    await asyncio.wait_for(asyncio.gather(*(load(*line) for line in lines)), PATIENCE)
    return statuses


@needs_limits
@pytest.mark.parametrize(("hard", "soft"), [(1024, 1024), (256, 256)])
def test_a_class_loads_its_pages_at_once_where_256_files_may_be_open(serve_after, hard, soft):
    server = serve_after(f"import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (256, {hard}))")
    assert asyncio.run(load_pages(server.port, 180)) == ["200"] * 540
    assert psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_NOFILE) == (soft, hard)
    assert "Too many open files" not in server.said()


def test_it_goes_on_accepting_after_a_connection_drops_as_it_is_accepted(monkeypatch):
    accept, failures, answers = asyncio.SelectorEventLoop.sock_accept, [], []

    async def fail_once(loop, listener):
        if not failures:
            failures.append(OSError(errno.EINVAL, "The specified network name is no longer available"))
            raise failures[0]
        return await accept(loop, listener)

    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": 204})
        await send({"type": "http.response.body"})

    def visit(_):
        answers.append(httpx.get(urls[0], timeout=PATIENCE, trust_env=False).status_code)

    monkeypatch.setattr(asyncio.SelectorEventLoop, "sock_accept", fail_once)
    urls, scheduler = [], SimpleNamespace(run=visit, close=lambda: None)
    run_server(scheduler, app, "127.0.0.1", 0, urls.append, print)
    assert (len(failures), answers) == (1, [204])


def test_the_line_is_read_during_a_slow_command(serve_after, tmp_path):
    server = serve_after("""
        import pathlib, time
        from evolarium.errors import InputError
        from evolarium.viewer.protocol import messages

        def compile_slowly(*_):
            pathlib.Path("begun").touch()
            while not pathlib.Path("done").exists():
                time.sleep(0.01)
            raise InputError("Compiled.")

        messages.Pause.apply = compile_slowly
    """)
    with server.client() as client:
        client.send("pause")
        wait_for((tmp_path / "begun").exists)
        for number in range(5):
            client.send("ready", frame=number)
            client.send("look", number=number)
            assert client.socket.ping().wait(PATIENCE)
        (tmp_path / "done").touch()
        assert client.refusal() == "Compiled."
        assert "No world is open" in client.do("step")


@needs_ipv6
def test_every_ipv6_address_takes_in_ipv4_too(tmp_path):
    with viewer(tmp_path, "--host", "::") as server:
        for host in ("127.0.0.1", "127.0.0.2", "[::1]"):
            url = server.url.replace("localhost", host)
            assert httpx.get(url, timeout=PATIENCE, trust_env=False).status_code == 200


class SharingSocket(socket.socket):
    """As on Windows and macOS, only the very same address and port are refused."""

    taken = None

    def bind(self, address):
        if address == self.taken:
            raise OSError(errno.EADDRINUSE, os.strerror(errno.EADDRINUSE))
        super().bind(("::1" if self.family == socket.AF_INET6 else "127.0.0.1", 0))


@pytest.mark.parametrize(
    ("taken", "host"),
    [
        ("127.0.0.1", "0.0.0.0"),
        ("0.0.0.0", "127.0.0.1"),
        pytest.param("::1", "0.0.0.0", marks=needs_ipv6),
        pytest.param("127.0.0.1", "::", marks=needs_ipv6),
    ],
)
def test_a_port_that_the_system_would_share_is_in_use(monkeypatch, taken, host):
    monkeypatch.setattr(socket, "socket", SharingSocket)
    monkeypatch.setattr(SharingSocket, "taken", (taken, 9001))
    with pytest.raises(EvolariumError, match="Port 9001 is in use"):
        listening.listen(host, 9001)


def test_a_closing_console_waits_while_the_runs_are_saved(serve_after, tmp_path):
    server = serve_after("""
        import os, pathlib, threading, time
        from evolarium import interrupts

        def close_console():
            while not pathlib.Path("close").exists():
                time.sleep(0.01)
            interrupts._on_console_event(2)
            os._exit(1)  # As Windows does.

        threading.Thread(target=close_console, daemon=True).start()
    """)
    with server.client() as client:
        client.do("open", world="fishtank", start="anew", seed=1, paused=True)
        client.go_to(30)
        (tmp_path / "close").touch()
        assert server.process.wait(PATIENCE) == 130
    assert (tmp_path / "evolarium-runs/fishtank-1/checkpoints/30.evo").is_file()


def test_ctrl_c_on_windows_is_left_to_python():
    assert [interrupts._on_console_event(event) for event in (0, 1)] == [False, False]
