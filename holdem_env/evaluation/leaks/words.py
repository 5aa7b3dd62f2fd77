"""Names lines of betting and kinds of board as players do, so that spots which are alike can be pooled."""

import collections
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from holdem_env.core.moves import FOLD
from holdem_env.core.table import STREETS
from holdem_env.core.variants import Shape

CHOICES = ("fold", "check or call", "bet or raise")
_SIZES = {0.4: "a small", 0.625: "a half-pot", 0.875: "a three-quarter-pot", 1.25: "a pot-sized"}  # by top
_SAME_SHARE = 0.05  # Frequencies that are closer than this are not what costs the chips.


class Act(NamedTuple):
    """A move on one street."""

    by_agent: bool
    kind: str  # "fold", "check", "call" or "raise"
    size: float = 0.0  # of a raise, in pots; 0 in a limit game
    all_in: bool = False


class Situation(NamedTuple):
    """What an agent that is due has seen on this street."""

    street: str
    size: str  # of the bet that it faces, such as "a half-pot"
    bet: str  # "bet", "raise", or "" if it faces none
    when: str  # such as "after checking"

    @classmethod
    def after(cls, street: str, acts: Sequence[Act]) -> "Situation":
        """The situation that these moves of the street lead to."""
        raises = [act for act in acts if act.kind == "raise"]
        if not raises:
            checked = "after a limp" if street == "preflop" else "when checked to"
            return cls(street, "", "", checked if acts else "when first to act")
        is_raise = len(raises) > 1 or street == "preflop"
        sizes = [name for top, name in _SIZES.items() if raises[-1].size < top]
        size = "a" if is_raise or not raises[-1].size else (*sizes, "an oversized")[0]
        own = [act.kind for act in acts if act.by_agent]
        bet = "raising" if len(raises) > 2 or street == "preflop" else "betting"
        when = {"check": "after checking", "call": "after calling", "raise": f"after {bet}"}
        return cls(
            street,
            "an all-in" if raises[-1].all_in else size,
            "raise" if is_raise else "bet",
            when[own[-1]] if own else "",
        )

    @property
    def line(self) -> str:
        """Such as "facing a half-pot bet after checking"."""
        return f"facing {self.size} {self.bet} {self.when}".strip() if self.bet else self.when

    @property
    def wager(self) -> str:
        """Such as "a half-pot river bet after checking"."""
        return f"{self.size} {self.street.replace(' ', '-')} {self.bet} {self.when}".strip()

    def compare(self, agent: np.ndarray, solver: np.ndarray) -> str:
        """A sentence on the one of `CHOICES` whose share is furthest from the solver's.

        >>> facing = Situation.after("river", [Act(True, "check"), Act(False, "raise", 0.5)])
        >>> facing.compare(np.array([0.71, 0.29, 0]), np.array([0.33, 0.67, 0]))
        'Folds 71% to a half-pot river bet after checking, where 33% is right'
        """
        gaps = np.abs(agent - solver)
        # Where two moves trade places, players speak of the fold or the bet, and not of the call.
        choice = int((gaps * (1, 0.8, 0.99)).argmax())
        if self.bet:
            place = f"{'to' if choice == 0 else 'against'} {self.wager}"
        else:
            place = (
                f"{'before the flop' if self.street == 'preflop' else f'on the {self.street}'} {self.when}"
            )
        is_opened = self.bet or self.street == "preflop"
        verb = ("Folds", "Calls", "Raises") if is_opened else ("Folds", "Checks", "Bets")
        words = f"{verb[choice]} {agent[choice]:.0%} {place}"
        if gaps[choice] < _SAME_SHARE:
            wrong = "hands" if self.bet else "hands or sizes"
            return f"{words}, near the solver's {solver[choice]:.0%}, but with the wrong {wrong}"
        return f"{words}, where {solver[choice]:.0%} is right"


def choice_of(move: int) -> int:
    """Which of `CHOICES` a move is."""
    return 0 if move == FOLD else 2 if move > 0 else 1


def in_order(moves: Iterable[int]) -> list[int]:
    """Each move once: a fold, a check or a call, then the raises from the smallest."""
    return sorted(set(moves), key=lambda move: (move != FOLD, move))


def street_name(shape: Shape, street: int) -> str:
    """A game of one hole card has rounds, and no flop."""
    return STREETS[street] if shape.hole_cards == 2 else ("first round", "second round")[street]


def ending(street: str, acts: Sequence[Act]) -> str:
    """How the betting of a street ended, said of the agent.

    >>> ending("flop", [Act(True, "check"), Act(False, "raise", 1.0), Act(True, "fold")])
    'folds to a pot-sized bet after checking'
    """
    if not acts:
        return "is all-in from the blinds"
    last, before = acts[-1], Situation.after(street, acts[:-1])
    if not before.bet:
        if last.kind == "fold":
            return (
                "folds without facing a raise" if last.by_agent else "makes no raise, and the exploiter folds"
            )
        return "neither bets nor faces a bet"
    if last.by_agent:
        return before.line.replace("facing", "folds to" if last.kind == "fold" else "calls")
    return f"makes {before.size} {before.bet}, and the exploiter {last.kind}s"


def kind_of_board(cards: Sequence[int]) -> str:
    """The first of these that fits: a pair, three of a suit, three to a straight, or none.

    >>> from holdem_env.core.cards import parse_cards
    >>> [kind_of_board(parse_cards(board)) for board in ("KsKh2s7s", "Ks9s2s", "Ah2d5c", "Kh8d2c")]
    ['paired', 'a flush is possible', 'a straight is possible', 'dry']
    """
    if len(cards) < 3:
        return "one card" if len(cards) else "no board"
    ranks = {card // 4 for card in cards}
    if len(ranks) < len(cards):
        return "paired"
    if max(collections.Counter(card % 4 for card in cards).values()) >= 3:
        return "a flush is possible"
    ranks |= {-1} if 12 in ranks else set()
    if any(len(ranks.intersection(range(low, low + 5))) >= 3 for low in range(-1, 9)):
        return "a straight is possible"
    return "dry"
