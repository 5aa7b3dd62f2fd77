"""The compiled parts of local best response: a holding against all others, and a range's moves."""

import numpy as np

from holdem_env.agents.matchups import HOLDING_MASKS, HOLDINGS, pot_shares
from holdem_env.core.jit import inline_kernel, kernel
from holdem_env.core.ranking import (
    RANK_COUNT,
    card_bit,
    hand_value,
    rank_multiples,
    suit_ranks,
    unsuited_value,
)
from holdem_env.core.table import Record, record_type

_RANK_PAIRS = 91

_WORK = record_type(
    [
        ("cards", "i8", (52,)),  # those unseen
        ("own", "i8", (52, 52)),  # the exploiter's value, by the cards to come
        ("lead", "i8", (52, 52)),  # run-outs won less run-outs lost, by the other holding, in either order
        ("unsuited", "i8", (_RANK_PAIRS, _RANK_PAIRS)),  # the value of the flop with two pairs of ranks
        ("by_card", "i8", (52,)),
    ]
)


def shares_against_all(holding: int, board: int) -> np.ndarray:
    """The share of the pot that a holding takes from each of the 1,326, over every run-out of `board`.

    `board` is a mask. The share is 0 against a holding that cannot be dealt.
    """
    if not board:
        return pot_shares(holding)
    hole, work, to_come = int(HOLDING_MASKS[holding]), np.zeros(1, _WORK), 5 - board.bit_count()
    (_count_river, _count_turn, _count_flop)[to_come](hole, board, work)
    lead, (high, low) = work["lead"][0], HOLDINGS.T
    runouts = (1, 44, 990)[to_come]
    return (0.5 + (lead[high, low] + lead[low, high]) / (2 * runouts)) * (HOLDING_MASKS & (hole | board) == 0)


@inline_kernel
def _list_unseen(seen: int, first_suit: int, work: Record) -> int:
    """Fills `work.cards`, suit by suit, and returns how many there are."""
    count = 0
    for step in range(4):
        for card in range((first_suit + step) & 3, 52, 4):
            work.cards[count] = card
            count += 1 if card_bit(card) & seen == 0 else 0
    return count


@inline_kernel
def _sign(own: int, other: int) -> int:
    return int(own > other) - int(own < other)


@inline_kernel
def _rank_pair(one: int, other: int) -> int:
    high, low = max(one, other) >> 2, min(one, other) >> 2
    return high * (high + 1) // 2 + low


@inline_kernel
def _add_rank(cards: int, rank: int) -> int:
    free = ~cards & 0x0001_0001_0001_0001 << rank
    return cards | free & -free


@kernel
def _count_river(hole: int, board: int, works: np.ndarray) -> None:
    work, own = works[0], hand_value(hole | board)
    for i in range(_list_unseen(hole | board, 0, work)):
        for j in range(i):
            a, b = int(work.cards[i]), int(work.cards[j])
            work.lead[a, b] = _sign(own, hand_value(board | card_bit(a) | card_bit(b)))


@kernel
def _count_turn(hole: int, board: int, works: np.ndarray) -> None:
    """Ranks each three unseen cards once, for all three that could be the river."""
    work = works[0]
    for i in range(_list_unseen(hole | board, 0, work)):
        a = int(work.cards[i])
        work.by_card[a] = hand_value(hole | board | card_bit(a))
        for j in range(i):
            b = int(work.cards[j])
            known = board | card_bit(a) | card_bit(b)
            for k in range(j):
                c = int(work.cards[k])
                value = hand_value(known | card_bit(c))
                work.lead[a, b] += _sign(work.by_card[c], value)
                work.lead[a, c] += _sign(work.by_card[b], value)
                work.lead[b, c] += _sign(work.by_card[a], value)


