"""Folds that are never right: when checking is free, with a hand that cannot lose, and with aces pre-flop.

A hand that cannot lose takes at least its own chips back from every pot that it is in, however many players
share it, and the game has no rake. So a call costs nothing, even where the board plays for everyone.
"""

from typing import TypeVar

import numpy as np

from holdem_env.core.moves import CALL, CHECK, FOLD
from holdem_env.core.ranking import (
    FULL_HOUSE,
    RANK_COUNT,
    TRIPS,
    card_bit,
    category,
    hand_value,
    rank_of,
    suit_ranks,
)
from holdem_env.core.table import BETTING, PREFLOP, Table, board_size, cards_to_come, shape_of
from holdem_env.encoding.views import Views, seen_of
from holdem_env.ranges.holdings import HOLDINGS
from holdem_env.support.jit import inline_kernel, kernel

Shares = TypeVar("Shares", bound=np.ndarray | None)

_ACE = 12
_DECK = 0x1FFF_1FFF_1FFF_1FFF
_DEUCES = 0x0001_0001_0001_0001


def must_not_fold(views: Views) -> np.ndarray:
    """Finds the views in which a fold is dominated.

    >>> from holdem_env import Hand
    >>> must_not_fold(Views.of([Hand(hole=["AsAh", None]), Hand(hole=["KsKh", None])])).tolist()
    [True, False]

    Args:
        views: Seats that are due.

    Returns:
        A bool for each view.
    """
    found = np.empty(len(views), bool)
    _mark_views(*seen_of(views)[:2], views.hole, found)
    return found


def holdings_that_must_not_fold(spots: Views) -> np.ndarray:
    """Does what `must_not_fold` does, for whole ranges.

    Args:
        spots: Seats that are due. Their own hole cards make no difference.

    Returns:
        Bools of the shape (spots, 1326), in the order of `HOLDINGS`. One with a board card is False.
    """
    found = np.empty((len(spots), len(HOLDINGS)), bool)
    _mark_ranges(*seen_of(spots)[:2], HOLDINGS, found)
    return found


def drop_dominated(views: Views, moves: np.ndarray, probabilities: Shares) -> tuple[np.ndarray, Shares]:
    """Turns each dominated fold of an agent's answer into a check or a call. A `policy` may end with it.

    Args:
        views: What the agent was asked.
        moves: Its moves, of the shape (views, k) or (views,).
        probabilities: Their probabilities, or None.

    Returns:
        The new moves, and the same probabilities. A row may then list the call twice.
    """
    moves = np.array(moves)
    by_view = moves[:, None] if moves.ndim == 1 else moves
    rows = np.flatnonzero((by_view == FOLD).any(axis=1))
    rows = rows[must_not_fold(views[rows])]
    stay = np.where(views.to_call[rows] > 0, CALL, CHECK)
    by_view[rows] = np.where(by_view[rows] == FOLD, stay[:, None], by_view[rows])
    return moves, probabilities


@inline_kernel
def _lowest(cards: int) -> int:
    return cards & -cards


@kernel
def _can_be_beaten(own: int, board: int) -> bool:
    """On a whole board. Suits matter only for a flush, so any other pair of ranks is tried once."""
    value, unseen = hand_value(own | board), _DECK & ~own & ~board
    for high in range(_ACE, -1, -1):
        one = _lowest(unseen & _DEUCES << high)
        for low in range(high, -1, -1):
            other = _lowest(unseen & ~one & _DEUCES << low)
            if one and other and hand_value(board | one | other) > value:
                return True
    for suit in range(4):
        ones = suit_ranks(unseen, suit) << 16 * suit if RANK_COUNT[suit_ranks(board, suit)] >= 3 else 0
        while ones:
            one = _lowest(ones)
            others = ones = ones ^ one
            while others:
                if hand_value(board | one | _lowest(others)) > value:
                    return True
                others ^= _lowest(others)
    return False


@kernel
def _can_lose(own: int, board: int, to_come: int) -> bool:
    # Somebody can always hold a set, and can have a full house once another card pairs the board.
    if category(hand_value(own | board)) < (FULL_HOUSE if to_come else TRIPS):
        return True
    if to_come == 0:
        return _can_be_beaten(own, board)
    rivers = _DECK & ~own & ~board
    while rivers:
        river = _lowest(rivers)
        turns = rivers = rivers ^ river
        if to_come == 1 and _can_be_beaten(own, board | river):
            return True
        while to_come == 2 and turns:
            if _can_be_beaten(own, board | river | _lowest(turns)):
                return True
            turns ^= _lowest(turns)
    return False


@inline_kernel
def _board_mask(table: Table) -> int:
    board = 0
    for slot in range(board_size(table)):
        board |= card_bit(table.board[slot])
    return board


@kernel
def fold_is_dominated(table: Table, one: int, other: int) -> bool:
    """Whether the actor must not fold these hole cards. Compiled agents may call it."""
    if table.phase != BETTING:
        return False
    if table.to_call == 0:
        return True
    if shape_of(table).hole_cards != 2 or one < 0 or other < 0:
        return False
    if table.street == PREFLOP:
        return rank_of(one) == _ACE and rank_of(other) == _ACE
    return not _can_lose(card_bit(one) | card_bit(other), _board_mask(table), cards_to_come(table))


@kernel
def _mark_views(tables: np.ndarray, rows: np.ndarray, hole: np.ndarray, found: np.ndarray) -> None:
    for i in range(len(rows)):
        found[i] = fold_is_dominated(tables[rows[i]], hole[i, 0], hole[i, 1])


@kernel
def _mark_ranges(tables: np.ndarray, rows: np.ndarray, holdings: np.ndarray, found: np.ndarray) -> None:
    for i in range(len(rows)):
        table = tables[rows[i]]
        board = _board_mask(table)
        for holding in range(len(holdings)):
            one, other = holdings[holding, 0], holdings[holding, 1]
            is_possible = (card_bit(one) | card_bit(other)) & board == 0
            found[i, holding] = is_possible and fold_is_dominated(table, one, other)
