"""What every seat has seen of a match's earlier hands, for `info` and views. It holds no hidden card."""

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
)
from holdem_env.encoding.context import LAST_PAYOFF, LAST_SHOWN, tally_fields
from holdem_env.encoding.context import TALLIES as TALLIES
from holdem_env.encoding.context import TALLY as TALLY
from holdem_env.support.jit import inner_kernel

_HANDS, _ENTERED, _RAISED_PREFLOP, _RAISES, _CALLS, _CHECKS, _FOLDS, _SHOWDOWNS = range(len(TALLIES))


def read_tallies(tallies: np.ndarray, num_players: int) -> dict[str, np.ndarray]:
    """New arrays with a row per table, under their names in `info`. If none are kept, there are none."""
    if not len(tallies):
        return {}
    return {name: rows.copy() for name, rows in tally_fields(tallies, num_players).items()}


@inner_kernel
def clear_tallies(tally: Record) -> None:
    for seat in range(MAX_SEATS):
        for count in range(len(TALLIES)):
            tally.by_seat[seat, count] = 0
        tally.by_seat[seat, LAST_PAYOFF] = 0
        tally.by_seat[seat, LAST_SHOWN] = tally.by_seat[seat, LAST_SHOWN + 1] = UNKNOWN
    for slot in range(5):
        tally.last_board[slot] = UNKNOWN


@inner_kernel
def tally_hand(table: Table, tally: Record) -> None:
    """Adds a hand that is over."""
    if table.episode_hands == 0:  # Where tables deal on, the last episode's tallies were left to be read.
        clear_tallies(tally)
    entered = raised = 0  # A bit for each seat.
    for number in range(first_kept_move(table), table.move_count):
        move = move_at(table, number)
        seat = int(move.seat)
        tally.by_seat[seat, _RAISES] += move.kind == RAISE
        tally.by_seat[seat, _CALLS] += move.kind == CALL
        tally.by_seat[seat, _CHECKS] += move.kind == CHECK
        tally.by_seat[seat, _FOLDS] += move.kind == FOLD
        if move.street == PREFLOP and (move.kind == RAISE or move.kind == CALL):
            entered |= 1 << seat
            raised |= (1 if move.kind == RAISE else 0) << seat
    reached_showdown = 0
    for seat in range(table.num_players):
        reached_showdown += 1 if table.status[seat] >= MUCKED else 0
    for seat in range(table.num_players):
        tally.by_seat[seat, _HANDS] += table.status[seat] != OUT
        tally.by_seat[seat, _ENTERED] += entered >> seat & 1
        tally.by_seat[seat, _RAISED_PREFLOP] += raised >> seat & 1
        tally.by_seat[seat, _SHOWDOWNS] += reached_showdown > 1 and table.status[seat] >= MUCKED
        tally.by_seat[seat, LAST_PAYOFF] = payoff(table, seat)
        for slot in range(2):
            tally.by_seat[seat, LAST_SHOWN + slot] = table.hole[seat, slot] if table.shown[seat] else UNKNOWN
    for slot in range(5):
        tally.last_board[slot] = table.board[slot] if slot < board_size(table) else UNKNOWN
