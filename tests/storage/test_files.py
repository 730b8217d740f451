"""Writing under the rules of other systems."""

import errno
import io
import sys
import time
from pathlib import Path

import pytest

from evolarium import EvolariumError
from evolarium.storage.files import rename, write_text


@pytest.mark.skipif(sys.platform == "win32", reason="It imitates the mandatory locks of an SMB mount")
def test_the_descriptor_that_writes_is_the_one_that_is_locked(monkeypatch):
    import fcntl

    class OnSmb(io.FileIO):
        def write(self, data):
            fcntl.flock(self, fcntl.LOCK_EX | fcntl.LOCK_NB)  # It fails if another descriptor has the lock.
            return super().write(data)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "open", lambda path, mode: OnSmb(path, mode))
        write_text(Path("file"), "written")
    assert Path("file").read_text() == "written"


def refuse(method, times, monkeypatch):
    usual, refusals = getattr(Path, method), [PermissionError(errno.EACCES, "Access is denied")] * times

    def held(path, target):
        if refusals:
            raise refusals.pop()
        return usual(path, target)

    monkeypatch.setattr(Path, method, held)
    monkeypatch.setattr(time, "sleep", lambda seconds: None)


def test_a_folder_that_a_scanner_holds_for_a_moment_is_renamed(monkeypatch):
    Path("run").mkdir()
    refuse("rename", 2, monkeypatch)
    rename(Path("run"), Path("bin/1/run"))
    assert Path("bin/1/run").is_dir()


def test_a_file_that_stays_open_in_a_spreadsheet_is_called_that(monkeypatch):
    Path("results.csv").write_text("old")
    refuse("replace", 100, monkeypatch)
    with pytest.raises(EvolariumError, match=r"results.csv. Another program has it open.*Close it"):
        write_text(Path("results.csv"), "new")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("results.csv", "old")]
