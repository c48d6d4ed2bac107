"""Eight floats that a kernel treats as one, so that it solves eight small problems at a time.

The compiler vectorises long, plain loops by itself, but not recursions or the algebra of small
matrices. `packed` views an array's last axis as Lanes. They have + - * /, `max`, `min`,
`math.sqrt` and vector_math's `log` and `exp`, lane by lane, and a number that meets them is copied
to every lane. So one function serves both floats and Lanes. `a < b` and `a > b` give 1 or 0 in each
lane, for `choose` and not for `if`; `lanes[i]` reads one lane.

Lanes exist only inside kernels. LLVM splits them into whatever vectors the CPU has.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_cast,
    models,
    register_jitable,
    register_model,
    type_callable,
)

from tanglebank.arrays import Floats

LANES = 8
# `packed(ONLY)[i]` has 1 in lane i and 0 in the others.
ONLY = np.eye(LANES).ravel()

# For annotations: a float or Lanes, and an array of either.
type Number = Any
type Numbers = Any

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_NUMBER = types.Float | types.Integer


class _LanesType(types.Type):
    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        return self if isinstance(other, _NUMBER) else None

    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if isinstance(other, _NUMBER) else None


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@register_jitable
def whole_lanes(count: int) -> int:
    """The least multiple of LANES that holds this many."""
    return count + -count % LANES


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, which makes their Lanes about twice as quick to reach."""
    size = math.prod(shape)
    spare = np.zeros(size + LANES)
    start = -spare.ctypes.data // spare.itemsize % LANES
    return spare[start : start + size].reshape(shape)


@intrinsic
def packed(typing: Any, array: types.Array) -> Any:
    """A contiguous array (..., n · LANES) of floats, as one (..., n) of Lanes."""
    if (array.dtype, array.layout) != (types.float64, "C"):
        return None
    result = types.Array(_LANES, array.ndim, "C", aligned=False)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats = context.make_array(array)(context, builder, arguments[0])
        lanes, size = context.make_array(result)(context, builder), floats.itemsize.type
        *shape, length = cgutils.unpack_tuple(builder, floats.shape)
        strides = cgutils.unpack_tuple(builder, floats.strides)
        context.populate_array(
            lanes,
            data=builder.bitcast(floats.data, lanes.data.type),
            shape=[*shape, builder.udiv(length, size(LANES))],
            strides=[*strides[:-1], size(8 * LANES)],
            itemsize=size(8 * LANES),
            meminfo=None,
        )
        return lanes._getvalue()

    return result(array), generate


@lower_cast(types.Float, _LanesType)
@lower_cast(types.Integer, _LanesType)
def _broadcast(context: Any, builder: Any, source: Any, goal: Any, value: Any) -> Any:
    value, index = context.cast(builder, value, source, types.float64), ir.IntType(32)
    first = builder.insert_element(_VECTOR(None), value, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, LANES)(None))


def _call_llvm(name: str, builder: Any, lanes: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, [lanes])


def _compare(relation: str, builder: Any, first: Any, second: Any) -> Any:
    return builder.uitofp(builder.fcmp_ordered(relation, first, second), _VECTOR)


def _prefer(relation: str, builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(relation, second, first), second, first)


def _define(functions: list[Any], emit: Callable[..., Any], arguments: int = 2) -> None:
    """Give functions of one or two numbers a meaning where either is Lanes."""

    def typer(first: Any, second: Any = None) -> Any:
        given = [kind for kind in (first, second) if kind is not None]
        if _LANES in given and all(isinstance(kind, _NUMBER | _LanesType) for kind in given):
            return _LANES(*[_LANES] * len(given))
        return None

    for function in functions:
        type_callable(function)(lambda context: typer)
        lower_builtin(function, *[_LanesType] * arguments)(
            lambda context, builder, signature, values: emit(builder, *values)
        )


_define([operator.add, operator.iadd], ir.IRBuilder.fadd)
_define([operator.sub, operator.isub], ir.IRBuilder.fsub)
_define([operator.mul, operator.imul], ir.IRBuilder.fmul)
_define([operator.truediv, operator.itruediv], ir.IRBuilder.fdiv)
_define([operator.neg], ir.IRBuilder.fneg, arguments=1)
_define([math.sqrt], partial(_call_llvm, "sqrt"), arguments=1)
_define([np.rint], partial(_call_llvm, "rint"), arguments=1)
_define([max], partial(_prefer, ">"))
_define([min], partial(_prefer, "<"))
_define([operator.lt], partial(_compare, "<"))
_define([operator.gt], partial(_compare, ">"))


@type_callable(operator.getitem)
def _type_of_lane(context: Any) -> Any:
    return lambda lanes, index: types.float64(lanes, types.intp) if lanes == _LANES else None


@lower_builtin(operator.getitem, _LanesType, types.intp)
def _lane(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.extract_element(*values)


def _widest(*kinds: types.Type) -> types.Type:
    return _LANES if _LANES in kinds else types.float64


@intrinsic
def choose(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """`if_true if condition else if_false`, in each lane."""
    kind = _widest(condition, if_true, if_false)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        holds = builder.fcmp_ordered("!=", values[0], values[0].type(None))
        return builder.select(holds, *values[1:])

    return kind(_widest(condition), kind, kind), generate


def _reduction(combine: Callable[..., Any]) -> Any:
    """A function that makes one float of all lanes, by combining them in pairs."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, reach = values[0], LANES
        while reach := reach // 2:
            partners = ir.VectorType(ir.IntType(32), LANES)([i ^ reach for i in range(LANES)])
            lanes = combine(builder, lanes, builder.shuffle_vector(lanes, lanes, partners))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    return intrinsic(lambda typing, lanes: (types.float64(_LANES), generate))


lane_sum = _reduction(ir.IRBuilder.fadd)
lane_max = _reduction(partial(_prefer, ">"))

MANTISSA_BITS = 52
SQRT_HALF_BITS = int(np.sqrt(0.5).view(np.int64))


def _integers_like(value: Any, bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), LANES) if value.type == _VECTOR else ir.IntType(bits)


def _exponent_bits(builder: Any, value: Any) -> Any:
    long = _integers_like(value, 64)
    bits = builder.sub(builder.bitcast(value, long), long(SQRT_HALF_BITS))
    return builder.ashr(bits, long(MANTISSA_BITS))


def _add_to_exponent(builder: Any, value: Any, change: Any) -> Any:
    shifted = builder.shl(change, change.type(MANTISSA_BITS))
    return builder.bitcast(builder.add(builder.bitcast(value, change.type), shifted), value.type)


@intrinsic
def binary_exponent(typing: Any, value: Any) -> Any:
    """The whole number k for which a positive, normal value / 2^k lies from √½ to √2."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        exponent = builder.trunc(_exponent_bits(builder, *values), _integers_like(values[0], 32))
        return builder.sitofp(exponent, values[0].type)

    return _widest(value)(_widest(value)), generate


@intrinsic
def mantissa_of(typing: Any, value: Any) -> Any:
    """value / 2^k, for its `binary_exponent` k."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _add_to_exponent(builder, values[0], builder.neg(_exponent_bits(builder, *values)))

    return _widest(value)(_widest(value)), generate


@intrinsic
def times_power_of_two(typing: Any, value: Any, exponent: Any) -> Any:
    """value · 2^exponent, for a whole exponent that leaves a normal value normal."""
    kind = _widest(value, exponent)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        long, short = _integers_like(values[0], 64), _integers_like(values[0], 32)
        change = builder.sext(builder.fptosi(values[1], short), long)
        return _add_to_exponent(builder, values[0], change)

    return kind(kind, kind), generate
