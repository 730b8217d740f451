"""An override of a private method is ignored in silence once a new Numba has renamed that method."""

import pytest

from evolarium.compiler.numba_backend import libraries, lowering, signatures


@pytest.mark.parametrize(
    ("kind", "methods"),
    [
        (libraries.KernelLibrary, "_optimize_functions _optimize_final_module"),
        (libraries.HelperLibrary, "_optimize_final_module _finalize_final_module"),
        (libraries.LoadedLibrary, "_get_module_for_linking"),
        (
            lowering.Lowering,
            "_find_singly_assigned_variable lower_inst lower_binop lower_getitem lower_setitem",
        ),
        (signatures._RememberingContext, "resolve_function_type"),
    ],
)
def test_every_override_still_overrides_one_of_numbas_methods(kind, methods):
    numbas = next(base for base in kind.__mro__ if base.__module__.startswith("numba"))
    assert [name for name in methods.split() if not (name in vars(kind) and hasattr(numbas, name))] == []
