"""Whose turn it is, what they may do, and what a move does."""

import numpy as np

from holdem_env.core import moves
from holdem_env.core.pots import award_uncontested, return_uncalled
from holdem_env.core.showdown import continue_showdown, muck
from holdem_env.core.table import (
    ACTIVE,
    ALL_IN,
    BETTING,
    FOLDED,
    KEPT_MOVES,
    NO_SEAT,
    NOT_ACTED,
    RIVER,
    SHOWDOWN,
    Table,
    in_hand,
    move_at,
    seat_index,
)
from holdem_env.support.instructions import lowest_bit, pick
from holdem_env.support.jit import inline_kernel, kernel


@inline_kernel
def pay(table: Table, seat: int, chips: int) -> int:
    """Moves up to `chips` from a stack to the pot, and returns how many that was."""
    chips = min(chips, table.stack[seat])
    table.stack[seat] -= chips
    table.pot += chips
    table.status[seat] += (ALL_IN - ACTIVE) * ((chips > 0) & (table.stack[seat] == 0))
    return chips


@inline_kernel
def wager(table: Table, seat: int, chips: int) -> None:
    """Adds up to `chips` to a seat's bet: a blind, a call or a raise."""
    chips = pay(table, seat, chips)
    table.bet[seat] += chips
    table.paid[seat] += chips


@inline_kernel
def _survey(table: Table) -> tuple[int, int, int, int]:
    """A bit for each seat with chips that has not settled the bet, how many seats in the hand have chips,
    and the two largest amounts that they could put in this round.

    It has no branches, since the processor cannot predict who is still in.
    """
    unsettled = with_chips = deepest = second = 0
    for seat in range(table.num_players):
        active = table.status[seat] == ACTIVE
        reach = (table.bet[seat] + table.stack[seat]) * in_hand(table, seat)
        deepest, second = max(deepest, reach), max(second, min(deepest, reach))
        behind = (table.acted_at[seat] == NOT_ACTED) | (table.bet[seat] < table.current_bet)
        unsettled |= int(active & behind) << seat
        with_chips += int(active)
    return unsettled, with_chips, deepest, second


@inline_kernel
def _first_after(seats: int, seat: int) -> int:
    """Of a bit for each of some seats, the first clockwise from `seat`."""
    later = seats >> seat + 1 << seat + 1
    seats = later if later else seats
    return lowest_bit(seats)


@inline_kernel
def _offer_turn(table: Table, seat: int, deepest: int, opponent_has_chips: bool) -> bool:
    """Gives a seat with chips the turn if it is due, and works out its price and its limits."""
    has_acted = table.acted_at[seat] != NOT_ACTED
    owed = max(min(min(table.current_bet, deepest) - table.bet[seat], table.stack[seat]), 0)
    if owed + ((not has_acted) & opponent_has_chips) == 0:
        return False

    all_in = table.bet[seat] + table.stack[seat]
    may_raise = (
        (min(all_in, deepest) > table.current_bet)
        & ((not has_acted) | (table.current_bet - table.acted_at[seat] >= table.full_raise))
        & ((table.max_raises == 0) | (table.raises < table.max_raises))
    )
    table.actor = seat
    table.to_call = owed
    table.min_raise_to = min(table.current_bet + table.full_raise, all_in) * may_raise
    table.max_raise_to = all_in * may_raise
    return True


@inline_kernel
def _end_round(table: Table) -> None:
    for seat in range(table.num_players):
        table.bet[seat] = 0
        table.acted_at[seat] = NOT_ACTED
    table.current_bet = 0
    table.full_raise = table.big_blind
    table.raises = 0


@kernel
def _end_betting(table: Table) -> None:
    table.last_betting_street = table.street
    table.actor = NO_SEAT
    table.to_call = table.min_raise_to = table.max_raise_to = 0
    return_uncalled(table)
    if table.players_in == 1:
        award_uncontested(table)
    else:
        table.street = RIVER
        table.phase = SHOWDOWN
        continue_showdown(table)


@kernel
def pass_turn(table: Table, seat: int) -> None:
    """Finds who is due after `seat`, moving on through the streets and to the showdown as needed."""
    while True:
        unsettled, with_chips, deepest, second = _survey(table)
        unsettled = pick(table.players_in > 1, unsettled, 0)
        while unsettled:
            seat = _first_after(unsettled, seat)
            is_deepest = table.bet[seat] + table.stack[seat] == deepest
            if _offer_turn(table, seat, second if is_deepest else deepest, with_chips > 1):
                return
            unsettled ^= 1 << seat
        _end_round(table)
        if table.street == RIVER or with_chips < 2:
            _end_betting(table)
            return
        table.street += 1
        seat = table.button


@inline_kernel
def legal_move(table: Table, move: int) -> int:
    """A move in its plainest form (all-in as a raise or call, a free call as a check), or `NO_MOVE`."""
    if table.actor == NO_SEAT:
        return moves.NO_MOVE
    if table.phase == SHOWDOWN:
        return move if move == moves.SHOW or move == moves.MUCK else moves.NO_MOVE
    if move > 0:
        return move if table.min_raise_to <= move <= table.max_raise_to else moves.NO_MOVE
    if move == moves.CALL or (move == moves.CHECK and table.to_call == 0):
        return moves.CALL if table.to_call > 0 else moves.CHECK
    if move == moves.ALL_IN and table.max_raise_to > 0:
        return table.max_raise_to
    if move == moves.ALL_IN and table.to_call == table.stack[table.actor]:
        return moves.CALL
    return move if move == moves.FOLD else moves.NO_MOVE


@inline_kernel
def default_move(table: Table) -> int:
    """The move of a player who makes none: a check if that is free, else a fold; at a showdown, show."""
    if table.phase == SHOWDOWN:
        return moves.SHOW
    return moves.FOLD if table.to_call > 0 else moves.CHECK


@inline_kernel
def _bet(table: Table, seat: int, move: int) -> None:
    """Folds, checks, calls or raises, with no branch between them."""
    increase = max(move - table.current_bet, 0)
    is_full = increase >= table.full_raise
    table.raises += is_full
    table.full_raise = pick(is_full & (table.fixed_raise == 0), increase, table.full_raise)
    table.current_bet += increase
    wager(table, seat, pick(move > 0, move - table.bet[seat], pick(move == moves.CALL, table.to_call, 0)))
    table.status[seat] = pick(move == moves.FOLD, FOLDED, table.status[seat])
    table.players_in -= move == moves.FOLD


@kernel
def play(table: Table, move: int) -> None:
    """Makes the actor's move, which must be one that `legal_move` returned."""
    seat = seat_index(table.actor)
    entry = move_at(table, table.move_count)
    entry.pot_fraction = max(move - table.current_bet, 0) / max(table.pot + table.to_call, 1)
    if move == moves.SHOW:
        table.shown[seat] = True
    elif move == moves.MUCK:
        muck(table, seat)
    else:
        _bet(table, seat, move)

    entry.seat = seat
    entry.street = table.street
    entry.kind = min(move, moves.RAISE)
    entry.amount = table.bet[seat]
    entry.all_in = (table.phase == BETTING) & (table.stack[seat] == 0)
    slot = np.uint64(table.move_count % KEPT_MOVES)
    table.raise_marks = table.raise_marks & ~(np.uint64(1) << slot) | np.uint64(move > 0) << slot
    table.move_count += 1
    table.moved |= 1 << seat

    if table.phase == BETTING:
        table.acted_at[seat] = table.current_bet
        pass_turn(table, seat)
    else:
        continue_showdown(table)
