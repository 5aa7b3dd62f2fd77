"""The "strength" encoding: blind to the names of suits, and told how its hand ranks among all others.

It takes longer to write than "vector", and a network learns from it in fewer hands.
"""

import numpy as np

from holdem_env.core.pots import board_cards
from holdem_env.core.ranking import (
    TOP_RANK,
    card_bit,
    hand_value,
    rank_multiples,
    ranks_held,
    suit_ranks,
)
from holdem_env.core.table import (
    BETTING,
    FLOP,
    MAX_SEATS,
    Table,
    board_size,
    cards_to_come,
    is_whole_hole,
    shape_of,
)
from holdem_env.encoding import situation
from holdem_env.encoding.made_hands import (
    FEATURES,
    MOST_CONNECTED,
    longest_suit,
    own_flush,
    straight_outs,
    write_features,
)
from holdem_env.encoding.scales import LARGEST_AMOUNT, layout
from holdem_env.encoding.situation import write_situation
from holdem_env.encoding.standing import cards_ahead, holdings_ahead
from holdem_env.encoding.vector import knows_board, own_cards, write_shown
from holdem_env.support.instructions import prefetch
from holdem_env.support.jit import inline_kernel, kernel
from holdem_env.support.lanes import LANES, load, store

VERSION = 1
# The shares of better holdings at which a step of the "rank" slice turns on. They crowd toward the nuts.
_STEPS = np.array([1.0, 0.8, 0.6, 0.45, 0.33, 0.24, 0.17, 0.12, 0.08, 0.05, 0.03, 0.015, 0.006, 0.0])
_STREET_WIDTH = 6
SLICES = layout(
    **situation.WIDTHS,
    hole=26,
    board=13,
    hand=FEATURES,
    rank=len(_STEPS) + 2,
    draws=2,
    texture=3 * _STREET_WIDTH,
    shown=2 * (MAX_SEATS - 1) + 1,
)
_HOLE, _BOARD, _HAND, _RANK, _DRAWS, _TEXTURE, _SHOWN = (part.start for part in list(SLICES.values())[-7:])
SIZE = SLICES["shown"].stop
HIGH = np.ones(SIZE, np.float32)
HIGH[situation.AMOUNTS] = LARGEST_AMOUNT

# A board, what matters of a holding on it, and the shares of holdings that are ahead and level.
_Count = tuple[int, int, float, float]


@inline_kernel
def _count(table: Table, hole: int, board: int, last: _Count) -> _Count:
    """`holdings_ahead`, which in a range is often the same as for the holding before."""
    suited, suit = longest_suit(board)
    ranks = ranks_held(hole) << 16 | (suit_ranks(hole, suit) if suited >= 3 else 0)
    if shape_of(table).hole_cards == 1:
        ahead, level = cards_ahead(table, hole, board)
    elif board == last[0] and ranks == last[1]:
        return last
    else:
        ahead, level = holdings_ahead(hole, board)
    return board, ranks, ahead, level


@inline_kernel
def _write_rank(table: Table, hole: int, board: int, ahead: float, level: float, out: np.ndarray) -> None:
    to_come = cards_to_come(table)
    beaten = ahead + level / 2
    out[_RANK] = 1 - beaten
    out[_RANK + 1] = level
    out[_RANK + 2] = ahead == 0
    for step in range(len(_STEPS) - 1):
        out[_RANK + 3 + step] = min(
            max((_STEPS[step] - beaten) / (_STEPS[step] - _STEPS[step + 1]), 0.0), 1.0
        )
    flush_draw, ranks = own_flush(hole, board)[0] == 4, min(straight_outs(hole, board), 2)
    outs = 9 + 3 * ranks if flush_draw else 4 * ranks
    out[_DRAWS] = outs * to_come / 30
    out[_DRAWS + 1] = to_come == 2 and own_flush(hole, board)[0] == 3


@inline_kernel
def _write_texture(table: Table, hole: int, out: np.ndarray) -> None:
    """What each street brought to the board, and whether it paired a hole card."""
    before = 0
    for street in range(table.street):
        board = board_cards(table, shape_of(table).board_sizes[street + 1])
        ranks, pairs, _, _ = rank_multiples(board)
        new = ranks_held(board ^ before)
        at = _TEXTURE + _STREET_WIDTH * street
        out[at] = (TOP_RANK[new] + 1) / 13
        out[at + 1] = TOP_RANK[new] == TOP_RANK[ranks]
        out[at + 2] = new & pairs != 0
        out[at + 3] = (longest_suit(board)[0] - 1) / 4
        out[at + 4] = (MOST_CONNECTED[ranks] - 1) / 4
        out[at + 5] = new & ranks_held(hole) != 0
        before = board


@inline_kernel
def _write_spot(table: Table, seat: int, out: np.ndarray) -> int:
    """Leaves 0 for all cards, and returns `seat_places`."""
    for i in range(SIZE):
        out[i] = 0
    return write_situation(table, seat, out)


@inline_kernel
def _copy_spot(written: np.ndarray, out: np.ndarray) -> None:
    for at in range(0, _HOLE, LANES):
        store(out, at, load(written, at))
    for i in range(_HOLE, SIZE):
        out[i] = 0


@inline_kernel
def _write_cards(
    table: Table, seat: int, places: int, high: int, low: int, out: np.ndarray, count: _Count
) -> _Count:
    own_value = 0
    if is_whole_hole(table, high, low) and knows_board(table):
        hole, board = card_bit(high) | card_bit(low), board_cards(table, board_size(table))
        out[_HOLE + (high >> 2)] = 1
        if low >= 0:
            out[_HOLE + 13 + (low >> 2)] = 1
        write_features(high, low, board, cards_to_come(table) > 0, out, _HAND)
        if table.street >= FLOP:
            for slot in range(board_size(table)):
                out[_BOARD + (int(table.board[slot]) >> 2)] += 0.25
            count = _count(table, hole, board, count)
            _write_rank(table, hole, board, count[2], count[3], out)
            _write_texture(table, hole, out)
            own_value = hand_value(hole | board) if table.phase != BETTING else 0
    if table.phase != BETTING:
        write_shown(table, seat, places, own_value, out, _SHOWN)
    return count


@inline_kernel
def write_strength(table: Table, seat: int, high: int, low: int, out: np.ndarray, count: _Count) -> _Count:
    return _write_cards(table, seat, _write_spot(table, seat, out), high, low, out, count)


@kernel
def write(tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray, out: np.ndarray) -> None:
    count, places = (0, 0, 0.0, 0.0), 0
    for i in range(len(rows)):
        prefetch(out, i + 1, 0, 4 * SIZE)
        table = tables[rows[i]]
        high, low = own_cards(table, seats[i], hole, i)
        if i and rows[i] == rows[i - 1] and seats[i] == seats[i - 1]:  # as in a range
            _copy_spot(out[i - 1], out[i])
        else:
            places = _write_spot(table, seats[i], out[i])
        count = _write_cards(table, seats[i], places, high, low, out[i], count)
