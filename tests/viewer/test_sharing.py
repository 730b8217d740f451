"""A page's job is broken off at each large batch of tasks, and run again with the answers."""

from evolarium.jobs.tasks import TaskRunner
from evolarium.viewer.browser import sharing


def sums_of_squares(workers, progress):
    """Each batch depends on the one before. The second is small."""
    total = 0
    for done, size in enumerate((8, 2, 30), 1):
        total += sum(square for _, square in workers.results(lambda n: n * n, range(total, total + size)))
        progress(done, 3)
    return total


def test_every_large_batch_is_shared_and_no_progress_is_told_twice():
    answers, sizes, told = [], [], []
    while True:
        reached = sharing.resume(sums_of_squares, answers, TaskRunner(), lambda done, _: told.append(done))
        if not isinstance(reached, sharing.Batch):
            break
        sizes.append((len(reached.tasks), reached.done))
        done = [sharing.do_portion(reached.function, portion) for portion in reached.portions()]
        answers = [*reached.earlier, [answer for portion in done for answer in portion]]
    assert reached == sums_of_squares(TaskRunner(), lambda *_: None)
    assert (sizes, told) == ([(8, 0), (30, 2)], [2])
