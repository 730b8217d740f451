"""A page's background work, with this process in the place of its Workers."""

import asyncio

import pytest

from evolarium.errors import EvolariumError
from evolarium.jobs.tasks import TaskRunner
from evolarium.viewer.browser.background import WorkerBackground, perform


class Bridge:
    """Does the jobs last first, as Workers may."""

    def __init__(self):
        self.background, self.waiting, self.begun = WorkerBackground(self), {}, []

    def start_job(self, number, parcel, may_wait):
        self.waiting[number] = parcel, may_wait

    def cancel_job(self, number, even_if_begun):
        self.waiting.pop(number, None)

    def run(self, job, progress):
        async def until_done():
            answer = self.background.with_workers(job, progress)
            while not answer.done():
                for _ in range(10):
                    await asyncio.sleep(0)
                if self.waiting:
                    self.do(*self.waiting.popitem())
            return answer.result()

        return asyncio.run(until_done())

    def do(self, number, job):
        parcel, may_wait = job
        self.begun.append(may_wait)
        answer = perform(parcel, lambda *steps: self.background.note_progress(number, *steps))
        self.background.note_answer(number, answer)


def squares_then_halves(workers, progress):
    [(_, count)] = workers.results(lambda number: number + 1, [49])
    results = {}
    progress(0, count + 10)
    for function, tasks in ((lambda n: n * n, range(count)), (lambda n: n / 2, range(100, 110))):
        for task, result in workers.results(function, tasks):
            results[task] = result
            progress(len(results), count + 10)
    return results


def test_a_shared_job_has_the_plain_answer_and_its_progress_only_rises():
    bridge, steps = Bridge(), []
    answer = bridge.run(squares_then_halves, lambda done, total: steps.append(done))
    assert answer == squares_then_halves(TaskRunner(), lambda *_: None)
    assert bridge.begun.count(True) > 10
    assert steps == sorted(steps) and len(set(steps)) > 20 and steps[-1] == 60


def test_a_job_ends_when_its_progress_is_refused_and_leaves_no_work_behind():
    def refuse(done, total):
        if done > 5:
            raise EvolariumError("The run has been closed.")

    with pytest.raises(EvolariumError, match="closed"):
        (bridge := Bridge()).run(squares_then_halves, refuse)
    assert not bridge.waiting and len(bridge.begun) < 6


@pytest.mark.parametrize(
    ("task", "cause"),
    [(lambda n: 1 / (n - 7), "ZeroDivisionError"), (lambda n: __import__("not_in_a_page"), "not_in_a_page")],
)
def test_a_task_that_fails_says_why(task, cause):
    with pytest.raises(EvolariumError, match=cause):
        Bridge().run(lambda workers, _: list(workers.results(task, range(9))), lambda *_: None)
