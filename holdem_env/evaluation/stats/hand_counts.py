"""Counts what each seat did in a finished hand."""

import numpy as np

from holdem_env.core.cards import RANKS
from holdem_env.core.moves import CALL, FOLD, MUCK, RAISE, SHOW
from holdem_env.core.pots import board_cards, hole_cards
from holdem_env.core.ranking import CATEGORIES, category, hand_value, rank_of
from holdem_env.core.table import (
    FLOP,
    MUCKED,
    NO_SEAT,
    OUT,
    OVER,
    PREFLOP,
    Table,
    is_whole_hole,
    left_of,
    payoff,
    shape_of,
)
from holdem_env.ranges.holdings import CHART_CELL, HOLDING_OF, STARTING_HANDS
from holdem_env.support.jit import inline_kernel, kernel

POSITIONS = ("UTG", "UTG+1", "UTG+2", "UTG+3", "LJ", "HJ", "CO", "BTN", "SB", "BB")
_UTG, _LJ, _BTN, _SB, _BB = 0, 4, 7, 8, 9

# What a seat faces in the first round, and what it does. A check counts as a call.
FACED = ("unopened", "limp", "raise", "re-raise")
_UNOPENED, _LIMP, _ONE_RAISE, _RE_RAISE = range(4)
CHOICES = ("fold", "call", "raise")
_FOLDS, _CALLS, _RAISES = range(3)
# A chart goes by the starting hand, by the one hole card, or in a subgame by the made hand.
SINGLE_CARDS, MADE_HANDS = ("K", "Q", "J"), CATEGORIES[::-1]
CELLS = (*STARTING_HANDS, *SINGLE_CARDS, *MADE_HANDS, "hidden")
KING_CELL, _HIGH_CARD_CELL, HIDDEN_CELL = map(CELLS.index, ("K", "high card", "hidden"))
_KING = RANKS.index("K")
CHART_SHAPE = (len(POSITIONS), len(FACED), len(CELLS), len(CHOICES))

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
    SAW_FLOP,  # in a game of one round, every hand
    SHOWDOWNS_REACHED,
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
            elif not shape_of(table).has_blinds:
                out[i, seat] = _UTG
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
    chosen: int,  # how many moves of each hand were no player's own
    players: np.ndarray,  # by hand and seat, as is `positions`
    positions: np.ndarray,
    counts: np.ndarray,  # by player, position and counter
    cells: np.ndarray,
) -> int:
    """Adds to `counts`. Writes each first-round choice to `cells` as a flat index, and returns how many."""
    written = 0
    for i in range(len(rows)):
        table, log = tables[rows[i]], moves[rows[i]]
        written = _list_choices(table, log, chosen, players[i], positions[i], cells, written)
        aggressor = _count_preflop(table, log, chosen, players[i], positions[i], counts)
        _count_later_streets(table, log, chosen, players[i], positions[i], counts, aggressor)
        _count_showdown(table, players[i], positions[i], counts)
    return written


@inline_kernel
def _cell_of(table: Table, seat: int) -> int:
    one, other = int(table.hole[seat, 0]), int(table.hole[seat, 1])
    if not is_whole_hole(table, one, other):
        return HIDDEN_CELL
    if table.first_street != PREFLOP:
        board = board_cards(table, shape_of(table).board_sizes[table.first_street])
        return _HIGH_CARD_CELL - category(hand_value(board | hole_cards(table, seat)))
    return int(CHART_CELL[HOLDING_OF[one, other]]) if other >= 0 else KING_CELL + _KING - rank_of(one)


@inline_kernel
def _list_choices(
    table: Table,
    log: np.ndarray,
    chosen: int,
    players: np.ndarray,
    positions: np.ndarray,
    cells: np.ndarray,
    written: int,
) -> int:
    faced = _UNOPENED
    for number in range(table.move_count):
        move = log[number]
        if move.street != table.first_street or move.kind in (SHOW, MUCK):
            break
        seat, choice = int(move.seat), _CALLS
        if move.kind == RAISE:
            choice = _RAISES
        elif move.kind == FOLD:
            choice = _FOLDS
        spot = (players[seat] * CHART_SHAPE[0] + positions[seat]) * CHART_SHAPE[1] + faced
        cells[written] = (spot * CHART_SHAPE[2] + _cell_of(table, seat)) * CHART_SHAPE[3] + choice
        written += int(number >= chosen)
        if move.kind == RAISE:
            faced = _RE_RAISE if faced >= _ONE_RAISE else _ONE_RAISE
        elif move.kind == CALL:
            faced = max(faced, _LIMP)
    return written


@inline_kernel
def _count_preflop(
    table: Table, log: np.ndarray, chosen: int, players: np.ndarray, positions: np.ndarray, counts: np.ndarray
) -> int:
    """Returns the last seat that raised."""
    had_turn = volunteered = raised = folded = 0  # a bit for each seat
    raises, bet, aggressor = 0, 0, NO_SEAT
    for number in range(table.move_count):
        move = log[number]
        if move.street != PREFLOP:
            break
        seat, is_raise = int(move.seat), move.kind == RAISE
        own_move = int(number >= chosen and move.kind != SHOW and move.kind != MUCK) << seat
        had_turn |= own_move
        volunteered |= own_move if is_raise or move.kind == CALL else 0
        folded |= (1 if move.kind == FOLD else 0) << seat
        # A seat that faces a raise for all its chips has no three-bet to make, and in Kuhn nobody has.
        has_chips = is_raise or not (move.all_in or bet >= table.starting_stack[seat])
        if own_move and raises == 1 and has_chips and table.max_raises[PREFLOP] != 1:
            counts[players[seat], positions[seat], COULD_THREE_BET] += 1
            counts[players[seat], positions[seat], THREE_BET] += is_raise
        if is_raise:
            raised |= own_move
            raises, bet, aggressor = raises + 1, int(move.amount), seat
    for seat in range(table.num_players):
        if positions[seat] >= 0:
            own = counts[players[seat], positions[seat]]
            own[DEALT] += 1
            own[HAD_TURN] += had_turn >> seat & 1
            own[VOLUNTEERED] += volunteered >> seat & 1
            own[RAISED] += raised >> seat & 1
            saw_flop = table.street >= FLOP and not folded >> seat & 1
            own[SAW_FLOP] += saw_flop or shape_of(table).last_street == PREFLOP
    return aggressor


@inline_kernel
def _count_later_streets(
    table: Table,
    log: np.ndarray,
    chosen: int,
    players: np.ndarray,
    positions: np.ndarray,
    counts: np.ndarray,
    aggressor: int,
) -> None:
    flop_bets, cbet = 0, False
    for number in range(table.move_count):
        move = log[number]
        if move.street == PREFLOP or move.kind in (SHOW, MUCK):
            continue
        is_raise, is_call, is_fold = move.kind == RAISE, move.kind == CALL, move.kind == FOLD
        own, is_own = counts[players[move.seat], positions[move.seat]], number >= chosen
        own[LATER_RAISES] += is_own and is_raise
        own[LATER_CALLS] += is_own and is_call
        own[LATER_MOVES] += is_own and (is_raise or is_call or is_fold)
        if move.street == FLOP:
            if flop_bets == 0 and move.seat == aggressor:
                own[COULD_CBET] += is_own
                own[CBET] += is_own and is_raise
                cbet = is_raise
            elif flop_bets == 1 and cbet and is_own:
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
            own[SHOWDOWNS_REACHED] += 1
            own[SETTLED_SHOWDOWNS] += table.phase == OVER
            own[SHOWDOWNS_WON] += table.phase == OVER and payoff(table, seat) + table.paid[seat] > 0
