"""`styled`: a family of rule-based players, set apart by five dials.

Every rule has one form: the best so many percent of hands take a move. The dials set those percentages.
"""

import functools
from typing import NamedTuple

import numpy as np

from holdem_env.agents.base import Agent, BoundPolicy, check_views
from holdem_env.agents.hand_grades import TIER, count_outs
from holdem_env.agents.named_settings import name_with
from holdem_env.agents.rules_of_thumb import chance_to_hit, sized_raise, stake_and_price, yet_to_act
from holdem_env.core.moves import CALL, FOLD
from holdem_env.core.pots import board_cards
from holdem_env.core.ranking import card_bit
from holdem_env.core.table import (
    BETTING,
    PREFLOP,
    Table,
    board_size,
    cards_to_come,
    is_whole_hole,
    may_raise,
    shape_of,
)
from holdem_env.encoding.seen import TrustedSeen
from holdem_env.encoding.standing import cards_ahead, holdings_ahead
from holdem_env.encoding.views import Views, seen_of
from holdem_env.ranges.holdings import HOLDING_OF, HOLDINGS
from holdem_env.ranges.matchups import percentiles
from holdem_env.support.errors import real_number
from holdem_env.support.jit import bind, inline_kernel, kernel


class Dials(NamedTuple):
    """The settings of a `styled` player, which that function describes."""

    looseness: float = 0.4
    aggression: float = 0.6
    bluffs: float = 0.2
    stickiness: float = 0.5
    bet_size: float = 0.75


_LIMITS = dict.fromkeys(Dials._fields, (0.0, 1.0)) | {"bet_size": (0.1, 3.0)}
_LOOSENESS, _AGGRESSION, _BLUFFS, _STICKINESS, _BET_SIZE = range(len(Dials._fields))

_PREMIUM = 0.03  # The share of starting hands that every style plays at any price.
_ORDINARY_RAISE = 3  # big blinds
_TOO_CHEAP_TO_FOLD = 0.1  # of the pot

# Where a hand stands among all hands: the share that is better, and the share that is at least as good.
Standing = tuple[float, float]


class Styled(Agent):
    """A player that `styled` makes.

    Args:
        dials: Its settings, which have been checked.

    Attributes:
        dials: A named tuple of `looseness`, `aggression`, `bluffs`, `stickiness` and `bet_size`.
    """

    dials: Dials

    def __init__(self, dials: Dials) -> None:
        self.dials = dials
        self.name = name_with("styled", Dials, dials._asdict())

    def policy(self, views: Views) -> tuple[np.ndarray, np.ndarray]:
        check_views(views)
        return styled_policy(views, np.array([self.dials]), np.zeros(len(views), np.int64))

    def _bind(self, seen: TrustedSeen, hole: np.ndarray) -> BoundPolicy:
        moves, probabilities = np.empty((1, 3), np.int64), np.empty((1, 3))
        style = np.array([self.dials]), np.zeros(1, np.int64)
        return bind(_answer, *seen, hole, *style, _standings(), moves, probabilities), moves, probabilities


def styled(
    *,
    looseness: float = 0.4,
    aggression: float = 0.6,
    bluffs: float = 0.2,
    stickiness: float = 0.5,
    bet_size: float = 0.75,
) -> Styled:
    """A rule-based player of a chosen style, for any variant, table size and stack.

    >>> from holdem_env import Hand
    >>> hand = Hand(hole=["9c7d", None])
    >>> styled(looseness=0.2).strategy(hand), styled(looseness=0.9, aggression=0.9).strategy(hand)
    ({'fold': 1.0}, {'raise 50': 1.0})

    Args:
        looseness: About the share of starting hands that it plays, from 0 to 1.
        aggression: The share of those that it raises, from 0 to 1. It also bets more hands for value later.
        bluffs: How often it bets a hand of the weaker half after the flop against one opponent, from 0 to 1.
        stickiness: How hard it is to bet off a hand after the flop, from 0 to 1.
        bet_size: Its bets and raises as a fraction of the pot, from 0.1 to 3. Limit games ignore it.

    Returns:
        An agent without memory that gives its true probabilities. `load` takes its name.

    Raises:
        InputError: A dial is not a number within its limits.
    """
    given = Dials(looseness, aggression, bluffs, stickiness, bet_size)._asdict()
    return Styled(Dials(*(real_number(name, value, *_LIMITS[name]) for name, value in given.items())))


