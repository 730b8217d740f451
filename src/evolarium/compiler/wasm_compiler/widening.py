"""Rewrites optimised IR so that masks and narrow integers have 32 bits in each lane, as floats have.

LLVM keeps sixteen bits in sixteen bytes, and moves them to and from floats one lane at a time.
Each mask gets a wide twin here, which takes over those of its uses that it can. No result changes.
"""

import re

from evolarium.compiler.interface import WIDTH

_MASK, _WIDE, _FLOATS = (f"<{WIDTH} x {item}>" for item in ("i1", "i32", "float"))
_NAME = r'%(?:"[^"]*"|[-\w.$]+)'
_VALUE = rf"(?:{_NAME}|<[^>]*>|splat \([^)]*\)|\w+)"


def _instruction(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?m)^ *(?P<name>{_NAME}) = {pattern}.*$")


_COMPARISON = _instruction(
    rf"[fi]cmp [\w ]+ <{WIDTH} x (?P<item>float|i8|i16|i32)> (?P<left>{_VALUE}), (?P<right>{_VALUE})"
)
_LOGIC = _instruction(rf"(?P<operation>and|or|xor|phi)(?: disjoint)? {_MASK} (?P<operands>.*)")
_SELECTION = _instruction(
    rf"select {_MASK} (?P<mask>{_NAME}), {_FLOATS} (?P<left>{_VALUE}), {_FLOATS} (?P<right>{_VALUE})"
)
_BITS = _instruction(rf"bitcast {_MASK} (?P<mask>{_NAME}) to i{WIDTH}")
_CONVERSION = _instruction(
    rf"(?P<sign>[su])itofp(?: nneg)? <{WIDTH} x (?P<item>i8|i16)> (?P<value>{_NAME}) to {_FLOATS}"
)
_MASK_OPERAND = re.compile(rf"{_NAME}(?=,|$)")
"""In a phi, the names of blocks are followed by a bracket."""
_CONSTANT_BIT = re.compile(r"(?<=[(< ])i1 (\w+)")


def with_wide_lanes(module_ir: str) -> str:
    """The result calls the functions of `widening.ll`."""
    return "\ndefine ".join(map(_widen_function, module_ir.split("\ndefine ")))


def _named(name: str, role: str = "wide") -> str:
    bare = name[1:].strip('"')
    return f'%"{bare} {role}"'


def _masks_with_twins(function: str) -> set[str]:
    """Comparisons, and whatever is made of nothing else."""
    parts = {found["name"]: _MASK_OPERAND.findall(found["operands"]) for found in _LOGIC.finditer(function)}
    names = {found["name"] for found in _COMPARISON.finditer(function)} | parts.keys()
    while lacking := {name for name in parts if name in names and not names.issuperset(parts[name])}:
        names -= lacking
    return names


def _widen_function(function: str) -> str:
    masks = _masks_with_twins(function)
    compared = {found["name"]: {found["left"], found["right"]} for found in _COMPARISON.finditer(function)}

    def logic(found: re.Match[str]) -> str:
        if found["name"] not in masks:
            return found[0]
        operands = _MASK_OPERAND.sub(lambda name: _named(name[0]), found["operands"])
        operands = _CONSTANT_BIT.sub(lambda bit: "i32 -1" if bit[1] == "true" else "i32 0", operands)
        return f"{found[0]}\n{_named(found['name'])} = {found['operation']} {_WIDE} {operands}"

    def selection(found: re.Match[str]) -> str:
        name, mask, left, right = found.group("name", "mask", "left", "right")
        if mask not in masks or compared.get(mask) == {left, right}:  # A minimum is one instruction.
            return found[0]
        if right == "zeroinitializer":
            return f"{name} = call {_FLOATS} @keep({_WIDE} {_named(mask)}, {_FLOATS} {left})"
        return f"{name} = call {_FLOATS} @choose({_WIDE} {_named(mask)}, {_FLOATS} {left}, {_FLOATS} {right})"

    def bits(found: re.Match[str]) -> str:
        if found["mask"] not in masks:
            return found[0]
        return f"{found['name']} = call i{WIDTH} @bits({_WIDE} {_named(found['mask'])})"

    rules = {
        _COMPARISON: _comparison,
        _LOGIC: logic,
        _SELECTION: selection,
        _BITS: bits,
        _CONVERSION: _conversion,
    }
    for pattern, rule in rules.items():
        function = pattern.sub(rule, function)
    return function


def _comparison(found: re.Match[str]) -> str:
    name, item = found.group("name", "item")
    if item in ("float", "i32"):
        return f"{found[0]}\n{_named(name)} = sext {_MASK} {name} to {_WIDE}"
    narrow = f"<{WIDTH} x {item}>"
    return (
        f"{found[0]}\n{_named(name, 'narrow')} = sext {_MASK} {name} to {narrow}\n"
        f"{_named(name)} = call {_WIDE} @widen.{item}({narrow} {_named(name, 'narrow')})"
    )


def _conversion(found: re.Match[str]) -> str:
    name, item = found.group("name", "item")
    kept_bits = -1 if found["sign"] == "s" else 2 ** int(item[1:]) - 1
    return (
        f"{_named(name, 'signed')} = call {_WIDE} @widen.{item}(<{WIDTH} x {item}> {found['value']})\n"
        f"{_named(name)} = and {_WIDE} {_named(name, 'signed')}, splat (i32 {kept_bits})\n"
        f"{name} = sitofp {_WIDE} {_named(name)} to {_FLOATS}"
    )
