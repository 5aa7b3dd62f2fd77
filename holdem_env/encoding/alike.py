"""Which holdings an encoding cannot tell apart on a board."""

import numpy as np

from holdem_env.core.hand_names import mask_of
from holdem_env.core.ranking import card_bit, suit_of
from holdem_env.encoding.encoders import AnyEncoder
from holdem_env.encoding.made_hands import longest_suit, own_flush
from holdem_env.ranges.holdings import HOLDING_OF
from holdem_env.support.jit import inline_kernel, kernel

NO_GROUP = -1


def is_blind_to_suits(encoder: AnyEncoder | None) -> bool:
    """Whether renaming the suits of all cards never changes an observation."""
    return encoder is not None and encoder.name == "strength"


def group_alike(
    encoder: AnyEncoder | None, board: list[int], holdings: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Groups the holdings that get the same observation in every betting spot on a board.

    Returns each holding's group, or `NO_GROUP` if the board has one of its cards, and a holding of each
    group. Only "strength" puts several holdings in one.
    """
    groups, firsts = np.full(len(holdings), NO_GROUP), np.empty(len(holdings), np.int64)
    if is_blind_to_suits(encoder) and holdings.shape[1] == 2:
        return groups, firsts[: _group_by_strength(mask_of(board), np.empty_like(firsts), groups, firsts)]
    live = np.flatnonzero(~np.isin(holdings, board).any(axis=1))
    groups[live] = np.arange(len(live))
    return groups, live


@inline_kernel
def _suits_key(high: int, low: int, board: int) -> int:
    """All that "strength" reads from the suits of a holding."""
    length, suit = longest_suit(board)
    in_flush = int(suit_of(high) == suit) << 1 | int(suit_of(low) == suit) if length >= 3 else 0
    suited, higher = own_flush(card_bit(high) | card_bit(low), board) if board else (0, 0)
    return (
        in_flush << 9 | int(suit_of(high) == suit_of(low)) << 8 | suited << 4 | (higher if suited >= 3 else 0)
    )


@kernel
def _group_by_strength(board: int, keys: np.ndarray, groups: np.ndarray, firsts: np.ndarray) -> int:
    """Returns the number of groups. Those of the same ranks are neighbours, which speeds their encoding."""
    count, suit = 0, longest_suit(board)[1]
    for high_rank in range(13):
        for low_rank in range(high_rank + 1):
            start = count
            for suits in range(16):
                high, low = 4 * high_rank + (suits >> 2 ^ suit), 4 * low_rank + (suits & 3 ^ suit)
                if high > low and not board & (card_bit(high) | card_bit(low)):
                    group, keys[count] = start, _suits_key(high, low, board)
                    while keys[group] != keys[count]:
                        group += 1
                    groups[HOLDING_OF[high, low]] = group
                    if group == count:
                        firsts[group] = HOLDING_OF[high, low]
                        count += 1
    return count
