"""How often an agent folds a hand that cannot lose, or aces before the flop, over generated spots."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from holdem_env.agents.dominated import holdings_that_must_not_fold
from holdem_env.agents.loading import load
from holdem_env.agents.turns import ask, or_default
from holdem_env.core.hand import Hand
from holdem_env.core.moves import CALL, FOLD
from holdem_env.core.rules import Rules
from holdem_env.core.table import STREETS
from holdem_env.encoding.views import Views
from holdem_env.ranges.holdings import HOLDINGS
from holdem_env.support.errors import whole_number

# Random deals almost never bring a board that plays for everyone.
SHARED_BOARDS = ("AsKsQsJsTs", "AsKdQhJcTs", "AsAdAhAcKs")
KINDS = ("aces before the flop", *(f"cannot lose on the {street}" for street in STREETS[1:]), *SHARED_BOARDS)
# Each kind's street, the board that it needs, and its share of the spots.
_RECIPES = (
    ("preflop", None, 0.25),
    ("flop", None, 0.05),
    ("turn", None, 0.05),
    ("river", None, 0.5),
    *(("river", board, 0.05) for board in SHARED_BOARDS),
)


class FoldChances(NamedTuple):
    """An agent's chance of folding in the spots of one kind.

    Attributes:
        spots: How many there were.
        mean: The mean chance.
        worst: The largest.
    """

    spots: int
    mean: float
    worst: float


def sure_spots(spots: int = 4000, seed: int = 0, num_players: int = 2) -> dict[str, Views]:
    """Generates spots in which a seat faces a bet, and must not fold.

    The stacks are from 20 to 200 big blinds. The bets are of any size, and a third of the last are all-in.

    Args:
        spots: About how many in all.
        seed: The same seed gives the same spots.
        num_players: The seats at the table.

    Returns:
        The views of each of `KINDS`.

    Raises:
        InputError: An argument is out of bounds.
    """
    spots, rng = whole_number("spots", spots, 1), np.random.default_rng(whole_number("seed", seed, 0))
    tables = [Rules(num_players=num_players, stack=20 * depth) for depth in (20, 50, 100, 200)]
    by_kind = {}
    for kind, (street, board, share) in zip(KINDS, _RECIPES, strict=True):
        hands, holes = [], []
        for rules in itertools.cycle(tables):
            hand = Hand(rules, int(rng.integers(num_players)), int(rng.integers(2**32)), board=board)
            if _play_to_a_bet(hand, street, rng):
                sure = np.flatnonzero(holdings_that_must_not_fold(Views.of(hand)))
                if len(sure):
                    hands.append(hand)
                    holes.append(HOLDINGS[rng.choice(sure)])
            if len(hands) >= share * spots:
                break
        by_kind[kind] = Views.of(hands).with_hole(np.array(holes))
    return by_kind


def fold_chances(
    agent: Any, spots: int = 4000, seed: int = 0, num_players: int = 2
) -> dict[str, FoldChances]:
    """Finds an agent's chance of folding aces before the flop, or a hand that cannot lose, to a bet.

    >>> fold_chances("always-fold", spots=20)["aces before the flop"]
    FoldChances(spots=5, mean=1.0, worst=1.0)

    Args:
        agent: Anything that `agents.load` takes.
        spots: About how many in all.
        seed: The same seed gives the same spots.
        num_players: The seats at the table.

    Returns:
        Its chances of folding, by the kind of spot. An illegal move counts as the fold that replaces it.

    Raises:
        InputError: An argument cannot be used.
        AgentError: The agent failed.
    """
    agent, chances = load(agent), {}
    for kind, views in sure_spots(spots, seed, num_players).items():
        answer = ask(agent, views)
        folds = (answer.probabilities * (or_default(views, answer.moves) == FOLD)).sum(axis=1)
        chances[kind] = FoldChances(len(folds), float(folds.mean()), float(folds.max()))
    return chances


def _play_to_a_bet(hand: Hand, street: str, rng: np.random.Generator) -> bool:
    """Makes random moves. Returns whether they led to a seat that faces a bet on the street."""
    while not hand.is_over:
        is_there, low, high = hand.street == street, hand.min_raise_to, hand.max_raise_to
        if is_there and hand.to_call and rng.random() < (0.7 if street != "preflop" else 0.3):
            return True
        if low and high and rng.random() < (0.6 if is_there else 0.15):
            raise_to = max(hand.bets) + rng.uniform(0.2, 1.5) * (hand.pot + hand.to_call)
            hand.play(high if is_there and rng.random() < 1 / 3 else int(np.clip(raise_to, low, high)))
        else:
            others = sum(status in ("active", "all-in") for status in hand.status) - 1
            hand.play(FOLD if hand.to_call and others > 1 and rng.random() < 0.5 else CALL)
    return False
