"""The compiled side of `Views`, where the cards that a seat may not see are taken out."""

from collections.abc import Callable

import numpy as np

from holdem_env.core.cards import UNKNOWN
from holdem_env.core.table import (
    MAX_SEATS,
    board_size,
    can_see,
    first_kept_move,
    is_whole_hole,
    move_at,
    new_tables,
    shape_of,
)
from holdem_env.encoding.seen import TrustedSeen
from holdem_env.support.jit import bind, kernel


def actors_view(tables: np.ndarray) -> tuple[TrustedSeen, np.ndarray, Callable[[], None]]:
    """The arrays of one view and its hole cards, and a call that refills them for the first table's actor."""
    seen = TrustedSeen(new_tables(1), np.zeros(1, np.int64), np.zeros(1, np.int64))
    hole = np.zeros((1, 2), np.int8)
    return seen, hole, bind(_copy_actors, tables, *seen, hole)


@kernel
def copy_visible(
    tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, copies: np.ndarray, hole: np.ndarray
) -> None:
    """Overwrites `copies` with the tables less their hidden cards, and `hole` with each seat's own."""
    for i in range(len(rows)):
        copies[i] = tables[rows[i]]
        table = copies[i]
        for slot in range(2):
            hole[i, slot] = table.hole[seats[i], slot] if can_see(table, seats[i], seats[i]) else UNKNOWN
        table.seed = table.table_number = 0  # They would give the deal away, or its duplicate.
        for slot in range(board_size(table), 5):
            table.board[slot] = UNKNOWN
        for seat in range(MAX_SEATS):
            if not table.shown[seat]:
                table.hole[seat, 0] = table.hole[seat, 1] = UNKNOWN


@kernel
def _copy_actors(
    tables: np.ndarray, copies: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray
) -> None:
    seats[0] = tables[0].actor
    copy_visible(tables, rows, seats, copies, hole)


@kernel
def first_clash(tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray) -> int:
    """The first view whose seat could not hold its cards in `hole`, or -1."""
    for i in range(len(rows)):
        table, one, other = tables[rows[i]], int(hole[i, 0]), int(hole[i, 1])
        if not is_whole_hole(table, one, other) or one == other:
            return i
        other = one if other == UNKNOWN else other
        clash = not shape_of(table).deck_bits >> one & shape_of(table).deck_bits >> other & 1
        for slot in range(5):
            clash |= (table.board[slot] == one) | (table.board[slot] == other)
        for seat in range(table.num_players):
            if table.shown[seat] and seat != seats[i]:
                for slot in range(2):
                    clash |= (table.hole[seat, slot] == one) | (table.hole[seat, slot] == other)
        if clash:
            return i
    return -1


@kernel
def unroll_history(tables: np.ndarray, rows: np.ndarray, history: np.ndarray) -> None:
    """Writes each table's ring of moves to `history`, oldest first."""
    for i in range(len(rows)):
        table = tables[rows[i]]
        first = first_kept_move(table)
        for number in range(first, table.move_count):
            history[i, number - first] = move_at(table, number)
