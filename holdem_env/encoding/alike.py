"""Which holdings an encoding cannot tell apart on a board."""

import numpy as np

from holdem_env.core.hand_names import mask_of
from holdem_env.core.pots import board_cards
from holdem_env.core.ranking import card_bit, rank_of, suit_of
from holdem_env.core.table import BETTING, PREFLOP, board_size
from holdem_env.encoding.encoders import AnyEncoder
from holdem_env.encoding.made_hands import longest_suit, own_flush
from holdem_env.encoding.vector import knows_board
from holdem_env.encoding.views import Views, seen_of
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


def card_keys(encoder: AnyEncoder, views: Views) -> np.ndarray:
    """A number for each view. Views that share one have the same cards, as far as the encoding tells."""
    (tables, rows, _), keys = seen_of(views), np.empty(len(views), np.int64)
    _write_card_keys(tables, rows, views.hole, is_blind_to_suits(encoder), keys)
    return keys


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
def _write_card_keys(
    tables: np.ndarray, rows: np.ndarray, hole: np.ndarray, is_blind: bool, keys: np.ndarray
) -> None:
    for i in range(len(rows)):
        table, high, low = tables[rows[i]], max(hole[i, 0], hole[i, 1]), min(hole[i, 0], hole[i, 1])
        if table.phase != BETTING or not knows_board(table):
            keys[i] = -1 - i
            continue
        holding = high + 1 << 6 | low + 1
        if is_blind and low >= 0:
            suits = _suits_key(high, low, board_cards(table, board_size(table)))
            holding = 1 << 19 | suits << 8 | rank_of(high) << 4 | rank_of(low)
        keys[i] = (0 if table.street == PREFLOP else 1 + rows[i]) << 20 | holding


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
