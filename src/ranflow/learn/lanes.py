"""For numba: one float32 of each of `LANES` rows, as a single value that stays in registers.

numba vectorises only innermost loops, so a weighted sum over rows would go through memory once for
each weight. Lanes take `+ - * /`, `min`, `max` and `abs`, with each other and with numbers.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_cast, models, overload, register_model

from ranflow.arrays import Floats

LANES = 128
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FUSED = ("contract",)

Lanes = Any
# It may not allocate. In return its views count no references, which threads would contend for.
kernel = njit(_nrt=False, forceinline=True)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


@lower_cast(types.Number, _LanesType)
def _in_every_lane(context: Any, builder: Any, given: Any, _: Any, number: Any) -> Any:
    number = context.cast(builder, number, given, types.float32)
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _define(emit: Callable[[Any, Any, Any], Any], *functions: Any) -> None:
    """Give these functions of two values a meaning where either is lanes."""

    @intrinsic
    def compiled(_: Any, a: Any, b: Any) -> Any:
        def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
            left, right = (
                context.cast(builder, value, kind, _lanes)
                for value, kind in zip(values, (a, b), strict=True)
            )
            return emit(builder, left, right)

        return _lanes(a, b), code

    for function in functions:
        overload(function, strict=False)(
            lambda a, b: (lambda a, b: compiled(a, b)) if _lanes in (a, b) else None
        )


_define(lambda builder, a, b: builder.fadd(a, b, flags=_FUSED), operator.add, operator.iadd)
_define(lambda builder, a, b: builder.fsub(a, b, flags=_FUSED), operator.sub)
_define(lambda builder, a, b: builder.fmul(a, b, flags=_FUSED), operator.mul, operator.imul)
_define(lambda builder, a, b: builder.fdiv(a, b), operator.truediv)
# A NaN in the first argument stays.
_define(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a), min)
_define(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a), max)
overload(abs)(lambda a: (lambda a: max(a, 0 - a)) if a == _lanes else None)


@intrinsic
def filled(_: Any, number: Any) -> Any:
    def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return context.cast(builder, values[0], number, _lanes)

    return _lanes(number), code


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(data, [builder.mul(values[1], values[1].type(LANES))])


@intrinsic
def load(_: Any, block: Any, column: Any) -> Any:
    """`block[column]`, unchecked, of a contiguous float32 [column, lane]."""

    def code(context: Any, builder: Any, *call: Any) -> Any:
        address = builder.bitcast(_address(context, builder, *call), _VECTOR.as_pointer())
        return builder.load(address, align=4)

    return _lanes(block, types.intp), code


@intrinsic
def store(_: Any, block: Any, column: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values)
        builder.store(values[2], builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return types.void(block, types.intp, _lanes), code


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    def code(_: Any, builder: Any, __: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        name = f"llvm.vector.reduce.fadd.v{LANES}f32"
        add_up = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add_up, [ir.FloatType()(0), values[0]], fastmath=("reassoc",))

    return types.float32(_lanes), code


@kernel
def weighed(start: Lanes, weights: Floats, block: Floats) -> Lanes:
    """`start`, plus each column of the block times its weight."""
    for column in range(len(block)):
        start += weights[column] * load(block, column)
    return start


@njit(cache=True)
def zeros(columns: int) -> Floats:
    """[column, lane], starting on a cache line so that no vector load straddles two."""
    spare = np.zeros(columns * LANES + 16, np.float32)
    start = int((64 - spare.ctypes.data % 64) % 64 // 4)
    return spare[start : start + columns * LANES].reshape(columns, LANES)


def in_blocks(rows: Floats) -> Floats:
    """[block, ..., lane] from [row, ...], padded with rows of zeros."""
    padded = np.pad(rows, [(0, -len(rows) % LANES)] + [(0, 0)] * (rows.ndim - 1))
    turned = np.moveaxis(padded.reshape(-1, LANES, *rows.shape[1:]), 1, -1)
    blocks: Floats = zeros(padded.size // LANES).reshape(turned.shape)
    blocks[:] = turned
    return blocks
