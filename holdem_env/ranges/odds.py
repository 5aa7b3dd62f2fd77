"""The arithmetic of a draw: its outs, and the price of a call."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from holdem_env.core import ranking
from holdem_env.core.cards import check_distinct, format_cards, parse_cards
from holdem_env.core.hand_names import value_of
from holdem_env.support.errors import InputError, one_of, quote, real_number


class Outs(NamedTuple):
    """The cards that improve a hand, and how often one of them comes."""

    cards: list[str]
    hits: int  # the run-outs to the river that bring at least one of them
    runouts: int

    @property
    def chance(self) -> float:
        """The chance of at least one out by the river."""
        return self.hits / self.runouts


def outs(
    hole: str, board: str, *, to: str | None = None, against: Sequence[str] = (), dead: str = ""
) -> Outs:
    """The next cards that would improve a hand on the flop or turn.

    An out lifts the hand to a better category, and not just by improving the board for everybody.

    Args:
        hole: Two cards.
        board: Three or four cards.
        to: A category such as "flush". An out must then newly reach it, or a better one.
        against: Known hands. An out is then a card that gives the sole lead to a hand which lacks it.
        dead: Cards that are out of the deck.

    Returns:
        The outs, and the chance that one of them comes by the river.

    Raises:
        InputError: The cards cannot be used, or both `to` and `against` are given.

    >>> draw = outs("AsKs", "2s7s9d", to="flush")
    >>> len(draw.cards), draw.hits, draw.runouts
    (9, 378, 1081)
    """
    if not isinstance(against, Sequence):
        raise InputError(f"against must list hands, such as ['QhQd'], not {quote(against)}.")
    mine, *theirs = map(_two_cards, [hole, *([against] if isinstance(against, str) else against)])
    shared = parse_cards(board)
    if len(shared) not in (3, 4):
        raise InputError(f"Outs need a board of three or four cards, not {quote(board)}.")
    if to is not None and theirs:
        raise InputError("Give `to` or `against`, not both.")
    goal = 0 if to is None else ranking.CATEGORIES.index(one_of("category", to, ranking.CATEGORIES))
    seen = [*mine, *shared, *parse_cards(dead), *(card for cards in theirs for card in cards)]
    check_distinct(seen)
    unseen, to_come = [card for card in reversed(range(52)) if card not in seen], 5 - len(shared)
    if len(unseen) < to_come:
        raise InputError("Too few cards are left to finish the board. Give fewer dead cards.")

    def leads(cards: list[int]) -> bool:
        return all(value_of(mine + cards) > value_of(other + cards) for other in theirs)

    now = _category(mine + shared)
    if theirs:
        found = [] if leads(shared) else [card for card in unseen if leads([*shared, card])]
    elif to is not None and now >= goal:
        found = []
    else:
        found = [card for card in unseen if _improves(mine, shared, card, max(goal, now + 1))]
    runouts = math.comb(len(unseen), to_come)
    misses = math.comb(len(unseen) - len(found), to_come)
    return Outs([format_cards([card]) for card in found], runouts - misses, runouts)


def _two_cards(text: str) -> list[int]:
    cards = parse_cards(text)
    if len(cards) != 2:
        raise InputError(f"A hand is two cards, such as 'AsKd', not {quote(text)}.")
    return cards


def _category(cards: list[int]) -> int:
    return ranking.category(value_of(cards))


def _improves(hole: list[int], board: list[int], card: int, goal: int) -> bool:
    reached = _category([*hole, *board, card])
    only_pairs_the_board = reached < ranking.STRAIGHT and all(card // 4 != held // 4 for held in hole)
    return reached >= goal and reached > _category([*board, card]) and not only_pairs_the_board


def pot_odds(*, to_call: float, pot: float) -> float:
    """The equity at which a call breaks even.

    Args:
        to_call: The price of the call.
        pot: All chips paid so far, the bet included.

    Returns:
        A share from 0 to 1.

    Raises:
        InputError: An amount is negative, or not a number.

    >>> pot_odds(to_call=50, pot=150)
    0.25
    """
    to_call, pot = real_number("to_call", to_call, 0), real_number("pot", pot, 0)
    return to_call / (pot + to_call) if to_call else 0.0
