"""Runs one kernel on several threads, which take the parts of a batch as they come free.

They share out the parts inside the kernel, and the caller waits for the parts and not for the threads. So a
thread that wakes late, or whose core is busy, leaves its share to the others.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from holdem_env.support.counters import count_up, wait_for
from holdem_env.support.jit import inline_kernel

_GRAIN = 64  # A part starts at a multiple of this, so that no two write to the same cache line.

# A job is an array with a row of counters, and then a row for each part.
_TAKEN, _FINISHED = range(2)
_START, _STOP, _BITS = range(3)


class Threads:
    """Starts its threads on first use, and again in a copy or a forked process, which has none."""

    def __init__(self, count: int, size: int) -> None:
        self._arguments = count, size
        parts, start = [], 0
        while start < size:  # The parts shrink, so that the threads finish together.
            share = size if count == 1 else max((size - start) // (2 * count * _GRAIN), 1) * _GRAIN
            parts.append((start, min(start + share, size), 0))
            start += share
        self.count, self._job = min(count, len(parts)), np.array([(0, 0, 0), *parts], np.int64)
        self._pool: tuple[int, ThreadPoolExecutor] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Threads, self._arguments

    def new_job(self) -> np.ndarray:
        """What `take_part`, `finish_part` and `gather_parts` work on."""
        return self._job.copy()

    def run(self, kernel: Callable[..., int], *arguments: int) -> int:
        """Calls `kernel(job, thread, *arguments)` on each thread, and returns what it does on this one."""
        job = self.new_job()  # A thread that is late for it finds every part taken.
        if self.count == 1:
            return kernel(job, 0, *arguments)
        if self._pool is None or self._pool[0] != os.getpid():
            self._pool = os.getpid(), ThreadPoolExecutor(self.count - 1, "holdem")
        try:
            for thread in range(1, self.count):
                self._pool[1].submit(kernel, job, thread, *arguments)
        finally:  # Even after Ctrl-C, no thread may still be at work when this returns.
            bits = kernel(job, 0, *arguments)
        return bits


@inline_kernel
def take_part(job: np.ndarray) -> tuple[int, int, int]:
    """A part that no thread has yet, with its start and stop. Once none is left, the part is empty."""
    part = count_up(job[0], _TAKEN, 1) + 1
    return (part, job[part, _START], job[part, _STOP]) if part < len(job) else (part, 0, 0)


@inline_kernel
def finish_part(job: np.ndarray, part: int, bits: int) -> None:
    job[part, _BITS] = bits
    count_up(job[0], _FINISHED, 1)


@inline_kernel
def gather_parts(job: np.ndarray, thread: int) -> int:
    """On the caller's thread, waits for every part, and returns the bits that any finished with."""
    bits = 0
    if thread == 0:
        wait_for(job[0], _FINISHED, len(job) - 1)
        for part in range(1, len(job)):
            bits |= job[part, _BITS]
    return bits