@kernel
def _count_flop(hole: int, board: int, works: np.ndarray) -> None:
    """Counts as if the other holding never made a flush, so that only its ranks matter, then mends that."""
    work = works[0]
    count = _list_unseen(hole | board, 0, work)
    for i in range(count):
        for j in range(i):
            a, b = int(work.cards[i]), int(work.cards[j])
            work.own[a, b] = work.own[b, a] = hand_value(hole | board | card_bit(a) | card_bit(b))
    for high in range(13):
        for low in range(high + 1):
            _count_by_ranks(
                _add_rank(_add_rank(board, high), low), _rank_pair(4 * high, 4 * low), count, work
            )
    for suit in range(4):
        _mend_flushes(hole, board, suit, work)


@inline_kernel
def _count_by_ranks(five: int, pair: int, count: int, work: Record) -> None:
    """Sets the lead over the holdings with one pair of ranks. `five` is the flop with such a holding."""
    for high in range(13):
        for low in range(high + 1):
            ranks, twice, thrice, quads = rank_multiples(_add_rank(_add_rank(five, high), low))
            work.unsuited[pair, _rank_pair(4 * high, 4 * low)] = unsuited_value(ranks, twice, thrice, quads)
    total = 0
    for i in range(count):
        a, with_a = int(work.cards[i]), 0
        for j in range(i):
            b = int(work.cards[j])
            sign = _sign(work.own[a, b], work.unsuited[pair, _rank_pair(a, b)])
            work.by_card[b] += sign
            with_a += sign
        work.by_card[a] = with_a
        total += with_a
    for i in range(count):
        for j in range(i):
            a, b = int(work.cards[i]), int(work.cards[j])
            if _rank_pair(a, b) == pair:
                # All run-outs, less those that need one of the holding's cards. One needs both.
                twice_taken = _sign(work.own[a, b], work.unsuited[pair, pair])
                work.lead[a, b] = total - work.by_card[a] - work.by_card[b] + twice_taken


@inline_kernel
def _mend_flushes(hole: int, board: int, suit: int, work: Record) -> None:
    """Visits each four unseen cards that make a flush with the flop, and each way to split them."""
    count = _list_unseen(hole | board, suit, work)
    suited = 13 - int(RANK_COUNT[suit_ranks(hole | board, suit)])
    needed = 5 - int(RANK_COUNT[suit_ranks(board, suit)])
    for i in range(suited if needed < 5 else 0):
        for j in range(i + 1, suited):
            for k in range(j + 1, suited if needed > 2 else count):
                for m in range(k + 1, suited if needed > 3 else count):
                    a, b = int(work.cards[i]), int(work.cards[j])
                    c, d = int(work.cards[k]), int(work.cards[m])
                    value = hand_value(board | card_bit(a) | card_bit(b) | card_bit(c) | card_bit(d))
                    plain = work.unsuited[_rank_pair(a, b), _rank_pair(c, d)]
                    for w, x, y, z in ((a, b, c, d), (a, c, b, d), (a, d, b, c)):
                        work.lead[w, x] += _sign(work.own[y, z], value) - _sign(work.own[y, z], plain)
                        work.lead[y, z] += _sign(work.own[w, x], value) - _sign(work.own[w, x], plain)


@kernel
def tally_moves(
    moves: np.ndarray,
    probabilities: np.ndarray,
    chances: np.ndarray,
    shares: np.ndarray,
    distinct: np.ndarray,
    sums: np.ndarray,
) -> int:
    """Lists in `distinct` the moves that a range makes, and returns how many there are.

    Adds to `sums[0]` the chance of each, and to `sums[1]` that times the exploiter's share after it.
    """
    count = 0
    for column in range(moves.shape[1]):
        slot = 0
        for holding in range(len(moves)):
            chance = chances[holding] * probabilities[holding, column]
            if chance > 0:
                if slot == count or distinct[slot] != moves[holding, column]:
                    distinct[count], slot = moves[holding, column], 0
                    while distinct[slot] != moves[holding, column]:
                        slot += 1
                    count = max(count, slot + 1)
                sums[0, slot] += chance
                sums[1, slot] += chance * shares[holding]
    return count
