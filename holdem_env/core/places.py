"""Where the players of a match finish, and what that wins."""

from collections.abc import Sequence

import numpy as np

from holdem_env.core.dealer import players_with_chips
from holdem_env.core.icm import icm
from holdem_env.core.table import MAX_SEATS, NO_PLACE, OUT, Table
from holdem_env.support.jit import inline_kernel, inner_kernel, kernel


@inline_kernel
def _is_ahead(table: Table, seat: int, other: int) -> bool:
    """Those who go bust in one hand are placed by their stacks before it."""
    if table.stack[seat] == 0 and table.stack[other] == 0:
        return table.starting_stack[seat] > table.starting_stack[other]
    return table.stack[seat] > table.stack[other]


@inner_kernel
def award_places(table: Table, at_hand_limit: bool) -> None:
    """After a hand, places those who went bust in it. If it ended the match, places the rest by their chips.

    Players who tie all get the best of their places.
    """
    match_is_over = at_hand_limit or players_with_chips(table) < 2
    for seat in range(table.num_players):
        if table.status[seat] != OUT and (table.stack[seat] == 0 or match_is_over):
            table.place[seat] = 1
            for other in range(table.num_players):
                table.place[seat] += int(_is_ahead(table, other, seat))


@kernel
def prize(table: Table, payouts: np.ndarray, seat: int) -> float:
    """What a seat has won, of `MAX_SEATS` payouts. Players who tie share the prizes of their places."""
    if table.place[seat] == NO_PLACE:
        return 0.0
    sharers, total = 0, 0.0
    for other in range(table.num_players):
        if table.place[other] == table.place[seat]:
            total += payouts[table.place[seat] - 1 + sharers]
            sharers += 1
    return total / sharers


def prizes(tables: np.ndarray, payouts: Sequence[float]) -> np.ndarray:
    """(tables, players): the prize of each seat that has a place, and 0 for the rest."""
    won = np.zeros((len(tables), tables["num_players"].max(initial=0)))
    _write_prizes(tables, np.pad(np.array(payouts, float), (0, MAX_SEATS - len(payouts))), won)
    return won


def equity_changes(tables: np.ndarray, payouts: Sequence[float]) -> np.ndarray:
    """(tables, players): what each seat's prize equity gained in a hand whose places have been awarded.

    A seat's equity is its prize once it has a place, and until then what `icm` gives its stack.
    """
    won = prizes(tables, payouts)
    place, start, end = (tables[name][:, : won.shape[1]] for name in ("place", "starting_stack", "stack"))
    before = np.where(start == 0, won, icm(start, payouts))
    return np.where(place != NO_PLACE, won, icm(end, payouts)) - before


@kernel
def _write_prizes(tables: np.ndarray, payouts: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(tables)):
        for seat in range(tables[row].num_players):
            out[row, seat] = prize(tables[row], payouts, seat)
