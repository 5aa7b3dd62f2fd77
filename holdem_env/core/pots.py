"""The main pot and side pots, and who is paid from them."""

from holdem_env.core.jit import inline_kernel, kernel
from holdem_env.core.ranking import card_bit, hand_value
from holdem_env.core.table import ALL_IN, MUCKED, NO_SEAT, OVER, Table, in_hand, next_seat

BELOW_ALL_POTS = -1  # The cap before the main pot's, which is 0 if a player is all-in for a dead ante.


@kernel
def return_uncalled(table: Table) -> None:
    """Gives the player who paid most what nobody matched."""
    top, second = 0, 0
    for seat in range(1, table.num_players):
        if table.paid[seat] > table.paid[top]:
            top, second = seat, table.paid[top]
        else:
            second = max(second, table.paid[seat])
    uncalled = table.paid[top] - second
    table.paid[top] -= uncalled
    table.pot -= uncalled
    table.stack[top] += uncalled


@inline_kernel
def top_cap(table: Table) -> int:
    """The largest total paid by a player who has not folded."""
    cap = 0
    for seat in range(table.num_players):
        if table.status[seat] >= MUCKED:
            cap = max(cap, table.paid[seat])
    return cap


@inline_kernel
def next_cap(table: Table, floor: int) -> int:
    """The total that caps the pot above `floor`. Only a player who can pay no more caps a pot."""
    cap = top_cap(table)
    for seat in range(table.num_players):
        if (table.status[seat] == ALL_IN or table.status[seat] == MUCKED) and table.paid[seat] > floor:
            cap = min(cap, table.paid[seat])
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
    for slot in range(count):
        cards |= card_bit(table.board[slot])
    return cards


@inline_kernel
def hole_cards(table: Table, seat: int) -> int:
    return card_bit(table.hole[seat, 0]) | card_bit(table.hole[seat, 1])


@inline_kernel
def showdown_value(table: Table, seat: int) -> int:
    """The value of a seat's hand on the whole board. One with an unknown card loses to any other."""
    if table.hole[seat, 0] < 0 or table.hole[seat, 1] < 0:
        return 0
    return hand_value(board_cards(table, 5) | hole_cards(table, seat))


@kernel
def pot_winners(table: Table, cap: int) -> int:
    """A bit for each seat that shares the pot that `cap` closes."""
    claimants, last_to_muck = 0, NO_SEAT
    for seat in range(table.num_players):
        if table.paid[seat] < cap:
            continue
        if in_hand(table, seat):
            claimants |= 1 << seat
        elif table.status[seat] == MUCKED and (
            last_to_muck == NO_SEAT or table.muck_order[seat] < table.muck_order[last_to_muck]
        ):
            last_to_muck = seat
    if claimants == 0:
        # It was this pot's last claimant, and so had won it, before it mucked for a lower one.
        return 1 << last_to_muck
    if claimants & (claimants - 1) == 0:
        return claimants

    winners, best = 0, -1
    for seat in range(table.num_players):
        if claimants >> seat & 1:
            value = showdown_value(table, seat)
            if value > best:
                winners, best = 0, value
            if value == best:
                winners |= 1 << seat
    return winners


@kernel
def split_pot(table: Table, chips: int, winners: int) -> None:
    """Shares chips equally. Odd ones go one each to the winners, starting left of the button."""
    count = 0
    for seat in range(table.num_players):
        count += winners >> seat & 1
    share = chips if count == 1 else chips // count
    odd_chips = chips - share * count
    seat = table.button
    for _ in range(table.num_players):
        seat = next_seat(table, seat)
        if winners >> seat & 1:
            table.stack[seat] += share + (1 if odd_chips > 0 else 0)
            odd_chips -= 1


@kernel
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
