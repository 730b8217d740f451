"""The addresses at which pupils reach the class."""

import ipaddress
import socket
from urllib.parse import urlsplit

import psutil

from evolarium.errors import InputError, shorten
from evolarium.viewer.http.guards import EVERY_ADDRESS

_USUAL_PORTS = {"http": 80, "https": 443}


def checked_address(given: str) -> str:
    """A public address as a browser writes it, with a slash at the end."""
    refusal = InputError(
        f"--address needs a whole address, such as https://biology.school.example/, not {shorten(given)}."
    )
    try:
        parts = urlsplit(given.strip())
        name, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise refusal from None
    if parts.scheme not in _USUAL_PORTS or not name or parts.username or parts.query or parts.fragment:
        raise refusal
    name = f"[{name}]" if ":" in name else name
    ending = "" if port in (None, _USUAL_PORTS[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{name}{ending}{parts.path.rstrip('/')}/"


def pupils_addresses(host: str, own_url: str, public: str | None, code: str) -> list[str]:
    """The likeliest first. They are looked up each time, since a laptop's can change in mid-lesson."""
    if public or host not in EVERY_ADDRESS:
        return [(public or own_url) + code]
    own = urlsplit(own_url)
    return [f"{own.scheme}://{name}:{own.port}/{code}" for name in network_addresses() or ["localhost"]]


def network_addresses() -> list[str]:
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
