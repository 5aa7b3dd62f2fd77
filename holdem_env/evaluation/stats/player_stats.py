"""How each player plays: the figures that poker trackers show, and the running counts behind them."""

import collections
import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.core.moves import NAMES, RAISE
from holdem_env.core.table import MOVE, STREETS
from holdem_env.evaluation.stats import hand_counts
from holdem_env.evaluation.stats.hand_counts import CELLS, CHART_SHAPE, CHOICES, FACED, MADE_HANDS, POSITIONS
from holdem_env.evaluation.stats.intervals import MIN_GROUPS, rounded
from holdem_env.support.student import t_quantile

EVERYWHERE = len(POSITIONS)  # Stands for all positions together.
_KINDS = {name: kind for kind, name in NAMES.items()} | {"raise": RAISE}
_RATIOS = {
    "vpip": (hand_counts.VOLUNTEERED, hand_counts.HAD_TURN),
    "preflop_raise": (hand_counts.RAISED, hand_counts.HAD_TURN),
    "three_bet": (hand_counts.THREE_BET, hand_counts.COULD_THREE_BET),
    "aggression": (hand_counts.LATER_RAISES, hand_counts.LATER_MOVES),
    "aggression_factor": (hand_counts.LATER_RAISES, hand_counts.LATER_CALLS),
    "continuation_bet": (hand_counts.CBET, hand_counts.COULD_CBET),
    "fold_to_continuation_bet": (hand_counts.FOLDED_TO_CBET, hand_counts.FACED_CBET),
    "went_to_showdown": (hand_counts.SHOWDOWNS_REACHED, hand_counts.SAW_FLOP),
    "won_at_showdown": (hand_counts.SHOWDOWNS_WON, hand_counts.SETTLED_SHOWDOWNS),
}

# By position, what is faced, and starting hand: the shares of "fold", "call" and "raise".
Charts = dict[str, dict[str, dict[str, dict[str, float]]]]


@dataclasses.dataclass(frozen=True)
class Statistics:
    """How one player plays. Shares run from 0 to 1, and are None if the player never had the chance.

    Attributes:
        hands: The hands that it was dealt.
        bb_per_100: Its win rate.
        ci95: The half-width of that rate's 95% interval, or None if there are too few hands for one.
        vpip: How often it called or raised before the flop, of the hands in which it had a turn there.
        preflop_raise: How often it raised before the flop, of the same hands.
        three_bet: How often it re-raised when it faced one raise before the flop.
        aggression: Its bets and raises after the flop, as a share of those, its calls and its folds.
        aggression_factor: Its bets and raises after the flop, for each call.
        continuation_bet: How often it bet the flop as the last pre-flop raiser, when nobody had bet.
        fold_to_continuation_bet: How often it folded to such a bet.
        went_to_showdown: How often it reached a showdown, of the flops that it saw. Kuhn counts all hands.
        won_at_showdown: How often it won or shared a pot there.
        by_position: The same figures for each position, such as "BTN".
        preflop: The shares of "fold", "call" and "raise", by position, action faced and starting hand.
            In a game of one hole card, the hands are "K", "Q" and "J".
        preflop_counts: Counts in place of shares, for the charts that were seen and not asked for. The
            hand "hidden" counts the moves that were made with unknown cards.
        made_hand_counts: In a subgame, such counts for its first round, by what the hand makes: "pair", say.
    """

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
    preflop_counts: Charts = dataclasses.field(default_factory=dict, repr=False)
    made_hand_counts: Charts = dataclasses.field(default_factory=dict, repr=False)


def positions_at(tables: np.ndarray, rows: np.ndarray, seats: int) -> np.ndarray:
    """By row and seat, an index into `POSITIONS`, or -1 for a seat that was not dealt in."""
    positions = np.empty((len(rows), seats), np.int64)
    hand_counts.find_positions(tables, rows, positions)
    return positions


def positions_in(hand: Hand) -> np.ndarray:
    """`positions_at` for the seats of one hand."""
    return positions_at(hand.record, np.zeros(1, np.int64), hand.rules.num_players)[0]


def chart(shares: np.ndarray) -> dict[str, dict[str, float]]:
    """From counts or chances with a row for each of `CELLS`. Hands that never came are left out."""
    totals = shares.sum(axis=1)
    return {
        CELLS[cell]: dict(zip(CHOICES, (shares[cell] / totals[cell]).round(3).tolist(), strict=True))
        for cell in np.flatnonzero(totals)
    }


