"""Each player's share of the pot if nobody folds."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from holdem_env.core.cards import check_distinct, parse_cards
from holdem_env.core.deck import checked_seed
from holdem_env.core.hand_names import mask_of
from holdem_env.ranges import showdowns as tallies
from holdem_env.ranges.holdings import HOLDING_MASKS, HOLDINGS
from holdem_env.ranges.range import Range
from holdem_env.ranges.runouts import FULL_DECK
from holdem_env.support.errors import InputError, quote, whole_number

# Work is counted in hands ranked.
_QUICK = 10**8
_LONGEST = 10**10
_CHUNK = 10**7  # between two chances for Ctrl-C
_PREFLOP_WORK = 40_000  # of one player in `tally_preflop`
_MOST_DEALS = 2_000_000  # held in memory at once


class Equity(list[float]):
    """A list of each player's share of the pot, with how it was found.

    `wins` and `ties` count, by player, the `showdowns` won alone and shared. With weighted ranges, or
    sampled ones, showdowns count by their likelihood, and so these need not be whole numbers.
    """

    exact: bool
    standard_errors: list[float]  # all 0 when exact
    showdowns: float
    wins: list[float]
    ties: list[float]


class _Live(NamedTuple):
    """The holdings of a range that can be dealt."""

    cards: np.ndarray  # (hands, 2)
    masks: np.ndarray
    weights: np.ndarray


def equity(
    hands: Sequence[str | Range],
    board: str | None = "",
    dead: str | None = "",
    *,
    exact: bool | None = None,
    samples: int = 1_000_000,
    seed: int | None = None,
) -> Equity:
    """The share of the pot of each of 2 to 10 hands or ranges, once the board is complete.

    Args:
        hands: Each player's two cards or range, such as "AsKd" or "QQ+,AKs".
        board: Up to five board cards.
        dead: Cards that are out of the deck.
        exact: True counts every showdown, and False samples. By default it counts if that is quick.
        samples: How many showdowns to draw when sampling.
        seed: Makes sampling repeatable.

    Returns:
        The shares, which sum to 1, as a list that also says how they were found.

    Raises:
        InputError: A hand or card cannot be read, the hands cannot all be dealt at once, or `exact` asks
            for too much work.

    >>> shares = equity(["AsAh", "KdKc"])
    >>> [round(share, 4) for share in shares], shares.exact, shares.wins
    ([0.8126, 0.1874], True, [1388072, 317694])
    """
    hands = _checked_hands(hands)
    if exact not in (None, True, False):
        raise InputError(f"exact must be True, False or None, not {quote(exact)}.")
    samples, seed = whole_number("samples", samples, 100, 10**10), checked_seed(seed)
    board_cards, dead_cards = (parse_cards("" if text is None else text) for text in (board, dead))
    if len(board_cards) > 5:
        raise InputError(f"The board holds at most five cards, not {quote(board)}.")
    check_distinct(board_cards + dead_cards)
    if len(dead_cards) + 2 * len(hands) + 5 > 52:
        raise InputError(
            f"{len(dead_cards)} dead cards leave too few for {len(hands)} players and a board. "
            f"At most {47 - 2 * len(hands)} may be dead."
        )
    ranges = _live_ranges(hands, board_cards + dead_cards)
    board_mask, deck = mask_of(board_cards), FULL_DECK ^ mask_of(board_cards + dead_cards)

    # The narrowest ranges go first: their cards prune the rest.
    order = sorted(range(len(ranges)), key=lambda player: len(ranges[player].masks))
    ranges = [ranges[player] for player in order]
    tally = None
    if exact is None or exact:
        tally = _count(ranges, board_mask, deck, _LONGEST if exact else _QUICK)
    if tally is None and exact:
        raise InputError(
            f"{quote(hands)} have too many showdowns to count. Narrow them, or leave `exact` out."
        )
    counted = tally is not None
    if tally is None:
        tally = _sample(ranges, board_mask, deck, samples, seed)
    if not tally.any():
        found = "There is no way" if counted else f"{samples:,} tries found no way"
        raise InputError(f"{found} to deal {quote(hands)} at once: they need the same cards. Widen a range.")
    return _summary(tally, order, None if counted else samples)


def _checked_hands(hands: object) -> list[str | Range]:
    listed = list(hands) if isinstance(hands, Iterable) and not isinstance(hands, str | set | Range) else []
    if not 2 <= len(listed) <= 10:
        raise InputError(f"Give a list of 2 to 10 hands or ranges, such as AsAh and QQ+, not {quote(hands)}.")
    return listed


def _live_ranges(hands: list[str | Range], gone: list[int]) -> list[_Live]:
    """Each range without the hands that hold a card which is known to be elsewhere."""
    parsed = [Range(text) for text in hands]
    known = [*gone, *(card for one in parsed if len(one) == 1 for card in HOLDINGS[one.holdings[0]].tolist())]
    check_distinct(known)
    ranges = []
    for one in parsed:
        live = one.holdings[(HOLDING_MASKS[one.holdings] & mask_of(known) == 0) | (len(one) == 1)]
        if not len(live):
            raise InputError(
                f"Every hand in {quote(str(one))} holds a card that is dead, on the board or in another hand."
            )
        ranges.append(_Live(HOLDINGS[live], HOLDING_MASKS[live], one.weights[live] / one.weights[live].max()))
    return ranges


def _count(ranges: list[_Live], board: int, deck: int, most_work: int) -> np.ndarray | None:
    """The tally of every showdown, as one row; None if that is too much work."""
    players = len(ranges)
    runouts = math.comb(deck.bit_count() - 2 * players, 5 - board.bit_count())
    work = players * (runouts if board else _PREFLOP_WORK)

    deals, weights = ranges[0].masks[:, None], ranges[0].weights
    for hands in ranges[1:]:
        if len(deals) * len(hands.masks) > _MOST_DEALS:
            return None
        rows, picks = np.nonzero(deals.sum(axis=1)[:, None] & hands.masks == 0)
        deals = np.column_stack([deals[rows], hands.masks[picks]])
        weights = weights[rows] * hands.weights[picks]
    if len(deals) * work > most_work:
        return None

    tally, step = np.zeros((1, 1 << players)), max(1, _CHUNK // work)
    for start in range(0, len(deals), step):
        chunk = np.ascontiguousarray(deals[start : start + step]), weights[start : start + step]
        if board:
            tallies.tally_runouts(*chunk, board, deck, tally[0])
        else:
            tallies.tally_preflop(*chunk, deck, tally[0])
    return tally


def _sample(ranges: list[_Live], board: int, deck: int, samples: int, seed: int) -> np.ndarray:
    """The tally of random showdowns, over that of their squared weights."""
    players = len(ranges)
    records = np.zeros(players, tallies.RANGE)
    for record, hands in zip(records, ranges, strict=True):
        weights = np.ceil(hands.weights * 2**40).astype(np.int64)
        record["count"] = len(weights)
        record["cards"][: len(weights)] = hands.cards
        record["running_weight"][: len(weights)] = weights.cumsum()
        high, low = hands.cards.T
        record["pair_weight"][low, high] = record["pair_weight"][high, low] = weights
        record["card_weight"] = record["pair_weight"].sum(axis=1)

    tally, step = np.zeros((2, 1 << players)), _CHUNK // 100
    scratch = np.zeros(2 * players, np.int64), np.zeros(players, np.int64)
    for start in range(0, samples, step):
        count = min(step, samples - start)
        tallies.tally_samples(records, board, deck, np.uint64(seed), start, count, *scratch, tally)
    return tally


def _summary(tally: np.ndarray, order: list[int], samples: int | None) -> Equity:
    """`order` lists the player that each bit of the tally stands for."""
    seen = np.flatnonzero(tally[0])
    weights = tally[0, seen]
    total = weights.sum()
    won = seen[:, None] >> np.array([order.index(player) for player in range(len(order))]) & 1
    shares = won / won.sum(axis=1, keepdims=True)
    means = weights @ shares / total

    result = Equity(means.tolist())
    result.exact = samples is None
    result.standard_errors = [0.0] * len(order)
    if samples is not None:
        result.standard_errors = (np.sqrt(tally[1, seen] @ (shares - means) ** 2) / total).tolist()
        weights = weights / total * samples
    result.showdowns = samples or _tidy(total)
    result.wins = list(map(_tidy, weights @ (shares == 1)))
    result.ties = list(map(_tidy, weights @ (won - (shares == 1))))
    return result


def _tidy(count: float) -> float:
    """A count as an int if it is whole, but for rounding."""
    count = float(count)
    return round(count) if math.isclose(count, round(count), rel_tol=1e-12) else count
