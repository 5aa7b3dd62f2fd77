"""How each player plays: the figures that poker trackers show, from the arena or from real hands."""

import collections
import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from holdem_env.core.cards import RANKS
from holdem_env.core.errors import InputError, quote
from holdem_env.core.hand import Hand
from holdem_env.core.moves import NAMES, RAISE
from holdem_env.core.table import MOVE, OVER, STREETS
from holdem_env.evaluation import counting
from holdem_env.evaluation.counting import CHART_SHAPE, CHOICES, FACED, POSITIONS, count_hands, find_positions
from holdem_env.evaluation.intervals import MIN_GROUPS, rounded, t_quantile
from holdem_env.history import Replay

EVERYWHERE = len(POSITIONS)  # Stands for all positions together.
STARTING_HANDS = tuple(
    RANKS[12 - min(row, column)] + RANKS[12 - max(row, column)] + "s" * (row < column) + "o" * (row > column)
    for row in range(13)
    for column in range(13)
)
_KINDS = {name: kind for kind, name in NAMES.items()} | {"raise": RAISE}
_RATIOS = {
    "vpip": (counting.VOLUNTEERED, counting.HAD_TURN),
    "preflop_raise": (counting.RAISED, counting.HAD_TURN),
    "three_bet": (counting.THREE_BET, counting.COULD_THREE_BET),
    "aggression": (counting.LATER_RAISES, counting.LATER_MOVES),
    "aggression_factor": (counting.LATER_RAISES, counting.LATER_CALLS),
    "continuation_bet": (counting.CBET, counting.COULD_CBET),
    "fold_to_continuation_bet": (counting.FOLDED_TO_CBET, counting.FACED_CBET),
    "went_to_showdown": (counting.SHOWDOWNS, counting.SAW_FLOP),
    "won_at_showdown": (counting.SHOWDOWNS_WON, counting.SETTLED_SHOWDOWNS),
}

# By position, what is faced, and starting hand: the shares of "fold", "call" and "raise".
Charts = dict[str, dict[str, dict[str, dict[str, float]]]]


@dataclasses.dataclass(frozen=True)
class Statistics:
    """Shares run from 0 to 1. A figure is None where the chance for it never came."""

    hands: int
    bb_per_100: float | None
    ci95: float | None
    vpip: float | None
    preflop_raise: float | None
    three_bet: float | None
    aggression: float | None
    aggression_factor: float | None
    continuation_bet: float | None
    fold_to_continuation_bet: float | None
    went_to_showdown: float | None
    won_at_showdown: float | None
    by_position: dict[str, "Statistics"] = dataclasses.field(default_factory=dict, repr=False)
    preflop: Charts = dataclasses.field(default_factory=dict, repr=False)


def positions_at(tables: np.ndarray, rows: np.ndarray, seats: int) -> np.ndarray:
    positions = np.empty((len(rows), seats), np.int64)
    find_positions(tables, rows, positions)
    return positions


def positions_in(hand: Hand) -> np.ndarray:
    return positions_at(hand.record, np.zeros(1, np.int64), hand.rules.num_players)[0]


def chart(shares: np.ndarray) -> dict[str, dict[str, float]]:
    """From counts or chances of shape (169, 3). Hands that never came are left out."""
    totals = shares.sum(axis=1)
    return {
        STARTING_HANDS[cell]: dict(zip(CHOICES, (shares[cell] / totals[cell]).round(3).tolist(), strict=True))
        for cell in np.flatnonzero(totals)
    }


