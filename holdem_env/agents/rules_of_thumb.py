"""The sums that a rule-based player does at the table: prices, chances and the size of a raise."""

from holdem_env.core.moves import CALL
from holdem_env.core.table import ACTIVE, FLOP, NOT_ACTED, Table, board_size, effective_stack
from holdem_env.encoding.menu import pot_raise
from holdem_env.support.jit import inline_kernel


@inline_kernel
def nearest_raise(table: Table, amount: int) -> int:
    """The legal raise nearest to `amount`, or a call where there is none."""
    return min(max(amount, table.min_raise_to), table.max_raise_to) if table.max_raise_to else CALL


@inline_kernel
def stake_and_price(table: Table) -> tuple[int, float]:
    """The most that the actor can have to bet in this round, and the share of the pot that a call pays."""
    seat, winnable = table.actor, table.dead_money + table.to_call
    for other in range(table.num_players):
        winnable += min(table.paid[other], table.paid[seat] + table.to_call)
    return effective_stack(table, seat), table.to_call / max(winnable, 1)


@inline_kernel
def sized_raise(table: Table, fraction: float, stake: int) -> int:
    """A raise by a fraction of the pot. One that would leave too little to fold with goes all the way."""
    amount = pot_raise(table, fraction)
    return nearest_raise(table, table.max_raise_to if 2 * amount > stake else amount)


@inline_kernel
def yet_to_act(table: Table) -> int:
    count = 0
    for seat in range(table.num_players):
        count += seat != table.actor and table.status[seat] == ACTIVE and table.acted_at[seat] == NOT_ACTED
    return count


@inline_kernel
def chance_to_hit(table: Table, outs: int, all_in: bool) -> float:
    """The chance on the cards that a call pays for: both of them only if nobody can bet again."""
    unseen = 50 - board_size(table)
    miss = 1 - outs / unseen
    return 1 - miss * (1 - outs / (unseen - 1) if all_in and table.street == FLOP else 1)
