"""Starts the viewer: the web server on a thread of its own, and the scheduler on this one."""

import secrets
import ssl
import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import uvicorn
from starlette.types import ASGIApp

from evolarium.interrupts import deferred_interrupts
from evolarium.runs.layout import RUNS
from evolarium.viewer.hosting.background import ProcessBackground
from evolarium.viewer.hosting.disk import DiskStore
from evolarium.viewer.hosting.scheduler import Scheduler
from evolarium.viewer.http.app import in_room, make_app
from evolarium.viewer.http.guards import EVERY_ADDRESS, LOOPBACK, Guard
from evolarium.viewer.http.listening import Server, listen
from evolarium.viewer.room.notices import show_warnings
from evolarium.viewer.room.quota import UNLIMITED
from evolarium.viewer.room.room import Opener, Room

_MAX_FRAME_BYTES = 2**20
"""A longer WebSocket message closes the connection unread."""


def serve(
    first: Opener | None,
    *,
    host: str,
    port: int | None,
    threads: int | None,
    open_browser: bool,
    say: Callable[[str], object],
) -> None:
    """Serve one room until Ctrl-C or SIGTERM, save, and raise `KeyboardInterrupt`.

    Failing to open the `first` run is an error. Later failures are told to the page.
    """
    host = plain_host(host)
    token = None if host in LOOPBACK else secrets.token_urlsafe(24)
    scheduler = Scheduler(reloads=True)
    room = Room(DiskStore(RUNS), ProcessBackground(scheduler.workers, UNLIMITED), threads, say)
    scheduler.add_room(room)

    def begin(url: str) -> None:
        url += f"?token={token}" if token else ""
        if first:
            room.open(first)
        print(url, flush=True)
        if host in EVERY_ADDRESS:
            say("On another machine, put this one's address in place of localhost.")
        say("The viewer is open at that address. Ctrl-C saves and stops.")
        if open_browser:
            open_in_browser(url)

    app = Guard(in_room(make_app(scheduler), room), host, token)
    run_server(scheduler, app, host, port, begin, warn=partial(room.tabs.notify, is_error=True))


def plain_host(host: str) -> str:
    return host.strip().lower().removeprefix("[").removesuffix("]")


def open_in_browser(url: str) -> None:
    threading.Thread(target=webbrowser.open, args=(url,), name="browser", daemon=True).start()


def run_server(
    scheduler: Scheduler,
    app: ASGIApp,
    host: str,
    port: int | None,
    begin: Callable[[str], object],
    warn: Callable[[str], object],
    tls: ssl.SSLContext | None = None,
) -> None:
    """All that belongs to the process: the socket, signals and logging. `begin` is given the address."""
    config = uvicorn.Config(
        app,
        log_level="error",
        lifespan="off",
        proxy_headers=False,
        ws="websockets-sansio",
        ws_max_size=_MAX_FRAME_BYTES,
        ws_per_message_deflate=False,  # Deflating a crowded frame takes longer than drawing it.
        timeout_graceful_shutdown=2,
    )
    with listen(host, port) as listener, ExitStack() as afterwards:
        afterwards.callback(show_warnings(warn))
        server = Server(config, listener, tls)
        thread = threading.Thread(target=server.serve_until_told, name="server", daemon=True)
        try:
            begin(_url("https" if tls else "http", host, listener.getsockname()[1]))
            thread.start()
            with deferred_interrupts() as interruption:
                scheduler.run(lambda: interruption.requested)
        finally:
            try:
                scheduler.close()
            finally:
                server.should_exit = True
                if thread.is_alive():
                    thread.join()


def _url(scheme: str, host: str, port: int) -> str:
    name = "localhost" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    return f"{scheme}://{name}:{port}/"