class Ledger:
    """Running counts for players numbered from 0."""

    def __init__(self, players: int = 0) -> None:
        self._counts = np.zeros((players, len(POSITIONS), hand_counts.COUNTERS), np.int64)
        # By player, position and scoring (estimated, then raw), six sums over independent groups:
        # of 1, amount, hands, amount², amount * hands and hands².
        self._results = np.zeros((players, EVERYWHERE + 1, 2, 6))
        self._choices = collections.Counter[int]()  # by flat index into (players, *CHART_SHAPE)

    def make_room(self, players: int) -> None:
        """At least doubles the room when it runs out, so that many names cost few copies."""
        if players > len(self._counts):
            self._counts = np.pad(self._counts, [(0, players), (0, 0), (0, 0)])
            self._results = np.pad(self._results, [(0, players), (0, 0), (0, 0), (0, 0)])

    def count(
        self, tables: np.ndarray, rows: np.ndarray, players: np.ndarray, moves: np.ndarray, chosen: int = 0
    ) -> None:
        """Counts the hands at `rows`, whose whole logs are in `moves`, but not their first `chosen` moves."""
        positions = positions_at(tables, rows, players.shape[1])
        cells = np.empty(tables["move_count"][rows].sum(), np.int64)
        written = hand_counts.count_hands(
            tables, rows, moves, chosen, players, positions, self._counts, cells
        )
        self._choices.update(cells[:written].tolist())

    def count_hand(self, hand: Hand, players: np.ndarray, chosen: int = 0) -> None:
        """`count` for one hand of any length."""
        log = [(m.amount, 0, m.seat, STREETS.index(m.street), _KINDS[m.kind], m.all_in) for m in hand.history]
        self.count(hand.record, np.zeros(1, np.int64), players[None], np.array([log], MOVE), chosen)

    def add_results(
        self, players: Any, positions: Any, amounts: np.ndarray, hands: np.ndarray, raw: bool = False
    ) -> None:
        """Each entry is one independent group's big blinds won, and its hands."""
        sums = np.stack([hands > 0, amounts, hands, amounts**2, amounts * hands, hands**2], axis=-1)
        np.add.at(self._results[:, :, int(raw)], (players, positions), sums)

    def statistics(self, players: Iterable[int], raw: bool = False) -> list[Statistics]:
        """Those of `players`, with the win rates of the estimator or the `raw` ones."""
        size = int(np.prod(CHART_SHAPE))
        choices = collections.defaultdict[int, dict[int, int]](dict)
        for cell, count in self._choices.items():
            choices[cell // size][cell % size] = count
        return [self._of_player(player, choices[player], raw) for player in players]

    def _of_player(self, player: int, choices: dict[int, int], raw: bool) -> Statistics:
        counts, results = self._counts[player], self._results[player, :, int(raw)]
        tallies = np.zeros(CHART_SHAPE, np.int64)
        tallies.flat[list(choices)] = list(choices.values())
        is_made = np.isin(CELLS, MADE_HANDS)[:, None]
        before_flop = tallies * ~is_made
        charts: Charts = {}
        for position, faced in np.argwhere(tallies.any(axis=(2, 3))):
            if shares := chart(before_flop[position, faced, : hand_counts.HIDDEN_CELL]):
                charts.setdefault(POSITIONS[position], {})[FACED[faced]] = shares
        by_position = {
            name: _figures(counts[index], results[index])
            for index, name in enumerate(POSITIONS)
            if counts[index, hand_counts.DEALT]
        }
        overall = _figures(counts.sum(axis=0), results[EVERYWHERE])
        return dataclasses.replace(
            overall,
            by_position=by_position,
            preflop=charts,
            preflop_counts=_counted(before_flop),
            made_hand_counts=_counted(tallies * is_made),
        )


def _counted(tallies: np.ndarray) -> Charts:
    """From an array of `CHART_SHAPE`."""
    charts: Charts = {}
    for position, faced, cell in np.argwhere(tallies.any(axis=3)):
        cells = charts.setdefault(POSITIONS[position], {}).setdefault(FACED[faced], {})
        cells[CELLS[cell]] = dict(zip(CHOICES, tallies[position, faced, cell].tolist(), strict=True))
    return charts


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
    return Statistics(int(counts[hand_counts.DEALT]), rate, ci95, **ratios)
