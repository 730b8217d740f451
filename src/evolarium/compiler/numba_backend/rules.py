"""Teaches Numba a function by a rule.

A rule takes the arguments' types. It gives a result type and a function that emits the code, or None where
it does not apply.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing import templates

Rule = tuple[Any, Callable[..., Any]] | None
_AHEAD_OF_NUMBAS = {"target": "cpu"}
"""Numba's own rules are for any target, and so are asked later."""


class Emitter:
    """What a rule's code is given, ahead of the arguments' values."""

    def __init__(self, context: Any, builder: Any, argument_types: Any) -> None:
        self.context, self.builder, self.argument_types = context, builder, argument_types

    def cast(self, position: int, value: Any, to: Any) -> Any:
        return self.context.cast(self.builder, value, self.argument_types[position], to)

    def call(self, name: str, result: Any, *values: Any) -> Any:
        signature = ir.FunctionType(result, [value.type for value in values])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, signature, name), values)


def register(
    function: Any,
    rule: Callable[..., Rule],
    *patterns: tuple[Any, ...],
    emitter: type[Emitter] = Emitter,
    wants_literals: bool = False,
) -> None:
    """The rule is asked about calls whose arguments' types fit one of the patterns."""
    arity = len(patterns[0])

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = function
        prefer_literal = wants_literals
        metadata = _AHEAD_OF_NUMBAS

        def generic(self, argument_types: Any, keywords: Any) -> Any:
            found = rule(*argument_types) if len(argument_types) == arity and not keywords else None
            return templates.signature(found[0], *argument_types) if found else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = rule(*signature.args)
        assert found is not None
        return found[1](emitter(context, builder, signature.args), *values)

    templates.infer_global(function, types.Function(Template))
    for pattern in patterns:
        extending.lower_builtin(function, *pattern)(lower)


def is_row(value_type: Any) -> bool:
    return isinstance(value_type, types.Array) and value_type.ndim == 1 and value_type.layout == "C"
