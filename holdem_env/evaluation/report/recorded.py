"""Gathers recorded hands for a report, keeping only their statistics and a few of the hands."""

import collections
import heapq
import random
from collections.abc import Iterable

from holdem_env.core.errors import InputError, quote
from holdem_env.evaluation.report.replayer import MOST_ACTIONS
from holdem_env.evaluation.tracking import RealHands
from holdem_env.history import Replay

_KEPT = 12  # of each kind


class RecordedHands:
    def __init__(self, replays: Iterable[Replay] = ()) -> None:
        self.players = RealHands()
        self.statuses = collections.Counter[str]()
        self.hands = 0
        self._largest: list[tuple[float, int, Replay]] = []
        self._typical: list[tuple[float, int, Replay]] = []
        self._rng = random.Random(0)
        for replay in replays:
            self.add(replay)

    def add(self, replay: Replay) -> None:
        if not isinstance(replay, Replay):
            raise InputError(f"A report takes a result of this package, or replays, not {quote(replay)}.")
        self.statuses[replay.status] += 1
        if replay.status == "error" or not (hand := replay.hand):
            return
        self.hands += 1
        self.players.add(hand, replay.players, settled=replay.payoffs is not None)
        if len(replay.fields["actions"]) <= MOST_ACTIONS:
            pot = hand.pot / hand.record["big_blind"].item()
            luck = self._rng.random() + bool(hand.board)  # Hands that see a flop come first.
            for kept, score in (self._largest, pot), (self._typical, luck):
                (heapq.heappush if len(kept) < _KEPT else heapq.heappushpop)(
                    kept, (score, -self.hands, replay)
                )

    def examples(self) -> list[tuple[str, Replay]]:
        largest = {number: replay for _, number, replay in sorted(self._largest, reverse=True)}
        typical = [replay for _, number, replay in self._typical if number not in largest]
        return [("largest", replay) for replay in largest.values()] + [
            ("typical", replay) for replay in typical
        ]
