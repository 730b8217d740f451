"""What the Python of a published page asks of `static/published/worker/`."""

from typing import Protocol


class Bridge(Protocol):
    def send(self, message: str | bytes) -> None:
        """Topics or a frame, for the tab."""

    def respond(self, number: int, status: int, media_type: str, body: bytes) -> None: ...

    def wake(self) -> None:
        """Have `Host.turn` called soon."""

    def start_job(self, number: int, parcel: bytes, may_wait: bool) -> None:
        """Have another Worker call `perform`. The `Copy`s of runs go along. One that `may_wait` goes last."""

    def cancel_job(self, number: int, even_if_begun: bool) -> None: ...

    def link(self, source: str, target: str) -> None:
        """Copy a file without reading it."""
