"""The statistics of hands that were played outside the arena, by the players' names."""

import collections
from collections.abc import Iterable, Sequence

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.core.table import OVER
from holdem_env.evaluation.stats.player_stats import EVERYWHERE, Ledger, Statistics, positions_in
from holdem_env.history import Replay
from holdem_env.support.errors import InputError, quote


class NamedLedger:
    """A ledger for players who are known by name."""

    def __init__(self) -> None:
        self._ledger = Ledger()
        self.numbers: dict[str, int] = {}
        self.hands_of = collections.Counter[str]()

    def add_replay(self, replay: Replay) -> Hand | None:
        """Returns the hand, unless the replay failed and is passed over."""
        if replay.status == "error" or not (hand := replay.hand):
            return None
        self.add(hand, replay.players, settled=replay.payoffs is not None)
        return hand

    def add(
        self, hand: Hand, names: Sequence[str], settled: bool = True, won: np.ndarray | None = None
    ) -> None:
        """Without `settled`, the hand's result does not count. `won` replaces it, in big blinds by seat."""
        seats = hand.rules.num_players
        if isinstance(names, str) or not isinstance(names, Sequence) or len(names) != seats:
            raise InputError(f"A hand with {seats} seats needs a list of as many names, not {quote(names)}.")
        players = np.array([self.numbers.setdefault(str(name), len(self.numbers)) for name in names])
        self._ledger.make_room(len(self.numbers))
        self.hands_of.update(map(str, names))
        if not settled:
            hand = hand.copy()
            hand.record["phase"] = min(hand.record["phase"].item(), OVER - 1)
        self._ledger.count_hand(hand, players)
        if hand.is_over:
            positions = positions_in(hand)
            dealt = positions >= 0
            if won is None:
                won = np.array(hand.payoffs) / hand.record["big_blind"]
            won = won[dealt]
            self._ledger.add_results(players[dealt], positions[dealt], won, np.ones(len(won)))
            # Seats that share a name, as all do in a pooled figure, are one group.
            owners, seat_owner = np.unique(players[dealt], return_inverse=True)
            self._ledger.add_results(
                owners, EVERYWHERE, np.bincount(seat_owner, won), np.bincount(seat_owner)
            )

    def statistics(self, most: int | None = None) -> dict[str, Statistics]:
        """By name, the most active first, for all players or the first `most`."""
        names = [name for name, _ in self.hands_of.most_common(most)]
        return dict(zip(names, self._ledger.statistics(self.numbers[name] for name in names), strict=True))


def statistics(hands: Iterable[Replay | tuple[Hand, Sequence[str]]]) -> dict[str, Statistics]:
    """Each player's statistics, the most active first, from replays or from pairs of a hand and its names.

    Replays that failed are passed over. Results are before any rake.

    Args:
        hands: The result of `history.replay`, or pairs of a `Hand` and the names of its seats.

    Returns:
        The statistics, by player's name.

    Raises:
        InputError: If an item is neither of those, or if the names do not match the seats.

    >>> hand = Hand(hole=["AsAh", "7c2d"])
    >>> hand.play("raise 60"); hand.play("fold")
    >>> ann = statistics([(hand, ["Ann", "Bo"])])["Ann"]
    >>> ann.preflop_raise, ann.by_position["BTN"].bb_per_100, ann.preflop["BTN"]["unopened"]
    (1.0, 100.0, {'AA': {'fold': 0.0, 'call': 0.0, 'raise': 1.0}})
    """
    real = NamedLedger()
    for item in hands if isinstance(hands, Iterable) and not isinstance(hands, str) else [hands]:
        if isinstance(item, Replay):
            real.add_replay(item)
        elif isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], Hand):
            real.add(*item)
        else:
            raise InputError(
                f"statistics takes the result of history.replay, or pairs (hand, names), not {quote(item)}."
            )
    return real.statistics()
