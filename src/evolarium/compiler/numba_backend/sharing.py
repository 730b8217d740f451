"""Shares a list of kernels among processes. The cache's locks deal them out, and it passes on the results."""

import atexit
import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evolarium.compiler.interface import Wanted
from evolarium.compiler.numba_backend.calls import whole_signature

_WORTH_AN_ASSISTANT = 6
"""Kernels. Any fewer are compiled by the time that it has started."""
_assistant_is_busy = threading.Lock()


def compile_ahead(wanted: Iterable[Wanted]) -> None:
    jobs = [(kernel, signature) for kernel, signature in _missing(wanted) if _is_our_own(kernel)]
    if len(jobs) >= _WORTH_AN_ASSISTANT and _assistant_is_busy.acquire(blocking=False):
        # From the other end, since neighbours share helpers, which each process has to compile for itself.
        request = pickle.dumps((sys.path, pickle.dumps(jobs[::-1])))
        threading.Thread(target=_employ_assistant, args=(request,), name="assistant", daemon=True).start()


def compile_all(wanted: Iterable[Wanted]) -> None:
    # First those that an assistant leaves to us.
    compile_unclaimed(sorted(_missing(wanted), key=lambda job: _is_our_own(job[0])))


def compile_unclaimed(jobs: Iterable[tuple[Any, Any]]) -> None:
    for kernel, signature in jobs:
        if kernel._cache.is_unclaimed(signature):
            kernel.compile(signature)


def _missing(wanted: Iterable[Wanted]) -> list[tuple[Any, Any]]:
    jobs = dict.fromkeys((one.kernel, whole_signature(one.argument_types, one.takes_rows)) for one in wanted)
    return [
        (kernel, signature)
        for kernel, signature in jobs
        if signature not in kernel.overloads and kernel._cache.is_unclaimed(signature)
    ]


def _is_our_own(kernel: Any) -> bool:
    """And known by its name. To find anybody else's, another process would have to run their script."""
    home = kernel.__module__ or ""
    return home.startswith("evolarium.") and getattr(sys.modules[home], kernel.__qualname__, None) is kernel


def _employ_assistant(request: bytes) -> None:
    """Whatever goes wrong with it, this process compiles what is still missing."""
    try:
        with contextlib.suppress(OSError), _start_assistant() as process:
            atexit.register(_dismiss, process)
            assert process.stdin
            process.stdin.write(request)
            process.stdin.flush()
            process.wait()
    finally:
        atexit.unregister(_dismiss)
        _assistant_is_busy.release()


def _start_assistant() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("assistant.py"))],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        # It goes on after Ctrl-C, since a run finishes its tick before it stops.
        process_group=0,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _dismiss(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
