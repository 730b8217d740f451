"""A process that compiles the kernels on its standard input into the cache, or ends when that input does."""

import gc
import os
import pickle
import sys
import threading
from typing import BinaryIO


def _end_with(requests: BinaryIO) -> None:
    requests.read()
    os._exit(0)  # Its parent has gone, perhaps killed.


def assist() -> None:
    gc.disable()  # It lives for a few seconds.
    # On Windows, loading a library can hang while a thread waits for the standard input itself.
    requests = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.path[:], jobs = pickle.load(requests)
    threading.Thread(target=_end_with, args=(requests,), daemon=True).start()

    from evolarium.compiler.numba_backend.sharing import compile_unclaimed

    compile_unclaimed(pickle.loads(jobs))


if __name__ == "__main__":
    try:
        assist()
    finally:
        os._exit(0)  # Its parent meets any error for itself.
