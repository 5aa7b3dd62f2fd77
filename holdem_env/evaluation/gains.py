"""What searching adds to a blueprint's winnings, from far fewer solves than playing hands would take.

Both play alike before the turn. So turns are drawn in proportion to their pots, and each is valued for the
search and for the blueprint, over all holdings of both seats. A rare line is followed only now and then, and
counts the more when it is. Wherever a line is left, it has the value of checking down.
"""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from holdem_env.agents.search.agent import Search
from holdem_env.core.hand import Hand
from holdem_env.core.hand_names import mask_of
from holdem_env.core.ranking import hand_value
from holdem_env.core.table import TURN
from holdem_env.evaluation.exploiters.response.rivers import moves_from, pairs_in
from holdem_env.evaluation.exploiters.response.samples import FEWEST
from holdem_env.evaluation.exploiters.response.starts import Start, draw_starts
from holdem_env.evaluation.exploiters.targets import Target, load_target, summed_game
from holdem_env.ranges.holdings import HOLDING_MASKS, HOLDINGS
from holdem_env.ranges.matchups import compatible
from holdem_env.support.errors import InputError, quote, whole_number
from holdem_env.support.student import ci95_of_mean

_HANDS = 10_000  # for each seat, which the turns are drawn from
_RIVERS = 2  # cards for each turn
_RARE = 0.02  # of a line's chance times the growth of the pot


class Gain(NamedTuple):
    """What a search wins beyond its blueprint.

    Attributes:
        bb_per_100: Big blinds per 100 hands of the whole game, also those that end sooner.
        ci95: The half-width of its 95% interval.
        extra_questions: How many views the opponent was asked about.
    """

    bb_per_100: float
    ci95: float
    extra_questions: int = 0


def search_gain(
    search: Search,
    opponent: Any,
    *,
    spots: int = 100,
    seed: int = 0,
    question_budget: int | None = None,
    **settings: Any,
) -> Gain:
    """Measures how much more a searching agent wins from an opponent than its blueprint does.

    Args:
        search: The agent.
        opponent: Anything that `agents.load` takes. It must have no memory, and must give probabilities.
        spots: How many turns to value, half of them for each seat.
        seed: The same seed gives the same result.
        question_budget: The most views to ask the opponent about.
        **settings: The settings of a game of no-limit for two.

    Returns:
        The difference, as the mean of both seats.

    Raises:
        InputError: An argument cannot be used.
        AgentError: The budget is too small.
    """
    game = summed_game("search_gain", settings, ("spots", "seed", "question_budget"))
    if not isinstance(search, Search):
        raise InputError(f"search_gain takes an agents.Search, not {quote(search)}.")
    if game.subgame or game.rules.variant != "no-limit":
        raise InputError("search_gain is for whole hands of no-limit. Leave out subgame and variant.")
    each_seat = whole_number("spots", spots, 2 * FEWEST) // 2
    own, blueprint = (load_target(one, game, "search_gain") for one in (search, search.blueprint))
    other = load_target(opponent, game, "search_gain", question_budget)
    rng, chips, errors = np.random.default_rng(whole_number("seed", seed, 0)), [], []
    for order in (1, -1):
        searching, plain = (own, other)[::order], (blueprint, other)[::order]
        pots, starts = draw_starts(searching, TURN, _HANDS, each_seat, seed, rng)
        if starts:
            shares = order * np.array([_difference(start, searching, plain, rng) for start in starts])
            chips.append(shares.mean() * pots.mean())
            errors += [ci95_of_mean(shares) * pots.mean(), shares.mean() * ci95_of_mean(pots)]
    scale = 100 / game.rules.unit / 2
    return Gain(float(scale * sum(chips)), float(scale * np.linalg.norm(errors)), other.questions.asked)


def _difference(
    start: Start, one: tuple[Target, ...], other: tuple[Target, ...], rng: np.random.Generator
) -> float:
    """How much more the first player wins between `one` pair than between the `other`, in pots."""
    (hand, first), (_, second) = (start.replay(agent, (player,)) for player, agent in enumerate(one))
    ranges = np.array([first[0], second[1]])
    ranges /= ranges.sum(axis=1, keepdims=True)
    ranges[0] /= pairs_in(ranges)
    cards = rng.permutation([card for card in range(52) if card not in start.board]).tolist()
    turn = np.divide(
        sum(_showdowns((*start.board, card)) for card in cards), len(cards) - 4, dtype=np.float32
    )
    rivers = {card: _showdowns((*start.board, card)).astype(np.float32) for card in cards[:_RIVERS]}
    walks = [
        _Walk(players, rivers, _RARE * hand.pot, rng).excess(hand, ranges, turn) for players in (one, other)
    ]
    return (walks[0] - walks[1]) / hand.pot


def _showdowns(board: tuple[int, ...]) -> np.ndarray:
    """(holdings, holdings): 1 where the row's holding wins, -1 where it loses, and otherwise 0."""
    mask = mask_of(board)
    is_live = HOLDING_MASKS & mask == 0
    values = np.array([hand_value(mask | holding) for holding in HOLDING_MASKS.tolist()])
    wins = (values[:, None] > values) & compatible() & is_live & is_live[:, None]
    return wins.view(np.int8) - wins.T


@dataclasses.dataclass
class _Walk:
    """Values are the first player's chips, times the weight of the deals in the ranges."""

    players: tuple[Target, ...]
    rivers: dict[int, np.ndarray]  # `_showdowns`, by card
    rare: float  # of a line's weight times its pot
    rng: np.random.Generator

    def excess(self, hand: Hand, ranges: np.ndarray, showdowns: np.ndarray) -> float:
        """What play from a decision on wins beyond checking down."""
        player = int(hand.actor == hand.button)
        waiting = ranges[1 - player].astype(np.float32)
        edges = waiting @ showdowns if player else showdowns @ waiting
        total = -_checked_down(hand, ranges, ranges[player] @ edges)
        for after, narrowed in moves_from(self.players[player], hand, ranges):
            total += _checked_down(after, narrowed, narrowed[player] @ edges)
            followed = min(pairs_in(narrowed) * after.pot / self.rare, 1)
            if not after.is_over and self.rng.random() < followed:
                narrowed[0] /= followed
                is_dealt = after.street != hand.street
                total += (
                    self._rivers(after, narrowed) if is_dealt else self.excess(after, narrowed, showdowns)
                )
        return total

    def _rivers(self, hand: Hand, ranges: np.ndarray) -> float:
        total = 0.0
        for card, showdowns in self.rivers.items():
            hand.record["board"][0, 4] = card
            total += self.excess(hand, ranges * np.all(card != HOLDINGS, axis=1), showdowns)
        return total / len(self.rivers) * 48 / 44  # Of the cards that may be drawn, the players hold four.


def _checked_down(hand: Hand, ranges: np.ndarray, edge: float) -> float:
    """The value if no more is matched. `edge` is the weight of the deals that are won, less those lost."""
    pairs, dead = pairs_in(ranges), hand.pot - sum(hand.paid)
    if "folded" in hand.status:
        edge = pairs if hand.status[hand.button] == "folded" else -pairs
    return (min(hand.paid) + dead / 2) * edge
