"""What a walk keeps for each public spot on its path, and what the ranges there are worth."""

from typing import Any

import numpy as np

from holdem_env.core.pots import BELOW_ALL_POTS, chips_up_to, next_cap, top_cap
from holdem_env.core.table import MAX_SEATS, Table, in_hand, payoff
from holdem_env.learning.towers.deals import SAMPLE
from holdem_env.learning.towers.games import MOST_ACTIONS
from holdem_env.support.jit import inline_kernel, vector_kernel
from holdem_env.support.layers import WIDEST, add_rows

Frame = Any

_BY_SEAT, _BY_ACTION = (MAX_SEATS, SAMPLE), (MOST_ACTIONS, SAMPLE)
_TINY = np.float32(1e-5)
_NEGLIGIBLE = np.float32(1e-6)  # of a range

# Values are the chips that a holding ends with beyond its starting stack, given that the spot is reached.
FRAME = np.dtype(
    (
        np.record,
        [
            ("range", "f4", _BY_SEAT),  # It sums to 1.
            ("unblocked", "f4", _BY_SEAT),  # the part of the seat's range that a holding leaves possible
            ("equity", "f4", _BY_SEAT),  # of a holding against that
            ("checkdown", "f4", _BY_SEAT),  # a rough value, which stands in for the lines that are skipped
            ("value", "f4", _BY_SEAT),
            ("policy", "f4", _BY_ACTION),
            ("root", "f4", _BY_ACTION),  # of the policy
            ("pull", "f4", _BY_ACTION),  # what the regularisers add to an action's value, in pots
            ("action_value", "f4", _BY_ACTION),
            ("spot_weights", "f4", (WIDEST,)),  # the spot tower's output
            ("moves", "i8", (MOST_ACTIONS,)),  # or NO_MOVE
            ("prior", "f4", (MOST_ACTIONS,)),
            ("frequency", "f4", (MOST_ACTIONS,)),  # over the whole range
            ("chance", "f4", (MOST_ACTIONS,)),  # with which an action was to be followed, or 0 if it is not
            ("efforts", "f4", (MOST_ACTIONS,)),  # the `effort` that it hands on
            ("effort", "f8"),  # at least 1; lines are skipped once they would bring it below that
            ("action", "i8"),  # the one that is being followed
            ("row", "i8"),  # in the batch of its street
            ("padding", "i8", (5,)),
        ],
    )
)


@vector_kernel
def narrow(weights: np.ndarray, frame: Frame, action: int) -> None:
    """Turns the actor's range into what it is after an action."""
    policy, factor = frame.policy[action], np.float32(1) / frame.frequency[action]
    for place in range(SAMPLE):
        weight = weights[place] * policy[place] * factor
        weights[place] = weight if weight > _NEGLIGIBLE else np.float32(0)


@vector_kernel
def write_unblocked(weights: np.ndarray, cards: np.ndarray, by_card: np.ndarray, out: np.ndarray) -> None:
    """For each holding, the sum of the weights of those that share no card with it."""
    total = np.float32(0)
    for card in range(52):
        by_card[card] = 0
    for place in range(SAMPLE):
        by_card[cards[0, place]] += weights[place]
        by_card[cards[1, place]] += weights[place]
        total += weights[place]
    for place in range(SAMPLE):
        out[place] = total - by_card[cards[0, place]] - by_card[cards[1, place]] + weights[place]


@vector_kernel
def face_range(frame: Frame, seat: int, cards: np.ndarray, by_card: np.ndarray) -> None:
    """Works out `unblocked` for a seat's new range. `cards` is (2, holdings)."""
    unblocked = frame.unblocked[seat]
    write_unblocked(frame.range[seat], cards, by_card, unblocked)
    for place in range(SAMPLE):
        unblocked[place] = max(unblocked[place], _TINY)


@vector_kernel
def write_equity(frame: Frame, seat: int, shares: np.ndarray, scratch: Any) -> None:
    """Works out `equity` against a seat's range, with the `shares` of one street."""
    equity, unblocked = frame.equity[seat], frame.unblocked[seat]
    for place in range(SAMPLE):
        equity[place] = 0
    add_rows(frame.range[seat], shares, 0, equity, scratch)
    for place in range(SAMPLE):
        equity[place] = min(equity[place] / unblocked[place], np.float32(1))


@vector_kernel
def add_rough_share(frame: Frame, table: Table, seat: int, chips: float, out: np.ndarray) -> None:
    """Adds a seat's share of some chips, if there were no more bets.

    It is exact for two. For more it is rough, but still linear in the equities, so the next card's effect on
    it has a mean of 0.
    """
    factor = np.float32(2 * chips / (table.players_in * (table.players_in - 1)))
    for other in range(table.num_players):
        if other != seat and in_hand(table, other):
            equity = frame.equity[other]
            for place in range(SAMPLE):
                out[place] += factor * equity[place]


@vector_kernel
def write_checkdown(frame: Frame, table: Table, seat: int) -> None:
    """A seat's rough value if the actor calls, and there are no more bets."""
    out, paid = frame.checkdown[seat], table.to_call * (seat == table.actor) - payoff(table, seat)
    for place in range(SAMPLE):
        out[place] = -paid
    add_rough_share(frame, table, seat, float(table.pot + table.to_call), out)


@inline_kernel
def _claims(table: Table, seat: int, cap: int) -> bool:
    return in_hand(table, seat) and table.paid[seat] >= cap


@vector_kernel
def add_showdown(frame: Frame, table: Table, seat: int) -> None:
    """Adds what a seat takes from each pot. Opponents' cards count as independent of each other's."""
    value, won, floor, below = frame.value[seat], frame.checkdown[seat], BELOW_ALL_POTS, 0
    while floor < min(top_cap(table), table.paid[seat]):
        cap = next_cap(table, floor)
        chips = chips_up_to(table, cap)
        for place in range(SAMPLE):
            won[place] = chips - below
        for other in range(table.num_players):
            if other != seat and _claims(table, other, cap):
                equity = frame.equity[other]
                for place in range(SAMPLE):
                    won[place] *= equity[place]
        for place in range(SAMPLE):
            value[place] += won[place]
        floor, below = cap, chips
