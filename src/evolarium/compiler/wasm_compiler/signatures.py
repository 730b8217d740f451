"""Which kernels this process has called, and with which signatures."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from numba import types
from numba.core.errors import NumbaError

from evolarium.compiler import numba_backend
from evolarium.compiler.numba_backend import calls
from evolarium.compiler.numba_backend.cache import reached_functions
from evolarium.compiler.wasm_backend.signatures import kernel_name
from evolarium.compiler.wasm_compiler import adapters
from evolarium.errors import InputError

_FLOATS = (types.float32, types.float64)


def refusal(function: FunctionType, reason: str) -> InputError:
    code = function.__code__
    place = f"{Path(code.co_filename).name}, line {code.co_firstlineno}"
    return InputError(f"The kernel {function.__name__} ({place}) cannot be published: {reason}.")


def kernels_of(packages: Collection[str]) -> list[Any]:
    found = [one for one in numba_backend.declared_kernels if one.__module__.partition(".")[0] in packages]
    return sorted(found, key=lambda kernel: kernel_name(kernel.py_func))


def never_called(packages: Collection[str]) -> list[FunctionType]:
    """The kernels of these packages that neither Python nor another kernel has called."""
    used = [kernel.py_func for kernel in numba_backend.declared_kernels if kernel.overloads]
    reached = {kernel_name(other) for function in used for other in reached_functions(function)}
    return [kernel.py_func for kernel in kernels_of(packages) if kernel_name(kernel.py_func) not in reached]


def capturing_numbers(kernels: Iterable[Any]) -> list[FunctionType]:
    """Those that one function has made several times over, each time with other numbers in them."""
    captured: dict[CodeType, dict[str, FunctionType]] = defaultdict(dict)
    for function in (kernel.py_func for kernel in kernels):
        values = [cell.cell_contents for cell in function.__closure__ or ()]
        numbers = [
            value for value in values if isinstance(value, int | float) and not isinstance(value, bool)
        ]
        captured[function.__code__][repr(numbers)] = function
    return [versions.popitem()[1] for versions in captured.values() if len(versions) > 1]


def called_with(kernel: Any) -> Iterator[Any]:
    """The compiled signatures that Python can call in a page. Any others must be for other kernels."""
    for argument_types in sorted(kernel.overloads, key=str):
        # A page knows no Fortran order, and takes it as any other strides.
        general = tuple(
            one.copy(layout="A") if isinstance(one, types.Array) and one.layout == "F" else one
            for one in argument_types
        )
        if general not in kernel.overloads:
            kernel.compile(general)
        if adapters.can_be_called(compiled := kernel.overloads[general]):
            yield compiled
        elif not _is_called_by_a_kernel(kernel):
            raise refusal(
                kernel.py_func,
                f"it takes ({', '.join(map(str, general))}) and gives {compiled.signature.return_type}. In a "
                "page, a kernel takes numbers, arrays, populations, grids and parameters, and gives numbers",
            )


def _is_called_by_a_kernel(kernel: Any) -> bool:
    others = (other for other in numba_backend.declared_kernels if other is not kernel and other.overloads)
    return any(kernel.py_func in reached_functions(other.py_func) for other in others)


def spares_of(kernel: Any) -> Iterator[Any]:
    """Compiled for the signatures that a longer run is likeliest to call for, beside those that were seen.

    A phase fixes its types when it is planned, so it needs none.
    """
    spare = numba_backend.kernel(kernel.py_func)
    numba_backend.declared_kernels.discard(spare)
    planned = {signature for owner, signature, _ in calls.planned if owner is kernel}
    for signature in sorted(kernel.overloads.keys() - planned, key=str):
        for changed in _neighbours(signature):
            if changed not in kernel.overloads:
                with contextlib.suppress(NumbaError):  # Such as a fraction for an index.
                    spare.compile(changed)
    return filter(adapters.can_be_called, spare.overloads.values())


def _neighbours(signature: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    """With gaps in every array, and with each argument changed by itself."""
    yield tuple(one.copy(layout="A") if isinstance(one, types.Array) else one for one in signature)
    for position, given in enumerate(signature):
        for other in _stand_ins(given):
            yield (*signature[:position], other, *signature[position + 1 :])


def _stand_ins(given: Any) -> list[Any]:
    """`max(0, x)` may give a whole number or a fraction, and arithmetic on a column either width of float."""
    if isinstance(given, types.Array) and given.layout != "F" and given.dtype in _FLOATS:
        return [given.copy(dtype=dtype) for dtype in _FLOATS]
    return [types.int64, types.float64] if given in (types.int64, *_FLOATS) else []
