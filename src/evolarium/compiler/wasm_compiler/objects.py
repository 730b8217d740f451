"""Takes apart a wasm object, as laid down in the WebAssembly specification and in its linking conventions."""

import io
from collections.abc import Iterator
from typing import NamedTuple

_HEADER_BYTES = 8
_CUSTOM, _IMPORTS, _ELEMENTS, _DATA, _DATA_COUNT = 0, 2, 9, 11, 12
_FUNCTION, _TABLE, _MEMORY, _GLOBAL = range(4)
_ADDRESS_RELOCATION = 5


class Parts(NamedTuple):
    code: bytes
    """A module with no data of its own, which finds its constants at the global `__memory_base`."""
    constants: bytes
    pointers: list[int]
    """Where the constants hold addresses of other constants."""
    imports: list[str]


class _Reader(io.BytesIO):
    def number(self) -> int:
        """In LEB128. None that is read here is negative."""
        value = shift = 0
        while True:
            (byte,) = self.read(1)
            value, shift = value | (byte & 0x7F) << shift, shift + 7
            if byte < 0x80:
                return value

    def sized(self) -> bytes:
        return self.read(self.number())


def split(object_file: bytes) -> Parts:
    code, sections = bytearray(object_file[:_HEADER_BYTES]), dict[int | str, _Reader]()
    reader = _Reader(object_file)
    reader.seek(_HEADER_BYTES)
    while (start := reader.tell()) < len(object_file):
        section, body = reader.number(), _Reader(reader.sized())
        sections[body.sized().decode() if section == _CUSTOM else section] = body
        if section not in (_CUSTOM, _ELEMENTS, _DATA, _DATA_COUNT):
            code += object_file[start : reader.tell()]
    constants, pointers = bytearray(), []
    relocations = list(_relocations(sections["reloc.DATA"])) if "reloc.DATA" in sections else []
    for position, address, contents in _segments(sections[_DATA]) if _DATA in sections else ():
        constants += bytes(address - len(constants)) + contents
        pointers += [address + at - position for at in relocations if 0 <= at - position < len(contents)]
    return Parts(bytes(code), bytes(constants), pointers, list(_imports(sections[_IMPORTS])))


def _segments(section: _Reader) -> Iterator[tuple[int, int, bytes]]:
    """Each one's position in the section, its address and its contents."""
    for _ in range(section.number()):
        section.read(2)  # Its flags, and `i32.const`.
        address = section.number()
        section.read(1)  # `end`.
        contents = section.sized()
        yield section.tell() - len(contents), address, contents


def _relocations(section: _Reader) -> Iterator[int]:
    section.number()  # The section that they apply to.
    for _ in range(section.number()):
        if section.number() != _ADDRESS_RELOCATION:
            raise NotImplementedError("the address of a function")
        yield section.number()
        section.number(), section.number()  # The symbol and the addend, which the constants hold already.


def _imports(section: _Reader) -> Iterator[str]:
    for _ in range(section.number()):
        section.sized()  # The module that it comes from.
        yield section.sized().decode()
        category = section.number()
        if category in (_TABLE, _GLOBAL):
            section.number()  # The type of its values.
        has_maximum = section.number()  # For a function this is its type, and for a global its mutability.
        if category in (_TABLE, _MEMORY):
            for _ in range(1 + has_maximum):
                section.number()
