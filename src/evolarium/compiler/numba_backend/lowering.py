"""Turns a typed function into a third as much LLVM IR as Numba would, which optimises to the same code."""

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
        if pointer := self._item_pointer(array, index, signature):
            item = self.context.unpack_value(self.builder, signature.args[0].dtype, pointer)
        else:
            item = self._apply(operator.getitem, signature, array, index)
        return self.context.cast(self.builder, item, signature.return_type, result_type)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        item_type = getattr(signature.args[0], "dtype", None)
        if signature.args[2] == item_type and (pointer := self._item_pointer(array, index, signature)):
            return self.context.pack_value(self.builder, item_type, self._load(value, item_type), pointer)
        return super().lower_setitem(array, index, value, signature)

    def _item_pointer(self, array: Any, index: Any, signature: Any) -> Any:
        array_type, index_type = signature.args[:2]
        if not arrays.picks_one_number(array_type, index_type):
            return None
        values, position = self._load(array, array_type), self._load(index, index_type)
        return arrays.item_pointer(self.context, self.builder, values, index_type, position)

    def _apply(self, function: Any, signature: Any, *operands: Any) -> Any:
        typing = self.context.typing_context
        function_type = typing.resolve_value_type(function)
        exact = typing.resolve_function_type(function_type, signature.args, {})
        values = tuple(map(self._load, operands, signature.args))
        return self.context.get_function(function_type, exact)(self.builder, values)

    def _load(self, variable: Any, as_type: Any) -> Any:
        name = variable.name
        return self.context.cast(self.builder, self.loadvar(name), self.typeof(name), as_type)
