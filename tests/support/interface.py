"""Describes what programs can depend on. Run by the release, it wrote `released.json`:

python -P tests/support/interface.py > tests/promises/released.json
"""

import contextlib
import inspect
import io
import json
import os
import tempfile
from importlib import import_module
from pathlib import Path

from typer.main import get_command

from evolarium import cli, kit
from evolarium.cli.app import app

PHASES = {
    "StrangeWorld": "grow_food starve sense think move eat feed_and_breed clear_the_eaten rescue_the_extinct",
    "FishTank": "sense swim feed reproduce age restock add_food",
    "Gravitoids": "place_planets choose_best replace_generation step",
    "Simulation": "tick generation seed params step change digest stats population render save",
}
"""Of these classes, only so much is public."""
MODULES = ("", ".kit", ".worlds.strangeworld", ".worlds.gravitoids", ".worlds.fishtank")
COMMANDS = (
    "new pond.py",
    "worlds",
    "config pond.py --seed 1",
    "check pond.py --ticks 8",
    "run pond.py --seed 1 --ticks 800 --set scale=0.2 --out run",
    "resume run --ticks 810",
    "fork run --at 100 --out fork",
    "info run",
    "verify run --workers 1",
    "assay pond.py --genes run/genes/swimmer.json",
    "export run stats -o stats.csv",
    "record run -o run.png",
    "sweep sweep.toml --workers 1 --out sweep",
    "report sweep -o sweep.html",
)


def signature(function):
    """Each parameter as its name, its kind and its default. A default that is no plain value is `...`."""
    described = []
    for name, parameter in inspect.signature(function).parameters.items():
        default = parameter.default
        is_plain = isinstance(default, int | float | str | tuple | None)
        shown = "" if default is parameter.empty else repr(default) if is_plain else "..."
        described.append([name, parameter.kind.name, shown])
    return described


def _member(value):
    value = getattr(value, "py_func", getattr(value, "calls", value))  # A kernel, or a phase.
    return signature(value) if inspect.isfunction(value) or inspect.ismethod(value) else None


def _own_names(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("evolarium")]
    names = {name for base in ours for name in (*vars(base), *getattr(base, "model_fields", ()))}
    names |= set(getattr(kind, "__dataclass_fields__", ()))
    names = {name for name in names if not name.startswith(("_", "model_"))}
    # A built-in world's scratch columns are its own business.
    return sorted(name for name in names if getattr(getattr(kind, name, None), "scratch", None) is not True)


def names():
    """Signatures by dotted name, and None for what is not a function."""
    found = {}
    for module in (import_module("evolarium" + name) for name in MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            found[path] = _member(value)
            if inspect.ismodule(value):
                members = [
                    key for key, inner in vars(value).items() if key in getattr(value, "__all__", [key])
                ]
                members = [key for key in members if key[0] != "_" and not inspect.ismodule(vars(value)[key])]
            elif inspect.isclass(value) and value.__module__.startswith("evolarium"):
                members = PHASES[name].split() if name in PHASES else _own_names(value)
                if name not in ("Simulation", "Shoal") and not issubclass(value, Exception | kit.Group):
                    found[path] = signature(value)
            else:
                members = []
            found |= {f"{path}.{member}": _member(getattr(value, member, None)) for member in members}
    return found


def commands():
    """Each command's arguments in order, and its options by flag."""
    with contextlib.redirect_stdout(io.StringIO()):
        cli.execute(["--help"])
    found = {}
    for name, command in get_command(app).commands.items():
        arguments = [given for given in command.params if given.param_type_name == "argument"]
        options = [given for given in command.params if given.param_type_name == "option"]
        found[name] = {
            "arguments": [given.required for given in arguments],
            "required": [given.opts[0] for given in options if given.required],
            "options": {
                flag: "flag" if given.is_flag else "values" if given.multiple else "value"
                for given in options
                for flag in given.opts
            },
        }
    return found


def output_of(line):
    said = io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(io.StringIO()) as warned:
        status = cli.execute([*line.split(), "--json"])
    assert status == 0, warned.getvalue()
    return json.loads(said.getvalue())


def _keys(value, path=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _keys(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(inner, path + "[]")
    elif value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"
    yield path


def json_keys():
    """The keys and types in each command's JSON. It writes to the working folder."""
    Path("sweep.toml").write_text('world = "pond"\nticks = 20\nseeds = [1]\n')
    return {line: sorted(set(_keys(output_of(line))) - {""}) for line in COMMANDS}


def parameters():
    """Each world's parameters with their defaults."""
    return {
        world: output_of(f"config {world}")["params"] for world in ("strangeworld", "gravitoids", "fishtank")
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        parts = {"names": names(), "commands": commands(), "parameters": parameters(), "json": json_keys()}
    lines = {
        part: ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in parts[part].items())
        for part in parts
    }
    print("{\n" + ",\n".join(f' "{part}": {{\n{text}\n }}' for part, text in lines.items()) + "\n}")
