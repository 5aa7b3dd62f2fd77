"""Counts of who wins the showdowns that are still possible.

A tally has an entry for each set of winners, with a bit per player. Sets of cards are masks.
"""

import functools
import itertools
import math

import numpy as np

from holdem_env.core.deck import CARDS, draw, new_stream
from holdem_env.core.ranking import (
    RANK_COUNT,
    TOP_RANK,
    card_bit,
    flush_value,
    hand_value,
    ranks_held,
    suit_ranks,
)
from holdem_env.core.table import Record, record_type
from holdem_env.ranges.runouts import count_runouts, first_runout, next_runout, random_runout
from holdem_env.support.jit import inline_kernel, kernel

_FOUR_SUITS = 0x0001_0001_0001_0001
_CHOOSE = np.array([[math.comb(cards, taken) for taken in range(6)] for cards in range(6)])

# A player's range, for sampling. Weights are whole numbers, so that what blockers leave of them is exact.
RANGE = record_type(
    [
        ("count", "i8"),
        ("cards", "i8", (1326, 2)),
        ("running_weight", "i8", (1326,)),
        ("card_weight", "i8", (52,)),  # of all the hands that hold a card
        ("pair_weight", "i8", (52, 52)),
    ]
)


@inline_kernel
def _winners(holes: np.ndarray, board: int) -> int:
    best, winners = -1, 0
    for player in range(len(holes)):
        best, winners = _challenge(best, winners, hand_value(board | int(holes[player])), player)
    return winners


@inline_kernel
def _challenge(best: int, winners: int, value: int, player: int) -> tuple[int, int]:
    """The best value and those who hold it, after one more player shows."""
    return max(best, value), (0 if value > best else winners) | (1 if value >= best else 0) << player


@inline_kernel
def _size(cards: int) -> int:
    size = 0
    for suit in range(4):
        size += int(RANK_COUNT[suit_ranks(cards, suit)])
    return size


@inline_kernel
def _without(deck: int, holes: np.ndarray) -> int:
    for player in range(len(holes)):
        deck &= ~int(holes[player])
    return deck


@kernel
def tally_runouts(deals: np.ndarray, weights: np.ndarray, board: int, deck: int, tally: np.ndarray) -> None:
    """Adds every run-out of each deal (a row of hole cards) to `tally`, one by one."""
    missing = 5 - _size(board)
    for row in range(len(deals)):
        holes = deals[row]
        rest = _without(deck, holes)
        runout = first_runout(rest, missing)
        for _ in range(count_runouts(_size(rest), missing)):
            tally[_winners(holes, board | runout)] += weights[row]
            runout = next_runout(rest, runout)


def tally_preflop(deals: np.ndarray, weights: np.ndarray, deck: int, tally: np.ndarray) -> None:
    """`tally_runouts` for an empty board, in a fiftieth of the steps.

    Boards with the same ranks have the same winners unless somebody makes a flush. So it visits the
    6,175 choices of five ranks, and for each only the ways to put enough of them in one suit.
    """
    _tally_preflop(deals, weights, deck, _rank_patterns(), np.empty(deals.shape[1], np.int64), tally)


@functools.cache
def _rank_patterns() -> np.ndarray:
    """Each choice of five ranks as a board with at most two cards of a suit."""
    choices = np.array(list(itertools.combinations_with_replacement(range(13), 5)))
    choices = choices[choices[:, 0] != choices[:, 4]]
    return (1 << choices + 16 * (np.arange(5) % 4)).sum(axis=1)


@inline_kernel
def _add_rank(cards: int, rank: int) -> int:
    free = ~cards & _FOUR_SUITS << rank
    return cards | free & -free


@inline_kernel
def _count_rank(cards: int, rank: int) -> int:
    """How many cards of a rank there are. The fold adds up the four suits' bits."""
    bits = cards >> rank & _FOUR_SUITS
    bits += bits >> 32
    return (bits + (bits >> 16)) & 7


@inline_kernel
def _ways(deck: int, wanted: int) -> int:
    """How many sets of cards in `deck` have the same ranks as `wanted`."""
    ways, ranks = 1, ranks_held(wanted)
    while ranks:
        rank = int(TOP_RANK[ranks])
        ways *= _CHOOSE[_count_rank(deck, rank), _count_rank(wanted, rank)]
        ranks ^= 1 << rank
    return ways


@inline_kernel
def _drop_ranks(cards: int, ranks: int) -> int:
    """`cards` with one fewer of each of `ranks`."""
    for suit in range(4):
        found = suit_ranks(cards, suit) & ranks
        cards ^= found << 16 * suit
        ranks ^= found
    return cards


@kernel
def _tally_preflop(
    deals: np.ndarray,
    weights: np.ndarray,
    deck: int,
    patterns: np.ndarray,
    values: np.ndarray,
    tally: np.ndarray,
) -> None:
    for row in range(len(deals)):
        holes = deals[row]
        rest = _without(deck, holes)
        for pattern in range(len(patterns)):
            _tally_ranks(holes, weights[row], rest, int(patterns[pattern]), values, tally)


