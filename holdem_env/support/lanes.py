"""Sixteen numbers that a kernel treats as one, with the widest vector instructions that the processor has.

Numba vectorises only simple loops, and has no way to turn rows into columns. In a kernel, `Lanes` take
`+`, `-`, `*` and `/` with each other or with a number on their right. From Python they are NumPy arrays.
Lanes of whole numbers take `&`, `|`, `^`, `<<` and `>>` in place of `/`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 16
Lanes = Any

_CACHE_LINE = 64
_EXPONENT = 0x7F80_0000  # the bits of a float32 that hold it
_INT32 = ir.IntType(32)


class _LanesType(numba.types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), LANES))


def padded(count: Any) -> Any:
    """`count` rounded up to whole lanes."""
    return (count + LANES - 1) // LANES * LANES


def aligned_zeros(count: int, dtype: Any) -> np.ndarray:
    """An array that starts on a cache line, so that no load of lanes straddles two."""
    size = count * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(dtype)


def load(array: np.ndarray, start: int) -> Lanes:
    """The lanes of a flat array from `start` on."""
    return array[start + np.arange(LANES)]


def store(array: np.ndarray, start: int, lanes: Lanes) -> None:
    """Overwrites a flat array from `start` on."""
    array[start + np.arange(LANES)] = lanes


def add_whole(array: np.ndarray, start: int, lanes: Lanes) -> None:
    """Adds lanes, without their fractions, to a flat int64 array from `start` on."""
    array[start + np.arange(LANES)] += lanes.astype(np.int64)


def fetch_soon(array: np.ndarray, start: int) -> None:
    """Starts to bring the lanes at `start`, which need not exist, into the second-level cache."""


def zeros_for(array: np.ndarray) -> Lanes:
    """Lanes of 0, of the array's type."""
    return np.zeros(LANES, array.dtype)


def if_above(one: Lanes, other: Lanes | float, then: Lanes | float, otherwise: Lanes | float) -> Lanes:
    """`then if one > other else otherwise`, lane by lane."""
    return np.where(one > other, then, otherwise).astype(one.dtype)


def nonzero_bits(lanes: Lanes) -> int:
    """A bit for each lane that is not 0."""
    return int((lanes != 0) @ (1 << np.arange(LANES)))


def top_bit(lanes: Lanes) -> Lanes:
    """Of each int32 below 2**24, only the highest bit that is set."""
    return (1 << np.frexp(lanes)[1]) >> 1


def add_up(lanes: Lanes) -> int:
    """The sum of whole numbers, which must fit their type."""
    return int(lanes.sum())


def transpose(
    source: np.ndarray, rows: tuple[int, ...], target: np.ndarray, columns: tuple[int, ...]
) -> None:
    """Loads a square's rows from 16 places in `source`, and stores its columns at 16 places in `target`."""
    square = np.array([load(source, start) for start in rows])
    for start, lanes in zip(columns, square.T, strict=True):
        store(target, start, lanes)


def spaced(start: int, step: int, numbers: np.ndarray | None = None, first: int = 0) -> tuple[int, ...]:
    """For `transpose`: `start + step * n`, for `n` from 0 to 15 or for 16 of `numbers` from `first` on."""
    chosen = range(LANES) if numbers is None else numbers[first + np.arange(LANES)].tolist()
    return tuple(start + step * number for number in chosen)


