"""The 1,326 holdings, in the one order that the package lists them in, and the chart of starting hands.

A holding is two hole cards. It goes by its row of `HOLDINGS`: 2d2c, 2h2c, 2h2d, 2s2c, and so on to AsAh.
"""

import itertools

import numpy as np

from holdem_env.core.cards import RANKS
from holdem_env.core.hand_names import mask_of
from holdem_env.core.variants import Shape

HOLDINGS = np.array([(high, low) for high in range(52) for low in range(high)])
HOLDING_MASKS = np.array([mask_of(cards) for cards in HOLDINGS.tolist()])
HOLDING_OF = np.zeros((52, 52), np.int64)  # by its two cards, in either order
HOLDING_OF[tuple(HOLDINGS.T)] = HOLDING_OF[tuple(HOLDINGS.T[::-1])] = np.arange(len(HOLDINGS))

# What each card, and each holding, becomes under each of the 24 ways to rename the suits.
RENAMED_CARDS = np.array(
    [[c - c % 4 + s[c % 4] for c in range(52)] for s in itertools.permutations(range(4))]
)
RENAMED_HOLDINGS = HOLDING_OF[RENAMED_CARDS[:, HOLDINGS[:, 0]], RENAMED_CARDS[:, HOLDINGS[:, 1]]]

# The 13 by 13 chart, row by row from aces. Suited hands lie above the diagonal.
STARTING_HANDS = tuple(
    one + other if row == column else f"{one}{other}s" if row < column else f"{other}{one}o"
    for (row, one), (column, other) in itertools.product(enumerate(RANKS[::-1]), repeat=2)
)
_HIGH, _LOW = 12 - HOLDINGS.T // 4
CHART_CELL = np.where(HOLDINGS[:, 0] % 4 == HOLDINGS[:, 1] % 4, 13 * _HIGH + _LOW, 13 * _LOW + _HIGH)


def holdings_of(shape: Shape) -> np.ndarray:
    """(holdings, hole cards): `HOLDINGS`, or each card of the deck if a player gets only one."""
    return HOLDINGS if shape.hole_cards == 2 else np.array(shape.deck)[:, None]
