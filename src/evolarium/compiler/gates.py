"""Gates: the way from Python into a compiled kernel, in a fifth of a microsecond.

Numba's own way takes five times that, which in a small world is a third of the tick. So each compiled
signature gets a gate: a C function that checks that the arguments are exactly of its types, and runs
the kernel. Any other call it passes on, to the gate before it and in the end to Numba's dispatcher.
"""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.numpy_support import as_dtype

from evolarium.compiler.records import ADDRESS_ATTRIBUTE, TYPE_SLOT, RecordType

_SCALARS = {types.int64: int, types.float64: float, types.boolean: bool}
_INT, _WORD = ir.IntType(32), ir.IntType(64)
_OBJECT = ir.IntType(8).as_pointer()

# Addresses differ between processes, so cached code reads them from a tuple: these, then one an argument.
_OTHERWISE, _ADDRESS_NAME, _NDARRAY, _FIRST_ARGUMENT = range(4)

# From the C interfaces of Python and NumPy.
_HEAD = object.__basicsize__
_TYPE_AT, _NDIM_AT, _DTYPE_AT, _FLAGS_AT = _HEAD - 8, _HEAD + 8, _HEAD + 40, _HEAD + 48
_CONTIGUOUS_ALIGNED_WRITEABLE = 0x501
_FASTCALL_WITH_KEYWORDS = 0x82


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_new_function = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)


def _mark(kind: Any) -> Any:
    """The object by which a gate knows an argument of this type, or None if gates do not take it."""
    if type(kind) is types.Array and kind.layout == "C" and kind.mutable and kind.aligned:
        return as_dtype(kind.dtype) if isinstance(kind.dtype, types.Number | types.Boolean) else None
    return kind if isinstance(kind, RecordType) else _SCALARS.get(kind)


def _has_gate(description: Any) -> bool:
    result = description.restype
    results = result if isinstance(result, types.Tuple | types.UniTuple) else [result]
    gives_numbers = all(isinstance(kind, types.Number | types.Boolean) for kind in results)
    return (gives_numbers or result == types.none) and all(
        _mark(kind) is not None for kind in description.argtypes
    )


class _Gate:
    """Emits one gate."""

    def __init__(self, context: Any, module: Any, name: str) -> None:
        signature = ir.FunctionType(_OBJECT, [_OBJECT, _OBJECT, _WORD, _OBJECT])
        function = ir.Function(module, signature, name)
        self.marks, self.given, self.count, self.keywords = function.args
        self.context, self.builder = context, ir.IRBuilder(function.append_basic_block())
        self.python = context.get_python_api(self.builder)
        self.refusal = function.append_basic_block()

    def read(self, pointer: Any, offset: int, kind: Any = _OBJECT) -> Any:
        field = self.builder.gep(pointer, [_WORD(offset)])
        return self.builder.load(self.builder.bitcast(field, kind.as_pointer()))

    def mark(self, position: int) -> Any:
        return self.read(self.marks, tuple.__basicsize__ + 8 * position)

    def call(self, name: str, result: Any, *values: Any) -> Any:
        signature = ir.FunctionType(result, [value.type for value in values])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, signature, name), values)

    def require(self, value: Any, expected: Any) -> None:
        onward = self.builder.append_basic_block()
        self.builder.cbranch(self.builder.icmp_unsigned("==", value, expected), onward, self.refusal)
        self.builder.position_at_end(onward)

    def record(self, given: Any, mark: Any) -> Any:
        address = self.call("PyObject_GenericGetAttr", _OBJECT, given, self.mark(_ADDRESS_NAME))
        with cgutils.if_unlikely(self.builder, cgutils.is_null(self.builder, address)):
            self.python.err_clear()
            self.builder.branch(self.refusal)
        table = self.python.long_as_voidptr(address)
        self.python.decref(address)
        self.require(self.read(table, 8 * TYPE_SLOT), mark)
        return table

    def array(self, given: Any, mark: Any, kind: Any) -> Any:
        self.require(self.read(given, _TYPE_AT), self.mark(_NDARRAY))
        self.require(self.read(given, _DTYPE_AT), mark)
        self.require(self.read(given, _NDIM_AT, _INT), _INT(kind.ndim))
        wanted = _INT(_CONTIGUOUS_ALIGNED_WRITEABLE)
        self.require(self.builder.and_(self.read(given, _FLAGS_AT, _INT), wanted), wanted)
        array = self.context.make_array(kind)(self.context, self.builder)
        self.python.numba_array_adaptor(given, self.builder.bitcast(array._getpointer(), _OBJECT))
        return array._getvalue()

    def number(self, given: Any, mark: Any, kind: Any) -> Any:
        self.require(self.read(given, _TYPE_AT), mark)
        if kind == types.float64:
            return self.python.float_as_double(given)
        overflow = cgutils.alloca_once(self.builder, _INT)
        whole = self.call("PyLong_AsLongLongAndOverflow", _WORD, given, overflow)
        self.require(self.builder.load(overflow), _INT(0))
        return self.context.cast(self.builder, whole, types.int64, kind)

    def argument(self, position: int, kind: Any) -> Any:
        given, mark = self.read(self.given, 8 * position), self.mark(_FIRST_ARGUMENT + position)
        if isinstance(kind, RecordType):
            return self.record(given, mark)
        return self.array(given, mark, kind) if kind not in _SCALARS else self.number(given, mark, kind)

    def lead_to(self, description: Any) -> None:
        builder, python, convention = self.builder, self.python, self.context.call_conv
        result, kinds = description.restype, description.argtypes
        with builder.goto_block(self.refusal):
            passed_on = self.mark(_OTHERWISE), self.given, self.count, self.keywords
            builder.ret(self.call("PyObject_Vectorcall", _OBJECT, *passed_on))
        self.require(self.count, _WORD(len(kinds)))
        self.require(self.keywords, _OBJECT(None))
        values = [self.argument(position, kind) for position, kind in enumerate(kinds)]
        signature = convention.get_function_type(result, kinds)
        kernel = ir.Function(builder.module, signature, description.llvm_func_name)
        thread = python.save_thread()
        status, value = convention.call_function(builder, kernel, result, kinds, values, attrs=("noinline",))
        python.restore_thread(thread)
        with builder.if_then(status.is_ok, likely=True):
            builder.ret(python.from_native_return(result, value, None))
        convention.raise_error(builder, python, status)
        builder.ret(python.get_null_object())


def add_gate(context: Any, library: Any, description: Any, *_: Any) -> None:
    if _has_gate(description):
        module = context.create_module("gate")
        _Gate(context, module, description.llvm_cfunc_wrapper_name).lead_to(description)
        library.add_ir_module(module)


def gate(compiled: Any, otherwise: Callable[..., Any]) -> Callable[..., Any]:
    """A function that runs a compiled signature if the arguments fit it, or else `otherwise`."""
    description = compiled.fndesc
    if not _has_gate(description):
        return otherwise
    code = compiled.library.get_pointer_to_function(description.llvm_cfunc_wrapper_name)
    definition = _MethodDefinition(description.qualname.encode(), code, _FASTCALL_WITH_KEYWORDS)
    kept_alive = definition, compiled.library
    marks = otherwise, ADDRESS_ATTRIBUTE, np.ndarray, *map(_mark, description.argtypes), kept_alive
    return _new_function(ctypes.addressof(definition), marks, None)  # type: ignore[no-any-return]
