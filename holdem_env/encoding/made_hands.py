"""Cheap facts about a seat's cards: what it has made, and what it draws to."""

import numpy as np

from holdem_env.core.ranking import (
    ALL_CARDS,
    ALL_RANKS,
    RANK_COUNT,
    STRAIGHT_TOP,
    STRAIGHTS,
    card_bit,
    category,
    combination,
    hand_value,
    rank_multiples,
    ranks_held,
    suit_ranks,
)
from holdem_env.encoding.scales import flag, share
from holdem_env.support.instructions import bit_count, highest_bit, lowest_bit, pick
from holdem_env.support.jit import inline_kernel

FEATURES = 26

# Tables over every mask of ranks: the ranks that would complete a straight, and the most in any straight.
_MASKS = np.arange(ALL_RANKS + 1)
STRAIGHT_OUTS = np.sum(
    [((STRAIGHT_TOP[_MASKS | 1 << rank] > 0) & (STRAIGHT_TOP == 0)) << rank for rank in range(13)], axis=0
).astype(np.uint16)
MOST_CONNECTED = RANK_COUNT[_MASKS[:, None] & STRAIGHTS].max(axis=1)


@inline_kernel
def ranks_above(ranks: int, rank: int) -> int:
    return bit_count(ranks >> (rank + 1))


@inline_kernel
def longest_suit(cards: int) -> tuple[int, int]:
    """The most cards in one suit, and that suit."""
    best = 0
    for suit in range(4):
        best = max(best, bit_count(suit_ranks(cards, suit)) << 2 | suit)
    return best >> 2, best & 3


@inline_kernel
def straight_outs(hole: int, board: int) -> int:
    """How many ranks would give a straight that is not on the board itself."""
    return bit_count(STRAIGHT_OUTS[ranks_held(hole | board)] & ~STRAIGHT_OUTS[ranks_held(board)])


@inline_kernel
def own_flush(hole: int, board: int) -> tuple[int, int]:
    """The most cards in the suit of a hole card, and how many unseen ones of it beat that card."""
    known, best = hole & ALL_CARDS, 0
    for bit in (lowest_bit(known | 1 << 62), highest_bit(known)):
        held = suit_ranks(hole | board, bit >> 4)
        best = max(best, bit_count(held) << 4 | 15 - ranks_above(ALL_RANKS ^ held, bit & 15))
    best = pick(known != 0, best, 0)
    return best >> 4, 15 - (best & 15)


@inline_kernel
def _write_flop_features(high: int, low: int, board: int, to_come: bool, out: np.ndarray, at: int) -> None:
    hole = card_bit(high) | card_bit(low)
    value, board_value = hand_value(hole | board), hand_value(board)
    board_ranks, board_pairs, board_trips, _ = rank_multiples(board)
    own_ranks = ranks_held(hole)
    # The ranks that a hole card pairs, with the other one or with the board.
    paired = own_ranks & (board_ranks if high >> 2 != low >> 2 else ALL_RANKS)
    kickers = own_ranks & ~paired & ~combination(value) if paired else own_ranks
    suited, higher_suited = own_flush(hole, board)

    out[at + (category(value) & 15)] = 1
    out[at + 13] = flag(category(value) > category(board_value))
    out[at + 14] = share(bit_count(paired), 2)
    out[at + 15] = share(paired != 0, 1 + ranks_above(board_ranks, highest_bit(paired)))
    out[at + 16] = share(highest_bit(kickers << 1), 13)
    out[at + 17] = share(ranks_above(own_ranks, highest_bit(board_ranks)), 2)
    out[at + 18] = flag((suited == 4) & to_come)
    out[at + 19] = share(suited, 5)
    out[at + 20] = share(suited >= 3, 1 + higher_suited)
    out[at + 21] = share(straight_outs(hole, board) * to_come, 2)
    out[at + 22] = share(MOST_CONNECTED[board_ranks | own_ranks], 5)
    out[at + 23] = share(bit_count(board_pairs) + bit_count(board_trips), 2)
    out[at + 24] = share(longest_suit(board)[0], 5)
    out[at + 25] = share(MOST_CONNECTED[board_ranks], 5)


@inline_kernel
def write_features(high: int, low: int, board: int, to_come: bool, out: np.ndarray, at: int) -> None:
    """Writes `FEATURES` numbers from `out[at]` on, which must be 0. `board` is a mask of cards."""
    pair = high >> 2 == low >> 2
    out[at + 9] = np.float32((high >> 2) + 1) * np.float32(1 / 13)
    out[at + 10] = np.float32((low >> 2) + 1) * np.float32(1 / 13)
    out[at + 11] = flag(high & 3 == low & 3)
    out[at + 12] = flag(pair)
    if board:
        _write_flop_features(high, low, board, to_come, out, at)
    else:
        out[at + int(pair)] = 1
