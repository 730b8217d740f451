"""Starts the viewer: the web server on a thread of its own, and the laboratory on this one."""

import errno
import logging
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn

from evolarium.errors import EvolariumError, InputError, shorten
from evolarium.viewer.guards import EVERY_ADDRESS, LOOPBACK, Guard
from evolarium.viewer.laboratory import Laboratory, Opener
from evolarium.viewer.routes import make_app

USUAL_PORT = 8642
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
    """Serve until Ctrl-C or SIGTERM, save, and raise `KeyboardInterrupt`."""
    laboratory = Laboratory(threads, say)
    host = host.strip().lower().removeprefix("[").removesuffix("]")
    token = None if host in LOOPBACK else secrets.token_urlsafe(24)
    with _listen(host, port) as listener, _warnings_shown(laboratory):
        config = uvicorn.Config(
            Guard(make_app(laboratory), host, token),
            log_level="error",
            lifespan="off",
            proxy_headers=False,
            ws="websockets-sansio",
            ws_max_size=_MAX_FRAME_BYTES,
            ws_per_message_deflate=False,  # Deflating a crowded frame takes longer than drawing it.
            timeout_graceful_shutdown=2,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="server", daemon=True)
        thread.start()
        try:
            url = _url(host, listener.getsockname()[1], token)
            print(url, flush=True)
            if host in EVERY_ADDRESS:
                say("On another machine, put this one's address in place of localhost.")
            say("The viewer is open at that address. Ctrl-C saves and stops.")
            if open_browser:
                threading.Thread(target=webbrowser.open, args=(url,), name="browser", daemon=True).start()
            laboratory.run(first)
        finally:
            server.should_exit = True
            laboratory.refuse_jobs_until(lambda: not thread.is_alive())


def _listen(host: str, port: int | None) -> socket.socket:
    """With no `port`, the usual one if it is free, so that an open tab finds a restarted viewer."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host:
        raise InputError("--host needs a name or an address of this machine, such as 127.0.0.1.")
    try:
        listener = socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code not in (errno.EADDRINUSE, errno.EACCES):
            raise InputError(f"--host {shorten(host)} is not a name or an address of this machine.") from None
        if port is None:
            return _listen(host, 0)
        trouble = "is in use" if code == errno.EADDRINUSE else "is not open to this user"
        raise EvolariumError(
            f"Port {port} {trouble}. Choose another with --port; 0 takes a free one."
        ) from None
    # Connections inherit this. Without it, a short message can wait 40 ms behind the one before.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(host: str, port: int, token: str | None) -> str:
    name = "localhost" if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}/" + (f"?token={token}" if token else "")


@contextmanager
def _warnings_shown(laboratory: Laboratory) -> Iterator[None]:
    """What the terminal is warned of, the page is told too."""

    class Notices(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            laboratory.notify(record.getMessage(), is_error=True)

    handler = Notices(logging.WARNING)
    logging.getLogger("evolarium").addHandler(handler)
    try:
        yield
    finally:
        logging.getLogger("evolarium").removeHandler(handler)
