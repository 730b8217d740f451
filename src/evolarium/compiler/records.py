"""Lets kernels take populations, grids and parameters whole, and read their fields by name.

Such an object keeps a `Record`: a table of its numbers and of its arrays' addresses and shapes. A call
hands over the table's address alone, so it costs the same however many columns there are.
"""

import array
import ctypes
import hashlib
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils
from numba.core.typing import templates
from numba.np.arrayobj import populate_array

_WORD = ir.IntType(64)
_LENGTH_SLOT = 0
"""It holds the address of the length, which several records may share."""
ADDRESS_ATTRIBUTE = "_record_address"
OWNER_ATTRIBUTES = ("_record", "_numba_type_", ADDRESS_ATTRIBUTE)


class RecordType(types.Type):  # type: ignore[misc]
    def __init__(self, label: str, fields: dict[str, tuple[Any, tuple[int, ...]]]) -> None:
        self.fields = fields
        super().__init__(f"{label}_{hashlib.sha256(repr(fields).encode()).hexdigest()[:12]}")


@cache
def _record_type(label: str, fields: tuple[Any, ...]) -> RecordType:
    return RecordType(label, dict(fields))


@cache
def _array_type(dtype: np.dtype[Any], dimensions: int, is_writeable: bool) -> Any:
    return types.Array(numba.from_dtype(dtype), dimensions, "C", readonly=not is_writeable)


class Record:
    """Named numbers, contiguous arrays and other records, as kernels see them.

    Arrays named in `columns` are cut to `length`, which is what `len` gives in a kernel. The compiler is told
    that nothing here changes during a call, so rows are added and removed between calls, never by a kernel.
    """

    type: RecordType

    def __init__(
        self,
        label: str,
        values: Mapping[str, Any],
        columns: Collection[str] = (),
        length: ctypes.c_int64 | None = None,
    ) -> None:
        self._length = ctypes.c_int64() if length is None else length
        words = [ctypes.addressof(self._length)]
        fields = {}

        def slot(word: int) -> int:
            words.append(word)
            return len(words) - 1

        for name, value in values.items():
            if isinstance(value, np.ndarray):
                if not value.flags.c_contiguous:
                    raise ValueError(f"{label}.{name} must be contiguous to be passed to a kernel")
                rows = _LENGTH_SLOT if name in columns else slot(value.shape[0])
                slots = (slot(value.ctypes.data), rows, *map(slot, value.shape[1:]))
                fields[name] = (_array_type(value.dtype, value.ndim, value.flags.writeable), slots)
            elif isinstance(value, Record):
                fields[name] = (value.type, (slot(value.address),))
            elif isinstance(value, float):
                fields[name] = (types.float64, (slot(int(np.float64(value).view(np.int64))),))
            else:
                fields[name] = (types.boolean if isinstance(value, bool) else types.int64, (slot(value),))
        self._values = dict(values)  # The table holds bare addresses, so this keeps their targets alive.
        self.type = _record_type(label, tuple(fields.items()))
        self._table = array.array("q", words)
        self.address: int = self._table.buffer_info()[0]

    def attach(self, owner: object) -> None:
        """Let `owner` be passed to kernels as this record."""
        for name, value in zip(OWNER_ATTRIBUTES, (self, self.type, self.address), strict=True):
            object.__setattr__(owner, name, value)

    def __reduce__(self) -> Any:
        raise TypeError("A world holds memory addresses and cannot be copied or pickled; save it instead.")


extending.register_model(RecordType)(extending.models.OpaqueModel)


def _unbox(_: Any, owner: Any, context: Any) -> Any:
    api = context.pyapi
    address = api.object_getattr_string(owner, ADDRESS_ATTRIBUTE)
    pointer = api.long_as_voidptr(address)
    api.decref(address)
    return extending.NativeValue(pointer, is_error=cgutils.is_null(context.builder, pointer))


def _read(builder: Any, table: Any, slot: int) -> Any:
    word = _read_fixed(builder, builder.gep(builder.bitcast(table, _WORD.as_pointer()), [_WORD(slot)]))
    return _read_fixed(builder, builder.inttoptr(word, _WORD.as_pointer())) if slot == _LENGTH_SLOT else word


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
    kind, slots = record.fields[name]
    word, *shape = (_read(builder, table, slot) for slot in slots)
    if isinstance(kind, types.Array):
        view = context.make_array(kind)(context, builder)
        item_size = _WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
        strides = [item_size]
        for extent in reversed(shape[1:]):
            strides.insert(0, builder.mul(strides[0], extent))
        data = builder.inttoptr(word, view.data.type)
        populate_array(view, data, shape, strides, item_size, meminfo=None)
        return view._getvalue()
    if isinstance(kind, RecordType):
        return builder.inttoptr(word, table.type)
    if kind == types.float64:
        return builder.bitcast(word, ir.DoubleType())
    return context.cast(builder, word, types.int64, kind)


def _type_length(_: Any) -> Any:
    return lambda record: types.int64 if isinstance(record, RecordType) else None


def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _read(builder, arguments[0], _LENGTH_SLOT)


extending.unbox(RecordType)(_unbox)
templates.infer_getattr(_Fields)
imputils.lower_getattr_generic(RecordType)(_get_field)
extending.type_callable(len)(_type_length)
extending.lower_builtin(len, RecordType)(_length)