_STARTS = numba.types.UniTuple(numba.int64, LANES)
type_callable(load)(lambda context: lambda array, start: _LanesType(array.dtype))
type_callable(store)(lambda context: lambda array, start, lanes: numba.types.none)
type_callable(add_whole)(lambda context: lambda array, start, lanes: numba.types.none)
type_callable(fetch_soon)(lambda context: lambda array, start: numba.types.none)
type_callable(zeros_for)(lambda context: lambda array: _LanesType(array.dtype))
type_callable(if_above)(lambda context: lambda one, other, then, otherwise: one)
type_callable(nonzero_bits)(lambda context: lambda lanes: numba.int64)
type_callable(top_bit)(lambda context: lambda lanes: lanes)
type_callable(add_up)(lambda context: lambda lanes: numba.int64)
type_callable(transpose)(lambda context: lambda source, rows, target, columns: numba.types.none)
type_callable(spaced)(lambda context: lambda start, step, numbers=None, first=None: _STARTS)


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    """Of the 16 items from `start` on."""
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in (start, builder.add(start, start.type(LANES - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    vector = ir.VectorType(context.get_value_type(kind.dtype), LANES)
    return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())


def _is_whole(signature: Any) -> bool:
    return isinstance(signature.args[0].dtype, numba.types.Integer)


def _shuffle(builder: Any, one: Any, other: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(one, other, ir.VectorType(_INT32, LANES)(order))


def _as_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The arguments, with each number copied to all lanes of the first one's type."""
    vectors = []
    for kind, value in zip(signature.args, arguments, strict=True):
        if isinstance(kind, _LanesType):
            vectors.append(value)
        else:
            number = context.cast(builder, value, kind, signature.args[0].dtype)
            first = builder.insert_element(arguments[0].type(None), number, _INT32(0))
            vectors.append(_shuffle(builder, first, first, [0] * LANES))
    return vectors


@lower_builtin(load, numba.types.Array, numba.int64)
def _lower_load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(context, builder, signature.args[0], *arguments), align=1)


@lower_builtin(store, numba.types.Array, numba.int64, _LanesType)
def _lower_store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _address(context, builder, signature.args[0], *arguments[:2]), align=1)
    return context.get_dummy_value()


@lower_builtin(add_whole, numba.types.Array, numba.int64, _LanesType)
def _lower_add_whole(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _address(context, builder, signature.args[0], *arguments[:2])
    sums = builder.load(address, align=1)
    builder.store(builder.add(sums, builder.fptosi(arguments[2], sums.type)), address, align=1)
    return context.get_dummy_value()


@lower_builtin(fetch_soon, numba.types.Array, numba.int64)
def _lower_fetch_soon(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    address = builder.bitcast(builder.gep(array.data, [arguments[1]]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
    instruction = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(instruction, [address, *map(_INT32, (0, 2, 1))])  # To read, not at once, as data.
    return context.get_dummy_value()


@lower_builtin(zeros_for, numba.types.Array)
def _lower_zeros_for(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.get_value_type(signature.return_type)(None)


@lower_builtin(if_above, _LanesType, *[numba.types.Any] * 3)
def _lower_if_above(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    one, other, then, otherwise = _as_lanes(context, builder, signature, arguments)
    compare = builder.icmp_signed if _is_whole(signature) else builder.fcmp_ordered
    return builder.select(compare(">", one, other), then, otherwise)


@lower_builtin(top_bit, _LanesType)
def _lower_top_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    whole, floats = arguments[0].type, ir.VectorType(ir.FloatType(), LANES)
    bits = builder.bitcast(builder.sitofp(arguments[0], floats), whole)
    return builder.fptosi(builder.bitcast(builder.and_(bits, whole([_EXPONENT] * LANES)), floats), whole)


@lower_builtin(add_up, _LanesType)
def _lower_add_up(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (sums,) = arguments
    for step in (8, 4, 2, 1):
        sums = builder.add(sums, _shuffle(builder, sums, sums, [lane + step for lane in range(LANES)]))
    return builder.sext(builder.extract_element(sums, _INT32(0)), ir.IntType(64))


@lower_builtin(nonzero_bits, _LanesType)
def _lower_nonzero_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    are_nonzero = builder.fcmp_unordered("!=", arguments[0], arguments[0].type(None))
    return builder.zext(builder.bitcast(are_nonzero, ir.IntType(LANES)), ir.IntType(64))


@lower_builtin(spaced, numba.int64, numba.int64)
@lower_builtin(spaced, numba.int64, numba.int64, numba.types.Array, numba.int64)
def _lower_spaced(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    start, step = arguments[:2]
    numbers = [start.type(lane) for lane in range(LANES)]
    if len(arguments) > 2:
        address = _address(context, builder, signature.args[2], *arguments[2:])
        first = builder.bitcast(address, context.get_value_type(signature.args[2].dtype).as_pointer())
        numbers = [builder.sext(builder.load(builder.gep(first, [lane])), start.type) for lane in numbers]
    return context.make_tuple(builder, _STARTS, [builder.add(start, builder.mul(step, n)) for n in numbers])


@lower_builtin(transpose, numba.types.Array, _STARTS, numba.types.Array, _STARTS)
def _lower_transpose(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows, columns = (
        [
            _address(context, builder, signature.args[i], arguments[i], start)
            for start in cgutils.unpack_tuple(builder, arguments[i + 1])
        ]
        for i in (0, 2)
    )
    square = [builder.load(address, align=1) for address in rows]
    for size in (1, 2, 4, 8):  # Each round swaps the blocks of this size that lie off the diagonal.
        upper = [lane + (LANES - size if lane & size else 0) for lane in range(LANES)]
        for row in (row for row in range(LANES) if not row & size):
            pair = square[row], square[row + size]
            square[row] = _shuffle(builder, *pair, upper)
            square[row + size] = _shuffle(builder, *pair, [lane + size for lane in upper])
    for lanes, address in zip(square, columns, strict=True):
        builder.store(lanes, address, align=1)
    return context.get_dummy_value()


def _define(operation: Callable[..., Any], of_wholes: str, of_floats: str = "") -> None:
    type_callable(operation)(lambda context: lambda one, other: one if isinstance(one, _LanesType) else None)

    @lower_builtin(operation, _LanesType, numba.types.Any)
    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = _as_lanes(context, builder, signature, arguments)
        if _is_whole(signature):
            return getattr(builder, of_wholes)(*vectors)
        return getattr(builder, of_floats)(*vectors, flags=["contract"])  # A product and a sum may fuse.


_define(operator.add, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.truediv, "", "fdiv")
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")
