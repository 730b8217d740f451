"""All that the release offered to programs is still there. Anything may be added."""

import json
from pathlib import Path

import pytest
from support import interface
from support.runs import workplace  # noqa: F401

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def broken_calls(old, new):
    """Why a call that fitted the signature `old` might not fit `new`, or would mean something else."""
    today = {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    for place, (name, kind, default) in enumerate(old):
        if kind.startswith("VAR"):
            if kind not in (kind for _, kind, _ in new):
                yield f"it takes no *{name}"
        elif name not in today:
            yield f"{name} is gone"
        elif kind in POSITIONAL and today[name][:2] != (place, kind):
            yield f"{name} has moved"
        elif default and today[name][2] != default:
            yield f"{name} has another default"
    for name in today.keys() - {name for name, _, _ in old}:
        if not today[name][2] and not today[name][1].startswith("VAR"):
            yield f"{name} is new and required"


@pytest.mark.parametrize(
    ("new", "fits"),
    [
        (lambda a, b=1, c=2, *, d=3, e=4: 0, True),
        (lambda a=0, b=1, d=3: 0, True),
        (lambda a, c=2, b=1, *, d=3: 0, False),
        (lambda a, *, b=1, d=3: 0, False),
        (lambda a, b=2, *, d=3: 0, False),
        (lambda a, b=1: 0, False),
        (lambda a, b=1, *, d=3, e: 0, False),
    ],
)
def test_the_comparison_of_signatures(new, fits):
    old = interface.signature(lambda a, b=1, *, d=3: 0)
    assert (not list(broken_calls(old, interface.signature(new)))) == fits


def test_names_and_signatures():
    today = interface.names()
    assert [name for name in RELEASED["names"] if name not in today] == []
    faults = {
        name: list(broken_calls(old, today[name] or [])) for name, old in RELEASED["names"].items() if old
    }
    assert {name: reasons for name, reasons in faults.items() if reasons} == {}


def test_commands_and_flags():
    today = interface.commands()
    for name, old in RELEASED["commands"].items():
        new, count = today[name], len(old["arguments"])
        assert len(new["arguments"]) >= count and sum(new["arguments"]) <= sum(old["arguments"]), name
        assert set(new["required"]) <= set(old["required"]), name
        for flag, takes in old["options"].items():
            assert new["options"].get(flag) in (takes, takes + "s"), (name, flag)


def test_parameters_and_their_defaults():
    for world, today in interface.parameters().items():
        assert {key: today.get(key) for key in RELEASED["parameters"][world]} == RELEASED["parameters"][world]


def test_json_keys_and_their_types():
    today = interface.json_keys()
    lost = {line: set(keys) - set(today[line]) for line, keys in RELEASED["json"].items()}
    assert {line: keys for line, keys in lost.items() if keys} == {}
