"""The value of the best five among up to seven cards.

A set of cards is a 64-bit mask with a 16-bit lane per suit and a bit per rank. A value compares as an
integer: its category, then the ranks that make the combination, then the kickers, each as a rank mask.
"""

import numpy as np

from holdem_env.support.instructions import bit_count, highest_bit, pick
from holdem_env.support.jit import inline_kernel, kernel

CATEGORIES = (
    "high card",
    "pair",
    "two pair",
    "three of a kind",
    "straight",
    "flush",
    "full house",
    "four of a kind",
    "straight flush",
)
HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH = range(9)
ALL_RANKS = 0x1FFF
ALL_CARDS = ALL_RANKS * 0x0001_0001_0001_0001
CATEGORY_SHIFT = 26
COMBINATION_SHIFT = 13

# The ranks of each straight, from five-high to ace-high.
STRAIGHTS = np.array([0b1_0000_0000_1111] + [0b11111 << low for low in range(9)])

# Tables over every 13-bit mask of ranks. `hand_value` uses none: among many tables they would not be cached.
_MASKS = np.arange(ALL_RANKS + 1)
RANK_COUNT = np.bitwise_count(_MASKS)
TOP_RANK = np.maximum(np.frexp(_MASKS)[1] - 1, 0).astype(np.uint8)


def _straight_tops() -> np.ndarray:
    tops = np.zeros(len(_MASKS), np.uint16)
    for top, ranks in enumerate(STRAIGHTS, start=3):
        tops[_MASKS & ranks == ranks] = 1 << top
    return tops


STRAIGHT_TOP = _straight_tops()  # The bit of the best straight's top card, or 0.


@inline_kernel
def rank_of(card: int) -> int:
    return int(card) >> 2


@inline_kernel
def suit_of(card: int) -> int:
    return int(card) & 3


@inline_kernel
def card_bit(card: int) -> int:
    """A card as a mask. The bit of `UNKNOWN` lies between the lanes, so it counts for nothing."""
    return 1 << (16 * suit_of(card) + rank_of(card))


@inline_kernel
def is_known(cards: int) -> bool:
    """Whether a mask holds no `UNKNOWN` card."""
    return cards & ~ALL_CARDS == 0


@inline_kernel
def suit_ranks(cards: int, suit: int) -> int:
    return (cards >> (16 * suit)) & ALL_RANKS


@inline_kernel
def ranks_held(cards: int) -> int:
    return (cards | cards >> 16 | cards >> 32 | cards >> 48) & ALL_RANKS


@inline_kernel
def category(value: int) -> int:
    return value >> CATEGORY_SHIFT


@inline_kernel
def combination(value: int) -> int:
    """The ranks that make a value's combination, as a mask. Of a straight, only the top card."""
    return (value >> COMBINATION_SHIFT) & ALL_RANKS


@inline_kernel
def _value(kind: int, ranks: int, kickers: int) -> int:
    return kind << CATEGORY_SHIFT | int(ranks) << COMBINATION_SHIFT | int(kickers)


@inline_kernel
def _best(count: int, ranks: int) -> int:
    """The highest `count` of some ranks. Of seven cards, no more than two are left over."""
    for _ in range(2):
        ranks = pick(bit_count(ranks) > count, ranks & ranks - 1, ranks)
    return ranks


@inline_kernel
def _straight_top(ranks: int) -> int:
    """The bit of the best straight's top card, or 0."""
    run = int(ranks) << 1 | int(ranks) >> 12  # The ace also lies below the two.
    lowest_cards = run & run >> 1 & run >> 2 & run >> 3 & run >> 4
    return 8 << highest_bit(lowest_cards) if lowest_cards else 0


@inline_kernel
def flush_value(suited: int) -> int:
    """The value of five to seven cards of one suit, given their ranks."""
    top = _straight_top(suited)
    if top:
        return _value(STRAIGHT_FLUSH, top, 0)
    return _value(FLUSH, _best(5, suited), 0)


@inline_kernel
def rank_multiples(cards: int) -> tuple[int, int, int, int]:
    """The ranks held at least once, twice, three times and four times."""
    c, d, h, s = suit_ranks(cards, 0), suit_ranks(cards, 1), suit_ranks(cards, 2), suit_ranks(cards, 3)
    twice = (c & d) | (h & s) | ((c | d) & (h | s))
    return c | d | h | s, twice, (c & d & (h | s)) | (h & s & (c | d)), c & d & h & s


@inline_kernel
def unsuited_value(ranks: int, twice: int, thrice: int, quads: int) -> int:
    """The value of up to seven cards that make no flush, given their `rank_multiples`."""
    if thrice:
        if quads:
            return _value(QUADS, quads, _best(1, ranks ^ quads))
        thrice = _best(1, thrice)
        if twice != thrice:
            return _value(FULL_HOUSE, thrice, _best(1, twice ^ thrice))
    top = _straight_top(ranks)
    if top:
        return _value(STRAIGHT, top, 0)
    if thrice:
        return _value(TRIPS, thrice, _best(2, ranks ^ thrice))
    # Most hands get this far, and no branch could foresee how many pairs one has.
    pairs = _best(2, twice)
    kind = bit_count(pairs)  # HIGH_CARD, PAIR or TWO_PAIR
    others = _best(5 - 2 * kind, ranks ^ pairs)
    return pick(kind == HIGH_CARD, _value(HIGH_CARD, others, 0), _value(kind, pairs, others))


@kernel
def hand_value(cards: int) -> int:
    """The value of a mask of up to seven cards. Higher is better."""
    # Seven cards cannot hold a flush beside a full house or four of a kind.
    for suit in range(4):
        if bit_count(suit_ranks(cards, suit)) >= 5:
            return flush_value(suit_ranks(cards, suit))
    ranks, twice, thrice, quads = rank_multiples(cards)
    return unsuited_value(ranks, twice, thrice, quads)
