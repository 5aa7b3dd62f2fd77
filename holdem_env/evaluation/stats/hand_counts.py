"""Counts what each seat did in a finished hand."""

import numpy as np

from holdem_env.core.moves import CALL, FOLD, RAISE
from holdem_env.core.table import FLOP, MUCKED, NO_SEAT, OUT, OVER, PREFLOP, Table, left_of, payoff
from holdem_env.ranges.holdings import CHART_CELL, HOLDING_OF
from holdem_env.support.jit import inline_kernel, kernel

POSITIONS = ("UTG", "UTG+1", "UTG+2", "UTG+3", "LJ", "HJ", "CO", "BTN", "SB", "BB")
_LJ, _BTN, _SB, _BB = 4, 7, 8, 9

# What a seat faces before the flop, and what it does. A check counts as a call.
FACED = ("unopened", "limp", "raise", "re-raise")
_UNOPENED, _LIMP, _ONE_RAISE, _RE_RAISE = range(4)
CHOICES = ("fold", "call", "raise")
_FOLDS, _CALLS, _RAISES = range(3)
HIDDEN_CELL = 169  # After the starting hands, for the moves of a seat whose cards are not known.
CHART_SHAPE = (len(POSITIONS), len(FACED), HIDDEN_CELL + 1, len(CHOICES))

(
    DEALT,
    HAD_TURN,
    VOLUNTEERED,
    RAISED,
    COULD_THREE_BET,
    THREE_BET,
    LATER_RAISES,
    LATER_CALLS,
    LATER_MOVES,  # after the flop, checks apart
    COULD_CBET,
    CBET,
    FACED_CBET,
    FOLDED_TO_CBET,
    SAW_FLOP,
    SHOWDOWNS,
    SETTLED_SHOWDOWNS,  # those whose result is known
    SHOWDOWNS_WON,
) = range(COUNTERS := 17)


