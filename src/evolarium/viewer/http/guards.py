"""Keeps other sites and other machines out. Neither Starlette nor uvicorn does that for a WebSocket."""

import ipaddress
import secrets
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = frozenset({"127.0.0.1", "localhost", "::1"})
EVERY_ADDRESS = frozenset({"0.0.0.0", "::"})

_HEADERS = {
    # Plotly writes style elements of its own.
    "content-security-policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; frame-ancestors 'none'; base-uri 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


def is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


async def refuse(reason: str, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": 1008})
    else:
        await PlainTextResponse(reason, 403)(scope, receive, send)


class Guard:
    """ASGI middleware that checks Host, Origin and, if there is one, the token.

    The token comes once in the URL, and from then on in a cookie.
    """

    def __init__(
        self,
        app: ASGIApp,
        host: str,
        token: str | None,
        is_page: Callable[[str], bool] = "/".__eq__,
        address: str | None = None,
    ) -> None:
        """`is_page` says which paths another site may link to. `address` is a name's or a proxy's."""
        public = urlsplit(address or "")
        self._public_name = public.hostname
        self._public_origins = [f"{public.scheme}://{public.netloc}"] if address else []
        self._app, self._host, self._token, self._is_page = app, host.lower(), token, is_page

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        # Cookies ignore ports, so two viewers on one machine need two names.
        cookie = f"evolarium-{scope['server'][1]}"
        if reason := self._refusal(connection, cookie):
            await refuse(reason, scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if self._token and "token" in connection.query_params:
                    headers.append("set-cookie", f"{cookie}={self._token}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        await self._app(scope, receive, send_with_headers)

    def _refusal(self, connection: HTTPConnection, cookie: str) -> str | None:
        headers = connection.headers
        host = headers.get("host", "").lower()
        if not self._is_own(host):
            return "This viewer answers only at the address that it printed."
        # A browser always names the origin of a WebSocket or a POST. Other programs need not.
        origins = [f"http://{host}", f"https://{host}", *self._public_origins]
        if headers.get("origin", origins[0]).lower() not in origins:
            return "Pages of other sites may not use this viewer."
        is_link = connection.scope.get("method") == "GET" and self._is_page(connection.scope["path"])
        if headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link:
            return "Pages of other sites may not use this viewer."
        if self._token:
            given = connection.query_params.get("token") or connection.cookies.get(cookie, "")
            if not is_same(given, self._token):
                return "This viewer needs its token. Open the whole address that it printed."
        return None

    def _is_own(self, host: str) -> bool:
        """The port is left out, so that a tunnel may use another."""
        name, _, port = host.rpartition(":")
        name = (name if port.isdigit() else host).removeprefix("[").removesuffix("]")
        if name == self._public_name:
            return True
        if self._host in EVERY_ADDRESS:
            machine = socket.gethostname().lower()
            return name in ("localhost", machine, f"{machine}.local") or _is_address(name)
        return name in LOOPBACK if self._host in LOOPBACK else name == self._host


def _is_address(name: str) -> bool:
    """Only a name can be pointed at this machine by a stranger's DNS."""
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
