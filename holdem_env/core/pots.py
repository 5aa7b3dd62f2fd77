"""The main pot and side pots, and who is paid from them."""

from holdem_env.core.ranking import card_bit, hand_value
from holdem_env.core.table import (
    GONE_ALL_IN,
    MUCKED,
    NO_SEAT,
    OVER,
    Table,
    in_hand,
    is_whole_hole,
    next_seat,
    seat_index,
)
from holdem_env.support.instructions import bit_count, lowest_bit, pick
from holdem_env.support.jit import inline_kernel, inner_kernel

BELOW_ALL_POTS = -1  # The cap before the main pot's, which is 0 if a player is all-in for a dead ante.


@inner_kernel
def return_uncalled(table: Table) -> None:
    """Gives the player who paid most what nobody matched."""
    top = most = second = 0
    for seat in range(table.num_players):
        paid = table.paid[seat]
        top = pick(paid > most, seat, top)
        most, second = max(most, paid), max(second, min(most, paid))
    top, uncalled = seat_index(top), most - second
    table.paid[top] -= uncalled
    table.pot -= uncalled
    table.stack[top] += uncalled


@inline_kernel
def top_cap(table: Table) -> int:
    """The largest total paid by a player who has not folded."""
    cap = 0
    for seat in range(table.num_players):
        cap = max(cap, pick(table.status[seat] >= MUCKED, table.paid[seat], 0))
    return cap


@inline_kernel
def next_cap(table: Table, floor: int) -> int:
    """The total that caps the pot above `floor`. Only a player who can pay no more caps a pot."""
    cap = top_cap(table)
    for seat in range(table.num_players):
        pays_no_more = (table.status[seat] == GONE_ALL_IN) | (table.status[seat] == MUCKED)
        cap = min(cap, pick(pays_no_more & (table.paid[seat] > floor), table.paid[seat], cap))
    return cap


@inline_kernel
def chips_up_to(table: Table, cap: int) -> int:
    """The chips in all pots up to the one that `cap` closes."""
    if cap >= top_cap(table):
        return table.pot
    chips = table.dead_money
    for seat in range(table.num_players):
        chips += min(table.paid[seat], cap)
    return chips


@inline_kernel
def board_cards(table: Table, count: int) -> int:
    """The first `count` board cards, as a mask."""
    cards = 0
    for slot in range(5):
        cards |= pick(slot < count, card_bit(table.board[slot]), 0)
    return cards


@inline_kernel
def hole_cards(table: Table, seat: int) -> int:
    return card_bit(table.hole[seat, 0]) | card_bit(table.hole[seat, 1])


@inline_kernel
def _value_on(table: Table, seat: int, board: int) -> int:
    if not is_whole_hole(table, table.hole[seat, 0], table.hole[seat, 1]):
        return 0
    return hand_value(board | hole_cards(table, seat))


@inline_kernel
def showdown_value(table: Table, seat: int) -> int:
    """The value of a seat's hand on the whole board. One with an unknown card loses to any other."""
    return _value_on(table, seat, board_cards(table, 5))


@inline_kernel
def _last_to_muck(table: Table, cap: int) -> int:
    last = NO_SEAT
    for seat in range(table.num_players):
        claimed = table.status[seat] == MUCKED and table.paid[seat] >= cap
        if claimed and (last == NO_SEAT or table.muck_order[seat] < table.muck_order[last]):
            last = seat
    return last


@inner_kernel
def pot_winners(table: Table, cap: int) -> int:
    """A bit for each seat that shares the pot that `cap` closes."""
    claimants = 0
    for seat in range(table.num_players):
        claimants |= int(in_hand(table, seat) & (table.paid[seat] >= cap)) << seat
    if claimants == 0:
        # It was this pot's last claimant, and so had won it, before it mucked for a lower one.
        return 1 << _last_to_muck(table, cap)
    if bit_count(claimants) == 1:
        return claimants

    winners, best, board = 0, -1, board_cards(table, 5)
    while claimants:
        seat = lowest_bit(claimants)
        claimants ^= 1 << seat
        value = _value_on(table, seat, board)
        winners = pick(value > best, 1 << seat, pick(value == best, winners | 1 << seat, winners))
        best = max(best, value)
    return winners


@inline_kernel
def split_pot(table: Table, chips: int, winners: int) -> None:
    """Shares chips equally. Odd ones go one each to the winners, starting left of the button."""
    count = bit_count(winners)
    if count == 1:
        table.stack[lowest_bit(winners)] += chips
        return
    share, odd_chips = divmod(chips, count)
    seat = table.button
    for _ in range(table.num_players):
        seat = next_seat(table, seat)
        if winners >> seat & 1:
            table.stack[seat] += share + (1 if odd_chips > 0 else 0)
            odd_chips -= 1


@inner_kernel
def award_pots(table: Table) -> None:
    """Pays every pot and ends the hand."""
    cap, awarded = BELOW_ALL_POTS, 0
    while awarded < table.pot:
        cap = next_cap(table, cap)
        chips = chips_up_to(table, cap) - awarded
        split_pot(table, chips, pot_winners(table, cap))
        awarded += chips
    table.phase = OVER
    table.actor = NO_SEAT


@inline_kernel
def award_uncontested(table: Table) -> None:
    """`award_pots` once all but one have folded, when there is nothing to divide."""
    for seat in range(table.num_players):
        table.stack[seat] += pick(in_hand(table, seat), table.pot, 0)
    table.phase = OVER
