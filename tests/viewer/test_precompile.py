import threading

from support.ponds import write_pond
from support.runs import workplace  # noqa: F401

import evolarium
from evolarium.jobs.tasks import TaskRunner
from evolarium.viewer.hosting.precompile import Precompiler


class CountingWorkers(TaskRunner):
    count, jobs = 2, 0

    def outcomes(self, function, tasks):
        self.jobs += 1
        return super().outcomes(function, tasks)


def jobs_for(world_type):
    Precompiler(workers := CountingWorkers()).begin([world_type])
    for thread in threading.enumerate():
        if thread.name == "precompile":
            thread.join()
    return workers.jobs


def test_a_world_is_precompiled_again_only_after_an_edit_or_a_failure(tmp_path, monkeypatch):
    first, edited, broken = (
        type(evolarium.make(write_pond(f"def step(self):\n    self.meals += 1 // {number}")).world)
        for number in (1, 2, 0)
    )
    monkeypatch.setattr("evolarium.viewer.hosting.precompile.cache_folder", lambda: tmp_path)
    assert [jobs_for(world) for world in (first, first, edited, broken, broken)] == [1, 0, 1, 1, 1]
