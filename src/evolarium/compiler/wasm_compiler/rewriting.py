"""Takes out of a kernel's IR what suits a real CPU and is slow in WebAssembly. No result changes."""

import re

from evolarium.compiler.interface import WIDTH

_PREFETCH = re.compile(r"(?m)^ *(tail )?call void @llvm\.prefetch.*\n")

# What `numba_backend/lanes.py` emits for lanes that reach beyond the end of an array.
_MASKED_ACCESS = re.compile(
    rf"""(?mx)
    ^.*=\ insertelement\ <{WIDTH}\ x\ i64>\ \w+,\ i64\ (?P<start>[^,]+),.*\n
    .*=\ shufflevector\ .*\n
    .*=\ add\ .*\n
    .*=\ insertelement\ <{WIDTH}\ x\ i64>\ \w+,\ i64\ (?P<length>[^,]+),.*\n
    .*=\ shufflevector\ .*\n
    \ *(?P<mask>\S+)\ =\ icmp\ ult\ .*\n
    \ *(?:(?P<loaded>\S+)\ =\ call\ <{WIDTH}\ x\ (?P<item>\w+)>\ @llvm\.masked\.load[\w.]+\(
        |call\ void\ @llvm\.masked\.store[\w.]+\((?P<stored>.*),\ )
    ptr\ (?P<array>[^,]+),\ <{WIDTH}\ x\ i1>\ (?P=mask)[,)].*$"""
)
_BYTES = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "float": 4, "double": 8}
_FROM_SUPPORT = """
@spare_lanes = external global i8
declare void @copy_inside(ptr, ptr, i64, i64, i64)
"""


def for_webassembly(kernel_ir: str) -> str:
    """The result calls `support.ll`."""
    return _MASKED_ACCESS.sub(_as_loop, _PREFETCH.sub("", kernel_ir)) + _FROM_SUPPORT


def _as_loop(found: re.Match[str]) -> str:
    """WebAssembly has no masked load or store, and LLVM's stand-in is 400 instructions long."""
    item, array, spare = found["item"] or "float", f"ptr {found['array']}", "ptr @spare_lanes"
    extent, lanes = f"i64 {found['start']}, i64 {found['length']}, i64 {_BYTES[item]}", f"<{WIDTH} x {item}>"
    if found["stored"]:
        return (
            f"store {found['stored']}, {spare}, align 16\ncall void @copy_inside({array}, {spare}, {extent})"
        )
    return (
        f"store {lanes} zeroinitializer, {spare}, align 16\n"
        f"call void @copy_inside({spare}, {array}, {extent})\n"
        f"{found['loaded']} = load {lanes}, {spare}, align 16"
    )
