"""How every pair of holdings fares before the flop, counted over all boards.

`python -m holdem_env.ranges.matchups` counts the shipped table anew.
"""

import functools
import itertools
import math
from pathlib import Path

import numpy as np

from holdem_env.core.hand_names import mask_of
from holdem_env.ranges.runouts import FULL_DECK
from holdem_env.ranges.showdowns import tally_preflop

TABLE_FILE = Path(__file__).with_name("preflop_wins.npy")
BOARDS = math.comb(48, 5)

# A holding is a row of `HOLDINGS`: two cards, the higher first.
HOLDINGS = np.array([(high, low) for high in range(52) for low in range(high)])
HOLDING_MASKS = np.array([mask_of(cards) for cards in HOLDINGS.tolist()])
HOLDING_OF = np.zeros((52, 52), np.int64)
HOLDING_OF[tuple(HOLDINGS.T)] = HOLDING_OF[tuple(HOLDINGS.T[::-1])] = np.arange(len(HOLDINGS))

# What each holding becomes under each renaming of the suits.
_CARDS = np.arange(52) // 4 * 4 + np.array(list(itertools.permutations(range(4))))[:, np.arange(52) % 4]
_RENAMED = HOLDING_OF[_CARDS[:, HOLDINGS[:, 0]], _CARDS[:, HOLDINGS[:, 1]]]

# The holding that stands for each of the 169 starting hands, and each holding's starting hand.
TYPICAL, STARTING_HAND = np.unique(_RENAMED.min(axis=0), return_inverse=True)


@functools.cache
def compatible() -> np.ndarray:
    """(1326, 1326): whether two holdings can be dealt at once."""
    return HOLDING_MASKS[:, None] & HOLDING_MASKS == 0


@functools.cache
def wins() -> np.ndarray:
    """(1326, 1326): the boards on which the row's holding beats the column's. 0 where they share a card."""
    typical = np.load(TABLE_FILE, allow_pickle=False)
    return typical[STARTING_HAND[:, None], _RENAMED[_RENAMED.argmin(axis=0)]]


def pot_shares(holdings: int | np.ndarray) -> np.ndarray:
    """The share of the pot that each of `holdings` takes from all 1,326. 0 where they share a card."""
    return (0.5 + (wins()[holdings] - wins().T[holdings]) / (2 * BOARDS)) * compatible()[holdings]


def count_wins(starting_hands: list[int]) -> np.ndarray:
    """The rows of the shipped table: `wins` of the typical holdings."""
    table = np.zeros((len(starting_hands), len(HOLDINGS)), np.int32)
    counted: dict[tuple[int, int], int] = {}
    for row, own in enumerate(TYPICAL[starting_hands]):
        for other in np.flatnonzero(compatible()[own]):
            pairs = _RENAMED[:, [own, other]].tolist()
            name, reverse = min((a, b) for a, b in pairs), min((b, a) for a, b in pairs)
            if name not in counted:
                tally = np.zeros(4)
                tally_preflop(HOLDING_MASKS[None, [own, other]].copy(), np.ones(1), FULL_DECK, tally)
                counted[name], counted[reverse] = round(tally[0b01]), round(tally[0b10])
            table[row, other] = counted[name]
    return table


if __name__ == "__main__":
    np.save(TABLE_FILE, count_wins(list(range(len(TYPICAL)))), allow_pickle=False)
