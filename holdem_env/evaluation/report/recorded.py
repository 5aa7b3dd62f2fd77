"""Gathers recorded hands for a report, keeping only their statistics and a few of the hands."""

import collections
import random
from collections.abc import Iterable

from holdem_env.evaluation.report.replayer import MOST_ACTIONS
from holdem_env.evaluation.stats.example_hands import keep_highest
from holdem_env.evaluation.stats.recorded_hands import RealHands
from holdem_env.history import Replay
from holdem_env.support.errors import InputError, quote

_KEPT = 12  # of each kind


class RecordedHands:
    def __init__(self, replays: Iterable[Replay] = ()) -> None:
        self.players = RealHands()
        self.statuses = collections.Counter[str]()
        self._hands = 0
        self._largest: list[tuple[float, int, Replay]] = []
        self._typical: list[tuple[float, int, Replay]] = []
        self._rng = random.Random(0)
        for replay in replays:
            self.add(replay)

    def add(self, replay: Replay) -> None:
        if not isinstance(replay, Replay):
            raise InputError(f"A report takes a result of this package, or replays, not {quote(replay)}.")
        self.statuses[replay.status] += 1
        hand = self.players.add_replay(replay)
        if hand is None:
            return
        self._hands += 1
        if len(replay.fields["actions"]) <= MOST_ACTIONS:
            pot = hand.pot / hand.record["big_blind"].item()
            lot = self._rng.random() + bool(hand.board)  # Hands that see a flop come first.
            keep_highest(self._largest, (pot, -self._hands, replay), _KEPT)
            keep_highest(self._typical, (lot, -self._hands, replay), _KEPT)

    def examples(self) -> list[tuple[str, Replay]]:
        largest = {number: ("largest", replay) for _, number, replay in sorted(self._largest, reverse=True)}
        typical = [("typical", replay) for _, number, replay in self._typical if number not in largest]
        return [*largest.values(), *typical]
