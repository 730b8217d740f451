"""The commonest uses of `min`, `max` and `int`, with the meanings that Numba gives them.

Numba compiles each as a function, which takes as long as a small kernel.
"""

import operator
from functools import partial
from typing import Any

from numba import types
from numba.core.registry import cpu_target

from evolarium.compiler.numba_backend.rules import Emitter, Rule, register


def _are_real(*argument_types: Any) -> bool:
    return all(isinstance(given, types.Integer | types.Float) for given in argument_types)


def _extreme(beats: Any, *argument_types: Any) -> Rule:
    if not _are_real(*argument_types):
        return None
    common = cpu_target.typing_context.unify_types(*argument_types)

    def code(emit: Emitter, *values: Any) -> Any:
        first, second = (emit.cast(position, value, common) for position, value in enumerate(values))
        compare = emit.context.get_function(beats, types.boolean(common, common))
        return emit.builder.select(compare(emit.builder, (second, first)), second, first)

    return common, code


def _whole(number: Any) -> Rule:
    result = number if isinstance(number, types.Integer) else types.intp
    return (result, lambda emit, value: emit.cast(0, value, result)) if _are_real(number) else None


def register_rules() -> None:
    register(min, partial(_extreme, operator.lt), (types.Number, types.Number))
    register(max, partial(_extreme, operator.gt), (types.Number, types.Number))
    register(int, _whole, (types.Number,))
