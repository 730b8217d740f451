from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
from support.meadow import Meadow
from support.runs import BUILT_IN, cli, workplace  # noqa: F401

from evolarium import EvolariumError, InputError
from evolarium.plugins import registry
from evolarium.plugins.registry import Plugin, find_world, load_plugin, plugin_of, read_plugin, register

SOURCE = """
from support.meadow import Meadow
class Shared(Meadow): pass
class Heath(Shared):
    name = "heath"
    title = "Bruyère"
"""


def install(monkeypatch, name, value):
    entries = registry._installed() | {name: EntryPoint(name, value, registry.ENTRY_POINT_GROUP)}
    monkeypatch.setattr(registry, "_installed", lambda: entries)


@pytest.mark.parametrize("name", BUILT_IN)
def test_installed_worlds_are_found_in_any_case(name):
    assert find_world(f" {name.upper()} ").name == name


def test_an_unknown_world_gets_a_suggestion():
    with pytest.raises(InputError, match=r"Did you mean 'fishtank'.*--plugin"):
        find_world("fish tank")


def test_a_package_adds_a_world_by_entry_point(monkeypatch):
    install(monkeypatch, "toy", "support.toy:Toy")
    assert find_world("toy").__name__ == "Toy"


def test_a_broken_package_does_not_hide_other_worlds(monkeypatch, cli):  # noqa: F811
    install(monkeypatch, "lost", "no_such_package:Lost")
    with pytest.raises(EvolariumError, match="'lost' cannot be loaded"):
        find_world("lost")
    listed = cli("worlds")
    assert (listed.status, "fishtank" in listed.out, "lost" in listed.err) == (0, True, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_plugin_gives_its_own_named_worlds_and_runs_once(encoding):
    Path("heath.py").write_bytes(SOURCE.replace("\n", "\r\n").encode(encoding))
    plugin = read_plugin(Path("heath.py"))
    (heath,) = load_plugin(plugin)
    assert (find_world("heath"), heath.title, plugin_of(heath).source) == (heath, "Bruyère", SOURCE)
    assert load_plugin(plugin) == [heath]
    assert plugin_of(Meadow) is None


def test_an_edited_plugin_replaces_its_earlier_version():
    load_plugin(Plugin("heath.py", SOURCE))
    load_plugin(Plugin("heath.py", SOURCE.replace("Bruyère", "Moor")))
    assert find_world("heath").title == "Moor"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"x = 1", "defines no world"),
        (SOURCE.replace('name = "heath"', "").encode(), "needs a name of its own"),
        (SOURCE.encode("utf-16"), "Save it as UTF-8"),
        (SOURCE.encode("cp1252"), "Save it as UTF-8"),
    ],
    ids=["empty", "nameless", "utf-16", "cp1252"],
)
def test_a_file_that_is_no_plugin_is_refused(data, message):
    Path("heath.py").write_bytes(data)
    with pytest.raises(InputError, match=message):
        load_plugin(read_plugin(Path("heath.py")))


@pytest.mark.parametrize("name", ["fishtank", "FishTank", "Meadow", "../up", "two words", "", "a" * 65, 7])
def test_a_name_that_is_taken_or_no_file_could_have_is_refused(name):
    with pytest.raises(InputError, match=r"already|letters, digits"):
        register(type("Heath", (Meadow,), {"name": name}))
