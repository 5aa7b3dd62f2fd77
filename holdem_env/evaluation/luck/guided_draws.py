"""Drawing an index by its weight in about one step, with a guide table (Chen and Asau, 1974).

The weights lie end to end over some cells of equal width, and the guide gives the first index in each cell.
Beside a binary search, this takes a quarter off AIVAT's sampling.
"""

import numpy as np

from holdem_env.support.jit import inline_kernel, kernel

CELLS_PER_WEIGHT = 4


@kernel
def lay_out(ends: np.ndarray, guide: np.ndarray) -> None:
    """Turns the weights in `ends` into where each ends, in cells. `guide` needs a place for each cell."""
    cells, total = CELLS_PER_WEIGHT * len(ends), 0.0
    for index in range(len(ends)):
        total += ends[index]
        ends[index] = total
    scale, passed = cells / max(total, 1e-300), 0
    for cell in range(cells):
        guide[cell] = 0
    for index in range(len(ends) - 1):
        ends[index] *= scale
        if ends[index] < cells - 1:
            guide[int(ends[index]) + 1] = index + 1
    for cell in range(cells):
        guide[cell] = passed = max(passed, int(guide[cell]))
    ends[len(ends) - 1] = np.inf


@inline_kernel
def look_up(ends: np.ndarray, guide: np.ndarray, count: int, share: float) -> int:
    """The index, among the `count` that were laid out, that lies at a share from [0, 1) of the way."""
    place = share * (CELLS_PER_WEIGHT * count)
    index = np.uint64(guide[np.uint32(place)])  # An unsigned index needs no check of its sign.
    index += np.uint64(ends[index] <= place)  # This step is common, and so is taken without a branch.
    while ends[index] <= place:
        index += np.uint64(1)
    return int(np.int64(index))
