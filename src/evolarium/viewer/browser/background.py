"""A page's background work. Long jobs go to other Workers, each with a Python of its own."""

import asyncio
import itertools
import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

import cloudpickle

from evolarium.compiler.wasm_backend import fallback
from evolarium.errors import EvolariumError
from evolarium.jobs.serialisation import pack, unpack
from evolarium.plugins.user_errors import describe
from evolarium.viewer.browser import sharing
from evolarium.viewer.browser.bridge import Bridge
from evolarium.viewer.interfaces import Future, Job, Progress, Result, TaskRunner

NEEDS_INSTALLING = (
    "That needs the installed Evolarium. Download the run as a file from Save, and open it there "
    "with `evolarium watch FILE.evo`."
)


def done_at_once(work: Callable[[], Result]) -> Future[Result]:
    future: Future[Result] = Future()
    _settle(future, work)
    return future


def _settle(future: Future[Result], work: Callable[[], Result]) -> None:
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)


def explain(error: Exception) -> EvolariumError:
    """A page has few libraries, and whatever needs another is left out of it."""
    return EvolariumError(NEEDS_INSTALLING) if isinstance(error, ModuleNotFoundError) else describe(error)


class WorkerBackground:
    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._numbers = itertools.count(1)
        self._jobs: dict[int, tuple[Future[Any], Progress]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    def run(self, work: Callable[[], Result]) -> Future[Result]:
        return done_at_once(work)

    def on_files(self, work: Callable[[], Result]) -> Future[Result]:
        """No other Worker has this one's files."""
        return done_at_once(work)

    def in_worker(self, work: Callable[[], Result]) -> Future[Result]:
        return self._send(partial(_as_job, work), _no_progress)

    def with_workers(self, job: Job[Result], progress: Progress) -> Future[Result]:
        future: Future[Result] = Future()
        task = asyncio.ensure_future(self._share_out(job, progress))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: _settle(future, task.result))
        return future

    async def _share_out(self, job: Job[Result], progress: Progress) -> Result:
        answers: list[sharing.Answers] = []
        while True:
            reached = await asyncio.wrap_future(self._send(partial(sharing.resume, job, answers), progress))
            if not isinstance(reached, sharing.Batch):
                return reached
            answers = [*reached.earlier, await self._answers_to(reached, progress)]

    async def _answers_to(self, batch: sharing.Batch, progress: Progress) -> sharing.Answers:
        jobs = [
            partial(_as_job, partial(sharing.do_portion, batch.function, one)) for one in batch.portions()
        ]
        portions = [self._send(one, _no_progress, may_wait=True) for one in jobs]
        try:
            done = batch.done
            for portion in asyncio.as_completed([asyncio.wrap_future(one) for one in portions]):
                done += len(await portion)
                progress(min(done, batch.total - 1), batch.total)
        finally:
            for one in portions:
                one.cancel()
        return [answer for one in portions for answer in one.result()]

    def _send(self, job: Job[Result], progress: Progress, *, may_wait: bool = False) -> Future[Result]:
        future: Future[Result] = Future()
        try:
            parcel = pack(job)
        except EvolariumError as error:
            future.set_exception(error)
            return future
        number = next(self._numbers)
        self._jobs[number] = future, progress
        future.add_done_callback(partial(self._forget, number))
        self._bridge.start_job(number, parcel, may_wait)
        return future

    def close(self) -> None:
        """The Workers end with the page."""

    def note_progress(self, number: int, done: int, total: int) -> None:
        if number in self._jobs:
            future, progress = self._jobs[number]
            try:
                progress(done, total)
            except Exception as error:
                self._bridge.cancel_job(number, True)
                future.set_exception(error)

    def note_answer(self, number: int, answer: memoryview) -> None:
        """`answer` is what `perform` gave."""
        if number in self._jobs:
            result, error, plain_kernels = pickle.loads(answer)
            fallback.used_for.update(plain_kernels)
            future, _ = self._jobs[number]
            if error:
                future.set_exception(error)
            else:
                future.set_result(result)

    def note_failure(self, number: int, reason: str) -> None:
        """Its Worker could not start, or has died."""
        if number in self._jobs:
            future, _ = self._jobs[number]
            future.set_exception(EvolariumError(f"Work in the background has stopped. {reason}"))

    def _forget(self, number: int, future: Future[Any]) -> None:
        del self._jobs[number]
        if future.cancelled():
            # One that has begun may finish: ending it would cost the next job a new Worker.
            self._bridge.cancel_job(number, False)


def _no_progress(done: int, total: int) -> None:
    pass


def _as_job(work: Callable[[], Result], _workers: TaskRunner, _progress: Progress) -> Result:
    return work()


def perform(parcel: memoryview, progress: Progress) -> bytes:
    """In the other Worker. The answer is a value or an error, and the kernels that ran as plain Python."""
    try:
        result = unpack(bytes(parcel))(TaskRunner(), progress)
        answer: bytes = cloudpickle.dumps((result, None, fallback.used_for))
    except Exception as error:
        answer = pickle.dumps((None, explain(error), fallback.used_for))
    return answer