def styled_policy(views: Views, dials: np.ndarray, styles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A fold, a call and a raise for each view `i`, and their probabilities under `dials[styles[i]]`."""
    moves, probabilities = np.empty((len(views), 3), np.int64), np.empty((len(views), 3))
    _answer(*seen_of(views), views.hole.astype(np.int8), dials, styles, _standings(), moves, probabilities)
    return moves, probabilities


@functools.cache
def _standings() -> np.ndarray:
    """(52, 52, 2): the `Standing` of each starting hand, by its tier and then its equity."""
    badness = 100 * TIER[tuple(HOLDINGS.T)].astype(np.float64) + percentiles()
    ordered = np.sort(badness)
    better, as_good = ordered.searchsorted(badness, "left"), ordered.searchsorted(badness, "right")
    return (np.column_stack([better, as_good]) / len(HOLDINGS))[HOLDING_OF]


@inline_kernel
def _among_best(standing: Standing, share: float) -> float:
    """The chance that a hand counts among the best `share` of all hands. One on the border mixes."""
    better, as_good = standing
    return min(max((share - better) / (as_good - better), 0.0), 1.0)


@inline_kernel
def _standing_on_board(table: Table, cards: int, board: int) -> Standing:
    unseen = shape_of(table).deck_size - shape_of(table).hole_cards - board_size(table)
    if shape_of(table).hole_cards == 1:
        others, (ahead, level) = unseen, cards_ahead(table, cards, board)
    else:
        others, (ahead, level) = unseen * (unseen - 1) // 2, holdings_ahead(cards, board)
    return ahead * others / (others + 1), ((ahead + level) * others + 1) / (others + 1)


@inline_kernel
def _preflop(table: Table, dials: np.ndarray, standing: Standing) -> tuple[float, float]:
    """The chances that it stays in, and that it raises."""
    stake, price = stake_and_price(table)
    played = dials[_LOOSENESS] ** (0.85 + 0.05 * yet_to_act(table))  # It is tighter in an early seat.
    cost = min(table.current_bet, stake) / table.big_blind
    if cost > _ORDINARY_RAISE:
        played *= (_ORDINARY_RAISE / cost) ** 0.6
    played = max(played, _PREMIUM)
    raised = played * dials[_AGGRESSION] * 0.4**table.raises
    stays = 1.0 if price <= _TOO_CHEAP_TO_FOLD else _among_best(standing, played)
    return stays, _among_best(standing, raised)


@inline_kernel
def _on_board(table: Table, dials: np.ndarray, standing: Standing, outs: int) -> tuple[float, float]:
    """The chances that it stays in, and that it bets or raises. One-card games play every round so."""
    opponents = table.players_in - 1
    for_value = (0.05 + 0.45 * dials[_AGGRESSION]) / opponents**0.7
    bluffs = dials[_BLUFFS] / opponents * (1 - _among_best(standing, 0.5))
    if table.to_call == 0:
        return 1.0, min(_among_best(standing, for_value) + bluffs, 1.0)

    stake, price = stake_and_price(table)
    # To go on with this share of hands is what makes a pure bluff break even.
    defended = max(1 - 2 * price, 0.0) / (1 - price)
    stickiness = dials[_LOOSENESS] if table.street == PREFLOP else dials[_STICKINESS]
    # It goes on with fewer on a later street, after a raise and against more players, as hands are better.
    caution = 3.3 * 0.16**stickiness * (0.85 + 0.15 * table.street) * max(table.raises, 1) * opponents**0.5
    stays = _among_best(standing, max(defended**caution, _PREMIUM))
    is_all_in = table.bet[table.actor] + table.to_call >= stake
    if standing[0] == 0 or (outs > 0 and price <= chance_to_hit(table, outs, is_all_in)):
        stays = 1.0
    raises = min(_among_best(standing, for_value * 0.3**table.raises), stays)
    # It raises as a bluff only over a first bet, and only with what it would otherwise fold.
    bluffs *= 0.25 * (1 - stays) if table.raises == 1 and may_raise(table) and not is_all_in else 0.0
    return stays + bluffs, raises + bluffs


@kernel
def _answer(
    tables: np.ndarray,
    rows: np.ndarray,
    seats: np.ndarray,
    hole: np.ndarray,
    dials: np.ndarray,
    styles: np.ndarray,
    standings: np.ndarray,
    moves: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    for i in range(len(rows)):
        table, own, one, other = tables[rows[i]], dials[styles[i]], int(hole[i, 0]), int(hole[i, 1])
        has_two = shape_of(table).hole_cards == 2
        if table.phase != BETTING or table.actor != seats[i] or not is_whole_hole(table, one, other):
            stays, raises = 1.0, 0.0  # At a showdown, a call shows.
        elif has_two and table.street == PREFLOP:
            stays, raises = _preflop(table, own, (standings[one, other, 0], standings[one, other, 1]))
        else:
            cards = card_bit(one) | card_bit(other) if has_two else card_bit(one)
            board = board_cards(table, board_size(table))
            outs = count_outs(cards, board) if has_two and cards_to_come(table) else 0
            stays, raises = _on_board(table, own, _standing_on_board(table, cards, board), outs)
        moves[i, 0], moves[i, 1], moves[i, 2] = FOLD, CALL, CALL
        if table.phase == BETTING and may_raise(table):
            moves[i, 2] = sized_raise(table, own[_BET_SIZE], stake_and_price(table)[0])
        else:
            raises = 0.0
        probabilities[i, 0], probabilities[i, 1], probabilities[i, 2] = 1 - stays, stays - raises, raises
