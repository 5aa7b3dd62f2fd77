"""Copies floats out of a kernel: as they are or as float16, and through the cache or past it."""

import platform
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from holdem_env.support.lanes import LANES

LARGEST_HALF = 65504.0
_FLOATS, _WORDS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)
_HALVES, _HALF_WORDS = ir.VectorType(ir.HalfType(), LANES), ir.VectorType(ir.IntType(16), LANES)


def copy_out(source: np.ndarray, target: np.ndarray, past_cache: bool) -> None:
    """Fills a flat `target` from the start of `source`, whose float32 numbers are not negative.

    `target` is whole lanes, and starts at a multiple of their size. Numba has no float16, so uint16 stands
    for it, up to `LARGEST_HALF`. A write past the cache need not first read what it replaces.
    """
    numbers = source.ravel()[: len(target)]
    if target.dtype == np.uint16:
        numbers = np.minimum(numbers, LARGEST_HALF).astype(np.float16).view(np.uint16)
    target[:] = numbers


type_callable(copy_out)(lambda context: lambda source, target, past_cache: numba.types.none)


def _rounds_to_halves(context: Any) -> bool:
    """Whether the processor has an instruction for it. Numba lacks the routine that LLVM falls back on."""
    return "+f16c" in context.codegen().magic_tuple()[2] or platform.machine() in ("arm64", "aarch64")


def _as_halves(context: Any, builder: Any, numbers: Any) -> Any:
    largest = _FLOATS(LARGEST_HALF)
    numbers = builder.select(builder.fcmp_ordered("<", numbers, largest), numbers, largest)
    if _rounds_to_halves(context):
        return builder.bitcast(builder.fptrunc(numbers, _HALVES), _HALF_WORDS)
    # Drops 13 bits, to the nearest and on a tie to the even, and moves the exponent's zero from 127 to 15.
    bits = builder.bitcast(numbers, _WORDS)
    is_odd = builder.and_(builder.lshr(bits, _WORDS(13)), _WORDS(1))
    normal = builder.lshr(builder.add(builder.add(bits, is_odd), _WORDS(0xFFF - (112 << 23))), _WORDS(13))
    # The smallest numbers are multiples of 2**-24, which is the step between floats just above a half.
    tiny = builder.bitcast(builder.fadd(numbers, _FLOATS(0.5)), _WORDS)
    is_tiny = builder.fcmp_ordered("<", numbers, _FLOATS(2.0**-14))
    return builder.trunc(builder.select(is_tiny, tiny, normal), _HALF_WORDS)


@lower_builtin(copy_out, numba.types.Array, numba.types.Array, numba.types.Boolean)
def _lower_copy_out(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    source, target = (context.make_array(signature.args[i])(context, builder, arguments[i]) for i in (0, 1))
    count, size = target.nitems, LANES * signature.args[1].dtype.bitwidth // 8
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, builder.sub(count, count.type(1)), source.nitems)
    with builder.if_else(arguments[2]) as branches:
        for branch, past_cache in zip(branches, (True, False), strict=True):
            with branch, cgutils.for_range_slice(builder, count.type(0), count, count.type(LANES)) as (at, _):
                lanes = builder.load(
                    builder.bitcast(builder.gep(source.data, [at]), _FLOATS.as_pointer()), align=4
                )
                if signature.args[1].dtype == numba.uint16:
                    lanes = _as_halves(context, builder, lanes)
                address = builder.bitcast(builder.gep(target.data, [at]), lanes.type.as_pointer())
                store = builder.store(lanes, address, align=size)
                if past_cache:
                    store.set_metadata("nontemporal", builder.module.add_metadata([ir.IntType(32)(1)]))
    return context.get_dummy_value()
