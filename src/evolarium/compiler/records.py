"""Lets kernels take populations, grids and parameters whole, and read their fields by name.

Such an object keeps a `Record`: a table of its numbers and of its arrays' addresses and shapes. A call
hands over the table's address alone, so it costs the same however many columns there are.
"""

import array
import ctypes
import struct
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

import numpy as np

from evolarium.arrays import address_of
from evolarium.compiler.backend import backend
from evolarium.compiler.interface import (
    ADDRESS_ATTRIBUTE,
    LENGTH_SLOT,
    TYPE_ATTRIBUTE,
    ArrayField,
    RecordLayout,
)

__all__ = ["ADDRESS_ATTRIBUTE", "OWNER_ATTRIBUTES", "Record"]

OWNER_ATTRIBUTES = ("_record", TYPE_ATTRIBUTE, ADDRESS_ATTRIBUTE)


@cache
def _array_field(
    name: str, dtype: np.dtype[Any], dimensions: int, is_writeable: bool, is_column: bool, slot: int
) -> tuple[str, ArrayField, tuple[int, ...]]:
    """An array whose address and shape stand from `slot` on. Cached, since NumPy is slow to name a dtype."""
    slots = (slot, LENGTH_SLOT if is_column else slot + 1, *range(slot + 2, slot + 1 + dimensions))
    return name, ArrayField(dtype.name, dimensions, is_writeable), slots


class Record:
    """Named numbers, contiguous arrays and other records, as kernels see them.

    Arrays named in `columns` are cut to `length`, which is what `len` gives in a kernel. The compiler is told
    that nothing here changes during a call, so rows are added and removed between calls, never by a kernel.
    """

    layout: RecordLayout

    def __init__(
        self,
        label: str,
        values: Mapping[str, Any],
        columns: Collection[str] = (),
        length: ctypes.c_int64 | None = None,
    ) -> None:
        self._length = ctypes.c_int64() if length is None else length
        words = [ctypes.addressof(self._length)]
        fields: list[tuple[str, str | ArrayField | RecordLayout, tuple[int, ...]]] = []
        for name, value in values.items():
            slot = len(words)
            if isinstance(value, np.ndarray):
                flags = value.flags
                if not flags.c_contiguous:
                    raise ValueError(f"{label}.{name} must be contiguous to be passed to a kernel")
                words += (address_of(value), *value.shape)
                fields.append(
                    _array_field(name, value.dtype, value.ndim, flags.writeable, name in columns, slot)
                )
            elif isinstance(value, Record):
                words.append(value.address)
                fields.append((name, value.layout, (slot,)))
            elif isinstance(value, float):
                words += struct.unpack("q", struct.pack("d", value))
                fields.append((name, "float64", (slot,)))
            else:
                words.append(value)
                fields.append((name, "bool" if isinstance(value, bool) else "int64", (slot,)))
        self._values = dict(values)  # The table holds bare addresses, so this keeps their targets alive.
        self.layout = RecordLayout(label, tuple(fields))
        self._table = array.array("q", words)
        self.address: int = self._table.buffer_info()[0]

    def attach(self, owner: object) -> None:
        """Let `owner` be passed to kernels as this record."""
        values = (self, backend.record_type(self.layout), self.address)
        for name, value in zip(OWNER_ATTRIBUTES, values, strict=True):
            object.__setattr__(owner, name, value)

    def __reduce__(self) -> Any:
        raise TypeError("A world holds memory addresses and cannot be copied or pickled; save it instead.")
