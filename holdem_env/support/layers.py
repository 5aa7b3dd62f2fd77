"""ReLU layers for one row at a time, inside a kernel. Inputs that are 0, as most are, cost nothing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from holdem_env.support.jit import vector_kernel
from holdem_env.support.lanes import LANES, aligned_zeros, if_above, load, store

WIDEST = 1024
_AT_ONCE = 4  # rows that are added for each load and store of the sums

SCRATCH = np.dtype(
    (
        np.record,
        [
            ("hidden", "f4", (2, WIDEST)),
            ("factors", "f4", (WIDEST + LANES,)),
            ("starts", "i8", (WIDEST + LANES,)),
        ],
    )
)


class Packed(NamedTuple):
    """Networks of one shape, whose layers all have a multiple of `LANES` outputs."""

    weights: np.ndarray  # (networks, numbers): of each layer its biases, then a row for each input
    widths: np.ndarray  # of the input, and then of each layer


def pack(networks: Sequence[Sequence[tuple[np.ndarray, np.ndarray]]]) -> Packed:
    """Arranges layers, as PyTorch keeps them, for `run_layers`."""
    widths = np.array([networks[0][0][0].shape[1], *(len(bias) for _, bias in networks[0])])
    weights = aligned_zeros(len(networks) * int((widths[:-1] + 1) @ widths[1:]), np.float32)
    parts = [part for layers in networks for weight, bias in layers for part in (bias, weight.T.ravel())]
    return Packed(np.concatenate(parts, out=weights).reshape(len(networks), -1), widths)


def new_records(count: int, dtype: np.dtype) -> np.ndarray:
    """Records of zeros that start on a cache line."""
    return aligned_zeros(count * dtype.itemsize, np.uint8).view(dtype)


@vector_kernel
def add_rows(factors: np.ndarray, rows: np.ndarray, first: int, sums: np.ndarray, scratch: Any) -> None:
    """Adds a row times each factor to `sums`. The rows are as long as that, and begin at `rows[first]`."""
    count, width = np.uint64(0), len(sums)
    for row in range(len(factors)):
        scratch.factors[count], scratch.starts[count] = factors[row], first + row * width
        count += np.uint64(factors[row] != 0)
    used = np.int64(count)
    for spare in range(used, used + _AT_ONCE - 1):
        scratch.factors[spare], scratch.starts[spare] = 0, first
    for at in range(0, used, _AT_ONCE):
        a, b, c, d = (
            scratch.factors[at],
            scratch.factors[at + 1],
            scratch.factors[at + 2],
            scratch.factors[at + 3],
        )
        i, j, k, m = (
            scratch.starts[at],
            scratch.starts[at + 1],
            scratch.starts[at + 2],
            scratch.starts[at + 3],
        )
        for column in range(0, width, LANES):
            one = load(rows, i + column) * a + load(rows, j + column) * b
            other = load(rows, k + column) * c + load(rows, m + column) * d
            store(sums, column, one + other + load(sums, column))


@vector_kernel
def run_layers(
    inputs: np.ndarray, weights: np.ndarray, widths: np.ndarray, out: np.ndarray, scratch: Any
) -> None:
    """Overwrites the start of `out` with the last layer's sums."""
    start = 0
    for layer in range(1, len(widths)):
        width, is_last = widths[layer], layer == len(widths) - 1
        sums = out[:width] if is_last else scratch.hidden[layer & 1][:width]
        for at in range(0, width, LANES):
            store(sums, at, load(weights, start + at))
        add_rows(inputs[: widths[layer - 1]], weights, start + width, sums, scratch)
        for at in range(0, 0 if is_last else width, LANES):
            lanes = load(sums, at)
            store(sums, at, if_above(lanes, 0, lanes, 0))
        start += (1 + widths[layer - 1]) * width
        inputs = sums
