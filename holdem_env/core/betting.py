"""Whose turn it is, what they may do, and what a move does.

What players do cannot be predicted, so the rules that turn on it use `pick`, `&` and `|`, which do not
branch. With `if`, `and` and `or`, a random hand at six seats takes 30% longer.
"""

from holdem_env.core import moves
from holdem_env.core.pots import award_uncontested, return_uncalled
from holdem_env.core.showdown import continue_showdown, muck
from holdem_env.core.table import (
    BETTING,
    FOLDED,
    GONE_ALL_IN,
    MAX_SEATS,
    NO_CAP,
    NO_SEAT,
    NOT_ACTED,
    PREVIOUS_RAISE,
    SHOWDOWN,
    Table,
    all_in_to,
    clockwise_from,
    effective_stack,
    mark_raise,
    move_at,
    round_bet,
    seat_at,
    seat_index,
    seats_from,
    seats_in_hand,
    shape_of,
)
from holdem_env.support.instructions import bit_count, bits_below, lowest_bit, pick
from holdem_env.support.jit import inline_kernel, inner_kernel, kernel


@inline_kernel
def pay(table: Table, seat: int, chips: int) -> int:
    """Moves up to `chips` from a stack to the pot, and returns how many that was."""
    chips = min(chips, table.stack[seat])
    table.stack[seat] -= chips
    table.pot += chips
    paid_last_chip = (chips > 0) & (table.stack[seat] == 0)
    table.status[seat] = pick(paid_last_chip, GONE_ALL_IN, table.status[seat])
    return chips


@inline_kernel
def wager(table: Table, seat: int, chips: int) -> None:
    """Adds up to `chips` to a seat's bet: a blind, a call or a raise."""
    chips = pay(table, seat, chips)
    table.bet[seat] += chips
    table.paid[seat] += chips


@inline_kernel
def _has_acted(table: Table, seat: int) -> bool:
    return table.acted_at[seat] != NOT_ACTED


@inline_kernel
def _is_full_raise(table: Table, increase: int) -> bool:
    """In a limit game, an all-in of half a raise or more counts as a full one, as the TDA has it."""
    if shape_of(table).is_limit:
        return 2 * increase >= table.full_raise
    return increase >= table.full_raise


@inline_kernel
def full_raise_can_grow(table: Table) -> bool:
    """Whether a raise must match the round's largest so far."""
    return (table.min_raise == PREVIOUS_RAISE) & (not shape_of(table).is_limit)


@inline_kernel
def _seats_with_chips(table: Table) -> int:
    """A bit for each seat that is in the hand and not all-in."""
    return seats_in_hand(table) & ~seats_from(table, GONE_ALL_IN)


@inline_kernel
def _first_after(seats: int, seat: int) -> int:
    """Of a bit for each of some seats, the first clockwise from `seat`."""
    return seat_at(seat + 1, lowest_bit(clockwise_from(seat + 1, seats)))


@inline_kernel
def _owed(table: Table, seat: int, effective: int) -> int:
    """A call never costs more than the caller has, nor more than an opponent could match."""
    return max(min(table.current_bet, effective) - table.bet[seat], 0)


@inline_kernel
def _raising_is_open(table: Table, seat: int, effective: int) -> bool:
    both_could_pay_more = effective > table.current_bet
    is_first_turn = not _has_acted(table, seat)
    is_reopened = _is_full_raise(table, table.current_bet - table.acted_at[seat])
    cap = table.max_raises[table.street & 3]
    is_below_cap = (cap == NO_CAP) | (table.raises < cap)
    return both_could_pay_more & (is_first_turn | is_reopened) & is_below_cap


@inline_kernel
def _offer_turn(table: Table, seat: int, opponent_has_chips: bool) -> bool:
    """Gives a seat with chips the turn if it is due, and works out its price and its limits."""
    effective = effective_stack(table, seat)
    owed = _owed(table, seat, effective)
    has_option = (not _has_acted(table, seat)) & opponent_has_chips
    if not ((owed > 0) | has_option):
        return False

    is_open, all_in = _raising_is_open(table, seat, effective), all_in_to(table, seat)
    smallest = min(table.current_bet + table.full_raise, all_in)
    largest = smallest if shape_of(table).is_limit else all_in
    table.actor = seat
    table.to_call = owed
    table.min_raise_to = pick(is_open, smallest, 0)
    table.max_raise_to = pick(is_open, largest, 0)
    return True


