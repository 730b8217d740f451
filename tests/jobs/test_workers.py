import operator
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest
from support.processes import POND, has_ended, started, wait_for

import evolarium
from evolarium import EvolariumError, InputError
from evolarium.jobs.local import one_started_ahead
from evolarium.jobs.workers import Workers
from evolarium.runs.simulation import Simulation
from evolarium.settings.config import resolve
from evolarium.viewer.hosting.background import QuotaWorkers
from evolarium.viewer.room.quota import Quota


@pytest.fixture(scope="module")
def workers():
    with Workers(2) as two:
        yield two


def test_one_worker_is_the_calling_thread():
    with Workers(1) as one:
        assert list(one.results(lambda _: threading.get_ident(), "a")) == [("a", threading.get_ident())]


def test_tasks_are_read_only_a_little_ahead(workers):
    read = []
    tasks = (read.append(number) or number for number in range(40))
    squares = {}
    for number, square in workers.results(lambda number: number * number, tasks):
        squares[number] = square
        assert len(read) - len(squares) <= 4
    assert squares == {number: number * number for number in range(40)}


def test_a_failure_stops_no_other_task(workers):
    outcomes = {outcome.task: outcome for outcome in workers.outcomes(lambda number: 6 // number, [3, 0, 2])}
    assert (outcomes[3].result, outcomes[2].result) == (2, 3)
    assert "ZeroDivisionError" in str(outcomes[0].error)
    with pytest.raises(InputError, match="Unknown world"):
        list(workers.results(lambda name: evolarium.make(name), ["nowhere"]))


def test_a_caller_that_joins_in_finishes_a_short_job_before_a_worker_has_started():
    with Workers(2, joins_in=True) as two:
        assert two.count == 2
        assert dict(two.results(lambda _: os.getpid(), range(5))) == dict.fromkeys(range(5), os.getpid())


def test_a_caller_that_joins_in_shares_a_long_job_with_the_worker_that_was_started_ahead(tmp_path):
    caller, begun = os.getpid(), tmp_path / "begun"

    def work(number):
        if os.getpid() == caller:
            while not begun.exists():
                time.sleep(0.01)
        begun.touch()
        return os.getpid(), 6 // number

    before = set(psutil.Process().children())
    with one_started_ahead(), Workers(2, joins_in=True) as two:
        (ahead,) = set(psutil.Process().children()) - before
        outcomes = sorted(two.outcomes(work, [1, 2, 3, 0]), key=lambda outcome: outcome.task)
    assert "ZeroDivisionError" in str(outcomes[0].error)
    assert [outcome.result for outcome in outcomes[1:3]] == [(caller, 6), (ahead.pid, 3)]
    assert outcomes[3].result[1] == 2 and len(outcomes) == 4


def test_a_worker_that_was_started_ahead_for_nothing_is_ended():
    before = set(psutil.Process().children())
    with one_started_ahead():
        (ahead,) = set(psutil.Process().children()) - before
    assert has_ended(ahead)


def test_a_pupils_job_is_packed_once_though_its_tasks_queue_one_by_one():
    packings = []

    class Doubling:
        def __reduce__(self):
            packings.append(self)
            return partial, (operator.mul, 2)

    with Workers(1, inline=False) as pool, QuotaWorkers(pool, Quota(workers=1)) as pupils:
        assert list(pupils.results(Doubling(), [1, 2, 3])) == [(1, 2), (2, 4), (3, 6)]
    assert len(packings) == 1


def test_printing_disturbs_nothing(workers):
    assert list(workers.results(lambda text: os.write(1, text), [b"noise\n"])) == [(b"noise\n", 6)]


def test_a_plugin_travels_without_its_file(workers, tmp_path):
    file = tmp_path / "pond.py"
    file.write_text(POND.read_text() + "# another version\n")
    settings = resolve(file, seed=1)
    file.unlink()

    def digest(settings):
        return Simulation.start(settings, 1).step(20).digest()

    assert [result for _, result in workers.results(digest, [settings])] == [digest(settings)]


def test_a_task_is_tried_again_when_its_worker_dies(workers, tmp_path):
    def die(times):
        marks = tmp_path / str(times)
        marks.mkdir(exist_ok=True)
        if (deaths := len(list(marks.iterdir()))) < times:
            (marks / str(deaths)).touch()
            os._exit(9)
        return deaths

    outcomes = {outcome.task: outcome for outcome in workers.outcomes(die, [0, 1, 99])}
    assert (outcomes[0].result, outcomes[1].result) == (0, 1)
    assert "died each time (exit status 9)" in str(outcomes[99].error)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no sessions")
def test_a_worker_is_out_of_reach_of_ctrl_c_but_in_our_session_where_its_priority_counts():
    with Workers(2) as pool:
        [(_, (session, group))] = pool.results(lambda _: (os.getsid(0), os.getpgid(0)), [0])
    assert session == os.getsid(0)
    assert group != os.getpgid(0)


def test_another_thread_can_stop_the_work():
    with Workers(1, inline=False) as one, ThreadPoolExecutor() as threads:
        sleeping = threads.submit(lambda: list(one.results(time.sleep, [600])))
        time.sleep(0.2)
        one.close()
        with pytest.raises(EvolariumError, match="stopped"):
            sleeping.result(30)


def test_a_script_needs_no_guard_and_its_kernels_travel(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        POND.read_text()
        + """
import sys
import evolarium
from evolarium.jobs.workers import Workers

@kit.helper
def shifted(value):
    return value + 1

@kit.kernel
def push(swimmers):
    swimmers.x[0] = shifted(swimmers.x[0]) % 100

class Pushed(Pond):
    name = "pushed"
    def step(self):
        push(self.swimmers)
        super().step()

def digest(seed):
    return evolarium.make(Pushed, seed=seed).step(20).digest()

print("started")
here = {seed: digest(seed) for seed in (1, 2)}
with Workers(1, inline=False) as workers:
    print(dict(workers.results(digest, here)) == here)
    [failure] = workers.outcomes(lambda number: 1 / number, [0])
    print(f"line {sys._getframe().f_lineno - 1}" in str(failure.error), "jobs" not in str(failure.error))
"""
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["started", "True", "True", "True"], "")


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_workers_end_with_their_client(ending, tmp_path):
    script = """
import pathlib, signal, time
from evolarium.jobs.workers import Workers
signal.signal(signal.SIGINT, signal.default_int_handler)
with Workers(2) as workers:
    list(workers.results(lambda name: (pathlib.Path(name).touch(), time.sleep(600)), "ab"))
"""
    with started(sys.executable, "-c", script, cwd=tmp_path, stderr=subprocess.DEVNULL) as client:
        wait_for(lambda: len(list(tmp_path.iterdir())) == 2)
        children = psutil.Process(client.pid).children(recursive=True)
        assert len(children) == 2
        client.send_signal(getattr(signal, ending))
        client.wait(30)
        wait_for(lambda: all(map(has_ended, children)), 30)


@pytest.mark.parametrize(("count", "scheduler"), [(0, None), ("many", None), (2, "tcp://127.0.0.1:8786")])
def test_wrong_choices_are_refused(count, scheduler):
    with pytest.raises(InputError, match="workers"):
        Workers(count, scheduler)
