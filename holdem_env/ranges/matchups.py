"""How every pair of holdings fares before the flop, counted over all boards.

`python -m holdem_env.ranges.matchups` counts the shipped table anew.
"""

import functools
import math
from pathlib import Path

import numpy as np

from holdem_env.ranges.holdings import HOLDING_MASKS, HOLDINGS, RENAMED_HOLDINGS
from holdem_env.ranges.runouts import FULL_DECK
from holdem_env.ranges.showdowns import tally_preflop

TABLE_FILE = Path(__file__).with_name("preflop_wins.npy")
BOARDS = math.comb(48, 5)

# The table has a row for each starting hand. These are each row's holding, and each holding's row.
TYPICAL, STARTING_HAND = np.unique(RENAMED_HOLDINGS.min(axis=0), return_inverse=True)


@functools.cache
def compatible() -> np.ndarray:
    """(1326, 1326): whether two holdings can be dealt at once."""
    return HOLDING_MASKS[:, None] & HOLDING_MASKS == 0


@functools.cache
def wins() -> np.ndarray:
    """(1326, 1326): the boards on which the row's holding beats the column's. 0 where they share a card."""
    typical = np.load(TABLE_FILE, allow_pickle=False)
    return typical[STARTING_HAND[:, None], RENAMED_HOLDINGS[RENAMED_HOLDINGS.argmin(axis=0)]]


def pot_shares(holdings: int | np.ndarray) -> np.ndarray:
    """The share of the pot that each of `holdings` takes from all 1,326. 0 where they share a card."""
    return (0.5 + (wins()[holdings] - wins().T[holdings]) / (2 * BOARDS)) * compatible()[holdings]


@functools.cache
def percentiles() -> np.ndarray:
    """(1326,): the percentage of holdings with more equity against a random hand, and half of its equals."""
    shares = pot_shares(TYPICAL).sum(axis=1)[STARTING_HAND]
    return 100 * ((shares > shares[:, None]).mean(axis=1) + (shares == shares[:, None]).mean(axis=1) / 2)


def count_wins(starting_hands: list[int]) -> np.ndarray:
    """The rows of the shipped table: `wins` of the typical holdings."""
    table = np.zeros((len(starting_hands), len(HOLDINGS)), np.int32)
    counted: dict[tuple[int, int], int] = {}
    for row, own in enumerate(TYPICAL[starting_hands]):
        for other in np.flatnonzero(compatible()[own]):
            pairs = RENAMED_HOLDINGS[:, [own, other]].tolist()
            name, reverse = min((a, b) for a, b in pairs), min((b, a) for a, b in pairs)
            if name not in counted:
                tally = np.zeros(4)
                tally_preflop(HOLDING_MASKS[None, [own, other]].copy(), np.ones(1), FULL_DECK, tally)
                counted[name], counted[reverse] = round(tally[0b01]), round(tally[0b10])
            table[row, other] = counted[name]
    return table


if __name__ == "__main__":
    np.save(TABLE_FILE, count_wins(list(range(len(TYPICAL)))), allow_pickle=False)