@kernel
def find_positions(tables: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    """Overwrites `out[i, seat]` with an index into `POSITIONS`, or -1 for a seat that was not dealt in."""
    for i in range(len(rows)):
        table, players = tables[rows[i]], 0
        for seat in range(out.shape[1]):
            out[i, seat] = -1
            players += 1 if seat < table.num_players and table.status[seat] != OUT else 0
        seat = table.button
        for place in range(players):
            seat, to_button = left_of(table, seat), players - 1 - place
            if to_button == 0:
                out[i, seat] = _BTN
            elif place < 2:
                out[i, seat] = _BB if place == 1 or players == 2 else _SB
            elif to_button < _BTN - _LJ or (to_button == _BTN - _LJ and place > 2):
                out[i, seat] = _BTN - to_button
            else:
                out[i, seat] = place - 2


@kernel
def count_hands(
    tables: np.ndarray,
    rows: np.ndarray,
    moves: np.ndarray,  # by row of `tables`: each hand's whole log
    players: np.ndarray,  # by hand and seat, as is `positions`
    positions: np.ndarray,
    counts: np.ndarray,  # by player, position and counter
    cells: np.ndarray,
) -> int:
    """Adds to `counts`. Writes each pre-flop choice to `cells` as a flat index, and returns how many."""
    written = 0
    for i in range(len(rows)):
        table, log = tables[rows[i]], moves[rows[i]]
        written = _list_choices(table, log, players[i], positions[i], cells, written)
        aggressor = _count_preflop(table, log, players[i], positions[i], counts)
        _count_later_streets(table, log, players[i], positions[i], counts, aggressor)
        _count_showdown(table, players[i], positions[i], counts)
    return written


@inline_kernel
def _list_choices(
    table: Table, log: np.ndarray, players: np.ndarray, positions: np.ndarray, cells: np.ndarray, written: int
) -> int:
    faced = _UNOPENED
    for number in range(table.move_count):
        move = log[number]
        if move.street != PREFLOP:
            break
        seat, choice = int(move.seat), _CALLS
        if move.kind == RAISE:
            choice = _RAISES
        elif move.kind == FOLD:
            choice = _FOLDS
        one, other = int(table.hole[seat, 0]), int(table.hole[seat, 1])
        cell = CHART_CELL[HOLDING_OF[one, other]] if min(one, other) >= 0 else HIDDEN_CELL
        spot = (players[seat] * CHART_SHAPE[0] + positions[seat]) * CHART_SHAPE[1] + faced
        cells[written] = (spot * CHART_SHAPE[2] + cell) * CHART_SHAPE[3] + choice
        written += 1
        if move.kind == RAISE:
            faced = _RE_RAISE if faced >= _ONE_RAISE else _ONE_RAISE
        elif move.kind == CALL:
            faced = max(faced, _LIMP)
    return written


@inline_kernel
def _count_preflop(
    table: Table, log: np.ndarray, players: np.ndarray, positions: np.ndarray, counts: np.ndarray
) -> int:
    """Returns the last seat that raised."""
    had_turn = volunteered = raised = folded = 0  # a bit for each seat
    raises, bet, aggressor = 0, 0, NO_SEAT
    for number in range(table.move_count):
        move = log[number]
        if move.street != PREFLOP:
            break
        seat, is_raise = int(move.seat), move.kind == RAISE
        had_turn |= 1 << seat
        volunteered |= (1 if is_raise or move.kind == CALL else 0) << seat
        folded |= (1 if move.kind == FOLD else 0) << seat
        # A seat that faces a raise for all its chips has no three-bet to make.
        if raises == 1 and (is_raise or not (move.all_in or bet >= table.starting_stack[seat])):
            counts[players[seat], positions[seat], COULD_THREE_BET] += 1
            counts[players[seat], positions[seat], THREE_BET] += is_raise
        if is_raise:
            raised |= 1 << seat
            raises, bet, aggressor = raises + 1, int(move.amount), seat
    for seat in range(table.num_players):
        if positions[seat] >= 0:
            own = counts[players[seat], positions[seat]]
            own[DEALT] += 1
            own[HAD_TURN] += had_turn >> seat & 1
            own[VOLUNTEERED] += volunteered >> seat & 1
            own[RAISED] += raised >> seat & 1
            own[SAW_FLOP] += table.street >= FLOP and not folded >> seat & 1
    return aggressor


@inline_kernel
def _count_later_streets(
    table: Table,
    log: np.ndarray,
    players: np.ndarray,
    positions: np.ndarray,
    counts: np.ndarray,
    aggressor: int,
) -> None:
    flop_bets, cbet = 0, False
    for number in range(table.move_count):
        move = log[number]
        if move.street == PREFLOP:
            continue
        is_raise, is_call, is_fold = move.kind == RAISE, move.kind == CALL, move.kind == FOLD
        own = counts[players[move.seat], positions[move.seat]]
        own[LATER_RAISES] += is_raise
        own[LATER_CALLS] += is_call
        own[LATER_MOVES] += is_raise or is_call or is_fold
        if move.street == FLOP:
            if flop_bets == 0 and move.seat == aggressor:
                own[COULD_CBET] += 1
                own[CBET] += is_raise
                cbet = is_raise
            elif flop_bets == 1 and cbet:
                own[FACED_CBET] += 1
                own[FOLDED_TO_CBET] += is_fold
            flop_bets += int(is_raise)


@inline_kernel
def _count_showdown(table: Table, players: np.ndarray, positions: np.ndarray, counts: np.ndarray) -> None:
    stayed = 0
    for seat in range(table.num_players):
        stayed += 1 if table.status[seat] >= MUCKED else 0
    for seat in range(table.num_players):
        if stayed > 1 and table.status[seat] >= MUCKED:
            own = counts[players[seat], positions[seat]]
            own[SHOWDOWNS] += 1
            own[SETTLED_SHOWDOWNS] += table.phase == OVER
            own[SHOWDOWNS_WON] += table.phase == OVER and payoff(table, seat) + table.paid[seat] > 0
