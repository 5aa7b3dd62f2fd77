"""The values of `ranking` for sixteen sets of cards at once, each as masks of ranks in int32 lanes.

Lanes cannot branch, so each category is worked out for all of them, and overwrites the worse ones where it
is made. `size` is how many cards each set has.
"""

from holdem_env.core.ranking import (
    CATEGORY_SHIFT,
    COMBINATION_SHIFT,
    FLUSH,
    FULL_HOUSE,
    HIGH_CARD,
    PAIR,
    QUADS,
    STRAIGHT,
    STRAIGHT_FLUSH,
    TRIPS,
    TWO_PAIR,
)
from holdem_env.support.jit import inline_kernel
from holdem_env.support.lanes import Lanes, if_above, top_bit


@inline_kernel
def _where(made: Lanes, kind: int, ranks: Lanes, kickers: Lanes, otherwise: Lanes) -> Lanes:
    return if_above(made, 0, ranks << COMBINATION_SHIFT | kickers | kind << CATEGORY_SHIFT, otherwise)


@inline_kernel
def _without_spare(ranks: Lanes, size: int) -> Lanes:
    """Drops the lowest rank for each card beyond the fifth."""
    ranks = ranks & ranks - int(size > 5)
    return ranks & ranks - int(size > 6)


@inline_kernel
def _straight_top(ranks: Lanes) -> Lanes:
    run = ranks << 1 | ranks >> 12  # The ace also lies below the two.
    return top_bit(run & run >> 1 & run >> 2 & run >> 3 & run >> 4) << 3


@inline_kernel
def _if_at_least(count: int, ranks: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    for _ in range(count - 1):
        ranks = ranks & ranks - 1
    return if_above(ranks, 0, then, otherwise)


@inline_kernel
def flush_values(suited: Lanes) -> Lanes:
    """`flush_value` of five to seven cards of one suit, and 0 of none."""
    none, straight, best = suited & 0, _straight_top(suited), suited
    for _ in range(2):
        best = _if_at_least(6, best, best & best - 1, best)
    return _where(straight, STRAIGHT_FLUSH, straight, none, _where(best, FLUSH, best, none, none))


@inline_kernel
def unsuited_values(ranks: Lanes, twice: Lanes, thrice: Lanes, quads: Lanes, size: int) -> Lanes:
    """`unsuited_value`."""
    none, straight, trips, pair = ranks & 0, _straight_top(ranks), top_bit(thrice), top_bit(twice)
    pairs, kickers = pair | top_bit(twice ^ pair), _without_spare(ranks ^ twice, size)
    beside_trips = if_above(trips, 0, top_bit(twice ^ trips), 0)
    values = _where(ranks, HIGH_CARD, kickers, none, none)
    values = _where(pair, PAIR, pair, kickers, values)
    values = _where(pairs ^ pair, TWO_PAIR, pairs, top_bit(ranks ^ pairs), values)
    values = _where(trips, TRIPS, trips, kickers, values)
    values = _where(straight, STRAIGHT, straight, none, values)
    values = _where(beside_trips, FULL_HOUSE, trips, beside_trips, values)
    return _where(quads, QUADS, quads, top_bit(ranks ^ quads), values)


@inline_kernel
def hand_values(c: Lanes, d: Lanes, h: Lanes, s: Lanes, size: int) -> Lanes:
    """`hand_value`, given the ranks in each suit."""
    suited = c & 0
    for ranks in (c, d, h, s):
        suited = _if_at_least(5, ranks, ranks, suited)
    twice, thrice = (c & d) | (h & s) | ((c | d) & (h | s)), (c & d & (h | s)) | (h & s & (c | d))
    unsuited = unsuited_values(c | d | h | s, twice, thrice, c & d & h & s, size)
    return if_above(suited, 0, flush_values(suited), unsuited)
