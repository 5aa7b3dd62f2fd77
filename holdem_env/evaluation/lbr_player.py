"""The local best responder: what it believes of the agent's cards, and the move that it makes."""

from typing import NamedTuple

import numpy as np

from holdem_env.agents.matchups import HOLDING_MASKS, HOLDING_OF
from holdem_env.core.cards import parse_cards
from holdem_env.core.hand import Hand
from holdem_env.core.hand_names import mask_of
from holdem_env.core.moves import CALL, FOLD
from holdem_env.core.table import STREETS
from holdem_env.encoding.actions import Actions
from holdem_env.encoding.views import Views
from holdem_env.evaluation.lbr_kernels import shares_against_all, tally_moves
from holdem_env.evaluation.lbr_strategies import Strategies, Strategy


def holding_of(cards: str | None) -> int:
    return int(HOLDING_OF[tuple(parse_cards(cards or ""))])


class Replies(NamedTuple):
    """Each move that the agent's range may make, its chance, and the exploiter's share after it."""

    moves: np.ndarray
    chances: np.ndarray
    shares: np.ndarray


class Exploiter:
    """Plays one hand. Of the `Hand` that it is shown, it reads only its own cards and what is public."""

    def __init__(
        self, strategies: Strategies, menu: Actions, from_street: str, hand: Hand, seat: int
    ) -> None:
        self.strategies, self.menu, self.seat = strategies, menu, seat
        self.first_street = STREETS.index(from_street)
        self.holding = holding_of(hand.hole_seen_by(seat)[seat])
        self.range = (HOLDING_MASKS & HOLDING_MASKS[self.holding] == 0) * 1.0  # the chance of each holding
        self.see_board("")

    def strategy(self, hand: Hand) -> Strategy:
        """The agent's, which is due, for the holdings that are not ruled out."""
        return self.strategies.at(hand, self.range > 0)

    def see_board(self, board: str) -> None:
        cards = mask_of(parse_cards(board))
        self.board, self.shares = board, shares_against_all(self.holding, cards)
        self._narrow(HOLDING_MASKS & cards == 0)

    def see_move(self, hand: Hand, move: int) -> None:
        """Narrows the range by Bayes' rule, before the agent's move is made."""
        moves, probabilities, *_ = self.strategy(hand)
        self._narrow(np.einsum("ij,ij->i", moves == move, probabilities))

    def _narrow(self, likelihoods: np.ndarray) -> None:
        self.range *= likelihoods
        self.range /= self.range.sum()

    @property
    def share(self) -> float:
        """Of the pot, against the whole range."""
        return float(self.range @ self.shares)

    def replies(self, hand: Hand) -> Replies:
        moves, probabilities, *_ = self.strategy(hand)
        distinct, sums = np.empty(moves.size + 1, np.int64), np.zeros((2, moves.size))
        count = tally_moves(moves, probabilities, self.range, self.shares, distinct, sums)
        return Replies(distinct[:count], sums[0, :count], sums[1, :count] / sums[0, :count])

    def is_active(self, hand: Hand) -> bool:
        return STREETS.index(hand.street) >= self.first_street

    def choose(self, hand: Hand) -> int:
        """The move that is best if the agent only folds or calls from here on, and nobody bets again."""
        if not self.is_active(hand):
            return CALL
        hand = hand.resample(self.seat, seed=0)  # The cards that it cannot see are not even there.
        stakes = Stakes(hand, self.seat)
        values: dict[int, float] = {}
        for move in self.menu.moves(Views.of(hand))[0].tolist():
            if move == FOLD:
                values[move] = stakes.if_it_folds
            elif move < 0:
                values[move] = float(stakes.if_called(self.share, move))
            elif move > 0:
                raised = hand.copy()
                raised.play(move)
                moves, chances, shares = self.replies(raised)
                called = stakes.if_called(shares, move)
                values[move] = chances @ np.where(moves == FOLD, stakes.if_agent_folds, called)
                if stakes.matched(move) == stakes.most:  # A larger raise would be the same bet.
                    break
        # Where rounding alone tells moves apart, the smallest is made.
        best = max(values.values()) - 1e-9 * stakes.most
        return next(move for move, value in values.items() if value >= best)


class Stakes:
    """What the exploiter in `seat` wins, in chips, for each way in which the betting could end now."""

    def __init__(self, hand: Hand, seat: int) -> None:
        paid, stacks, actor = hand.paid, hand.stacks, hand.actor or 0
        self.most = min(paid[0] + stacks[0], paid[1] + stacks[1])
        self.dead = hand.pot - sum(paid)
        self.if_it_folds = -min(paid[seat], self.most)
        self.if_agent_folds = min(paid[1 - seat], self.most) + self.dead
        self._called, self._before_round = max(paid), paid[actor] - hand.bets[actor]

    def matched(self, moves: np.ndarray | int) -> np.ndarray:
        """What each has paid once a move of the seat that is due has been called."""
        return np.minimum(np.maximum(self._before_round + moves, self._called), self.most)

    def pot(self, moves: np.ndarray | int = CALL) -> np.ndarray:
        return 2 * self.matched(moves) + self.dead

    def if_called(self, shares: np.ndarray | float, moves: np.ndarray | int) -> np.ndarray:
        return shares * self.pot(moves) - self.matched(moves)
