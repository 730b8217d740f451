"""Getting Pyodide and the wheels. The programs here stand in for npm, and reach no network."""

import shutil
import tempfile
from unittest import mock

import pytest

import evolarium
from evolarium.errors import EvolariumError
from evolarium.publishing import runtime


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """Empties the cache and the PATH, and gives a function that publishes with only some programs."""
    runtime.fetch()
    pyodide = runtime.PYODIDE.path
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("EVOLARIUM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    copy = f"{shutil.which('cp')} '{pyodide}' ."
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))

    def error_with(**scripts):
        for name, script in scripts.items():
            (program := tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script.format(copy=copy)}\n")
            program.chmod(0o755)
        with pytest.raises(EvolariumError) as raised:
            evolarium.publish("origins", out=tmp_path / "site")
        assert not (tmp_path / "site").exists()
        return str(raised.value)

    return error_with


def test_without_node_or_npm_it_says_what_to_install(bare):
    assert "needs node" in bare()
    assert "cannot use Node.js 16" in bare(node="echo v16.20.2")
    assert "needs npm, which comes with Node.js" in bare(node="")


def test_without_a_network_it_says_so_and_quotes_the_tool(bare):
    said = bare(node="", npm="echo ENOTFOUND >&2; exit 1")
    assert (
        "npm could not download pyodide" in said and "needs the network once" in said and "ENOTFOUND" in said
    )
    assert "pip could not download numpy" in bare(npm="{copy}")


def test_a_file_with_another_hash_is_neither_used_nor_kept(bare):
    assert "is not the file" in bare(node="", npm=f"echo other > {runtime.PYODIDE.filename}")
    assert not runtime.PYODIDE.path.exists()
    runtime.PYODIDE.path.parent.mkdir(parents=True)
    runtime.PYODIDE.path.write_text("damaged")
    assert "npm could not download" in bare(npm="exit 1")


def test_a_download_that_breaks_off_leaves_nothing_half_written(bare, tmp_path):
    cache, scratch = tmp_path / "cache", tmp_path / "scratch"
    scratch.mkdir()
    with mock.patch.object(tempfile, "tempdir", str(scratch)):
        assert "could not download" in bare(
            node="", npm=f"echo half > {runtime.PYODIDE.filename}; kill -9 $$"
        )
        assert list(cache.rglob("*")) == []
        assert "pip could not download" in bare(npm="{copy}")
    assert [path for path in cache.rglob("*") if path.is_file()] == [runtime.PYODIDE.path]
    assert list(scratch.iterdir()) == []


def test_every_wheel_brings_its_licence():
    runtime.fetch()
    licences = runtime.licences()
    assert "Mozilla Public License Version 2.0" in licences and "PYTHON SOFTWARE FOUNDATION" in licences
    assert [
        pin.name for pin in runtime.WHEELS if f"{pin.name}-{pin.version}.dist-info/" not in licences
    ] == []
