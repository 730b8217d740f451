"""Starts a classroom."""

import ipaddress
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from evolarium.classroom.classroom import Classroom, claim
from evolarium.classroom.door import Door, is_page
from evolarium.plugins.registry import usable_worlds
from evolarium.runs.layout import RUNS
from evolarium.viewer.guards import EVERY_ADDRESS, LOOPBACK, Guard
from evolarium.viewer.laboratory import Laboratory
from evolarium.viewer.server import open_in_browser, plain_host, run_server

_SWITCH_SECONDS = 0.001
"""The server's thread gives up the interpreter at every write to a socket, and waits this long for it."""


def serve_classroom(
    folder: Path,
    *,
    host: str,
    port: int | None,
    places: int,
    open_browser: bool,
    say: Callable[[str], object],
) -> None:
    """Serve until Ctrl-C or SIGTERM, save everyone's runs, and raise `KeyboardInterrupt`."""
    host = plain_host(host)
    lock, laboratory = claim(folder), Laboratory(reloads=False)
    try:
        classroom = Classroom(folder.absolute(), RUNS, places, laboratory, say)

        def begin(url: str) -> None:
            number = urlsplit(url).port
            others = [f"http://{address}:{number}/" for address in own_addresses()] * (host in EVERY_ADDRESS)
            classroom.addresses = [start + classroom.roster.code for start in others or [url]]
            classroom.is_private = host in LOOPBACK
            teachers = f"{url}teacher/?token={classroom.roster.teacher_token}"
            print(f"Teacher: {teachers}\nPupils: {classroom.addresses[0]}", flush=True)
            say(_advice(classroom, number))
            say(f"The class is kept in {folder}. Ctrl-C saves and stops.")
            laboratory.precompiler.begin(usable_worlds())
            if open_browser:
                open_in_browser(teachers)

        def warn(text: str) -> None:
            (laboratory.room_at_work() or classroom.teachers_room).notify(text, is_error=True)

        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            run_server(laboratory, Guard(Door(classroom), host, None, is_page), host, port, begin, say, warn)
        finally:
            classroom.lesson.close()
    finally:
        lock.release()


def _advice(classroom: Classroom, port: int | None) -> str:
    if classroom.is_private:
        return "Only this computer can connect. To let the pupils' devices in, add --host 0.0.0.0."
    others = "".join(f" If that address does not work, try {address}." for address in classroom.addresses[1:])
    return (
        f"Pupils must be on this computer's network, and its firewall must let port {port} in.{others} "
        "The connection is not encrypted."
    )


def own_addresses() -> list[str]:
    """This computer's IPv4 addresses on its networks. Those that are usually a container's come last."""
    states = psutil.net_if_stats()
    found = [
        ipaddress.ip_address(one.address)
        for name, addresses in psutil.net_if_addrs().items()
        for one in addresses
        if one.family == socket.AF_INET and name in states and states[name].isup
    ]
    reachable = [str(address) for address in found if not address.is_loopback and not address.is_link_local]
    return sorted(reachable, key=lambda address: address.startswith(("172.", "192.168.56.")))
