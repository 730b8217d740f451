"""A published page's room saves as it goes. Here it is driven with no browser."""

from functools import partial

from support.processes import POND
from support.rooms import background

from evolarium.runs.folder.reader import RunFolder
from evolarium.settings.config import resolve
from evolarium.viewer.browser import page_room
from evolarium.viewer.hosting.disk import DiskStore
from evolarium.viewer.library.watched import start_watched


def test_a_run_that_cannot_be_saved_is_told_of_and_holds_up_no_other(tmp_path, monkeypatch):
    def run_out_of_memory():
        raise MemoryError

    monkeypatch.setattr(page_room, "check_world", lambda _: None)
    room = page_room.PageRoom(DiskStore(tmp_path), background())
    first, second = (
        room.open(partial(start_watched, resolve(str(POND), seed=seed), 1, tmp_path)) for seed in (1, 2)
    )
    for session in (first, second):
        session.step()
    with monkeypatch.context() as failing:
        failing.setattr(first.run, "save", run_out_of_memory)
        assert not room.keep(is_leaving=True)
    assert [max(RunFolder(tmp_path / one.key).checkpoints()) for one in (first, second)] == [0, 1]
    assert room.keep(is_leaving=True) and max(RunFolder(tmp_path / first.key).checkpoints()) == 1
    room.close()
