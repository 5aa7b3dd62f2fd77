"""Runs one kernel on several threads, which share out the parts of a batch inside the kernel.

A thread starts on a share of its own, which so stays in its core's cache, and then helps with the others'.
The caller waits for the parts and not for the threads, so one whose core is busy holds nobody up. To wake a
thread takes as long as some hundreds of tables do, so a helper lingers a little for the next call.
"""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from holdem_env.support.counters import count_up, let_others_run, set_count, wait_for
from holdem_env.support.jit import inline_kernel
from holdem_env.support.lanes import aligned_zeros

CALLER = 0  # The thread that opens a job and gathers it.
Orders = tuple[int, int, int]

_GRAIN = 64  # A share starts at a multiple of this, so that no two threads write to the same cache line.
_PART = 2 * _GRAIN
_LINGERING = 300  # How often a helper looks for more work, about a microsecond apart, before it sleeps.

# A job has a row for each thread's share, which fills a cache line. `_NEXT` and `_DONE` count up to `_STOP`.
_START, _STOP, _NEXT, _DONE, _BITS, _ORDERS = range(6)
_ROW = _ORDERS + 3


class Threads:
    """Starts its threads on first use, and again in a forked process, which has none."""

    def __init__(self, count: int, size: int) -> None:
        grains = -(-size // _GRAIN)
        self.count = min(count, grains)
        edges = np.minimum(np.arange(self.count + 1) * grains // self.count * _GRAIN, size)
        self.job = aligned_zeros(self.count * _ROW, np.int64).reshape(self.count, _ROW)
        self.job[:, _START], self.job[:, _STOP : _DONE + 1] = edges[:-1], edges[1:, None]
        self._pool: tuple[int, ThreadPoolExecutor] | None = None
        self._helpers: dict[int, Future[Any]] = {}

    def wake(self, kernel: Callable[..., Any], *arguments: Any) -> None:
        """Calls `kernel(thread, *arguments)` on each helper that is not in it still."""
        if self._pool is None or self._pool[0] != os.getpid():
            self._pool, self._helpers = (os.getpid(), ThreadPoolExecutor(self.count - 1, "holdem")), {}
        for thread in range(1, self.count):
            if thread not in self._helpers or self._helpers[thread].done():
                self._helpers[thread] = self._pool[1].submit(kernel, thread, *arguments)


@inline_kernel
def open_job(job: np.ndarray, orders: Orders) -> None:
    """Offers every part anew. Whoever takes one then finds `orders` in `orders_of`."""
    for share in job:
        share[_DONE], share[_BITS] = share[_START], 0
        share[_ORDERS], share[_ORDERS + 1], share[_ORDERS + 2] = orders
    for share in job:
        set_count(share, _NEXT, share[_START])


@inline_kernel
def orders_of(job: np.ndarray, thread: int) -> Orders:
    return job[thread, _ORDERS], job[thread, _ORDERS + 1], job[thread, _ORDERS + 2]


@inline_kernel
def take_part(job: np.ndarray, thread: int) -> tuple[int, int, int]:
    """The share, start and stop of a part that no thread has yet. Once none is left, the part is empty."""
    for _ in range(1 if thread == CALLER else _LINGERING):
        for turn in range(len(job)):
            share = (thread + turn) % len(job)
            start = count_up(job[share], _NEXT, _PART)
            if start < job[share, _STOP]:
                return share, start, min(start + _PART, job[share, _STOP])
        if thread != CALLER:
            let_others_run()
    return 0, 0, 0


@inline_kernel
def finish_part(job: np.ndarray, thread: int, share: int, size: int, bits: int) -> None:
    job[thread, _BITS] |= bits
    count_up(job[share], _DONE, size)


@inline_kernel
def gather_parts(job: np.ndarray) -> int:
    """Waits for every part, and returns the bits that any finished with."""
    bits = 0
    for share in job:
        wait_for(share, _DONE, share[_STOP])
    for share in job:
        bits |= share[_BITS]
    return bits