@inline_kernel
def _tally_ranks(
    holes: np.ndarray, weight: float, deck: int, board: int, values: np.ndarray, tally: np.ndarray
) -> None:
    """Adds every board that has the ranks of `board`. `values` is scratch."""
    ways = _ways(deck, board)
    if ways == 0:
        return
    best, winners = -1, 0
    for player in range(len(holes)):
        hole = int(holes[player])
        ranks = ranks_held(hole)
        cards = _add_rank(_add_rank(board, int(TOP_RANK[ranks])), int(TOP_RANK[ranks & -ranks]))
        values[player] = hand_value(cards)
        best, winners = _challenge(best, winners, int(values[player]), player)

    # No board has three cards in each of two suits, so none is counted twice.
    for suit in range(4):
        needed = 5
        for player in range(len(holes)):
            needed = min(needed, 5 - int(RANK_COUNT[suit_ranks(int(holes[player]), suit)]))
        candidates = ranks_held(board) & suit_ranks(deck, suit)
        other_suits = deck & ~(0xFFFF << 16 * suit)
        for size in range(needed, int(RANK_COUNT[candidates]) + 1):
            suited = first_runout(candidates, size)
            for _ in range(_CHOOSE[RANK_COUNT[candidates], size]):
                flush_ways = _ways(other_suits, _drop_ranks(board, suited))
                tally[_flush_winners(holes, values, suit, suited)] += weight * flush_ways
                ways -= flush_ways
                suited = next_runout(candidates, suited)
    tally[winners] += weight * ways


@inline_kernel
def _flush_winners(holes: np.ndarray, values: np.ndarray, suit: int, suited: int) -> int:
    """The winners when the board's `suited` ranks are in `suit`, given each value without a flush."""
    best, winners = -1, 0
    for player in range(len(holes)):
        value, ranks = int(values[player]), suited | suit_ranks(int(holes[player]), suit)
        if RANK_COUNT[ranks] >= 5:
            value = flush_value(ranks)
        best, winners = _challenge(best, winners, value, player)
    return winners


@kernel
def tally_samples(
    ranges: np.ndarray,
    board: int,
    deck: int,
    seed: np.uint64,
    first: int,
    count: int,
    dealt: np.ndarray,
    holes: np.ndarray,
    tally: np.ndarray,
) -> None:
    """Adds random showdowns to `tally[0]`, and their squared weights to `tally[1]`.

    Each player draws among the hands that those before left free. Weighting the deal by how much of each
    range was free makes that fair, and unlike redealing it is quick when ranges overlap heavily.
    `dealt` (two cards a player) and `holes` are scratch.
    """
    missing = 5 - _size(board)
    stream = new_stream(seed, 0, first, CARDS)
    for _ in range(count):
        weight, rest = 1.0, deck
        for player in range(len(ranges)):
            hands = ranges[player]
            free = _free_weight(hands, dealt, 2 * player)
            weight *= free / hands.running_weight[hands.count - 1]
            if free == 0:
                break
            stream, pick = _draw_hand(stream, hands, rest, free)
            dealt[2 * player], dealt[2 * player + 1] = hands.cards[pick, 0], hands.cards[pick, 1]
            holes[player] = _hand_mask(hands, pick)
            rest ^= int(holes[player])
        if weight > 0:
            stream, runout = random_runout(stream, rest, missing)
            winners = _winners(holes, board | runout)
            tally[0, winners] += weight
            tally[1, winners] += weight * weight


@inline_kernel
def _hand_mask(hands: Record, index: int) -> int:
    return card_bit(hands.cards[index, 0]) | card_bit(hands.cards[index, 1])


@inline_kernel
def _free_weight(hands: Record, dealt: np.ndarray, count: int) -> int:
    """The weight of the hands that hold none of the first `count` dealt cards."""
    free = hands.running_weight[hands.count - 1]
    for one in range(count):
        free -= hands.card_weight[dealt[one]]
        for other in range(one):
            free += hands.pair_weight[dealt[one], dealt[other]]  # It was taken off twice.
    return free


@inline_kernel
def _draw_hand(stream: np.uint64, hands: Record, deck: int, free: int) -> tuple[np.uint64, int]:
    """The stream moved on, and a hand drawn by weight from those in `deck`, which weigh `free` in all."""
    total = hands.running_weight[hands.count - 1]
    while 16 * free > total:  # Enough is free for trial and error to beat a search.
        stream, point = draw(stream, total)
        index, length = 0, hands.count
        while length > 1:
            half = length >> 1
            index += half if hands.running_weight[index + half - 1] <= point else 0
            length -= half
        if _hand_mask(hands, index) & ~deck == 0:
            return stream, index
    stream, point = draw(stream, free)
    index = -1
    while point >= 0:
        index += 1
        if _hand_mask(hands, index) & ~deck == 0:
            point -= hands.pair_weight[hands.cards[index, 0], hands.cards[index, 1]]
    return stream, index
