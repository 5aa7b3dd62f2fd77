"""What every seat has seen of a match's earlier hands, for `info`. It holds no hidden card."""

import numpy as np

from holdem_env.core.cards import UNKNOWN
from holdem_env.core.moves import CALL, CHECK, FOLD, RAISE
from holdem_env.core.table import (
    MAX_SEATS,
    MUCKED,
    OUT,
    PREFLOP,
    Record,
    Table,
    board_size,
    first_kept_move,
    move_at,
    payoff,
    record_type,
)
from holdem_env.support.jit import kernel

TALLIES = ("hands", "entered", "raised_preflop", "raises", "calls", "checks", "folds", "showdowns")
_HANDS, _ENTERED, _RAISED_PREFLOP, _RAISES, _CALLS, _CHECKS, _FOLDS, _SHOWDOWNS = range(len(TALLIES))

NOTES = record_type(
    [
        ("tallies", "i8", (MAX_SEATS, len(TALLIES))),
        ("last_payoffs", "i8", (MAX_SEATS,)),  # chips
        ("last_shown", "i8", (MAX_SEATS, 2)),
        ("last_board", "i8", (5,)),
    ]
)


def clear_notes(notes: np.ndarray, rows: np.ndarray) -> None:
    notes["tallies"][rows] = notes["last_payoffs"][rows] = 0
    notes["last_shown"][rows] = notes["last_board"][rows] = UNKNOWN


def read_notes(notes: np.ndarray, num_players: int) -> dict[str, np.ndarray]:
    """New arrays with a row per table, under their names in `info`."""
    by_seat = ("tallies", "last_payoffs", "last_shown")
    return {name: notes[name][:, :num_players].copy() for name in by_seat} | {
        "last_board": notes["last_board"].copy()
    }


@kernel
def take_notes(table: Table, notes: Record) -> None:
    """Adds a hand that is over."""
    entered = raised = 0  # A bit for each seat.
    for number in range(first_kept_move(table), table.move_count):
        move = move_at(table, number)
        seat = int(move.seat)
        notes.tallies[seat, _RAISES] += move.kind == RAISE
        notes.tallies[seat, _CALLS] += move.kind == CALL
        notes.tallies[seat, _CHECKS] += move.kind == CHECK
        notes.tallies[seat, _FOLDS] += move.kind == FOLD
        if move.street == PREFLOP and (move.kind == RAISE or move.kind == CALL):
            entered |= 1 << seat
            raised |= (1 if move.kind == RAISE else 0) << seat
    reached_showdown = 0
    for seat in range(table.num_players):
        reached_showdown += 1 if table.status[seat] >= MUCKED else 0
    for seat in range(table.num_players):
        notes.tallies[seat, _HANDS] += table.status[seat] != OUT
        notes.tallies[seat, _ENTERED] += entered >> seat & 1
        notes.tallies[seat, _RAISED_PREFLOP] += raised >> seat & 1
        notes.tallies[seat, _SHOWDOWNS] += reached_showdown > 1 and table.status[seat] >= MUCKED
        notes.last_payoffs[seat] = payoff(table, seat)
        for slot in range(2):
            notes.last_shown[seat, slot] = table.hole[seat, slot] if table.shown[seat] else UNKNOWN
    for slot in range(5):
        notes.last_board[slot] = table.board[slot] if slot < board_size(table) else UNKNOWN
