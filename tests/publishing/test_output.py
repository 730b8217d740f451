"""Publishing replaces only what it wrote, and leaves nothing half written."""

import pytest

import evolarium
from evolarium.errors import EvolariumError, InputError
from evolarium.publishing import output

MANIFEST = {"title": "Ours", "worlds": [], "runs": [], "runtimeParts": []}


def write(destination, contents=b"first", **changes):
    output.write(destination, MANIFEST | changes, {"python": contents, "worlds": b"same"}, "Free & <open>")


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_a_folder_loses_its_old_parts_and_keeps_all_else(tmp_path):
    write(tmp_path)
    (tmp_path / "CNAME").write_bytes(b"mine")
    (tmp_path / "parts" / "python-0123456789abcdef.bin").write_bytes(b"mine too")
    write(tmp_path, b"second")
    contents = files_in(tmp_path).values()
    assert b"first" not in contents
    assert {b"second", b"same", b"mine", b"mine too", b"Free & <open>"} <= set(contents)


@pytest.mark.parametrize("name", ["page.html", "site"])
def test_a_page_that_somebody_else_wrote_or_edited_is_left_alone(tmp_path, name):
    page = output.page_file(tmp_path / name)
    write(tmp_path / name)
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    write(tmp_path / name, b"second")
    for theirs in (
        page.read_bytes().replace(b"Ours", b"Mine"),
        page.read_bytes() + b"<p>Mine",
        b"<p>Mine",
        b"",
    ):
        page.write_bytes(theirs)
        before = files_in(tmp_path)
        with pytest.raises(InputError, match="is not replaced"):
            evolarium.publish(out=tmp_path / name)
        assert files_in(tmp_path) == before


@pytest.mark.parametrize("is_new", [True, False])
def test_a_failure_on_the_way_leaves_the_folder_as_it_was(tmp_path, monkeypatch, is_new):
    if not is_new:
        write(tmp_path / "site")
    before = files_in(tmp_path), sorted(tmp_path.rglob("*"))

    def fail(*arguments):
        raise EvolariumError("The disk is full.")

    monkeypatch.setattr(output, "_write_page", fail)
    with pytest.raises(EvolariumError, match="full"):
        write(tmp_path / "site", b"second")
    assert (files_in(tmp_path), sorted(tmp_path.rglob("*"))) == before


def test_names_stay_text(tmp_path):
    name = "</script><img src=x></body><!--"
    write(tmp_path / "page.html", title=name, runs=[{"name": name}])
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<img src=x>" not in page and "Free &amp; &lt;open&gt;" in page


@pytest.mark.parametrize(
    ("targets", "options", "message"),
    [
        (["orignis"], {}, "Did you mean 'origins'"),
        (["nowhere/run"], {}, "nowhere"),
        ([], {"title": "two\nlines"}, "one line"),
        ([], {"out": "notes.txt"}, "is a file"),
        ([], {"out": "notes.txt/page.html"}, "Cannot write"),
        ([], {"out": " "}, "Name a file"),
    ],
)
def test_wrong_input_is_refused_before_any_work(tmp_path, monkeypatch, targets, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=message):
        evolarium.publish(*targets, **{"out": "site"} | options, progress=pytest.fail)
    assert files_in(tmp_path) == {"notes.txt": b"mine"}
