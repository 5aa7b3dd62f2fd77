"""What a pass is to do, and the arrays that it works on."""

from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.table import Record, record_type
from holdem_env.support.jit import inline_kernel
from holdem_env.support.lanes import LANES

(
    FOLLOW,  # The player keeps to the strategy.
    BEST,  # It takes the best move.
    RESPOND,  # It does so, and writes its choices.
    LEARN,  # It keeps to the strategy and updates it, as regrets. The opponent's average is written.
) = range(4)

PASS = record_type(
    [
        ("player", "i8"),
        ("mode", "i8"),
        # To learn: the shares that are kept of earlier positive regrets, negative ones, and the average.
        ("keeps_gains", "f8"),
        ("keeps_losses", "f8"),
        ("keeps_average", "f8"),
        ("value", "f8"),  # the result: the sum over the player's range
    ]
)

# Looking these up is quicker than converting a count.
WHOLES = np.arange(49, dtype=np.float32)


class Work(NamedTuple):
    """All that the kernels read and write. `Places` and `Schedule` explain their tables."""

    boards: np.ndarray
    places: np.ndarray
    before: np.ndarray
    lumps: np.ndarray
    ties: np.ndarray
    spans: np.ndarray
    steps: np.ndarray
    child_rows: np.ndarray
    ending_rows: np.ndarray
    ending_chips: np.ndarray
    starts: np.ndarray  # (boards, 2): where each player's weights begin
    strategy: np.ndarray
    written: np.ndarray  # laid out as the strategy
    rows: np.ndarray  # the first board's, then each thread's for the later boards
    sums: np.ndarray  # (threads, deals * width)
    scratch: np.ndarray  # for each thread: lanes by card, by the opponent's place, and by the player's
    root_row: int
    width: int  # of a row
    thread_rows: int  # the numbers in each thread's share of `rows`


def new_pass(player: int, mode: int, keeps: tuple[float, float, float] = (0, 0, 0)) -> tuple[float, ...]:
    """The fields of a `PASS` record."""
    return player, mode, *keeps, 0


def scratch_size(width: int) -> int:
    """The numbers in each thread's share of `Work.scratch`."""
    return (52 + width + 1 + width) * LANES


@inline_kernel
def wide(field: int) -> Any:
    """A record's narrow number as an int64, which lanes take as an index, and which cannot overflow."""
    return np.int64(field)


@inline_kernel
def padded(board: Record, player: int) -> int:
    return (board.count[player] + LANES - 1) & -LANES


@inline_kernel
def scratch_of(work: Work, thread: int) -> tuple[int, int, int]:
    """Where a thread's lanes start: by card, by the opponent's place, and by the player's."""
    cards = thread * (len(work.scratch) // len(work.sums))
    return cards, cards + 52 * LANES, cards + (52 + work.width + 1) * LANES
