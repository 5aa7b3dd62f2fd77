"""Large arrays that reuse the memory of dead ones.

The system zeroes fresh memory a page at a time, which took half of the time of a walk through a game's tree.
"""

import math
import weakref
from typing import Any

import numpy as np

_SMALLEST = 2**16  # bytes. The allocator itself reuses less than this.
MOST_KEPT = 2**29  # bytes


class Recycler:
    """Keeps up to `MOST_KEPT` bytes for as long as it lives. A copy starts with none."""

    def __init__(self) -> None:
        self._spare: dict[int, list[np.ndarray]] = {}  # by their size, which is a power of two

    def __reduce__(self) -> tuple[Any, ...]:
        return Recycler, ()

    def empty(self, shape: tuple[int, ...], dtype: Any) -> np.ndarray:
        """`np.empty`. The memory comes back once the array and every view of it are gone."""
        size = math.prod(shape) * np.dtype(dtype).itemsize
        if not _SMALLEST <= size <= MOST_KEPT:
            return np.empty(shape, dtype)
        size = 1 << (size - 1).bit_length()
        try:
            block = self._spare.setdefault(size, []).pop()
        except IndexError:
            block = np.empty(size, np.uint8)
        # Through a memoryview, so that NumPy makes this array the base of its views, and not the block.
        array = np.frombuffer(block.data, dtype, math.prod(shape))
        weakref.finalize(array, _take_back, weakref.ref(self), block)
        return array.reshape(shape)


def _take_back(owner: weakref.ref[Recycler], block: np.ndarray) -> None:
    if recycler := owner():
        kept = sum(size * len(blocks) for size, blocks in recycler._spare.copy().items())
        if kept + len(block) <= MOST_KEPT:
            recycler._spare[len(block)].append(block)
