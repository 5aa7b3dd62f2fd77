"""Gathers recorded hands for a report, keeping only their statistics and a few of the hands."""

import collections
import random
from collections.abc import Iterable

from holdem_env.evaluation.report.storyboard import MOST_ACTIONS
from holdem_env.evaluation.results import unit_of
from holdem_env.evaluation.stats.example_hands import keep_highest
from holdem_env.evaluation.stats.recorded_hands import NamedLedger
from holdem_env.history import Replay
from holdem_env.support.errors import InputError, quote

_KEPT = 12  # of each kind


class RecordedHands:
    """The statistics of `replays` and of those added later, and a sample of the hands."""

    def __init__(self, replays: Iterable[Replay] = ()) -> None:
        self.players = NamedLedger()
        self.statuses = collections.Counter[str]()
        self.units: set[str] = set()  # of the win rates, in words
        self._largest: list[tuple[float, int, Replay]] = []
        self._typical: list[tuple[float, int, Replay]] = []
        self._largest_of: dict[str, tuple[float, int, Replay]] = {}  # by player: where it put most in
        self._rng = random.Random(0)
        for replay in replays:
            self.add(replay)

    def add(self, replay: Replay) -> None:
        """Counts one hand. Anything but a `Replay` raises `InputError`."""
        if not isinstance(replay, Replay):
            raise InputError(f"A report takes a result of this package, or replays, not {quote(replay)}.")
        self.statuses[replay.reason or replay.status] += 1
        hand = self.players.add_replay(replay)
        if hand is None:
            return
        self.units.add(unit_of(vars(hand.rules)))
        if len(replay.fields["actions"]) > MOST_ACTIONS:
            return
        order, big_blind = -self.statuses.total(), hand.record["big_blind"].item()  # Ties go to the earlier.
        lot = self._rng.random() + bool(hand.board)  # Hands that see a flop come first.
        keep_highest(self._largest, (hand.pot / big_blind, order, replay), _KEPT)
        keep_highest(self._typical, (lot, order, replay), _KEPT)
        for name, paid in zip(replay.players, hand.paid, strict=True):
            entry = paid / big_blind, order, replay
            self._largest_of[name] = max(self._largest_of.get(name, entry), entry)

    def examples(self, players: Iterable[str] = ()) -> list[tuple[str, Replay]]:
        """Pairs of a kind and a hand: the largest pots, the largest of each of `players`, typical hands."""
        own = [self._largest_of[name] for name in players if name in self._largest_of]
        largest = {order: replay for _, order, replay in sorted(self._largest, reverse=True) + own}
        typical = [("typical", replay) for _, order, replay in self._typical if order not in largest]
        return [("largest", replay) for replay in largest.values()] + typical
