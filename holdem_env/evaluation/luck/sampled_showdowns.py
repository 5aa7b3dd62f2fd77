"""Showdowns on many samples of the cards at once, with vector instructions across the samples."""

import numpy as np

from holdem_env.core.ranking import ALL_RANKS
from holdem_env.core.ranking_lanes import hand_values
from holdem_env.core.table import MAX_SEATS, Record, record_type
from holdem_env.support.jit import inline_kernel, kernel, vector_kernel
from holdem_env.support.lanes import LANES, load, store

MOST_SAMPLES = 4 * LANES
BOARD = MAX_SEATS  # Its cards are kept as those of one more seat.

SAMPLES = record_type(
    [
        ("cards", "i4", (MAX_SEATS + 1, 2, MOST_SAMPLES)),  # masks in two halves, each of two suits
        ("values", "i4", (MAX_SEATS, MOST_SAMPLES)),
        ("best", "i4", (MOST_SAMPLES,)),
        ("winners", "f8", (MOST_SAMPLES,)),  # how many have the best value
        ("folds", "f8", (MOST_SAMPLES,)),  # the chance that the actor folds
    ]
)


@inline_kernel
def put_cards(samples: Record, seat: int, sample: int, cards: int) -> None:
    """Notes the mask of cards that a seat, or the `BOARD`, has in a sample."""
    samples.cards[seat, 0, sample], samples.cards[seat, 1, sample] = cards & 0x7FFF_FFFF, cards >> 32


@kernel
def rank_samples(samples: Record, count: int, seat: int, size: int) -> None:
    """Works out a seat's values. With the board, it has `size` cards."""
    own, board = samples.cards[seat], samples.cards[BOARD]
    for at in range(0, count, LANES):
        low, high = load(own[0], at) | load(board[0], at), load(own[1], at) | load(board[1], at)
        values = hand_values(low & ALL_RANKS, low >> 16, high & ALL_RANKS, high >> 16, size)
        store(samples.values[seat], at, values)


@vector_kernel
def pay_samples(
    samples: Record, count: int, claimants: int, if_folded: float, if_paid: float, out: np.ndarray
) -> None:
    """Adds to `out`, by seat, what each of the ranked `claimants` wins of a layer in all the samples."""
    for i in range(count):
        samples.best[i] = -1
    for seat in range(len(out)):
        for i in range(count if claimants >> seat & 1 else 0):
            value, best = samples.values[seat, i], samples.best[i]
            samples.winners[i] = 1.0 if value > best else samples.winners[i] + (1.0 if value == best else 0.0)
            samples.best[i] = max(value, best)
    for seat in range(len(out)):
        won = 0.0
        for i in range(count if claimants >> seat & 1 else 0):
            chips = (samples.folds[i] * if_folded + (1 - samples.folds[i]) * if_paid) / samples.winners[i]
            won += chips if samples.values[seat, i] == samples.best[i] else 0.0
        out[seat] += won
