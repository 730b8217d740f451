"""The server's socket: taking a port, and accepting connections whatever becomes of any one of them."""

import asyncio
import contextlib
import errno
import math
import os
import socket
import ssl
import sys
from pathlib import Path
from typing import Any

import uvicorn

from evolarium.errors import EvolariumError, InputError, shorten
from evolarium.viewer.http.guards import EVERY_ADDRESS, LOOPBACK

USUAL_PORT = 8642
_WANTED_OPEN_FILES = 10_240
"""The most that every macOS grants."""
_BACKLOG = 2048
_RETRY_SECONDS = 0.02


def listen(host: str, port: int | None) -> socket.socket:
    """With no `port`, the usual one if it is free, so that an open tab finds a restarted viewer."""
    if not host:
        raise InputError("--host needs a name or an address of this machine, such as 127.0.0.1.")
    wanted = USUAL_PORT if port is None else port
    try:
        _require_unshared(host, wanted)
        listener = socket.create_server(
            (host, wanted),
            family=_family(host),
            backlog=_BACKLOG,
            dualstack_ipv6=host == "::" and socket.has_dualstack_ipv6(),
        )
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code not in (errno.EADDRINUSE, errno.EACCES):
            raise InputError(f"--host {shorten(host)} is not a name or an address of this machine.") from None
        if port is None:
            return listen(host, 0)
        trouble = "is in use" if code == errno.EADDRINUSE else "is not open to this user"
        raise EvolariumError(
            f"Port {port} {trouble}. Choose another with --port; 0 takes a free one."
        ) from None
    listener.setblocking(False)
    return listener


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def _require_unshared(host: str, port: int) -> None:
    """Windows and macOS let 0.0.0.0 and 127.0.0.1 share a port, and `localhost` then reaches the latter."""
    if host not in EVERY_ADDRESS | LOOPBACK:
        return
    for address in ("127.0.0.1", "::1", "0.0.0.0", "::"):
        try:
            with socket.socket(_family(address)) as probe:
                if os.name == "posix":  # Or the connections of a server that has just stopped would count.
                    probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((address, port))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:  # Any other means that there is no IPv6, or comes again.
                raise


def encryption(certificate: Path, key: Path | None) -> ssl.SSLContext:
    """For https. With no `key`, the certificate's file holds that too."""

    def refuse_password() -> str:
        raise InputError(f"{key or certificate} is locked with a password. Give the key without one.")

    for file in (certificate, key):
        if file and not file.is_file():
            raise InputError(f"There is no file {file}.")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(certificate, key, refuse_password)
    except ssl.SSLError:
        raise InputError(
            f"--certificate and --key need a certificate and its own key, both in PEM form. "
            f"{f'{certificate} and {key} are not' if key else f'{certificate} alone is not'} that."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot read the certificate or its key: {error.strerror}.") from None
    return context


def allow_open_files() -> float:
    """Raise the limit on open files, which is 256 on a Mac, as far as is allowed. Returns the limit."""
    if sys.platform == "win32":
        return math.inf
    import resource

    soft, hard = (
        math.inf if limit == resource.RLIM_INFINITY else limit
        for limit in resource.getrlimit(resource.RLIMIT_NOFILE)
    )
    raised = int(min(hard, _WANTED_OPEN_FILES))
    if raised <= soft:
        return soft
    resource.setrlimit(resource.RLIMIT_NOFILE, (raised, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    return raised


def _report_unless_dropped(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """On Windows, asyncio prints a traceback for each connection that drops."""
    if not isinstance(context.get("exception"), OSError):
        loop.default_exception_handler(context)


class Server(uvicorn.Server):
    """It accepts by itself: on Windows, asyncio stops listening once a connection drops as it is accepted.

    That is CPython's issue 93821. Its other event loop is no way out, for that takes only 512 sockets.
    """

    def __init__(self, config: uvicorn.Config, listener: socket.socket, tls: ssl.SSLContext | None) -> None:
        super().__init__(config)
        self._listener, self._tls = listener, tls
        # Each may have a file open too, and the runs need some. The rest wait their turn in the backlog.
        self._most_connections = 0.45 * allow_open_files()
        self._handshakes: set[asyncio.Task[None]] = set()

    def serve_until_told(self) -> None:
        self.run(sockets=[])

    async def main_loop(self) -> None:
        asyncio.get_running_loop().set_exception_handler(_report_unless_dropped)
        accepting = asyncio.create_task(self._accept())
        try:
            await super().main_loop()
        finally:
            accepting.cancel()

    async def _accept(self) -> None:
        while True:
            while len(self.server_state.connections) + len(self._handshakes) >= self._most_connections:
                await asyncio.sleep(_RETRY_SECONDS)
            try:
                connection, _ = await asyncio.get_running_loop().sock_accept(self._listener)
            except OSError:
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            handshake = asyncio.create_task(self._take(connection))
            self._handshakes.add(handshake)
            handshake.add_done_callback(self._handshakes.discard)

    async def _take(self, connection: socket.socket) -> None:
        with contextlib.ExitStack() as on_failure, contextlib.suppress(OSError):  # It has gone already.
            on_failure.callback(connection.close)
            # Without this, a short message can wait 40 ms behind the one before.
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            await asyncio.get_running_loop().connect_accepted_socket(
                self._protocol, connection, ssl=self._tls
            )
            on_failure.pop_all()

    def _protocol(self) -> asyncio.Protocol:
        protocol_class: Any = self.config.http_protocol_class
        protocol: asyncio.Protocol = protocol_class(self.config, self.server_state, self.lifespan.state)
        return protocol
