"""How each player plays: the figures that poker trackers show, and the running counts behind them."""

import collections
import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.core.moves import NAMES, RAISE
from holdem_env.core.table import MOVE, STREETS
from holdem_env.evaluation.stats import hand_counts as counting
from holdem_env.evaluation.stats.hand_counts import (
    CHART_SHAPE,
    CHOICES,
    FACED,
    POSITIONS,
    count_hands,
    find_positions,
)
from holdem_env.evaluation.stats.intervals import MIN_GROUPS, rounded, t_quantile
from holdem_env.ranges.holdings import STARTING_HANDS

EVERYWHERE = len(POSITIONS)  # Stands for all positions together.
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

CELLS = (*STARTING_HANDS, "hidden")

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
    # For the charts that were seen and not asked for: counts in place of shares, with a cell "hidden".
    preflop_counts: Charts = dataclasses.field(default_factory=dict, repr=False)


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
        # By player, position and scoring (estimated, then raw), six sums over independent groups:
        # of 1, amount, hands, amount², amount * hands and hands².
        self._results = np.zeros((players, EVERYWHERE + 1, 2, 6))
        self._choices = collections.Counter[int]()  # by flat index into (players, *CHART_SHAPE)

    def make_room(self, players: int) -> None:
        """At least doubles the room when it runs out, so that many names cost few copies."""
        if players > len(self._counts):
            self._counts = np.pad(self._counts, [(0, players), (0, 0), (0, 0)])
            self._results = np.pad(self._results, [(0, players), (0, 0), (0, 0), (0, 0)])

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
        self, players: Any, positions: Any, amounts: np.ndarray, hands: np.ndarray, raw: bool = False
    ) -> None:
        """Each entry is one independent group's big blinds won, and its hands."""
        sums = np.stack([hands > 0, amounts, hands, amounts**2, amounts * hands, hands**2], axis=-1)
        np.add.at(self._results[:, :, int(raw)], (players, positions), sums)

    def statistics(self, players: Iterable[int], raw: bool = False) -> list[Statistics]:
        size = int(np.prod(CHART_SHAPE))
        choices = collections.defaultdict[int, dict[int, int]](dict)
        for cell, count in self._choices.items():
            choices[cell // size][cell % size] = count
        return [self._of_player(player, choices[player], raw) for player in players]

    def _of_player(self, player: int, choices: dict[int, int], raw: bool) -> Statistics:
        counts, results = self._counts[player], self._results[player, :, int(raw)]
        tallies = np.zeros(CHART_SHAPE, np.int64)
        tallies.flat[list(choices)] = list(choices.values())
        charts: Charts = {}
        counted: Charts = {}
        for position, faced in np.argwhere(tallies.any(axis=(2, 3))):
            cells = tallies[position, faced]
            counted.setdefault(POSITIONS[position], {})[FACED[faced]] = {
                CELLS[cell]: dict(zip(CHOICES, cells[cell].tolist(), strict=True))
                for cell in np.flatnonzero(cells.any(axis=1))
            }
            if shares := chart(cells[: counting.HIDDEN_CELL]):
                charts.setdefault(POSITIONS[position], {})[FACED[faced]] = shares
        by_position = {
            name: _figures(counts[index], results[index])
            for index, name in enumerate(POSITIONS)
            if counts[index, counting.DEALT]
        }
        overall = _figures(counts.sum(axis=0), results[EVERYWHERE])
        return dataclasses.replace(overall, by_position=by_position, preflop=charts, preflop_counts=counted)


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