class Ledger:
    """Running counts for players numbered from 0."""

    def __init__(self, players: int = 0) -> None:
        self._counts = np.zeros((players, len(POSITIONS), counting.COUNTERS), np.int64)
        # Sums over independent groups: of 1, amount, hands, amount², amount * hands and hands².
        # The same again follow for a second way of scoring.
        self._results = np.zeros((players, len(POSITIONS) + 1, 12))
        self._choices = collections.Counter[int]()

    def make_room(self, players: int) -> None:
        if players > len(self._counts):
            more = [(0, players), (0, 0), (0, 0)]
            self._counts, self._results = np.pad(self._counts, more), np.pad(self._results, more)

    def count(self, tables: np.ndarray, rows: np.ndarray, players: np.ndarray, moves: np.ndarray) -> None:
        """Counts the hands at `rows`, whose whole logs are in `moves`."""
        positions = positions_at(tables, rows, players.shape[1])
        cells = np.empty(tables["move_count"][rows].sum(), np.int64)
        written = count_hands(tables, rows, moves, players, positions, self._counts, cells)
        self._choices.update(cells[:written].tolist())

    def count_hand(self, hand: Hand, players: np.ndarray) -> None:
        """`count` for one hand of any length."""
        log = [(m.amount, 0, m.seat, STREETS.index(m.street), _KINDS[m.kind], m.all_in) for m in hand.history]
        self.count(hand.record, np.zeros(1, np.int64), players[None], np.array([log], MOVE))

    def add_results(
        self, players: Any, positions: Any, amounts: np.ndarray, hands: np.ndarray, scoring: int = 0
    ) -> None:
        """Each entry is one independent group's big blinds won, and its hands."""
        sums = np.stack([hands > 0, amounts, hands, amounts**2, amounts * hands, hands**2], axis=-1)
        np.add.at(self._results[..., 6 * scoring : 6 * scoring + 6], (players, positions), sums)

    def statistics(self, players: Iterable[int], scoring: int = 0) -> list[Statistics]:
        size = int(np.prod(CHART_SHAPE))
        choices = collections.defaultdict[int, dict[int, int]](dict)
        for cell, count in self._choices.items():
            choices[cell // size][cell % size] = count
        return [self._of_player(player, choices[player], scoring) for player in players]

    def _of_player(self, player: int, choices: dict[int, int], scoring: int) -> Statistics:
        counts, results = self._counts[player], self._results[player, :, 6 * scoring : 6 * scoring + 6]
        tallies = np.zeros(CHART_SHAPE)
        tallies.flat[list(choices)] = list(choices.values())
        charts: Charts = {}
        for position, faced in np.argwhere(tallies.any(axis=(2, 3))):
            charts.setdefault(POSITIONS[position], {})[FACED[faced]] = chart(tallies[position, faced])
        by_position = {
            name: _figures(counts[index], results[index])
            for index, name in enumerate(POSITIONS)
            if counts[index, counting.DEALT]
        }
        overall = _figures(counts.sum(axis=0), results[EVERYWHERE])
        return dataclasses.replace(overall, by_position=by_position, preflop=charts)


def _figures(counts: np.ndarray, results: np.ndarray) -> Statistics:
    groups, amount, hands, squares, products, hand_squares = results
    rate = ci95 = None
    if groups:
        rate = rounded(100 * amount / hands)
    if groups >= MIN_GROUPS:
        mean = amount / hands
        spread = max(squares - 2 * mean * products + mean**2 * hand_squares, 0) * groups / (groups - 1)
        ci95 = rounded(100 * t_quantile(int(groups) - 1) * spread**0.5 / hands)
    ratios: dict[str, Any] = {
        name: rounded(counts[part] / counts[whole]) if counts[whole] else None
        for name, (part, whole) in _RATIOS.items()
    }
    return Statistics(int(counts[counting.DEALT]), rate, ci95, **ratios)


class RealHands:
    """A ledger for players who are known by name."""

    def __init__(self) -> None:
        self._ledger = Ledger()
        self.numbers: dict[str, int] = {}
        self.hands_of = collections.Counter[str]()

    def add(self, hand: Hand, names: Sequence[str], settled: bool = True, won: Any = None) -> None:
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
            won = (np.array(hand.payoffs) / hand.record["big_blind"] if won is None else won)[dealt]
            self._ledger.add_results(players[dealt], positions[dealt], won, np.ones(len(won)))
            # Seats that share a name, as all do in a pooled figure, are one group.
            owners, seat_owner = np.unique(players[dealt], return_inverse=True)
            self._ledger.add_results(
                owners, EVERYWHERE, np.bincount(seat_owner, won), np.bincount(seat_owner)
            )

    def statistics(self, most: int | None = None) -> dict[str, Statistics]:
        names = [name for name, _ in self.hands_of.most_common(most)]
        return dict(zip(names, self._ledger.statistics(self.numbers[name] for name in names), strict=True))


def statistics(hands: Iterable[Replay | tuple[Hand, Sequence[str]]]) -> dict[str, Statistics]:
    """Each player's statistics, the most active first, from replays or from pairs of a hand and its names.

    Replays that failed are passed over. Results are before any rake.

    >>> hand = Hand(hole=["AsAh", "7c2d"])
    >>> hand.play("raise 60"); hand.play("fold")
    >>> ann = statistics([(hand, ["Ann", "Bo"])])["Ann"]
    >>> ann.preflop_raise, ann.by_position["BTN"].bb_per_100, ann.preflop["BTN"]["unopened"]
    (1.0, 100.0, {'AA': {'fold': 0.0, 'call': 0.0, 'raise': 1.0}})
    """
    real = RealHands()
    for item in hands if isinstance(hands, Iterable) and not isinstance(hands, str) else [hands]:
        if isinstance(item, Replay):
            if item.status != "error" and (hand := item.hand):
                real.add(hand, item.players, settled=item.payoffs is not None)
        elif isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[0], Hand):
            real.add(*item)
        else:
            raise InputError(
                f"statistics takes the result of history.replay, or pairs (hand, names), not {quote(item)}."
            )
    return real.statistics()
