"""Plays the local best responder's hands, and takes the luck out of each.

The exploiter knows the agent's whole range, and so the value of checking down from any point. Each deal,
card and move of the agent shifts that value; what it shifts it by, less the mean over all that could have
happened, is luck. Every such term has the mean 0, so taking them off the chips won adds no bias. The last
one replaces the showdown by its mean over the range and the cards to come.
"""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from holdem_env.agents.turns import sample_columns
from holdem_env.core.hand import Hand
from holdem_env.core.moves import FOLD, NO_MOVE
from holdem_env.encoding.actions import Actions
from holdem_env.encoding.views import Views
from holdem_env.envs.batch import Batch
from holdem_env.evaluation.lbr_player import Exploiter, Stakes, holding_of
from holdem_env.evaluation.lbr_strategies import Strategies
from holdem_env.evaluation.targets import Target

BLOCK = 100  # Hands that share answers and a random stream, so that a block is the same in any process.


class Block(NamedTuple):
    chips: np.ndarray  # (hands, 2): won by the exploiter with the luck taken out, and really won
    decisions: int  # the agent's
    illegal_moves: int
    hands: list[Hand]  # if they are to be kept


def seat_of(number: int) -> int:
    """The exploiter's seat. The button moves with every hand, so each pair of hands has both blinds."""
    return number // 2 % 2


@dataclasses.dataclass
class Duel:
    """All that fixes a run's hands."""

    target: Target
    menu: Actions
    from_street: str
    seed: int
    hands: int
    keep_hands: bool

    @property
    def names(self) -> list[str]:
        """The exploiter's and the agent's, which always differ."""
        return ["lbr", "lbr (2)" if self.target.name == "lbr" else self.target.name]

    def names_at(self, seat: int) -> list[str]:
        """By seat, with the exploiter at `seat`."""
        return self.names[::-1] if seat else self.names

    def play_block(self, first: int, after_hand: Callable[[int], object]) -> Block:
        """Plays the hands from number `first` on, and tells `after_hand` how many the run has then had."""
        numbers = np.arange(first, min(first + BLOCK, self.hands))
        batch = Batch(self.target.game, len(numbers))
        batch.seed(self.seed, numbers)
        batch.deal(np.arange(len(numbers)), new_episode=True)
        strategies, rng = Strategies(self.target), np.random.default_rng([self.seed, first])
        self.target.decisions = self.target.illegal_moves = 0
        chips, hands = np.zeros((len(numbers), 2)), []
        for row, number in enumerate(numbers.tolist()):
            hand, seat = batch.hand(row), seat_of(number)
            luck = play_hand(hand, Exploiter(strategies, self.menu, self.from_street, hand, seat), rng)
            chips[row] = hand.payoffs[seat] - luck, hand.payoffs[seat]
            if self.keep_hands:
                hands.append(hand)
            strategies.end_hand()
            after_hand(number + 1)
        return Block(chips, self.target.decisions, self.target.illegal_moves, hands)


def play_hand(hand: Hand, exploiter: Exploiter, rng: np.random.Generator) -> float:
    """Plays a hand to its end, and returns the exploiter's luck in chips."""
    target, seat = exploiter.strategies.target, exploiter.seat
    held = holding_of(hand.hole[1 - seat])
    pot = hand.pot if hand.is_over else float(Stakes(hand, seat).pot())
    luck, move = pot * (exploiter.share - 0.5), NO_MOVE
    while not (hand.is_over or hand.at_showdown):
        if hand.board != exploiter.board:
            before = exploiter.share
            exploiter.see_board(hand.board)
            luck += hand.pot * (exploiter.share - before)
        if hand.actor == seat:
            move = exploiter.choose(hand)
        else:
            moves, probabilities, replaced, _ = exploiter.strategy(hand)
            (column,) = sample_columns(probabilities[held : held + 1], rng.random(1))
            move = int(moves[held, column])
            target.decisions += 1
            target.illegal_moves += int(replaced[held, column])
            luck += _luck_of_move(hand, exploiter, move)
            exploiter.see_move(hand, move)
        hand.play(move)

    if move != FOLD:
        expected = exploiter.share
        exploiter.see_board(hand.board)
        luck += hand.pot * (exploiter.shares[held] - expected)
    while not hand.is_over:
        if hand.actor == seat:
            hand.play("show")
        else:
            *_, (chosen,) = target.decide(Views.of(hand), rng)
            hand.play(chosen)
    return luck


def _luck_of_move(hand: Hand, exploiter: Exploiter, move: int) -> float:
    (moves, chances, shares), stakes = exploiter.replies(hand), Stakes(hand, exploiter.seat)
    values = stakes.if_called(shares, moves)
    if exploiter.is_active(hand):
        values = np.where(moves > 0, np.maximum(values, stakes.if_it_folds), values)
    values[moves == FOLD] = stakes.if_agent_folds
    return float(values[moves == move].sum() - chances @ values)
