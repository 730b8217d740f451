"""Pupils who ask for their place back, from another device or at the laptop's new address.

A cookie belongs to one browser and one host, so only the teacher can tell that it is the same pupil.
"""

import secrets
import time
from dataclasses import dataclass, field

from evolarium.classroom.roster import new_token
from evolarium.errors import InputError
from evolarium.viewer.http.guards import is_same

_MOST_FOR_A_PLACE = 4
_PATIENCE_SECONDS = 300
"""A request whose page has not looked in for so long is forgotten."""


@dataclass
class PlaceRequest:
    pupil: int
    number: int
    """Shown on the pupil's screen and on the board, so that two who give one nickname can be told apart."""
    ticket: str = field(default_factory=new_token)
    """Known only to the page that asked."""
    is_granted: bool = False
    seen_at: float = field(default_factory=time.monotonic)


class PlaceRequests:
    """Its methods belong to the server's thread."""

    def __init__(self) -> None:
        self._requests: list[PlaceRequest] = []

    def waiting(self) -> list[PlaceRequest]:
        now = time.monotonic()
        self._requests = [one for one in self._requests if now - one.seen_at < _PATIENCE_SECONDS]
        return [one for one in self._requests if not one.is_granted]

    def add(self, pupil: int) -> PlaceRequest:
        if sum(one.pupil == pupil for one in self.waiting()) >= _MOST_FOR_A_PLACE:
            raise InputError("Several devices have asked for that place already. Please ask your teacher.")
        free = set(range(100, 1000)) - {one.number for one in self._requests}
        self._requests.append(request := PlaceRequest(pupil, secrets.choice(list(free))))
        return request

    def look_in(self, ticket: str) -> PlaceRequest | None:
        """None once it has been turned down. One that is granted is given out once."""
        request = next((one for one in self._requests if is_same(ticket, one.ticket)), None)
        if request:
            request.seen_at = time.monotonic()
            if request.is_granted:
                self._requests.remove(request)
        return request

    def answer(self, number: int, *, is_granted: bool) -> None:
        """Granting one turns down the others for that place."""
        if request := next((one for one in self.waiting() if one.number == number), None):
            self._requests.remove(request)
            if is_granted:
                request.is_granted, request.seen_at = True, time.monotonic()
                self.forget(request.pupil)
                self._requests.append(request)

    def forget(self, pupil: int) -> None:
        self._requests = [one for one in self._requests if one.pupil != pupil]
