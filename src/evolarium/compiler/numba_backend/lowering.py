"""Turns a typed function into less LLVM IR than Numba would, which optimises to the same code."""

import operator
from typing import Any

from numba.core import ir, lowering

from evolarium.compiler.numba_backend import arrays


class Lowering(lowering.Lower):  # type: ignore[misc]
    """For blocks that are numbered in the order of their flow, and hold nothing that has to be released."""

    def _find_singly_assigned_variable(self) -> None:
        """These need no place on the stack, even where another block uses them."""
        definitions = self.func_ir._definitions
        self._singly_assigned_vars = {name for name, values in definitions.items() if len(values) == 1}
        self._blk_local_varmap: dict[str, Any] = {}

    def lower_inst(self, statement: Any) -> None:
        if not isinstance(statement, ir.Assign):
            super().lower_inst(statement)
            return
        name = statement.target.name
        value = self.lower_assign(self.typeof(name), statement)
        if name in self._singly_assigned_vars:
            self._blk_local_varmap[name] = value
        else:
            self.builder.store(value, self.getvar(name))

    def lower_binop(self, result_type: Any, expression: Any, function: Any) -> Any:
        if function in (operator.pow, operator.ipow):  # A constant exponent has code of its own.
            return super().lower_binop(result_type, expression, function)
        signature = self.fndesc.calltypes[expression]
        result = self._apply(function, signature, expression.lhs, expression.rhs)
        return self.context.cast(self.builder, result, signature.return_type, result_type)

    def lower_getitem(self, result_type: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        context, builder = self.context, self.builder
        if arrays.is_simple_index(*signature.args):
            pointer, shape = self._locate(signature, array, index)
            if shape:
                item = arrays.new_view(context, builder, signature.return_type, pointer, shape)
            else:
                item = context.unpack_value(builder, signature.return_type, pointer)
        else:
            item = self._apply(operator.getitem, signature, array, index)
        return context.cast(builder, item, signature.return_type, result_type)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        array_type, index_type, value_type = signature.args
        if arrays.is_simple_index(array_type, index_type) and value_type == array_type.dtype:
            pointer, shape = self._locate(signature, array, index)
            if not shape:
                return self.context.pack_value(
                    self.builder, value_type, self._load(value, value_type), pointer
                )
        return super().lower_setitem(array, index, value, signature)

    def _locate(self, signature: Any, *array_and_index: Any) -> tuple[Any, list[Any]]:
        values = map(self._load, array_and_index, signature.args)
        return arrays.locate(self.context, self.builder, signature, *values)

    def _apply(self, function: Any, signature: Any, *operands: Any) -> Any:
        typing = self.context.typing_context
        function_type = typing.resolve_value_type(function)
        exact = typing.resolve_function_type(function_type, signature.args, {})
        values = tuple(map(self._load, operands, signature.args))
        return self.context.get_function(function_type, exact)(self.builder, values)

    def _load(self, variable: Any, as_type: Any) -> Any:
        name = variable.name
        return self.context.cast(self.builder, self.loadvar(name), self.typeof(name), as_type)
