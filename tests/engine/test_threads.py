"""Splitting work over threads."""

import gc
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from evolarium import kit
from evolarium.engine import threads
from evolarium.engine.threads import run_split


@pytest.fixture(autouse=True)
def split_everything(monkeypatch):
    monkeypatch.setattr(threads, "MIN_ROWS_PER_THREAD", 1)


def visit(start, stop, visits):
    assert start % 16 == 0
    visits[start:stop] += 1


@kit.kernel
def visit_fast(start, stop, visits, worst):
    if start % 16 or start <= worst < stop:
        raise ValueError("A bad row.")
    for row in range(start, stop):
        visits[row] += 1


def in_both_threads(work):
    """Runs `work(is_helper)` with a caller and a helper at the same time."""
    meeting, caller = threading.Barrier(2, timeout=60), threading.get_ident()

    def meet(start, stop):
        meeting.wait()
        work(threading.get_ident() != caller)

    run_split(2, meet, 32, ())


@pytest.mark.parametrize("count", [2, 3, 7])
def test_every_row_is_visited_once(count):
    for rows in (0, 1, 15, 16, 17, 33, 1000, 4097):
        visits = np.zeros(rows, int)
        run_split(count, visit, rows, (visits,))
        assert (visits == 1).all()


@pytest.mark.parametrize("worst", [0, 150_000, 299_999])
def test_an_error_in_any_range_of_a_kernel_reaches_the_caller(worst):
    visits = np.zeros(300_000, int)
    visit_fast(0, 0, visits, -1)
    with pytest.raises(ValueError, match="A bad row"):
        run_split(2, visit_fast, len(visits), (visits, worst))
    assert visits.max() <= 1 and not visits[worst]


@pytest.mark.parametrize("in_helper", [False, True])
def test_an_error_reaches_the_caller_once_all_have_finished(in_helper):
    failing, finished = threading.Event(), []

    def work(is_helper):
        if is_helper == in_helper:
            failing.set()
            raise KeyError("lost")
        failing.wait(60)
        finished.append(np.sort(np.arange(10**6)[::-1])[0])

    with pytest.raises(KeyError, match="lost"):
        in_both_threads(work)
    assert finished == [0]
    in_both_threads(finished.append)
    assert sorted(finished[1:]) == [False, True]


def test_several_callers_and_splits_within_splits_share_the_pool():
    def outer(start, stop, table):
        for row in range(start, stop):
            run_split(2, visit, table.shape[1], (table[row],))

    tables = np.zeros((4, 40, 100), int)
    with ThreadPoolExecutor(4) as callers:
        list(callers.map(lambda table: run_split(3, outer, len(table), (table,)), tables))
    assert (tables == 1).all()


def test_an_idle_helper_holds_on_to_nothing():
    visits = np.zeros(1000, int)
    run_split(4, visit, len(visits), (visits,))
    left = weakref.ref(visits)
    del visits
    gc.collect()
    assert left() is None


SCRIPT = """
import os, sys, evolarium
big = evolarium.make("examples/flock.py", seed=1, params={"scale": 30}, threads=2).step(3)
if hasattr(os, "fork") and (child := os.fork()):
    assert os.waitpid(child, 0)[1] == 0
print(big.step(3).digest())
"""


def test_a_process_and_its_fork_go_on_alike_and_end_cleanly(pytestconfig):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", SCRIPT]
    ended = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True, timeout=300)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert len(set(ended.stdout.split())) == 1
