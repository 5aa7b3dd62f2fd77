"""Counters that threads share inside kernels, where handing work over through Python would take too long."""

import sys
import threading
import time
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from holdem_env.support.jit import inline_kernel

_YIELD = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
_LOCK = threading.Lock()


def count_up(counters: np.ndarray, index: int, step: int) -> int:
    """Adds to an int64 counter and returns what it held. Whoever reads it later sees all earlier writes."""
    with _LOCK:
        counters[index] += step
        return int(counters[index]) - step


def set_count(counters: np.ndarray, index: int, count: int) -> None:
    """Overwrites a counter that others may be adding to. Whoever reads it later sees all earlier writes."""
    with _LOCK:
        counters[index] = count


def let_others_run() -> None:
    time.sleep(0)


type_callable(count_up)(lambda context: lambda counters, index, step: numba.int64)
type_callable(set_count)(lambda context: lambda counters, index, count: numba.types.none)
type_callable(let_others_run)(lambda context: lambda: numba.types.none)


@lower_builtin(count_up, numba.types.Array, numba.int64, numba.int64)
def _lower_count_up(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    counters = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.atomic_rmw("add", builder.gep(counters.data, [arguments[1]]), arguments[2], "seq_cst")


@lower_builtin(set_count, numba.types.Array, numba.int64, numba.int64)
def _lower_set_count(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    counters = context.make_array(signature.args[0])(context, builder, arguments[0])
    builder.atomic_rmw("xchg", builder.gep(counters.data, [arguments[1]]), arguments[2], "seq_cst")
    return context.get_dummy_value()


@lower_builtin(let_others_run)
def _lower_let_others_run(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = ir.FunctionType(ir.IntType(32), [])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, _YIELD), [])
    return context.get_dummy_value()


@inline_kernel
def wait_for(counters: np.ndarray, index: int, count: int) -> None:
    """Returns once a counter has reached `count`."""
    while count_up(counters, index, 0) < count:
        let_others_run()
