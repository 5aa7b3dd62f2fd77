"""What a run keeps beyond win rates: statistics, charts, winnings over time, and hands to look at."""

import numpy as np

from holdem_env.core.moves import format_move
from holdem_env.core.table import KEPT_MOVES, PREFLOP
from holdem_env.evaluation.arena import Arena, Decisions, Watcher
from holdem_env.evaluation.charts import Spots
from holdem_env.evaluation.intervals import Rate, rounded
from holdem_env.evaluation.results import Example
from holdem_env.evaluation.tracking import EVERYWHERE, Ledger, Statistics, positions_at
from holdem_env.history import to_phh

EXAMPLES = 8  # of each kind
_MOVES_SHOWN = 12  # at each decision of an example
_HANDS_SEARCHED = 50_000  # of each run, for the spots behind the charts
_POINTS = 500  # at most, on a curve


class Details(Watcher):
    """Follows one arena after another, so that a round robin pools each agent's hands."""

    def __init__(self, agents: int) -> None:
        self._ledger = Ledger(agents)
        self._spots: dict[int, Spots] = {}
        self._turns: list[tuple[np.ndarray, ...]] = []
        self._largest: list[tuple[int, Example]] = []
        self._typical: list[Example] = []

    def follow(self, arena: Arena, agents: list[int]) -> None:
        """`agents` numbers the arena's players among all."""
        self._arena, self._agents = arena, np.array(agents)
        for agent, player in zip(agents, arena.players, strict=True):
            self._spots.setdefault(agent, Spots(player))
        self._sums: np.ndarray | None = None  # the block's, by kind, group, player and column
        self._flows: Rate | None = None

    def dealt(self, rows: np.ndarray) -> None:
        self._turns.clear()

    def watch(self, decisions: Decisions) -> None:
        number, player, rows, views, moves, probabilities, _ = decisions
        if number < KEPT_MOVES:
            if moves.shape[1] > _MOVES_SHOWN:
                likeliest = np.argsort(-probabilities, axis=1)[:, :_MOVES_SHOWN]
                moves, probabilities = (np.take_along_axis(a, likeliest, 1) for a in (moves, probabilities))
            self._turns.append((rows, moves, probabilities))
        if player.known and self._arena.groups_played * self._arena.seats < _HANDS_SEARCHED:
            self._spots[self._agents[self._arena.players.index(player)]].keep(views)

    def hand_over(self, rows: np.ndarray, won: np.ndarray, raw: np.ndarray) -> None:
        """Takes each seat's result in big blinds, by the estimator and as it fell."""
        arena, records = self._arena, self._arena.records
        seating, short = arena.seating[rows], records["move_count"][rows] <= KEPT_MOVES
        self._ledger.count(records, rows[short], self._agents[seating[short]], records["moves"])
        for row in rows[~short].tolist():
            self._ledger.count_hand(arena.batch.hand(row), self._agents[arena.seating[row]])
        self._keep_examples(rows[short])

        players, positions = len(arena.players), positions_at(records, rows, arena.seats)
        if self._sums is None:
            self._sums = np.zeros((4, len(arena.seating) // arena.seats, players, EVERYWHERE + 1))
        groups = (rows // arena.seats)[:, None]
        for kind, amounts in enumerate((won, raw, positions >= 0)):
            np.add.at(self._sums[kind], (groups, seating, positions), amounts * (positions >= 0))
        # Each loser's chips go to the winners in proportion to what they won.
        gains, losses = np.maximum(raw, 0), np.maximum(-raw, 0)
        flows = gains[:, :, None] * losses[:, None] / np.maximum(gains.sum(axis=1), 1e-300)[:, None, None]
        cells = groups[..., None], seating[:, :, None], seating[:, None]
        np.add.at(self._sums[3], cells, flows - flows.transpose(0, 2, 1))

    def block_over(self) -> None:
        assert self._sums is not None
        sums, self._sums = self._sums, None
        sums[:3, ..., EVERYWHERE] = sums[:3].sum(axis=-1)
        won, raw, hands, flows = sums
        cells = np.broadcast_to(self._agents[:, None], won.shape), np.arange(EVERYWHERE + 1)
        for scoring, amounts in enumerate((won, raw)):
            self._ledger.add_results(*cells, amounts, hands, scoring)
        players = len(self._agents)
        per_hand = np.repeat(hands[..., EVERYWHERE], players, axis=1)
        rate = Rate.of(100 * flows[..., :players].reshape(len(flows), -1), per_hand)
        self._flows = self._flows + rate if self._flows else rate

    def _keep_examples(self, rows: np.ndarray) -> None:
        records, seats = self._arena.records, self._arena.seats
        if len(self._typical) < EXAMPLES:  # The first that see a flop, each from a deal of its own.
            flops = rows[records["street"][rows] > PREFLOP] if self._typical else rows[:1]
            firsts = flops[np.unique(flops // seats, return_index=True)[1]]
            self._typical += [
                self._example("typical", row) for row in firsts[: EXAMPLES - len(self._typical)]
            ]
        pots = records["pot"][rows]
        for index in np.argsort(-pots, kind="stable")[:EXAMPLES]:
            if len(self._largest) < EXAMPLES or pots[index] > self._largest[-1][0]:
                self._largest.append((int(pots[index]), self._example("largest", rows[index])))
                self._largest = sorted(self._largest, key=lambda pair: -pair[0])[:EXAMPLES]

    def _example(self, kind: str, row: int) -> Example:
        strategies = [
            in_words(moves[index], chances[index])
            for rows, moves, chances in self._turns
            for index in np.flatnonzero(rows == row)
        ]
        names = [self._arena.players[index].name for index in self._arena.seating[row]]
        return Example(kind, to_phh(self._arena.batch.hand(row), players=names), strategies)

    def examples(self) -> list[Example]:
        return [example for _, example in self._largest] + self._typical

    def cross_table(self) -> dict[str, list[list[float]]] | None:
        """What each agent of the latest arena really won from each other."""
        if not self._flows:
            return None
        parts = {"bb_per_100": self._flows.mean, "ci95": self._flows.ci95}
        return {
            name: (part.reshape(len(self._agents), -1).round(6) + 0).tolist() for name, part in parts.items()
        }

    def statistics(self, agent: int, raw: bool = False) -> Statistics:
        """The charts of an agent that can be asked cover every hand. Those of others hold what was seen."""
        (statistics,) = self._ledger.statistics([agent], int(raw))
        return self._spots[agent].fill_in(statistics) if agent in self._spots else statistics


def in_words(moves: np.ndarray, chances: np.ndarray) -> dict[str, float]:
    """The likeliest moves of one decision, as `Agent.strategy` gives them."""
    strategy: dict[str, float] = {}
    for column in np.argsort(-chances)[:_MOVES_SHOWN]:
        if chances[column] > 0:
            move = format_move(int(moves[column]))
            strategy[move] = rounded(strategy.get(move, 0) + chances[column])
    return strategy


class Curve:
    """Winnings so far at evenly spaced groups. The spacing doubles whenever there are too many points."""

    def __init__(self) -> None:
        self._last: np.ndarray | None = None
        self._points: list[np.ndarray] = []
        self._groups, self._spacing = 0, 1

    def add(self, columns: np.ndarray) -> None:
        """Takes a row for each group."""
        totals = columns.cumsum(axis=0) + (0 if self._last is None else self._last)
        numbers = self._groups + 1 + np.arange(len(totals))
        self._groups, self._last = numbers[-1], totals[-1]
        while self._groups > _POINTS * self._spacing:
            self._points, self._spacing = self._points[1::2], 2 * self._spacing
        self._points += map(np.copy, totals[numbers % self._spacing == 0])

    def points(self) -> np.ndarray:
        assert self._last is not None
        last = [self._last] if self._groups % self._spacing else []
        return np.array([0 * self._last, *self._points, *last])
