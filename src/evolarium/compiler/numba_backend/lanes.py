"""Compiles `lanes` to LLVM vectors, which LLVM fits to whatever the CPU has without changing a bit."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils, imputils

from evolarium.compiler.interface import WIDTH
from evolarium.compiler.numba_backend.arrays import data_of, extent_of, new_view
from evolarium.compiler.numba_backend.rules import Emitter, Rule, is_row, register

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(1), WIDTH)
_MAX_SCRATCH = 16_384


class _LanesType(types.Type):  # type: ignore[misc]
    pass


LANES, MASK = _LanesType("lanes"), _LanesType("lane_mask")


def _model(manager: Any, value_type: _LanesType) -> Any:
    return extending.models.PrimitiveModel(manager, value_type, _FLOATS if value_type == LANES else _BITS)


class _EachType(types.SimpleIteratorType):  # type: ignore[misc]
    """Points to the bits of the lanes that a loop has yet to visit."""


_EACH = _EachType("each_lane", types.int64)


def _next_lane(context: Any, builder: Any, _: Any, values: Any, result: Any) -> None:
    left = builder.load(values[0])
    result.set_valid(cgutils.is_not_null(builder, left))
    result.yield_(builder.cttz(left, cgutils.false_bit))
    builder.store(builder.and_(left, builder.sub(left, _INT64(1))), values[0])


def register_rule(function: Any, rule: Callable[..., Rule], *patterns: tuple[Any, ...]) -> None:
    register(function, rule, *patterns, emitter=_Emitter, wants_literals=rule is scratch)


class _Emitter(Emitter):
    """The vector instructions that several rules share."""

    def splat(self, scalar: Any) -> Any:
        vector = ir.VectorType(scalar.type, WIDTH)(ir.Undefined)
        return self.shuffle(self.builder.insert_element(vector, scalar, _INT32(0)), [0] * WIDTH)

    def shuffle(self, vector: Any, order: list[int]) -> Any:
        return self.builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, len(order))(order))

    def floats(self, position: int, value: Any) -> Any:
        is_lanes = self.argument_types[position] == LANES
        return value if is_lanes else self.splat(self.cast(position, value, types.float32))

    def choose(self, comparison: str, left: Any, right: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(comparison, left, right), left, right)

    def fold(self, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
        while (half := vector.type.count // 2) > 0:
            lower, upper = list(range(half)), list(range(half, 2 * half))
            vector = combine(self.shuffle(vector, lower), self.shuffle(vector, upper))
        return self.builder.extract_element(vector, _INT32(0))

    def count_bits(self, name: str, mask: Any, *flags: Any) -> Any:
        bits = self.builder.bitcast(mask, ir.IntType(WIDTH))
        return self.builder.zext(self.call(f"llvm.{name}.i{WIDTH}", bits.type, bits, *flags), _INT64)

    def locate(self, array: Any, start: Any) -> tuple[Any, Any, Callable[[], Any]]:
        """A pointer to 16 items, whether all are inside the array, and a way to find which are."""
        builder = self.builder
        start = self.cast(1, start, types.int64)
        length = extent_of(builder, array, 0)
        if self.context.enable_boundscheck:
            cgutils.do_boundscheck(self.context, builder, start, length)
        vector = ir.VectorType(self.context.get_data_type(self.argument_types[0].dtype), WIDTH)
        pointer = builder.bitcast(builder.gep(data_of(builder, array), [start]), vector.as_pointer())
        # Compared without their signs, places before the start count as past the end.
        starts = builder.select(
            builder.icmp_signed(">=", length, _INT64(WIDTH)),
            builder.sub(length, _INT64(WIDTH - 1)),
            _INT64(0),
        )

        def inside() -> Any:
            places = builder.add(self.splat(start), ir.VectorType(_INT64, WIDTH)(list(range(WIDTH))))
            return builder.icmp_unsigned("<", places, self.splat(length))

        return pointer, builder.icmp_unsigned("<", start, starts), inside


def _is_number(value_type: Any) -> bool:
    return isinstance(value_type, types.Integer | types.Float)


def _are_operands(*argument_types: Any) -> bool:
    return all(value_type == LANES or _is_number(value_type) for value_type in argument_types)


# LLVM 22 moved the alignment of masked accesses from an argument to an attribute.
_ALIGNMENT = [_INT32(1)] if binding.llvm_version_info[0] < 22 else []


def full(value: Any) -> Rule:
    return (LANES, lambda emit, number: emit.floats(0, number)) if _is_number(value) else None


def index() -> Rule:
    return LANES, lambda emit: _FLOATS([float(lane) for lane in range(WIDTH)])


def load(array: Any, start: Any) -> Rule:
    def code(emit: _Emitter, source: Any, first_item: Any) -> Any:
        builder = emit.builder
        pointer, whole, inside = emit.locate(source, first_item)
        vector = ir.VectorType(emit.context.get_data_type(array.dtype), WIDTH)
        loaded = cgutils.alloca_once(builder, vector)
        with builder.if_else(whole, likely=True) as (all_inside, at_the_end):
            with all_inside:
                builder.store(builder.load(pointer, align=1), loaded)
            with at_the_end:
                name = f"llvm.masked.load.v{WIDTH}{vector.element.intrinsic_name}.p0"
                builder.store(emit.call(name, vector, pointer, *_ALIGNMENT, inside(), vector(None)), loaded)
        values = builder.load(loaded)
        if isinstance(array.dtype, types.Float):
            return values if array.dtype == types.float32 else builder.fptrunc(values, _FLOATS)
        return (builder.sitofp if getattr(array.dtype, "signed", False) else builder.uitofp)(values, _FLOATS)

    return (LANES, code) if is_row(array) and isinstance(start, types.Integer) else None


class _VolatileStore(ir.StoreInstr):  # type: ignore[misc]
    """LLVM turns a plain store of `where(mask, new, old)` into a masked one, which is slow on AMD's CPUs."""

    align = 1

    def descr(self, text: list[str]) -> None:
        super().descr(text)
        text[-1] = text[-1].replace("store", "store volatile", 1)


