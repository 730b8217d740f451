"""Workers of an existing Dask cluster.

Dask waits for ever on a peer that accepts a connection and then says nothing. So its client runs on an event
loop of our own, where every wait can be given a limit.
"""

import asyncio
import concurrent.futures
import contextlib
import logging
import pickle
import threading
import uuid
import warnings
from collections.abc import Coroutine
from importlib.metadata import version
from typing import Any, TypeVar

from evolarium.errors import EvolariumError, InputError, missing_extra
from evolarium.jobs.local import Reply, death_notice
from evolarium.jobs.serialisation import perform

Value = TypeVar("Value")

_CONNECT_SECONDS = 10.0
_SILENT_SECONDS = 60.0
"""A busy scheduler gets this long to answer, with a warning on the way."""
_RECOUNT_SECONDS = _CLOSE_SECONDS = 2.0
_TLS_ADVICE = (
    "Dask reads the certificates from distributed.comm.tls in its configuration: "
    "set ca-file, client.cert and client.key there."
)
_THREAD_NAME = "dask"
_log = logging.getLogger("evolarium")


def _is_not_our_client(record: logging.LogRecord) -> bool:
    """Dask logs tracebacks of a lost connection, which we tell of in one line."""
    return record.threadName != _THREAD_NAME


def _note_stray_failure(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Calls that nobody awaits any more fail as a connection ends, and asyncio would print each traceback."""
    _log.debug(context["message"], exc_info=context.get("exception"))


class _Order:
    """Is carried out by unpickling, so that the scheduler sees only bytes and needs no Evolarium."""

    def __init__(self, function: bytes, task: bytes) -> None:
        self._arguments = function, task

    def __reduce__(self) -> tuple[Any, ...]:
        return perform, self._arguments


class DaskPool:
    def __init__(self, address: str) -> None:
        try:
            from distributed.comm.addressing import get_address_host_port
        except ImportError:
            raise missing_extra("A scheduler", "cluster") from None
        try:
            if not 0 < get_address_host_port(address)[1] < 2**16:
                raise ValueError
        except (ValueError, TypeError):
            raise InputError(f"{address!r} is not a scheduler's address, such as tcp://HOST:8786.") from None
        self._address, self._threads = address, -1
        self._client: Any = None
        self._failure: EvolariumError | None = None
        self._gate = asyncio.Lock()
        """Tasks pass it to be submitted. One that is being tried alone keeps it shut."""
        self._submitted: set[asyncio.Task[bytes | EvolariumError | None]] = set()
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(_note_stray_failure)
        self._thread = threading.Thread(target=self._loop.run_forever, name=_THREAD_NAME, daemon=True)
        for handler in logging.getLogger("distributed").handlers:
            handler.addFilter(_is_not_our_client)
        self._thread.start()
        try:
            self._wait_for(self._connect())
        except BaseException:
            self.close()
            raise
        self._start(self._watch())

    def _start(self, work: Coroutine[Any, Any, Value]) -> "concurrent.futures.Future[Value]":
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def _wait_for(self, work: Coroutine[Any, Any, None]) -> None:
        outcome = self._start(work)
        while concurrent.futures.wait([outcome], 0.2).not_done:  # On Windows, Ctrl-C ends no endless wait.
            pass
        outcome.result()

    async def _connect(self) -> None:
        import distributed

        address = self._address
        try:
            # Dask's own limit comes first, and tells of a port where nothing listens.
            async with asyncio.timeout(1.5 * _CONNECT_SECONDS):
                self._client = distributed.Client(
                    address, timeout=_CONNECT_SECONDS, set_as_default=False, asynchronous=True
                )
                await self._client
                self._count(await self._client.nthreads())
        except Exception as error:
            raise _refusal(address, error) from None

    def _count(self, threads: dict[str, int]) -> None:
        if self._threads and not threads:
            _log.warning("Waiting for a worker. Start one: dask worker %s", self._address)
        self._threads = sum(threads.values())

    async def _watch(self) -> None:
        """Follows the cluster as workers come and go, and notices when the scheduler stops answering."""
        silence = f"The scheduler at {self._address} has not answered for"
        try:
            while True:
                await asyncio.sleep(_RECOUNT_SECONDS)
                asked = asyncio.ensure_future(self._client.nthreads())
                await asyncio.wait([asked], timeout=_CONNECT_SECONDS)
                if not asked.done():
                    _log.warning(f"{silence} {_CONNECT_SECONDS:g} seconds. Still waiting.")
                self._count(await asyncio.wait_for(asked, _SILENT_SECONDS - _CONNECT_SECONDS))
        except TimeoutError:
            self._failure = EvolariumError(
                f"{silence} {_SILENT_SECONDS:g} seconds. Restart it, and give the same command again."
            )
        except Exception:
            self._failure = self._lost()

    @property
    def size(self) -> int:
        if self._failure:
            raise self._failure
        return max(1, self._threads)

    def submit(self, function: bytes, task: bytes, reply: Reply) -> None:
        async def work() -> None:
            reply(await self._answer(pickle.dumps(_Order(function, task))))

        self._start(work())

    async def _answer(self, order: bytes) -> bytes | EvolariumError:
        async with self._gate:
            attempt = asyncio.create_task(self._attempt(order))
            self._submitted.add(attempt)
            attempt.add_done_callback(self._submitted.discard)
        if (answer := await attempt) is not None:
            return answer
        # Dask blames every task that was assigned to a dead worker, even one that only waited there.
        async with self._gate:
            if self._submitted:
                await asyncio.wait(self._submitted)
            return await self._attempt(order) or death_notice("the scheduler gave the task up")

    async def _attempt(self, order: bytes) -> bytes | EvolariumError | None:
        """None if the scheduler has given the task up, since its workers died."""
        from distributed import KilledWorker

        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                future = self._client.submit(pickle.loads, order, key=f"evolarium-{uuid.uuid4().hex}")
        except Exception:
            return self._lost()
        try:
            return await future  # type: ignore[no-any-return]
        except KilledWorker:
            return None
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
            future.release()

    def _lost(self) -> EvolariumError:
        return EvolariumError(f"The connection to the scheduler at {self._address} has ended.")

    def close(self) -> None:
        self._wait_for(self._disconnect())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _disconnect(self) -> None:
        if self._client is not None:
            with contextlib.suppress(Exception):
                await self._client.close(timeout=_CLOSE_SECONDS)
        if left := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in left:
                task.cancel()
            await asyncio.wait(left, timeout=_CLOSE_SECONDS)


def _refusal(address: str, error: Exception) -> EvolariumError:
    """Why there is no connection."""
    import ssl

    from distributed.comm.core import CommClosedError, FatalCommClosedError

    is_secure = address.startswith(("tls:", "wss:"))
    if is_secure and isinstance(error, TypeError) and "ssl_context" in str(error):
        return InputError(f"{address} needs TLS certificates, and none are set. {_TLS_ADVICE}")
    if isinstance(error, FileNotFoundError | PermissionError | ssl.SSLError | FatalCommClosedError):
        return InputError(f"The TLS certificates do not work with {address} ({error}). {_TLS_ADVICE}")
    if isinstance(error, TimeoutError | CommClosedError | MemoryError):
        return EvolariumError(
            f"Something listens at {address}, but does not answer as a Dask scheduler. It may be the "
            "dashboard's port (usually 8787, where the scheduler's is 8786), or a scheduler that is frozen"
            + ("." if is_secure else " or that needs tls://.")
        )
    if isinstance(error, OSError):
        return EvolariumError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.")
    return EvolariumError(
        f"The scheduler at {address} cannot work with this Dask, {version('distributed')} "
        f"({type(error).__name__}: {error}). Install the same version of dask and distributed everywhere."
    )
