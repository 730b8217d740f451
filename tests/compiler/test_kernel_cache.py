import hashlib
import os
import subprocess
import sys

import pytest

from evolarium.compiler.cache_folder import cache_folder

CALLER = """
import callee
from constants import OFFSET
from evolarium.compiler.kernels import kernel

@kernel
def answer(x):
    return callee.scaled(x) + OFFSET

print(answer(1), sum(answer.stats.cache_hits.values()))
"""
CALLEE = "from evolarium.compiler.kernels import {0}\n@{0}\ndef scaled(x):\n    return x * {1}\n"


def output_of(script, cache):
    environment = os.environ | {"EVOLARIUM_CACHE": str(cache)}
    return subprocess.check_output([sys.executable, "-B", script], env=environment, text=True, timeout=120)


@pytest.fixture
def ask(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)

    def answer_and_hits(factor=2, offset=10, decorator="helper", cache=tmp_path / "cache"):
        (tmp_path / "callee.py").write_text(CALLEE.format(decorator, factor))
        (tmp_path / "constants.py").write_text(f"OFFSET = {offset}\n")
        return output_of(tmp_path / "caller.py", cache).split()

    return answer_and_hits


@pytest.mark.parametrize("decorator", ["helper", "kernel"])
def test_a_change_in_another_file_is_never_missed(ask, decorator):
    assert ask(decorator=decorator) == ["12", "0"]
    assert ask(decorator=decorator) == ["12", "1"]
    assert ask(decorator=decorator, factor=3) == ["13", "0"]
    assert ask(decorator=decorator, factor=3, offset=20) == ["23", "0"]


def test_a_change_in_a_vectorized_function_is_never_missed(ask, tmp_path):
    ask()
    for factor in (4, 5):
        source = f"import numba\n@numba.vectorize\ndef scaled(x):\n    return x * {factor}\n"
        (tmp_path / "callee.py").write_text(source)
        assert output_of(tmp_path / "caller.py", tmp_path / "cache").split() == [str(10 + factor), "0"]


def test_a_damaged_entry_is_compiled_again(ask, tmp_path):
    ask()
    for entry in (tmp_path / "cache").rglob("answer-*"):
        entry.write_bytes(entry.read_bytes()[:-100])
    assert ask() == ["12", "0"]


@pytest.mark.parametrize("gone", [b"cgone\nAnimals\n.", b"cevolarium.kit\nGone\n."])
def test_an_entry_that_names_a_class_that_has_moved_is_compiled_again(ask, tmp_path, gone):
    ask()
    for entry in (tmp_path / "cache").rglob("answer-*"):
        entry.write_bytes(hashlib.sha256(gone).digest() + gone)
    assert ask() == ["12", "0"]


def test_a_tilde_in_the_caches_place_is_home(monkeypatch, tmp_path):
    for name, value in (("HOME", tmp_path), ("USERPROFILE", tmp_path), ("EVOLARIUM_CACHE", "~/kernels")):
        monkeypatch.setenv(name, str(value))
    assert cache_folder() == tmp_path / "kernels"


PRINTER = """
from evolarium import kit

@kit.helper
def inner(x):
    print("inner", x)
    if x > 5:
        raise ValueError("too large")
    return x + 1

@kit.helper
def outer(x):
    return 2 * inner(x)

@kit.kernel
def shout(x):
    print("kernel", x)
    return outer(x)

print(shout(1))
try:
    shout(9)
except ValueError as error:
    print(error)
"""


def test_helpers_print_and_raise_when_fresh_and_when_cached(tmp_path):
    (tmp_path / "printer.py").write_text(PRINTER)
    for _ in range(2):
        said = output_of(tmp_path / "printer.py", tmp_path / "cache")
        assert said.splitlines() == ["kernel 1", "inner 1", "4", "kernel 9", "inner 9", "too large"]


def test_kernels_run_with_no_writable_cache(ask, tmp_path):
    assert ask(cache=tmp_path / "caller.py" / "below-a-file") == ["12", "0"]


MULTIPLIERS = """
import os
from evolarium.compiler.backend import backend
from evolarium.compiler.kernels import kernel

def multiplier(factor):
    return kernel(lambda x: factor * x)

kernels = [multiplier(int(digit)) for digit in os.environ["FACTORS"]]
print([one(1) for one in kernels])
print(len({backend.entry_of(one, (backend.type_of(1),), False).address for one in kernels}))
"""


def test_namesakes_that_different_processes_compiled_stay_apart(tmp_path, monkeypatch):
    (tmp_path / "multipliers.py").write_text(MULTIPLIERS)
    for factors in ([2], [3], [2, 3]):
        monkeypatch.setenv("FACTORS", "".join(map(str, factors)))
        said = output_of(tmp_path / "multipliers.py", tmp_path / "cache")
        assert said.splitlines() == [str(factors), str(len(factors))]
