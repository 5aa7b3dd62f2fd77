"""The "vector" encoding: 320 floats for any table."""

from typing import Any

import numpy as np

from holdem_env.core.cards import UNKNOWN
from holdem_env.core.pots import board_cards
from holdem_env.core.ranking import card_bit, hand_value, is_known
from holdem_env.core.table import (
    BETTING,
    BUSY_BYTES,
    FLOP,
    MAX_SEATS,
    OUT,
    Table,
    board_size,
    cards_to_come,
    is_whole_hole,
    seat_index,
)
from holdem_env.encoding import situation
from holdem_env.encoding.made_hands import FEATURES, write_features
from holdem_env.encoding.scales import LARGEST_AMOUNT, layout, place_of
from holdem_env.encoding.situation import write_situation
from holdem_env.support.instructions import prefetch
from holdem_env.support.jit import inline_kernel, inner_kernel, kernel

VERSION = 1
_CARD = 13 + 4
_AHEAD = 16  # Records are fetched this far ahead. `Tables` gives no more at once, and those are cached.
SLICES = layout(
    **situation.WIDTHS,
    hole=2 * _CARD,
    flop=3 * _CARD,
    turn=_CARD,
    river=_CARD,
    hand=FEATURES,
    shown=2 * (MAX_SEATS - 1) + 1,
)
_HOLE, _FLOP, _HAND, _SHOWN = (SLICES[name].start for name in ("hole", "flop", "hand", "shown"))
SIZE = SLICES["shown"].stop
HIGH = np.ones(SIZE, np.float32)
HIGH[situation.AMOUNTS] = LARGEST_AMOUNT


@inline_kernel
def own_cards(table: Table, seat: int, hole: np.ndarray, row: int) -> tuple[int, int]:
    """The observer's higher and lower card: from `hole` if that has rows, and else from the table.

    In a game of one hole card, the lower is `UNKNOWN`.
    """
    if len(hole):
        one, other = int(hole[row, 0]), int(hole[row, 1])
    elif table.status[seat] == OUT:
        one = other = UNKNOWN
    else:
        one, other = int(table.hole[seat, 0]), int(table.hole[seat, 1])
    return max(one, other), min(one, other)


@inline_kernel
def _ordered_board(table: Table) -> tuple[Any, ...]:
    """The whole board, with the flop in falling order, since the order of its cards tells nothing."""
    a, b, c = np.int64(table.board[0]), np.int64(table.board[1]), np.int64(table.board[2])
    high, low = max(a, b, c), min(a, b, c)
    return high, a + b + c - high - low, low, np.int64(table.board[3]), np.int64(table.board[4])


@inline_kernel
def board_card(table: Table, slot: int) -> int:
    return _ordered_board(table)[slot]


@inline_kernel
def knows_board(table: Table) -> bool:
    """False only for a real history that leaves out a board card."""
    return is_known(board_cards(table, board_size(table)))


@inline_kernel
def _write_card(card: int, out: np.ndarray, at: int) -> None:
    if card >= 0:
        out[at + (card >> 2)] = 1
        out[at + 13 + (card & 3)] = 1


@inline_kernel
def _write_board(table: Table, out: np.ndarray) -> int:
    """Returns the cards that are face up, as a mask."""
    size, cards = board_size(table), 0
    for slot, card in enumerate(_ordered_board(table)):
        if slot >= size:
            break
        _write_card(card, out, _FLOP + _CARD * slot)
        cards |= card_bit(card)
    return cards


@inner_kernel
def write_shown(table: Table, observer: int, places: int, own_value: int, out: np.ndarray, at: int) -> None:
    """Writes the other seats' cards that are face up, then whether one of them beats the observer."""
    for seat in range(table.num_players):
        one, other = int(table.hole[seat, 0]), int(table.hole[seat, 1])
        if table.shown[seat] and seat != observer and is_whole_hole(table, one, other):
            slot = at + 2 * (place_of(places, seat) - 1)
            out[slot] = (max(one, other) + 1) / 52
            out[slot + 1] = (min(one, other) + 1) / 52
            if (
                own_value
                and hand_value(board_cards(table, board_size(table)) | card_bit(one) | card_bit(other))
                > own_value
            ):
                out[at + 2 * (MAX_SEATS - 1)] = 1


@inline_kernel
def write_vector(table: Table, seat: int, high: int, low: int, out: np.ndarray) -> None:
    for i in range(SIZE):
        out[i] = 0
    places = write_situation(table, seat, out)
    _write_card(high, out, _HOLE)
    _write_card(low, out, _HOLE + _CARD)
    board, known, to_come = 0, is_whole_hole(table, high, low), False
    if table.street >= FLOP:
        board, to_come = _write_board(table, out), cards_to_come(table) > 0
        known &= is_known(board)
    if known:
        write_features(high, low, board, to_come, out, _HAND)
    if table.phase != BETTING:
        own_value = hand_value(board | card_bit(high) | card_bit(low)) if known else 0
        write_shown(table, seat, places, own_value, out, _SHOWN)


@kernel
def write(tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(rows)):
        if i + _AHEAD < len(rows):
            prefetch(tables, rows[i + _AHEAD], 0, BUSY_BYTES)
        prefetch(out, i + 1, 0, 4 * SIZE)  # With many tables, this takes a sixth off the observation.
        table, seat = tables[np.uint64(rows[i])], seat_index(seats[i])
        high, low = own_cards(table, seat, hole, i)
        write_vector(table, seat, high, low, out[i])
