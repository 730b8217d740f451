"""A page's parts are made once, and again when what they are made from has changed."""

import gzip
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.processes import POND

from evolarium.publishing import archives
from evolarium.publishing import publish as publishing
from evolarium.publishing.targets import gather


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "cache_folder", lambda: tmp_path / "cache")


def test_publishers_that_need_one_part_at_once_make_it_once():
    made = []

    def make():
        made.append(True)
        time.sleep(0.2)
        return b"part"

    with ThreadPoolExecutor(2) as threads:
        parts = list(threads.map(lambda _: archives.cached("one", b"", make), range(2)))
    assert list(map(gzip.decompress, parts)) == [b"part"] * 2 and len(made) == 1


def test_a_built_in_worlds_film_is_drawn_again_only_for_another_program(monkeypatch):
    drawn = []
    monkeypatch.setattr(publishing, "film_of", lambda world: drawn.append(world.name) or b"film")
    for program in (b"1", b"1", b"2"):
        films = publishing._films(gather(["origins", POND]), program)
        assert gzip.decompress(films["film/origins"]) == gzip.decompress(films["film/pond"]) == b"film"
    assert drawn == ["origins", "pond", "pond", "origins", "pond"]
