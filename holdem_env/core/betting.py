"""Whose turn it is, what they may do, and what a move does."""

from holdem_env.core import moves
from holdem_env.core.jit import inline_kernel, kernel
from holdem_env.core.pots import award_pots, return_uncalled
from holdem_env.core.showdown import continue_showdown, muck
from holdem_env.core.table import (
    ACTIVE,
    ALL_IN,
    BETTING,
    FOLDED,
    NO_SEAT,
    NOT_ACTED,
    RIVER,
    SHOWDOWN,
    Table,
    in_hand,
    move_at,
    next_seat,
)


@inline_kernel
def pay(table: Table, seat: int, chips: int) -> int:
    """Moves up to `chips` from a stack to the pot, and returns how many that was."""
    chips = min(chips, table.stack[seat])
    table.stack[seat] -= chips
    table.pot += chips
    if chips > 0 and table.stack[seat] == 0:
        table.status[seat] = ALL_IN
    return chips


@inline_kernel
def wager(table: Table, seat: int, chips: int) -> None:
    """Adds up to `chips` to a seat's bet: a blind, a call or a raise."""
    chips = pay(table, seat, chips)
    table.bet[seat] += chips
    table.paid[seat] += chips


@inline_kernel
def _offer_turn(table: Table, seat: int) -> bool:
    """Gives a seat with chips the turn if it is due, and works out its price and its limits."""
    has_acted = table.acted_at[seat] != NOT_ACTED
    if has_acted and table.bet[seat] >= table.current_bet:
        return False
    deepest, opponent_has_chips = 0, False
    for other in range(table.num_players):
        if other != seat and in_hand(table, other):
            deepest = max(deepest, table.bet[other] + table.stack[other])
            opponent_has_chips |= table.status[other] == ACTIVE
    owed = min(min(table.current_bet, deepest) - table.bet[seat], table.stack[seat])
    if owed <= 0 and (has_acted or not opponent_has_chips):
        return False

    all_in = table.bet[seat] + table.stack[seat]
    may_raise = (
        min(all_in, deepest) > table.current_bet
        and (not has_acted or table.current_bet - table.acted_at[seat] >= table.full_raise)
        and (table.max_raises == 0 or table.raises < table.max_raises)
    )
    table.actor = seat
    table.to_call = max(owed, 0)
    table.min_raise_to = min(table.current_bet + table.full_raise, all_in) if may_raise else 0
    table.max_raise_to = all_in if may_raise else 0
    return True


@inline_kernel
def _end_round(table: Table) -> None:
    for seat in range(table.num_players):
        table.bet[seat] = 0
        table.acted_at[seat] = NOT_ACTED
    table.current_bet = 0
    table.full_raise = table.big_blind
    table.raises = 0


@inline_kernel
def _seats_with_chips(table: Table) -> int:
    count = 0
    for seat in range(table.num_players):
        count += 1 if table.status[seat] == ACTIVE else 0
    return count


@kernel
def _end_betting(table: Table) -> None:
    table.last_betting_street = table.street
    table.actor = NO_SEAT
    table.to_call = table.min_raise_to = table.max_raise_to = 0
    return_uncalled(table)
    if table.players_in == 1:
        award_pots(table)
    else:
        table.street = RIVER
        table.phase = SHOWDOWN
        continue_showdown(table)


@kernel
def pass_turn(table: Table, seat: int) -> None:
    """Finds who is due after `seat`, moving on through the streets and to the showdown as needed."""
    while True:
        if table.players_in > 1:
            for _ in range(table.num_players):
                seat = next_seat(table, seat)
                if table.status[seat] == ACTIVE and _offer_turn(table, seat):
                    return
        _end_round(table)
        if table.street == RIVER or _seats_with_chips(table) < 2:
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
def _raise_to(table: Table, seat: int, amount: int) -> None:
    increase = amount - table.current_bet
    if increase >= table.full_raise:
        table.raises += 1
        if not table.fixed_raise:
            table.full_raise = increase
    table.current_bet = amount
    wager(table, seat, amount - table.bet[seat])


@kernel
def play(table: Table, move: int) -> None:
    """Makes the actor's move, which must be one that `legal_move` returned."""
    seat = table.actor
    entry = move_at(table, table.move_count)
    entry.pot_fraction = 0.0
    if move > 0:
        entry.pot_fraction = (move - table.current_bet) / (table.pot + table.to_call)
        _raise_to(table, seat, move)
    elif move == moves.CALL:
        wager(table, seat, table.to_call)
    elif move == moves.FOLD:
        table.status[seat] = FOLDED
        table.players_in -= 1
    elif move == moves.SHOW:
        table.shown[seat] = True
    elif move == moves.MUCK:
        muck(table, seat)

    entry.seat = seat
    entry.street = table.street
    entry.kind = min(move, moves.RAISE)
    entry.amount = table.bet[seat]
    entry.all_in = table.phase == BETTING and table.stack[seat] == 0
    table.move_count += 1
    table.moved |= 1 << seat

    if table.phase == BETTING:
        table.acted_at[seat] = table.current_bet
        pass_turn(table, seat)
    else:
        continue_showdown(table)
