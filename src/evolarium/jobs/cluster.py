"""Workers of an existing Dask cluster."""

import logging
import pickle
import time
import uuid
import warnings
from typing import Any

from evolarium.errors import EvolariumError, InputError, missing_extra
from evolarium.jobs.local import Reply, death_notice
from evolarium.jobs.serialisation import perform

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2


class _Order:
    """Is carried out by unpickling, so that the scheduler sees only bytes and needs no Evolarium."""

    def __init__(self, function: bytes, task: bytes) -> None:
        self._arguments = function, task

    def __reduce__(self) -> tuple[Any, ...]:
        return perform, self._arguments


class DaskPool:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise missing_extra("A scheduler", "cluster") from None
        self._address = address
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (ValueError, TypeError):
            raise InputError(f"{address!r} is not a scheduler's address, such as tcp://HOST:8786.") from None
        except OSError:
            raise EvolariumError(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
            ) from None
        self._futures: set[Any] = set()
        self._threads, self._counted = 0, -float(_RECOUNT_SECONDS)
        if not self._count_threads():
            logging.getLogger("evolarium").warning("Waiting for a worker. Start one: dask worker %s", address)

    def _count_threads(self) -> int:
        if time.monotonic() - self._counted >= _RECOUNT_SECONDS:
            self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        return self._threads

    @property
    def size(self) -> int:
        """Follows the cluster as workers come and go."""
        try:
            return max(1, self._count_threads())
        except Exception as error:
            raise self._lost() from error

    def submit(self, function: bytes, task: bytes, reply: Reply) -> None:
        order = pickle.dumps(_Order(function, task))
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                future = self._client.submit(pickle.loads, order, key=f"evolarium-{uuid.uuid4().hex}")
        except Exception as error:
            raise self._lost() from error
        self._futures.add(future)
        future.add_done_callback(lambda done: reply(self._answer(done)))

    def _answer(self, future: Any) -> bytes | EvolariumError:
        from distributed import KilledWorker

        try:
            return future.result()  # type: ignore[no-any-return]
        except KilledWorker:
            return death_notice("the scheduler gave the task up")
        except EvolariumError as error:
            return error
        except BaseException as error:
            if future.status != "error":
                return self._lost()
            return EvolariumError(
                f"A Dask worker cannot load the work ({type(error).__name__}: {error}). "
                "Give every worker the same Python and Evolarium as here, and what the world imports."
            )
        finally:
            self._futures.discard(future)
            future.release()

    def _lost(self) -> EvolariumError:
        return EvolariumError(f"The connection to the scheduler at {self._address} has ended.")

    def close(self) -> None:
        self._client.close(timeout=_CONNECT_SECONDS)
