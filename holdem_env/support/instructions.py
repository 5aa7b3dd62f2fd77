"""Processor instructions that Numba has no name for. From Python, each runs as the function written here.

Together they take about a tenth off a step of `Tables` at six seats.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

Four = tuple[np.float32, np.float32, np.float32, np.float32]
_FOUR = numba.types.UniTuple(numba.float32, 4)
_PICKED = numba.boolean, numba.int64, numba.int64
_INT32 = ir.IntType(32)
_CACHE_LINE = 64


def lowest_bit(bits: int | np.uint64) -> int:
    """The position of the lowest bit that is set."""
    return (int(bits) & -int(bits)).bit_length() - 1


@type_callable(lowest_bit)
def _type_lowest_bit(context: Any) -> Callable[..., Any]:
    return lambda bits: numba.int64


@lower_builtin(lowest_bit, numba.int64)
@lower_builtin(lowest_bit, numba.uint64)
def _lower_lowest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], context.get_constant(numba.boolean, True))


def pick(condition: bool, one: int, other: int) -> int:
    """`one if condition else other`, for a condition that the processor could not predict."""
    return int(one if condition else other)


@type_callable(pick)
def _type_pick(context: Any) -> Callable[..., Any]:
    return lambda condition, one, other: numba.core.typing.signature(numba.int64, *_PICKED)


@lower_builtin(pick, *_PICKED)
def _lower_pick(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    picked = builder.select(*arguments)
    picked.set_metadata("unpredictable", builder.module.add_metadata([]))
    return picked


def scaled_roots(numbers: tuple[int, int, int, int], scale: np.float32) -> Four:
    """`sqrt(number * scale)` of four numbers, in the time that one takes."""
    return tuple(np.sqrt(np.array(numbers, np.int64).astype(np.float32) * scale))


@type_callable(scaled_roots)
def _type_scaled_roots(context: Any) -> Callable[..., Any]:
    return lambda numbers, scale: _FOUR


@lower_builtin(scaled_roots, numba.types.UniTuple(numba.int64, 4), numba.float32)
def _lower_scaled_roots(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    def vector(items: list[Any]) -> Any:
        packed = ir.Constant(ir.VectorType(items[0].type, 4), None)
        for lane, item in enumerate(items):
            packed = builder.insert_element(packed, item, _INT32(lane))
        return packed

    numbers, scales = vector(cgutils.unpack_tuple(builder, arguments[0])), vector([arguments[1]] * 4)
    kind = ir.FunctionType(scales.type, [scales.type])
    root = cgutils.get_or_insert_function(builder.module, kind, "llvm.sqrt.v4f32")
    roots = builder.call(root, [builder.fmul(builder.sitofp(numbers, scales.type), scales)])
    return context.make_tuple(builder, _FOUR, [builder.extract_element(roots, _INT32(i)) for i in range(4)])


def prefetch(array: np.ndarray, row: int | np.int64, size: int) -> None:
    """Starts to load the first `size` bytes of a row, which need not exist, into the cache."""


@type_callable(prefetch)
def _type_prefetch(context: Any) -> Callable[..., Any]:
    return lambda array, row, size: numba.types.none


@lower_builtin(prefetch, numba.types.Array, numba.int64, numba.int64)
def _lower_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    row, size = arguments[1:]
    start = builder.mul(row, builder.extract_value(array.strides, 0))
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
    instruction = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    with cgutils.for_range_slice(builder, size.type(0), size, size.type(_CACHE_LINE)) as (offset, _):
        address = cgutils.pointer_add(builder, array.data, builder.add(start, offset), cgutils.voidptr_t)
        builder.call(instruction, [address, *map(_INT32, (1, 3, 1))])  # To write, soon, as data.
    return context.get_dummy_value()
