"""An override of a private method is ignored in silence once a new Numba has renamed that method."""

import inspect

import pytest

from evolarium.compiler.numba_backend import pipeline


@pytest.mark.parametrize(
    "kind",
    [pipeline._KernelLibrary, pipeline._HelperLibrary],
)
def test_every_private_method_still_overrides_one_of_numbas(kind):
    numbas = next(base for base in kind.__mro__ if base.__module__.startswith("numba"))
    private = [name for name, value in vars(kind).items() if inspect.isfunction(value) and name[0] == "_"]
    assert [name for name in private if not hasattr(numbas, name)] == []
