"""Compiles the reading of a record's fields, and of its length."""

from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils
from numba.core.typing import templates

from evolarium.compiler.interface import ADDRESS_ATTRIBUTE, LENGTH_SLOT, ArrayField, RecordLayout
from evolarium.compiler.numba_backend.arrays import new_view

_WORD = ir.IntType(64)


class RecordType(types.Type):  # type: ignore[misc]
    def __init__(self, layout: RecordLayout) -> None:
        self.fields = {name: (_field_type(field), slots) for name, field, slots in layout.fields}
        super().__init__(layout.name)


@cache
def record_type(layout: RecordLayout) -> RecordType:
    return RecordType(layout)


def _field_type(field: str | ArrayField | RecordLayout) -> Any:
    if isinstance(field, RecordLayout):
        return record_type(field)
    if isinstance(field, ArrayField):
        return types.Array(_field_type(field.dtype), field.dimensions, "C", readonly=not field.is_writeable)
    return numba.from_dtype(np.dtype(field))


extending.register_model(RecordType)(extending.models.OpaqueModel)


def _unbox(_: Any, owner: Any, context: Any) -> Any:
    api = context.pyapi
    address = api.object_getattr_string(owner, ADDRESS_ATTRIBUTE)
    pointer = api.long_as_voidptr(address)
    api.decref(address)
    return extending.NativeValue(pointer, is_error=cgutils.is_null(context.builder, pointer))


def _read(builder: Any, table: Any, slot: int) -> Any:
    word = _read_fixed(builder, builder.gep(builder.bitcast(table, _WORD.as_pointer()), [_WORD(slot)]))
    return _read_fixed(builder, builder.inttoptr(word, _WORD.as_pointer())) if slot == LENGTH_SLOT else word


def _read_fixed(builder: Any, pointer: Any) -> Any:
    word = builder.load(pointer)
    # Otherwise each write to a column would make the compiler read the table again.
    word.set_metadata("invariant.load", builder.module.add_metadata([]))
    return word


class _Fields(templates.AttributeTemplate):  # type: ignore[misc]
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        return record.fields[name][0] if name in record.fields else None


def _get_field(context: Any, builder: Any, record: RecordType, table: Any, name: str) -> Any:
    field_type, slots = record.fields[name]
    word, *shape = (_read(builder, table, slot) for slot in slots)
    if isinstance(field_type, types.Array):
        data = builder.inttoptr(word, context.get_data_type(field_type.dtype).as_pointer())
        return new_view(context, builder, field_type, data, shape)
    if isinstance(field_type, RecordType):
        return builder.inttoptr(word, table.type)
    if field_type == types.float64:
        return builder.bitcast(word, ir.DoubleType())
    return context.cast(builder, word, types.int64, field_type)


def _type_length(_: Any) -> Any:
    return lambda record: types.int64 if isinstance(record, RecordType) else None


def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _read(builder, arguments[0], LENGTH_SLOT)


extending.unbox(RecordType)(_unbox)
templates.infer_getattr(_Fields)
imputils.lower_getattr_generic(RecordType)(_get_field)
extending.type_callable(len)(_type_length)
extending.lower_builtin(len, RecordType)(_length)
