"""Starts a classroom."""

import ssl
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from evolarium.classroom.addresses import checked_address, pupils_addresses
from evolarium.classroom.classroom import Classroom, claim
from evolarium.classroom.gateway import Gateway, is_page
from evolarium.errors import InputError
from evolarium.plugins.registry import usable_worlds
from evolarium.runs.layout import RUNS
from evolarium.viewer.hosting.scheduler import Scheduler
from evolarium.viewer.http.guards import LOOPBACK, Guard
from evolarium.viewer.http.server import open_in_browser, plain_host, run_server

_SWITCH_SECONDS = 0.001
"""The server's thread gives up the interpreter at every write to a socket, and waits this long for it."""


def serve_classroom(
    folder: Path,
    *,
    host: str,
    port: int | None,
    places: int,
    tls: ssl.SSLContext | None = None,
    address: str | None = None,
    open_browser: bool,
    say: Callable[[str], object],
) -> None:
    """Serve until Ctrl-C or SIGTERM, save everyone's runs, and raise `KeyboardInterrupt`.

    `address` is what pupils open, where that is a name or a reverse proxy.
    """
    host, public = plain_host(host), None if address is None else checked_address(address)
    if tls and public and not public.startswith("https"):
        raise InputError("With --certificate, --address must begin with https://.")
    lock, scheduler = claim(folder), Scheduler(reloads=False)
    try:
        classroom = Classroom(folder.absolute(), RUNS, places, scheduler, say)

        def begin(url: str) -> None:
            classroom.addresses = partial(pupils_addresses, host, url, public, classroom.roster.code)
            classroom.is_private = host in LOOPBACK and not public
            # A certificate is for the public name, and a browser would refuse it under any other.
            start = public if tls and public else url
            teachers = f"{start}teacher/?token={classroom.roster.teacher_token}"
            print(f"Teacher: {teachers}\nPupils: {classroom.addresses()[0]}", flush=True)
            say(_advice(classroom, url, public))
            say(f"The class is kept in {folder}. Ctrl-C saves and stops.")
            scheduler.precompiler.begin(usable_worlds(), with_arenas=True)
            if open_browser:
                open_in_browser(teachers)

        def warn(text: str) -> None:
            (scheduler.room_at_work() or classroom.teachers_room).tabs.notify(text, is_error=True)

        sys.setswitchinterval(_SWITCH_SECONDS)
        gateway = Gateway(classroom, is_behind_proxy=bool(public) and not tls)
        try:
            run_server(scheduler, Guard(gateway, host, None, is_page, public), host, port, begin, warn, tls)
        finally:
            classroom.close()
    finally:
        lock.release()


def _advice(classroom: Classroom, url: str, public: str | None) -> str:
    if classroom.is_private:
        return "Only this computer can connect. To let the pupils' devices in, add --host 0.0.0.0."
    if public:
        return f"{public} must lead to this server, which listens at {url}."
    others = "".join(f" If that address does not work, try {other}." for other in classroom.addresses()[1:])
    return (
        f"Pupils must be on this computer's network, and its firewall must let port {urlsplit(url).port} in."
        f"{others}{'' if url.startswith('https') else ' The connection is not encrypted.'}"
    )
