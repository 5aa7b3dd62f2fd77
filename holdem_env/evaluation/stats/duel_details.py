"""What `Details` keeps of an arena, for the finished hands of a heads-up exploiter."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.core.table import KEPT_MOVES
from holdem_env.encoding.views import Views
from holdem_env.evaluation.arena.curve import Curve
from holdem_env.evaluation.arena.results import Example
from holdem_env.evaluation.exploiters.lbr.hands import Duel
from holdem_env.evaluation.stats.example_hands import EXAMPLES, in_words, keep_highest
from holdem_env.evaluation.stats.preflop_charts import Spots
from holdem_env.evaluation.stats.recorded_hands import RealHands
from holdem_env.history import to_phh

_HANDS_SEARCHED = 500  # for the spots behind the charts


class DuelDetails:
    def __init__(self, duel: Duel) -> None:
        self._duel, self._spots = duel, Spots(duel.target)
        self._players, self._curve, self._hands = RealHands(), Curve(), 0
        self._largest: list[tuple[int, int, Hand, int]] = []
        self._typical: list[tuple[Hand, int]] = []

    def add(self, hand: Hand, seat: int, chips: np.ndarray) -> None:
        """`chips` is what the exploiter, at `seat`, won: with the luck taken out, and really."""
        self._hands += 1
        won = chips / hand.rules.big_blind
        self._curve.add(np.array([[1, *won]]))
        by_seat = np.where(np.arange(2) == seat, won[0], -won[0])
        self._players.add(hand, self._duel.names_at(seat), won=by_seat)
        if self._hands <= _HANDS_SEARCHED:
            self._spots.keep(Views.of([turn for turn in _turns(hand) if turn.actor != seat]))
        if len(hand.history) <= KEPT_MOVES:
            keep_highest(self._largest, (hand.pot, -self._hands, hand, seat), EXAMPLES)
            if len(self._typical) < EXAMPLES:
                self._typical.append((hand, seat))

    def fields(self, bb_per_100: float, ci95: float) -> dict[str, Any]:
        """`statistics` by name, the exploiter's `winnings`, and `examples`. Takes the exploiter's rate."""
        found, (exploiter, target) = self._players.statistics(), self._duel.names
        found[target] = self._spots.fill_in(found[target])
        hands, estimate, raw = self._curve.points().round(2).T.tolist()
        largest = [self._example("largest", *entry[2:]) for entry in sorted(self._largest, reverse=True)]
        return {
            "statistics": {
                # Subtracting from 0 gives no minus zero.
                target: dataclasses.replace(found[target], bb_per_100=0 - bb_per_100, ci95=ci95),
                exploiter: dataclasses.replace(found[exploiter], bb_per_100=bb_per_100, ci95=ci95),
            },
            "winnings": {"hands": [*map(int, hands)], "estimate": [estimate], "raw": [raw]},
            "examples": largest + [self._example("typical", *entry) for entry in self._typical],
        }

    def _example(self, kind: str, hand: Hand, seat: int) -> Example:
        strategies = []
        for turn, move in zip(_turns(hand), hand.history, strict=True):
            if turn.actor == seat:
                strategies.append({str(move): 1.0})
            else:
                moves, chances = self._duel.target.imagine(Views.of(turn))
                strategies.append(in_words(moves[0], chances[0]))
        return Example(kind, to_phh(hand, players=self._duel.names_at(seat)), strategies)


def _turns(hand: Hand) -> Iterator[Hand]:
    """The state before each move of a hand."""
    rules = dataclasses.replace(hand.rules, stack=hand.starting_stacks)
    turn = Hand(rules, hand.button, 0, hand.hole, hand.board)
    for move in hand.history:
        yield turn.copy()
        turn.play(str(move))
