"""Several processes compile one list of kernels between them."""

import pickle
import sys
import threading

import numpy as np
import psutil
import pytest
from filelock import FileLock

import evolarium
from evolarium import kit
from evolarium.compiler.backend import backend
from evolarium.compiler.interface import Wanted
from evolarium.compiler.numba_backend import calls, sharing
from evolarium.engine import random
from evolarium.engine.phases import BoundPhase, Call
from evolarium.engine.tick import driver
from evolarium.engine.tick.survey import kernels_for
from evolarium.engine.world import _tick

NUMBER = backend.type_of(1)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EVOLARIUM_CACHE", str(tmp_path))
    monkeypatch.setattr(sharing, "_WORTH_AN_ASSISTANT", 1)
    wait_for_assistant()
    yield tmp_path
    wait_for_assistant()


def wait_for_assistant():
    for thread in threading.enumerate():
        if thread.name == "assistant":
            thread.join()


def new_mixing(dtype):
    """One of the package's kernels, for types that nothing else gives it."""
    return Wanted(random.mix, (backend.type_of(dtype(1)), NUMBER, NUMBER), False)


def test_a_survey_lists_what_a_tick_compiles():
    world = evolarium.make("gravitoids", seed=1).step().world
    *kernels, drive = kernels_for(Call(BoundPhase(_tick, world)))
    assert [one.kernel for one in kernels] == [
        call.function
        for call in world._planner.plan(_tick).calls.values()
        if hasattr(call.function, "py_func")
    ]
    for kernel, argument_types, takes_rows in kernels:
        assert (kernel, calls.whole_signature(argument_types, takes_rows), takes_rows) in calls.planned
    assert driver.drive.signatures == [drive.argument_types]


def test_an_assistant_fills_the_cache_and_ends(empty_cache):
    before, wanted = set(psutil.Process().children()), new_mixing(np.int16)
    backend.compile_ahead([wanted])
    wait_for_assistant()
    assert set(psutil.Process().children()) <= before
    compiled = random.mix._cache.load_overload(wanted.argument_types, random.mix.targetctx)
    assert compiled.entry_point(5, 6, 7) == random.mix(5, 6, 7)


def test_an_assistant_ends_with_its_input(empty_cache):
    wanted = new_mixing(np.int8)
    jobs = pickle.dumps([(wanted.kernel, wanted.argument_types)])
    entry = random.mix._cache._path(wanted.argument_types)
    with sharing._start_assistant() as process:
        process.communicate(pickle.dumps((sys.path, jobs)), timeout=60)
    assert not entry.exists()


def test_no_assistant_starts_in_vain(empty_cache, monkeypatch):
    started = []
    monkeypatch.setattr(sharing, "_start_assistant", lambda: started.append(1))
    backend.compile_ahead([Wanted(kit.kernel(lambda x: x), (NUMBER,), False)])
    (empty_cache / "file").touch()
    monkeypatch.setenv("EVOLARIUM_CACHE", str(empty_cache / "file" / "unwritable"))
    backend.compile_ahead([new_mixing(np.uint8)])
    wait_for_assistant()
    assert not started


def test_an_assistant_that_cannot_start_is_done_without(empty_cache, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(empty_cache / "missing"))
    wanted = new_mixing(np.uint16)
    backend.compile_ahead([wanted])
    wait_for_assistant()
    assert random.mix._cache.is_unclaimed(wanted.argument_types)
    assert not sharing._assistant_is_busy.locked()


def test_a_kernel_that_another_process_has_begun_on_is_passed_over(empty_cache):
    taken, free = kit.kernel(lambda x: x + 1), kit.kernel(lambda x: x + 2)
    with FileLock(taken._cache._path((NUMBER,)).with_suffix(".lock")):
        backend.compile_all([Wanted(kernel, (NUMBER,), False) for kernel in (taken, free)])
    assert (taken.signatures, free.signatures) == ([], [(NUMBER,)])
