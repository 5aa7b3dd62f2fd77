"""Processor instructions that Numba has no name for. From Python, each runs as the function written here."""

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
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_VECTOR_BITS = 256
CACHE_LINE = 64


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


def highest_bit(bits: int) -> int:
    """The position of the highest bit that is set, or 0 if none is."""
    return (int(bits) | 1).bit_length() - 1


def bit_count(bits: int) -> int:
    """How many bits are set."""
    return int(bits).bit_count()


type_callable(highest_bit)(lambda context: lambda bits: numba.int64(numba.int64))
type_callable(bit_count)(lambda context: lambda bits: numba.int64(numba.int64))


@lower_builtin(highest_bit, numba.int64)
def _lower_highest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    zeros = builder.ctlz(builder.or_(arguments[0], _INT64(1)), context.get_constant(numba.boolean, True))
    return builder.sub(_INT64(63), zeros)


@lower_builtin(bit_count, numba.int64)
def _lower_bit_count(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.ctpop(arguments[0])


def bits_below(numbers: np.ndarray, limit: int) -> int:
    """A bit for each number in a record's field that is below `limit`.

    It reads whole vectors, so the field must not lie in the record's last 32 bytes.
    """
    return sum(1 << index for index, number in enumerate(numbers.tolist()) if number < limit)


type_callable(bits_below)(lambda context: lambda numbers, limit: numba.int64(numbers, numba.int64))


def _load_vectors(context: Any, builder: Any, field: Any, value: Any) -> dict[int, Any]:
    """A field as vectors, by the index that each starts at."""
    data = context.make_array(field)(context, builder, value).data
    width = min(_VECTOR_BITS // field.dtype.bitwidth, 16)
    pointer = ir.VectorType(context.get_value_type(field.dtype), width).as_pointer()
    return {
        start: builder.load(builder.bitcast(builder.gep(data, [_INT64(start)]), pointer), align=1)
        for start in range(0, field.nitems, width)
    }


@lower_builtin(bits_below, numba.types.NestedArray, numba.int64)
def _lower_bits_below(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    field, bits = signature.args[0], _INT64(0)
    limit = context.cast(builder, arguments[1], numba.int64, field.dtype)
    for start, numbers in _load_vectors(context, builder, field, arguments[0]).items():
        are_below = builder.icmp_signed("<", numbers, _vector(builder, [limit] * numbers.type.count))
        found = builder.zext(builder.bitcast(are_below, ir.IntType(numbers.type.count)), _INT64)
        bits = builder.or_(bits, builder.shl(found, _INT64(start)))
    return builder.and_(bits, _INT64((1 << field.nitems) - 1))


def _vector(builder: Any, items: list[Any]) -> Any:
    packed = ir.Constant(ir.VectorType(items[0].type, len(items)), None)
    for lane, item in enumerate(items):
        packed = builder.insert_element(packed, item, _INT32(lane))
    return packed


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
    numbers = _vector(builder, cgutils.unpack_tuple(builder, arguments[0]))
    scales = _vector(builder, [arguments[1]] * 4)
    kind = ir.FunctionType(scales.type, [scales.type])
    root = cgutils.get_or_insert_function(builder.module, kind, "llvm.sqrt.v4f32")
    roots = builder.call(root, [builder.fmul(builder.sitofp(numbers, scales.type), scales)])
    return context.make_tuple(builder, _FOUR, [builder.extract_element(roots, _INT32(i)) for i in range(4)])


def copy_fields(target: Any, source: Any, start: int, stop: int) -> None:
    """Copies the fields of a record that lie from byte `start` to byte `stop`."""
    for name, (_, offset) in source.dtype.fields.items():
        if start <= offset < stop:
            target[name] = source[name]


type_callable(copy_fields)(
    lambda context: lambda target, source, start, stop: numba.types.none(target, target, *[numba.int64] * 2)
)


@lower_builtin(copy_fields, numba.types.Record, numba.types.Record, numba.int64, numba.int64)
def _lower_copy_fields(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    start, stop = arguments[2:]
    target, source = (builder.gep(builder.bitcast(at, cgutils.voidptr_t), [start]) for at in arguments[:2])
    cgutils.raw_memcpy(builder, target, source, builder.sub(stop, start), 1)
    return context.get_dummy_value()


def prefetch(array: np.ndarray, row: int | np.int64, start: int, stop: int) -> None:
    """Starts to load some bytes of a row, which need not exist, into the cache."""


type_callable(prefetch)(
    lambda context: lambda array, row, start, stop: numba.types.none(array, *[numba.int64] * 3)
)


@lower_builtin(prefetch, numba.types.Array, numba.int64, numba.int64, numba.int64)
def _lower_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    row, start, stop = arguments[1:]
    data = builder.bitcast(array.data, cgutils.voidptr_t)
    first = builder.gep(data, [builder.mul(row, builder.extract_value(array.strides, 0))])
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
    instruction = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    with cgutils.for_range_slice(builder, start, stop, _INT64(CACHE_LINE)) as (offset, _):
        address = builder.gep(first, [offset])
        builder.call(instruction, [address, *map(_INT32, (1, 3, 1))])  # To write, soon, as data.
    return context.get_dummy_value()