def store(array: Any, start: Any, values: Any) -> Rule:
    def code(emit: _Emitter, target: Any, first_item: Any, vector: Any) -> Any:
        pointer, whole, inside = emit.locate(target, first_item)
        with emit.builder.if_else(whole, likely=True) as (all_inside, at_the_end):
            with all_inside:
                emit.builder._insert(_VolatileStore(emit.builder.block, vector, pointer))
            with at_the_end:
                name = f"llvm.masked.store.v{WIDTH}f32.p0"
                emit.call(name, ir.VoidType(), vector, pointer, *_ALIGNMENT, inside())
        return emit.context.get_dummy_value()

    fits = (
        is_row(array) and array.mutable and array.dtype == types.float32 and isinstance(start, types.Integer)
    )
    return (types.none, code) if fits and values == LANES else None


def total(values: Any) -> Rule:
    return (types.float32, lambda emit, v: emit.fold(v, emit.builder.fadd)) if values == LANES else None


def totals(array: Any, start: Any) -> Rule:
    def code(emit: _Emitter, source: Any, first_item: Any) -> Any:
        builder, step = emit.builder, first_item.type(WIDTH)
        lots = []
        for _ in range(WIDTH):
            lots.append(load_lot(emit, source, first_item))
            first_item = builder.add(first_item, step)
        # Each round halves the number of vectors, and the number of lanes that each lot has in them.
        while (half := len(lots) // 2) > 0:
            lower = [lane for lane in range(2 * WIDTH) if not lane & half]
            halves = [ir.VectorType(_INT32, WIDTH)([lane + shift for lane in lower]) for shift in (0, half)]
            pairs = zip(lots[::2], lots[1::2], strict=True)
            lots = [builder.fadd(*(builder.shuffle_vector(a, b, part) for part in halves)) for a, b in pairs]
        return lots[0]

    if not (loading := load(array, start)):
        return None
    load_lot = loading[1]
    return LANES, code


def lowest(values: Any) -> Rule:
    return (
        (types.float32, lambda emit, v: emit.fold(v, partial(emit.choose, "<"))) if values == LANES else None
    )


def count(mask: Any) -> Rule:
    return (types.int64, lambda emit, m: emit.count_bits("ctpop", m)) if mask == MASK else None


def first(mask: Any) -> Rule:
    return (
        (types.int64, lambda emit, m: emit.count_bits("cttz", m, cgutils.false_bit)) if mask == MASK else None
    )


def each(mask: Any) -> Rule:
    def code(emit: _Emitter, chosen: Any) -> Any:
        bits = emit.builder.zext(emit.builder.bitcast(chosen, ir.IntType(WIDTH)), _INT64)
        return cgutils.alloca_once_value(emit.builder, bits)

    return (_EACH, code) if mask == MASK else None


def scratch(size: Any) -> Rule:
    value_type = types.Array(types.float32, 1, "C")

    def code(emit: _Emitter, _: Any) -> Any:
        data = cgutils.alloca_once(emit.builder, ir.FloatType(), size=size.literal_value)
        data.align = 4 * WIDTH
        return new_view(emit.context, emit.builder, value_type, data, [_INT64(size.literal_value)])

    return (
        (value_type, code)
        if isinstance(size, types.IntegerLiteral) and size.literal_value <= _MAX_SCRATCH
        else None
    )


def _binary(result: Any, combine: Callable[[_Emitter], Any], left: Any, right: Any) -> Rule:
    if LANES not in (left, right) or not _are_operands(left, right):
        return None
    return result, lambda emit, a, b: combine(emit)(emit.floats(0, a), emit.floats(1, b))


def _closed(value_type: Any, code: Callable[..., Any], *argument_types: Any) -> Rule:
    return (value_type, code) if all(given == value_type for given in argument_types) else None


def _where(mask: Any, chosen: Any, otherwise: Any) -> Rule:
    if mask != MASK or not _are_operands(chosen, otherwise):
        return None
    return LANES, lambda emit, m, a, b: emit.builder.select(m, emit.floats(1, a), emit.floats(2, b))


def _item(vector: Any, lane: Any) -> Rule:
    def code(emit: _Emitter, values: Any, position: Any) -> Any:
        within = emit.builder.and_(emit.cast(1, position, types.int64), _INT64(WIDTH - 1))
        return emit.builder.extract_element(values, within)

    if not isinstance(vector, _LanesType) or not isinstance(lane, types.Integer):
        return None
    return (types.float32 if vector == LANES else types.boolean), code


def _register_operators() -> None:
    one, two = (_LanesType,), (_LanesType, _LanesType)
    mixed = (two, (_LanesType, types.Number), (types.Number, _LanesType))
    for name, instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
        for function in (getattr(operator, name), getattr(operator, "i" + name)):
            register_rule(
                function, partial(_binary, LANES, operator.attrgetter("builder." + instruction)), *mixed
            )
    for name, symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
        compare = partial(lambda sign, emit: partial(emit.builder.fcmp_ordered, sign), symbol)
        register_rule(getattr(operator, name), partial(_binary, MASK, compare), *mixed)
    register_rule(np.minimum, partial(_binary, LANES, lambda emit: partial(emit.choose, "<")), *mixed)
    register_rule(np.maximum, partial(_binary, LANES, lambda emit: partial(emit.choose, ">")), *mixed)
    for function, name in {abs: "fabs", np.sqrt: "sqrt", np.floor: "floor"}.items():
        call = partial(
            lambda intrinsic, emit, v: emit.call(f"llvm.{intrinsic}.v{WIDTH}f32", _FLOATS, v), name
        )
        register_rule(function, partial(_closed, LANES, call), one)
    register_rule(operator.neg, partial(_closed, LANES, lambda emit, v: emit.builder.fneg(v)), one)
    register_rule(operator.invert, partial(_closed, MASK, lambda emit, m: emit.builder.not_(m)), one)
    for function in (operator.and_, operator.iand):
        register_rule(function, partial(_closed, MASK, lambda emit, a, b: emit.builder.and_(a, b)), two)
    for function in (operator.or_, operator.ior):
        register_rule(function, partial(_closed, MASK, lambda emit, a, b: emit.builder.or_(a, b)), two)
    register_rule(np.where, _where, (_LanesType, types.Any, types.Any))
    register_rule(operator.getitem, _item, (_LanesType, types.Integer))


RULES: dict[str, Callable[..., Rule]] = {
    rule.__name__: rule
    for rule in (full, index, load, store, total, totals, lowest, count, first, each, scratch)
}

extending.register_model(_LanesType)(_model)
extending.register_model(_EachType)(partial(extending.models.PrimitiveModel, be_type=_INT64.as_pointer()))
extending.lower_builtin("iternext", _EachType)(imputils.iternext_impl(imputils.RefType.UNTRACKED)(_next_lane))
_register_operators()
