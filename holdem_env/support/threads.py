"""Runs one job over the parts of a batch, side by side. The kernels release the interpreter's lock."""

import collections
import itertools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

# With several parts to a thread, one whose core is slow or wakes late leaves some of its share to the others.
_PARTS_PER_THREAD, _SMALLEST_PART = 4, 1000


class Threads:
    """Starts its threads on first use, and again in a copy or a forked process, which has none."""

    def __init__(self, count: int, size: int) -> None:
        self._arguments = count, size
        self._helpers = min(count, size) - 1
        each = min(max(size // count // _SMALLEST_PART, 1), _PARTS_PER_THREAD) if self._helpers else 1
        parts = (self._helpers + 1) * each
        ends = (size * i // parts for i in range(parts + 1))
        self.parts = [slice(*pair) for pair in itertools.pairwise(ends)]
        self._pool: tuple[int, ThreadPoolExecutor] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Threads, self._arguments

    def run(self, job: Callable[..., int], *arguments: Any) -> int:
        """Calls `job(index, *arguments)` for each part, and gathers the bits that they return."""
        if not self._helpers:
            return job(0, *arguments)
        if self._pool is None or self._pool[0] != os.getpid():
            self._pool = os.getpid(), ThreadPoolExecutor(self._helpers, "holdem")
        # Taken from opposite ends, a part mostly stays with the core that has it in its cache.
        waiting = collections.deque(range(len(self.parts)))
        futures = [self._pool[1].submit(_work, waiting.pop, job, arguments) for _ in range(self._helpers)]
        try:
            bits = _work(waiting.popleft, job, arguments)
        except BaseException:
            wait(futures)
            raise
        for future in futures:
            bits |= future.result()
        return bits


def _work(take: Callable[[], int], job: Callable[..., int], arguments: tuple[Any, ...]) -> int:
    bits = 0
    while True:
        try:
            part = take()
        except IndexError:
            return bits
        bits |= job(part, *arguments)
