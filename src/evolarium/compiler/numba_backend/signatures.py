"""Remembers the type of each call, which Numba works out anew several times wherever it stands."""

from functools import cache
from typing import Any

from numba import types
from numba.core import typing


class _RememberingContext(typing.Context):  # type: ignore[misc]
    """It also keeps a helper from being compiled once for kernels and again for other helpers."""

    def __init__(self, usual: Any) -> None:
        self.__dict__ = usual.__dict__

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or not isinstance(function, types.Function | types.NumberClass):
            return super().resolve_function_type(function, arguments, keywords)
        call = function, tuple(arguments)
        if call not in _known:
            if (signature := super().resolve_function_type(function, arguments, keywords)) is None:
                return None
            _known[call] = signature, function.get_impl_key(signature)
        signature, implementation = _known[call]
        if isinstance(function, types.Function):  # Code with other options may have left its own there.
            function._impl_keys[signature.args] = implementation
        return signature


_known: dict[tuple[Any, tuple[Any, ...]], tuple[Any, Any]] = {}


@cache
def remembering(typing_context: Any) -> Any:
    return _RememberingContext(typing_context)
