"""How a beginner's book sorts hands: starting hands into tiers, and made hands into grades."""

import numpy as np

from holdem_env.core.ranking import (
    ALL_RANKS,
    FLUSH,
    FULL_HOUSE,
    RANK_COUNT,
    STRAIGHT,
    TOP_RANK,
    category,
    combination,
    hand_value,
    rank_multiples,
    ranks_held,
)
from holdem_env.encoding.made_hands import MOST_CONNECTED, longest_suit, own_flush, ranks_above, straight_outs
from holdem_env.ranges.holdings import HOLDING_OF
from holdem_env.ranges.range import Range
from holdem_env.support.jit import inline_kernel, inner_kernel

# Each tier is named for the share of all hands that it reaches, with those above it.
TOP_3, TOP_5, TOP_10, TOP_15, TOP_25, TOP_40, TOP_60, TRASH = range(8)
_TIERS = (
    "QQ+,AK",
    "TT+,AQ",
    "77+,ATs+,KJs+,QJs,AJo,KQo",
    "55+,A8s+,A5s,KTs,QTs,JTs,T9s,ATo,KJo",
    "22+,A2s+,K9s,Q9s,J9s,T8s,98s,87s,76s,A9o,KTo,QTo+,JTo",
    "K2s+,Q6s+,J7s+,T7s,97s,86s,65s,54s,A2o+,K8o+,Q9o,J9o,T9o",
    "Q2s+,J2s+,T5s+,95s+,85s,74s+,64s,53s,K2o+,Q5o+,J7o+,T7o+,97o+,87o,76o",
)

_TIER_OF_HOLDING = np.select([Range(hands).weights > 0 for hands in _TIERS], range(TRASH), TRASH)
TIER = _TIER_OF_HOLDING.astype(np.int8)[HOLDING_OF]  # by the two hole cards
np.fill_diagonal(TIER, TRASH)  # Two unknown cards.

AIR, WEAK, MEDIUM, STRONG, MONSTER = range(5)
_GOOD_KICKER = 3  # At most this many better kickers are left.
_ACE = 12


@inline_kernel
def _grade_pairs(hole: int, board: int) -> int:
    """The grade of what the hole cards pair, whatever else the board allows."""
    own, pocket_pair, _, _ = rank_multiples(hole)
    ranks, pairs, _, _ = rank_multiples(board)
    paired = own & ranks | pocket_pair
    if paired == 0:
        return WEAK if own >> _ACE else AIR
    if pocket_pair & ranks:
        return MONSTER
    over = ranks_above(ranks, int(TOP_RANK[paired]))
    if pocket_pair:
        return max(STRONG - over, WEAK)  # A grade less for each higher rank on the board.
    if RANK_COUNT[paired] == 2 and TOP_RANK[pairs] <= TOP_RANK[paired & -paired]:
        return MONSTER
    kicker = int(TOP_RANK[own ^ 1 << int(TOP_RANK[paired])])
    well_kicked = ranks_above(ALL_RANKS ^ ranks, kicker) <= _GOOD_KICKER
    if paired & pairs:
        return MONSTER if well_kicked else STRONG
    if over == 0:
        return STRONG if well_kicked else MEDIUM
    return MEDIUM if over == 1 else WEAK


@inner_kernel
def grade(hole: int, board: int) -> int:
    """From `AIR` to `MONSTER`. Both are masks of cards, and the board holds at least the flop."""
    value, on_board = hand_value(hole | board), hand_value(board)
    kind, suited = category(value), longest_suit(board)[0]
    if value == on_board:
        return MEDIUM if kind >= STRAIGHT else AIR
    if kind >= FULL_HOUSE:
        return MONSTER if combination(value) & ranks_held(hole) else STRONG
    if kind == FLUSH:
        better = own_flush(hole, board)[1]
        if suited == 3 or better == 0:
            return MONSTER
        return STRONG if better <= _GOOD_KICKER else MEDIUM
    if kind == STRAIGHT:
        return MONSTER if suited < 4 else MEDIUM
    one_card_beats_it = suited >= 4 or MOST_CONNECTED[ranks_held(board)] >= 4
    return min(_grade_pairs(hole, board), MEDIUM if one_card_beats_it else MONSTER)


@inline_kernel
def count_outs(hole: int, board: int) -> int:
    """How many cards would complete a flush or a straight."""
    ranks = min(straight_outs(hole, board), 2)
    return 9 + 3 * ranks if own_flush(hole, board)[0] == 4 else 4 * ranks
