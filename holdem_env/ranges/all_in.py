"""Payoffs with the luck of an all-in's run-out removed.

Where the betting ended before the last street, each pot is paid as it would be on average over the boards
that could have come, with every dealt hole card dead. The mean payoff is unchanged, and its variance is less.

A player who may choose to muck has seen the board by then, so keeping the real payoff only where somebody
mucked would be biased. Instead the payoff moves by the average showdown less the real one, both with
every hand shown. Mucking a loser then changes nothing, and mucking a winner costs what it really cost.
"""

import numpy as np

from holdem_env.core.deck import CARDS, new_stream
from holdem_env.core.pots import BELOW_ALL_POTS, board_cards, chips_up_to, hole_cards, next_cap
from holdem_env.core.ranking import hand_value
from holdem_env.core.table import (
    MUCKED,
    OUT,
    OVER,
    TABLE,
    Table,
    is_whole_hole,
    next_seat,
    payoff,
    shape_of,
    whole_board_size,
)
from holdem_env.ranges.runouts import (
    count_cards,
    count_runouts,
    deck_of,
    first_runout,
    next_runout,
    random_runout,
)
from holdem_env.support.errors import InputError, whole_number
from holdem_env.support.jit import inline_kernel, inner_kernel, kernel

_NOT_THE_DEAL = np.uint64(0xA11_1B_5A17)  # Changes the seed, so that samples share nothing with any deal.


def expected_payoffs(tables: np.ndarray, out: np.ndarray, samples: int, chosen: int = 0) -> None:
    """Overwrites `out[i, seat]` with `expected_payoff` of each table, in chips."""
    samples = whole_number("samples", samples, 1, 2**62)
    if tables.dtype != TABLE or tables.ndim != 1:
        raise InputError(f"tables must be a row of table records, not an array of shape {tables.shape}.")
    seats = tables["num_players"].max(initial=0)
    if out.dtype != np.float64 or out.ndim != 2 or len(out) != len(tables) or out.shape[1] < seats:
        raise InputError(
            f"out must be float64 of shape ({len(tables)}, {seats}), not {out.dtype} of shape {out.shape}."
        )
    _expected_payoffs(tables, out, samples, chosen)


@kernel
def _expected_payoffs(tables: np.ndarray, out: np.ndarray, samples: int, chosen: int) -> None:
    for row in range(len(tables)):
        expected_payoff(tables[row], out[row], samples, chosen)


@inner_kernel
def expected_payoff(table: Table, out: np.ndarray, samples: int, chosen: int = 0) -> None:
    """Overwrites `out[seat]` with the chips won, less the luck of the run-out; 0 until the hand is over.

    It takes every run-out if there are no more than `samples`, and otherwise that many at random. `chosen`
    is a mask of the board cards that were not left to chance.
    """
    for seat in range(table.num_players):
        out[seat] = payoff(table, seat) if table.phase == OVER else 0
    if not _was_run_out(table):
        return

    board = board_cards(table, shape_of(table).board_sizes[table.last_betting_street]) | chosen
    deck, to_come = deck_of(table) & ~board, whole_board_size(table) - count_cards(board)
    for seat in range(table.num_players):
        if table.status[seat] != OUT:
            deck &= ~hole_cards(table, seat)
    possible = count_runouts(count_cards(deck), to_come)
    boards = min(possible, samples)

    cap, awarded = BELOW_ALL_POTS, 0
    while awarded < table.pot:
        cap = next_cap(table, cap)
        chips = chips_up_to(table, cap) - awarded
        awarded += chips
        claimants, count = _claimants(table, cap)
        if count < 2:
            continue
        _pay(table, claimants, board_cards(table, 5), chips, -1.0, out)
        stream = new_stream(table.seed ^ _NOT_THE_DEAL, table.table_number, table.hand_number, CARDS)
        runout = first_runout(deck, to_come)
        for number in range(boards):
            if boards < possible:
                stream, runout = random_runout(stream, deck, to_come)
            elif number > 0:
                runout = next_runout(deck, runout)
            _pay(table, claimants, board | runout, chips, 1 / boards, out)


@inline_kernel
def _was_run_out(table: Table) -> bool:
    """Whether board cards came after the last bet, and the cards that decide the hand are known."""
    last = shape_of(table).last_street
    if table.phase != OVER or table.street != last or table.last_betting_street == last:
        return False
    known = True
    for slot in range(whole_board_size(table)):
        known &= table.board[slot] >= 0
    for seat in range(table.num_players):
        known &= table.status[seat] < MUCKED or is_whole_hole(table, table.hole[seat, 0], table.hole[seat, 1])
    return known


@inline_kernel
def _claimants(table: Table, cap: int) -> tuple[int, int]:
    """Who reached the showdown for a pot, and how many.

    Each is `seat + 1` in four bits. The highest are the first left of the button.
    """
    claimants, count, seat = 0, 0, int(table.button)
    for _ in range(table.num_players):
        seat = int(next_seat(table, seat))
        if table.status[seat] >= MUCKED and table.paid[seat] >= cap:
            claimants = claimants << 4 | seat + 1
            count += 1
    return claimants, count


@inner_kernel
def _pay(table: Table, claimants: int, board: int, chips: int, weight: float, out: np.ndarray) -> None:
    """Adds to `out` what one board pays from a pot, times `weight`."""
    best, winners, count = -1, 0, 0
    while claimants:
        value = hand_value(board | hole_cards(table, (claimants & 15) - 1))
        if value > best:
            best, winners, count = value, 0, 0
        if value == best:
            winners = winners << 4 | claimants & 15
            count += 1
        claimants >>= 4
    # The order has been reversed, so the winners now come off from the button's left, as odd chips go.
    share = chips if count == 1 else chips // count
    for place in range(count):
        out[(winners & 15) - 1] += weight * (share + (1 if place < chips - share * count else 0))
        winners >>= 4
