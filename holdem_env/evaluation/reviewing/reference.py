"""The ranges that recorded players are taken to have: those of a reference agent who moved as they did."""

from typing import Any, NamedTuple

import numpy as np

from holdem_env.agents.base import Agent
from holdem_env.agents.loading import load
from holdem_env.agents.whole_ranges import likeness_to, range_policy
from holdem_env.core.hand import Hand
from holdem_env.core.moves import parse_move
from holdem_env.encoding.views import Views
from holdem_env.evaluation.budget import QuestionBudget
from holdem_env.history import Replay
from holdem_env.ranges.holdings import HOLDINGS
from holdem_env.ranges.subgame import Subgame
from holdem_env.support.errors import InputError, quote

STRAYS = 0.02  # of the range after a move: holdings from before it, whatever the reference does with them


class RecordedTurn(NamedTuple):
    """A recorded fold, check, call or raise."""

    hand: Hand  # before it
    seat: int
    move: int


def turns_of(replay: Replay) -> list[RecordedTurn]:
    """Every one of a hand that replays."""
    turns, before = [], None
    for step in replay.steps():
        if before and step.seat is not None and step.action.split()[1] in ("f", "cc", "cbr"):
            made = step.hand.history[len(before.history) :]
            turns += [
                RecordedTurn(before, step.seat, parse_move(str(move)))
                for move in made[:1]
                if not before.at_showdown
            ]
        before = step.hand
    return turns


class Reference:
    """`source` is anything that `agents.load` takes. None picks a built-in agent for each table."""

    def __init__(self, source: Any, subgame: Any, question_budget: int | None = None) -> None:
        self._given = None if source is None else load(source)
        self.questions = QuestionBudget(self._given.name if self._given else "reference", question_budget)
        self._subgame = None if subgame is None else Subgame.load(subgame)
        self._built_in: dict[str, Agent] = {}
        if self._given and self._given.stateful:
            raise InputError(
                f"The reference is asked about cards that it does not hold, but {quote(self._given.name)} "
                "has memory (stateful=True). Choose another, such as 'heads-up'."
            )

    def agent_at(self, hand: Hand) -> Agent:
        """The one for this hand's table."""
        if self._given:
            return self._given
        name = "heads-up" if hand.rules.num_players == 2 else "six-max"
        name = "tight-aggressive" if hand.rules.shape.is_limit else name
        if name not in self._built_in:
            self._built_in[name] = load(name)
        return self._built_in[name]

    def first_ranges(self, first: Hand) -> np.ndarray:
        """(2, holdings), before a hand's first move."""
        if self._subgame and first.street != "preflop":
            return np.array([hands.weights for hands in self._subgame.ranges], np.float64)
        return np.ones((2, len(HOLDINGS)))

    def narrow(self, weights: np.ndarray, turn: RecordedTurn) -> np.ndarray:
        """A player's range after its move, by Bayes' rule."""
        agent, spot = self.agent_at(turn.hand), Views.of(turn.hand)
        (moves,), (probabilities,) = range_policy(agent, spot, count=self.questions.spend)
        fits = likeness_to(turn.move, moves, max(turn.hand.bets))
        before = weights * probabilities.any(axis=0)  # The board rules out the rest.
        after = before * (fits @ probabilities)
        return (1 - STRAYS) * after / (after.sum() or 1) + STRAYS * before / (before.sum() or 1)
