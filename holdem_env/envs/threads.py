"""Runs one job over the parts of a batch, side by side. The kernels release the interpreter's lock."""

import itertools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any


class Threads:
    """Starts its threads on first use, and again in a copy or a forked process, which has none."""

    def __init__(self, count: int, size: int) -> None:
        self._arguments = count, size
        count = min(count, size)
        self.parts = [
            slice(*ends) for ends in itertools.pairwise(size * i // count for i in range(count + 1))
        ]
        self._pool: tuple[int, ThreadPoolExecutor] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Threads, self._arguments

    def run(self, job: Callable[..., int], *arguments: Any) -> int:
        """Calls `job(index, *arguments)` for each part, and gathers the bits that they return."""
        first, *others = range(len(self.parts))
        if not others:
            return job(first, *arguments)
        if self._pool is None or self._pool[0] != os.getpid():
            self._pool = os.getpid(), ThreadPoolExecutor(len(others), "holdem")
        futures = [self._pool[1].submit(job, part, *arguments) for part in others]
        try:
            bits = job(first, *arguments)
        except BaseException:
            wait(futures)
            raise
        for future in futures:
            bits |= future.result()
        return bits
