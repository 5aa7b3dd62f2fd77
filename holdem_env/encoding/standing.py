"""How a seat's cards stand on a board against all that another seat could hold."""

import numpy as np

from holdem_env.core.ranking import ALL_RANKS, card_bit, hand_value, rank_multiples, suit_ranks
from holdem_env.core.ranking_lanes import flush_values, unsuited_values
from holdem_env.core.table import Table, shape_of
from holdem_env.encoding.made_hands import longest_suit
from holdem_env.ranges.runouts import count_cards
from holdem_env.support.jit import inline_kernel, inner_kernel
from holdem_env.support.lanes import LANES, Lanes, add_up, if_above, load, padded

# The 91 pairs of ranks, each rank as a bit. The padding has no rank, and so counts for nothing.
_FIRST, _SECOND = (np.pad(1 << ranks, (0, padded(91) - 91)).astype(np.int32) for ranks in np.tril_indices(13))


@inline_kernel
def _with_rank(
    bit: Lanes, once: Lanes, twice: Lanes, thrice: Lanes, quads: Lanes
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    return bit | once, bit & once | twice, bit & twice | thrice, bit & thrice | quads


@inline_kernel
def _unseen(rank: Lanes, seen: int, suits: int) -> Lanes:
    """How many cards of each lane's rank are unseen in some suits, which have a bit each."""
    count = rank & 0
    for suit in range(4):
        count = count + if_above(rank & (ALL_RANKS ^ suit_ranks(seen, suit)) * (suits >> suit & 1), 0, 1, 0)
    return count


@inner_kernel
def holdings_ahead(hole: int, board: int) -> tuple[float, float]:
    """The shares of all other holdings that beat `hole` on this board, and that tie with it.

    Holdings are counted by their two ranks, and by which of the two cards are of a suit that makes a flush.
    """
    own, seen, size = hand_value(hole | board), hole | board, count_cards(board) + 2
    once, twice, thrice, quads = rank_multiples(board)
    suited, suit = longest_suit(board)
    ahead = level = total = load(_FIRST, 0) & 0
    for at in range(0, len(_FIRST), LANES):
        first, second = load(_FIRST, at), load(_SECOND, at)
        a, b, c, d = _with_rank(first, once, twice, thrice, quads)
        a, b, c, d = _with_rank(second, a, b, c, d)
        unsuited, is_pair = unsuited_values(a, b, c, d, size), if_above(first & second, 0, 1, 0)
        # A kind has a bit for each card that is of the suit. Where no flush can be, one kind holds all.
        for kind in range(4 if suited >= 3 else 1):
            other_suits = 15 ^ int(suited >= 3) << suit
            firsts = _unseen(first, seen, 1 << suit if kind & 1 else other_suits)
            seconds = _unseen(second, seen, 1 << suit if kind & 2 else other_suits)
            # Every holding counts twice, since those of one rank come in both orders.
            count = if_above(
                is_pair, 0, firsts * (seconds - int(kind & 1 == kind >> 1)), firsts * seconds * 2
            )
            values = unsuited
            if suited + (kind & 1) + (kind >> 1) >= 5:
                flush_ranks = first * (kind & 1) | second * (kind >> 1) | suit_ranks(board, suit)
                flushes = flush_values(flush_ranks)
                values = if_above(flushes, unsuited, flushes, unsuited)
            ahead = ahead + if_above(values, own, count, 0)
            level = level + if_above(values ^ own, 0, 0, count)
            total = total + count
    return add_up(ahead) / add_up(total), add_up(level) / add_up(total)


@inner_kernel
def cards_ahead(table: Table, hole: int, board: int) -> tuple[float, float]:
    """`holdings_ahead` in a game of one hole card."""
    shape, own = shape_of(table), hand_value(hole | board)
    ahead = level = total = 0
    for index in range(shape.deck_size):
        card = card_bit(shape.deck[index])
        if not card & (hole | board):
            total += 1
            ahead += hand_value(card | board) > own
            level += hand_value(card | board) == own
    return ahead / total, level / total
