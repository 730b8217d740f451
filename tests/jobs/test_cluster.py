"""A cluster that cannot be used is named as what it is, and is never waited for in silence."""

import asyncio
import contextlib
import gc
import logging
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import dask
import distributed
import psutil
import pytest
from distributed.comm import Comm
from support.processes import dask_cluster, started, wait_for

from evolarium import EvolariumError, InputError
from evolarium.jobs import cluster
from evolarium.jobs.workers import Workers


@pytest.fixture
def impatient(monkeypatch):
    def shorten():
        for name, seconds in {"CONNECT": 0.4, "SILENT": 0.8, "RECOUNT": 0.05, "CLOSE": 0.2}.items():
            monkeypatch.setattr(cluster, f"_{name}_SECONDS", seconds)

    yield shorten
    assert "dask" not in [thread.name for thread in threading.enumerate()]


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("dask") / "cluster", workers=0) as (address, scheduler, _):
        yield address, psutil.Process(scheduler.pid)


@contextlib.contextmanager
def port(listening):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listening:
            server.listen()
        yield f"127.0.0.1:{server.getsockname()[1]}"


@pytest.mark.parametrize("address", ["", "nowhere", "http://127.0.0.1:8787", "127.0.0.1:99999"])
def test_what_is_no_address(address):
    with pytest.raises(InputError, match="not a scheduler's address"):
        Workers(scheduler=address)


@pytest.mark.parametrize(("listening", "cause"), [(False, "No Dask scheduler"), (True, "dashboard's port")])
def test_a_port_with_no_scheduler(listening, cause, impatient):
    impatient()
    with port(listening) as address, pytest.raises(EvolariumError, match=cause):
        Workers(scheduler=address)


def test_tls_names_the_certificates():
    with port(True) as address:
        with pytest.raises(InputError, match="needs TLS certificates"):
            Workers(scheduler=f"tls://{address}")
        missing = {f"distributed.comm.tls.{key}": "missing.pem" for key in ("ca-file", "client.cert")}
        with dask.config.set(missing), pytest.raises(InputError, match="certificates do not work"):
            Workers(scheduler=f"tls://{address}")


def test_another_version_of_dask(idle, monkeypatch):
    monkeypatch.setattr(Comm, "handshake_info", lambda _: {})
    with pytest.raises(EvolariumError, match="same version of dask"):
        Workers(scheduler=idle[0])


def test_a_scheduler_that_freezes_is_given_up(idle, impatient, caplog):
    address, scheduler = idle
    with ThreadPoolExecutor() as threads, Workers(scheduler=address) as workers:
        waiting = threads.submit(lambda: list(workers.results(abs, [1])))
        wait_for(lambda: "Waiting for a worker" in caplog.text)
        scheduler.suspend()
        try:
            impatient()
            with pytest.raises(EvolariumError, match=r"not answered for 0\.8 seconds"):
                waiting.result(60)
            workers.close()
        finally:
            scheduler.resume()
    assert "Still waiting" in caplog.text


def test_a_scheduler_that_dies_gives_one_line(tmp_path):
    script = """
import sys
from evolarium import EvolariumError
from evolarium.jobs.workers import Workers
try:
    with Workers(scheduler=sys.argv[1]) as workers:
        list(workers.results(abs, [1]))
except EvolariumError as error:
    sys.exit(str(error))
"""
    with (
        dask_cluster(tmp_path / "cluster", workers=0) as (address, scheduler, _),
        started(sys.executable, "-c", script, address, stderr=subprocess.PIPE) as client,
    ):
        assert "Waiting for a worker" in client.stderr.readline()
        scheduler.terminate()
        assert client.stderr.read() == f"The connection to the scheduler at {address} has ended.\n"


def test_a_question_that_fails_as_the_client_closes_leaves_no_traceback(idle, monkeypatch, caplog):
    is_asked = threading.Event()

    async def cut_off(client):
        is_asked.set()
        try:
            await asyncio.Event().wait()
        except asyncio.CancelledError:
            raise RuntimeError("ConnectionPool is closed") from None

    monkeypatch.setattr(cluster, "_RECOUNT_SECONDS", 0.05)
    with Workers(scheduler=idle[0]):
        monkeypatch.setattr(distributed.Client, "nthreads", cut_off)
        assert is_asked.wait(60)
    gc.collect()  # Asyncio tells of a failure that nobody awaited as it frees the task.
    assert "ConnectionPool" not in caplog.text


def test_a_task_that_only_waited_on_a_dying_worker_is_tried_alone():
    """The first worker dies with both tasks on it, and later ones die of the crash alone."""

    def work(task):
        import time

        import distributed

        worker = distributed.get_worker()
        if task == "crash" or not worker.is_replacement:
            while len(worker.state.tasks) < 2 and not worker.is_replacement:
                time.sleep(0.01)
            worker.has_crashed = True
            while worker.has_crashed:
                time.sleep(0.01)
        return task

    async def replace_crashed_workers():
        worker = local.workers[0]
        while True:
            await asyncio.sleep(0.01)
            if getattr(worker, "has_crashed", False):
                await local.scheduler.remove_worker(worker.address, stimulus_id="died", expected=False)
                worker.has_crashed = False
                await worker.close()
                worker = distributed.Worker(local.scheduler_address, nthreads=1, **loopback)
                worker.is_replacement = True
                replacements.append(await worker)

    loopback, replacements = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}, []
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            processes=False,
            protocol="tcp",
            silence_logs=logging.CRITICAL,
            worker_dashboard_address="127.0.0.1:0",
            **loopback,
        ) as local,
    ):
        local.workers[0].is_replacement = False
        nanny = asyncio.run_coroutine_threadsafe(replace_crashed_workers(), local.loop.asyncio_loop)
        with Workers(scheduler=local.scheduler_address) as workers:
            errors = {one.task: one.error for one in workers.outcomes(work, ["crash", "healthy"])}
        wait_for(lambda: len(replacements) == 2)
        nanny.cancel()
        local.sync(replacements[-1].close)
    assert errors["healthy"] is None
    assert "died each time" in str(errors["crash"])
