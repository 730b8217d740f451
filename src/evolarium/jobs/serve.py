"""A local worker: takes tasks on standard input, answers on standard output, and ends when its input does."""

import os
import pickle
import queue
import sys
import threading
from typing import BinaryIO


def _listen(requests: BinaryIO, tasks: "queue.SimpleQueue[tuple[bytes, bytes]]") -> None:
    function = b""
    try:
        while True:
            new_function, task = pickle.load(requests)
            function = new_function or function
            tasks.put((function, task))
    finally:
        os._exit(0)  # The client has gone, perhaps killed, and nobody wants the task in hand.


def serve() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A world that prints or asks for input must not disturb the exchange.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    sys.path[:] = pickle.load(requests)
    tasks: queue.SimpleQueue[tuple[bytes, bytes]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()

    from evolarium.startup import hasten_start

    hasten_start()
    from evolarium.jobs.serialisation import perform
    from evolarium.plugins.user_errors import describe

    while True:
        try:
            answer = perform(*tasks.get())
        except Exception as error:
            answer = pickle.dumps((None, describe(error)))
        try:
            pickle.dump(answer, answers)
            answers.flush()
        except OSError:
            os._exit(0)


if __name__ == "__main__":
    serve()