@inline_kernel
def _end_round(table: Table) -> None:
    for seat in range(MAX_SEATS):
        table.bet[seat] = 0
        table.acted_at[seat] = NOT_ACTED
    table.current_bet = 0
    table.raises = 0


@inner_kernel
def _end_betting(table: Table) -> None:
    table.last_betting_street = table.street
    table.actor = NO_SEAT
    table.to_call = table.min_raise_to = table.max_raise_to = 0
    return_uncalled(table)
    if table.players_in == 1:
        award_uncontested(table)
    else:
        table.street = shape_of(table).last_street
        table.phase = SHOWDOWN
        continue_showdown(table)


@inline_kernel
def _offer_next_turn(table: Table, seat: int) -> bool:
    """Gives the turn to the first who is due after `seat` in this round, if anybody is."""
    with_chips = _seats_with_chips(table)
    # A seat is unsettled if it has not acted, or if the bet has risen since it did.
    unsettled = pick(table.players_in > 1, with_chips & bits_below(table.acted_at, table.current_bet), 0)
    while unsettled:
        seat = _first_after(unsettled, seat)
        if _offer_turn(table, seat, bit_count(with_chips) > 1):
            return True
        unsettled ^= 1 << seat
    return False


@inner_kernel
def _leave_round(table: Table) -> None:
    """Moves on to the next street on which somebody is due, or else ends the betting."""
    while True:
        _end_round(table)
        if table.street == shape_of(table).last_street or bit_count(_seats_with_chips(table)) < 2:
            _end_betting(table)
            return
        table.street += 1
        table.full_raise = round_bet(table)
        if _offer_next_turn(table, table.button):
            return


@inline_kernel
def pass_turn(table: Table, seat: int) -> None:
    """Finds who is due after `seat`, moving on through the streets and to the showdown as needed."""
    if not _offer_next_turn(table, seat):
        _leave_round(table)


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
    if move == moves.ALL_IN and table.max_raise_to == all_in_to(table, table.actor):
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
    """Folds, checks, calls or raises."""
    increase = max(move - table.current_bet, 0)
    is_full = _is_full_raise(table, increase)
    table.raises += int(is_full)
    table.full_raise = pick(is_full & full_raise_can_grow(table), increase, table.full_raise)
    table.current_bet += increase
    table.acted_at[seat] = table.current_bet

    calls, raises, folds = move == moves.CALL, move > 0, move == moves.FOLD
    wager(table, seat, pick(raises, move - table.bet[seat], pick(calls, table.to_call, 0)))
    table.status[seat] = pick(folds, FOLDED, table.status[seat])
    table.players_in -= int(folds)


@inline_kernel
def _log_move(table: Table, seat: int, move: int, pot_fraction: float) -> None:
    entry = move_at(table, table.move_count)
    entry.seat, entry.street, entry.kind = seat, table.street, min(move, moves.RAISE)
    entry.amount, entry.pot_fraction = table.bet[seat], pot_fraction
    entry.all_in = (table.phase == BETTING) & (table.stack[seat] == 0)
    mark_raise(table, move > 0)
    table.move_count += 1
    table.moved |= 1 << seat


@inline_kernel
def make_move(table: Table, move: int) -> None:
    """The first half of `play`: the move itself."""
    seat = seat_index(table.actor)
    pot_fraction = max(move - table.current_bet, 0) / max(table.pot + table.to_call, 1)
    if move == moves.SHOW:
        table.shown[seat] = True
    elif move == moves.MUCK:
        muck(table, seat)
    else:
        _bet(table, seat, move)
    _log_move(table, seat, move, pot_fraction)


@inline_kernel
def continue_hand(table: Table) -> None:
    """The second half of `play`: all that follows a move, up to the next turn or the end of the hand."""
    if table.phase == BETTING:
        pass_turn(table, seat_index(table.actor))
    else:
        continue_showdown(table)


@kernel
def play(table: Table, move: int) -> None:
    """Makes the actor's move, which must be one that `legal_move` returned."""
    make_move(table, move)
    continue_hand(table)
