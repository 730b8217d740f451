"""Workers as child processes.

`multiprocessing` would run a script's top level again in each child, lose every task in flight when one
child dies, and leave the children behind when the client is killed. `loky` 3.7 mends only the first.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from evolarium.errors import EvolariumError

Reply = Callable[[bytes | EvolariumError], None]
"""Takes a task's answer, or the error that ends the whole job."""

_ATTEMPTS = 3
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Offer(NamedTuple):
    """A task for whoever is free first."""

    task: Any
    parcel: bytes
    reply: Reply


class WorkerDiedError(EvolariumError):
    """A task took its worker down each time that it was tried."""


def death_notice(detail: str) -> bytes:
    """The answer for a task that no worker survives."""
    message = (
        f"The worker died each time ({detail}). It may have run out of memory, or a kernel may have "
        "left its arrays: NUMBA_BOUNDSCHECK=1 finds that."
    )
    return pickle.dumps((None, WorkerDiedError(message)))


def taken_from(offers: deque[Offer]) -> Iterator[Offer]:
    """Those that no other thread takes first."""
    with contextlib.suppress(IndexError):
        while True:
            yield offers.popleft()


class _Child:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("serve.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            # Ctrl-C is for the client alone, which then ends its workers. A new session would do that
            # too, but Linux gives each session an equal share of the CPU, however low its priority.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._function: bytes | None = None
        with contextlib.suppress(OSError):  # One that has died already is found out by `ask`.
            self._send(sys.path)

    def _send(self, message: object) -> None:
        pickle.dump(message, self._requests)
        self._requests.flush()

    def ask(self, function: bytes, task: bytes) -> bytes:
        """A function can be megabytes long, so None stands for the last one again."""
        self._send((None if function == self._function else function, task))
        self._function = function
        return pickle.load(self._answers)  # type: ignore[no-any-return]

    def kill(self) -> int:
        self._process.kill()
        return self._process.wait()

    def release(self) -> None:
        for pipe in (self._requests, self._answers):
            with contextlib.suppress(OSError):
                pipe.close()


_started_ahead: list[_Child] = []


@contextlib.contextmanager
def one_started_ahead() -> Iterator[None]:
    """A worker loads its libraries while the caller loads its own. The first pool to need one takes it."""
    _started_ahead.append(_Child())
    try:
        yield
    finally:
        while _started_ahead:
            unused = _started_ahead.pop()
            unused.kill()
            unused.release()


class LocalPool:
    """Up to `size` processes, each started when a task first needs it."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="worker")
        self._idle: queue.SimpleQueue[_Child] = queue.SimpleQueue()
        self._children: set[_Child] = set()
        self._lock = threading.Lock()
        self._is_closed = False

    def submit(self, function: bytes, task: bytes, reply: Reply) -> None:
        self._in_a_thread(partial(self._do, function, task, reply))

    def share(self, function: bytes, offers: deque[Offer]) -> None:
        """Workers take offers in order, as the caller may too. One that is still starting takes none."""

        def work() -> None:
            self._do(function, b"", lambda _: None)  # It only loads the function.
            for offer in taken_from(offers):
                self._do(function, offer.parcel, offer.reply)

        for _ in range(min(self.size, len(offers))):
            self._in_a_thread(work)

    def _in_a_thread(self, work: Callable[[], None]) -> None:
        with self._lock:
            self._require_open()
            self._threads.submit(work)

    def _do(self, function: bytes, task: bytes, reply: Reply) -> None:
        try:
            reply(self._answer(function, task))
        except (EvolariumError, OSError) as error:
            reply(EvolariumError(f"The workers cannot go on: {error}"))

    def _answer(self, function: bytes, task: bytes) -> bytes:
        for _ in range(_ATTEMPTS):
            child = self._free_child()
            try:
                answer = child.ask(function, task)
            except (OSError, EOFError, pickle.UnpicklingError):
                status = child.kill()
                child.release()
                with self._lock:
                    self._require_open()
                    self._children.discard(child)
            else:
                self._idle.put(child)
                return answer
        return death_notice(f"exit status {status}")

    def _free_child(self) -> _Child:
        with self._lock:
            self._require_open()
            if not self._idle.empty():
                return self._idle.get()
            child = _started_ahead.pop() if _started_ahead else _Child()
            self._children.add(child)
            return child

    def _require_open(self) -> None:
        if self._is_closed:
            raise EvolariumError("They were stopped.")

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            children = list(self._children)
        for child in children:
            child.kill()
        self._threads.shutdown()
        for child in children:
            child.release()
