"""Showing and mucking, clockwise from the button's left."""

from holdem_env.core.pots import award_pots, showdown_value
from holdem_env.core.table import CHOOSE, MUCKED, SHOW_ALL, WAIT, Table, in_hand, next_seat
from holdem_env.support.jit import inline_kernel, inner_kernel


@inline_kernel
def muck(table: Table, seat: int) -> None:
    table.status[seat] = MUCKED
    table.muck_order[seat] = table.players_in
    table.players_in -= 1


@inner_kernel
def is_beaten(table: Table, seat: int) -> bool:
    """Whether a hand already shown beats this one in every pot that it contests."""
    # Whoever may win its highest contested pot may win all the lower ones too.
    contested = 0
    for other in range(table.num_players):
        if other != seat and in_hand(table, other):
            contested = max(contested, min(table.paid[other], table.paid[seat]))
    value = showdown_value(table, seat)
    for other in range(table.num_players):
        if table.shown[other] and table.paid[other] >= contested and showdown_value(table, other) > value:
            return True
    return False


@inline_kernel
def _asks_a_player(table: Table) -> bool:
    """Shows or mucks hands in turn, and stops at a player who chooses for themselves."""
    seat = table.button
    for _ in range(table.num_players):
        seat = next_seat(table, seat)
        if table.players_in == 1 or table.shown[seat] or not in_hand(table, seat):
            continue
        if table.showdown == CHOOSE:
            table.actor = seat
            return True
        if is_beaten(table, seat):
            muck(table, seat)
        else:
            table.shown[seat] = True
    return False


@inner_kernel
def continue_showdown(table: Table) -> None:
    """Runs the showdown until a player must choose, or to the end of the hand."""
    if table.showdown == WAIT:
        return
    if table.showdown == SHOW_ALL and table.players_in > 1:
        for seat in range(table.num_players):
            table.shown[seat] |= in_hand(table, seat)
    elif _asks_a_player(table):
        return
    award_pots(table)
