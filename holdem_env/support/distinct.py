"""Numbering the distinct keys or rows of an array, without the sorting that `np.unique` does."""

import numpy as np

from holdem_env.support.jit import kernel

_SCATTER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


def distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each int64 key first occurs, in the order of that, and each entry's number in that order."""
    bits = max(2 * len(keys), 1).bit_length()
    firsts, numbers = np.empty((2, len(keys)), np.int64)
    return firsts[: _number(keys, np.full(1 << bits, -1, np.int32), bits, firsts, numbers)], numbers


def first_alike(rows: np.ndarray) -> np.ndarray:
    """For each int64 row, the first that equals it. Where two hashes clash, a row stands for itself."""
    factors = np.full(rows.shape[1], _SCATTER).cumprod().view(np.int64)
    firsts, numbers = distinct((rows ^ rows >> 32) @ factors)
    alike = firsts[numbers]
    return np.where((rows == rows[alike]).all(axis=1), alike, np.arange(len(rows)))


@kernel
def _number(keys: np.ndarray, slots: np.ndarray, bits: int, firsts: np.ndarray, numbers: np.ndarray) -> int:
    count = 0
    for index in range(len(keys)):
        slot = np.int64(np.uint64(keys[index]) * _SCATTER >> np.uint64(64 - bits))
        while slots[slot] >= 0 and keys[firsts[slots[slot]]] != keys[index]:
            slot = slot + 1 & len(slots) - 1
        if slots[slot] < 0:
            slots[slot], firsts[count] = count, index
            count += 1
        numbers[index] = slots[slot]
    return count
