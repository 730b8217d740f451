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
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from evolarium.errors import EvolariumError

Reply = Callable[[bytes | EvolariumError], None]
"""Takes a task's answer, or the error that ends the whole job."""

_ATTEMPTS = 3
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class WorkerDiedError(EvolariumError):
    """A task took its worker down each time that it was tried."""


def death_notice(detail: str) -> bytes:
    """The answer for a task that no worker survives."""
    message = (
        f"The worker died each time ({detail}). It may have run out of memory, or a kernel may have "
        "left its arrays: NUMBA_BOUNDSCHECK=1 finds that."
    )
    return pickle.dumps((None, WorkerDiedError(message)))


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
        pickle.dump(sys.path, self._requests)

    def ask(self, function: bytes, task: bytes) -> bytes:
        pickle.dump((function, task), self._requests)
        self._requests.flush()
        return pickle.load(self._answers)  # type: ignore[no-any-return]

    def kill(self) -> int:
        self._process.kill()
        return self._process.wait()

    def release(self) -> None:
        for pipe in (self._requests, self._answers):
            with contextlib.suppress(OSError):
                pipe.close()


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
        def work() -> None:
            try:
                reply(self._answer(function, task))
            except (EvolariumError, OSError) as error:
                reply(EvolariumError(f"The workers cannot go on: {error}"))

        with self._lock:
            self._require_open()
            self._threads.submit(work)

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
            child = _Child()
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
