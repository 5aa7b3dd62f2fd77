"""The few hands of a run that a report shows: the largest pots, and some typical ones."""

import dataclasses
import heapq
from typing import Any

import numpy as np

from holdem_env.core.moves import format_move
from holdem_env.core.table import FLOP, KEPT_MOVES
from holdem_env.evaluation.arena.duplicate import Arena, PlayedTurns
from holdem_env.evaluation.stats.intervals import rounded
from holdem_env.history import to_phh

EXAMPLES = 8  # of each kind
_MOVES_SHOWN = 12  # at each decision


@dataclasses.dataclass(frozen=True)
class Example:
    """A hand from a run, with the probabilities behind each of its moves. A chosen move has none."""

    kind: str  # "largest" or "typical"
    phh: str
    strategies: list[dict[str, float]]


class ArenaExamples:
    """Follows an arena, and keeps `count` hands of each kind with the probabilities behind their moves."""

    def __init__(self, count: int = EXAMPLES) -> None:
        self._count = count
        self._turns: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []  # rows, moves and probabilities
        self._largest: list[tuple[int, Example]] = []  # with their pots, the largest first
        self._typical: list[Example] = []

    def watch(self, decisions: PlayedTurns) -> None:
        """Notes the likeliest moves of `decisions`."""
        if decisions.numbers.min() >= KEPT_MOVES:
            return
        moves, probabilities = decisions.moves, decisions.probabilities
        if moves.shape[1] > _MOVES_SHOWN:
            likeliest = np.argsort(-probabilities, axis=1)[:, :_MOVES_SHOWN]
            moves = np.take_along_axis(moves, likeliest, 1)
            probabilities = np.take_along_axis(probabilities, likeliest, 1)
        self._turns.append((decisions.rows, moves, probabilities))

    def choose_from(self, arena: Arena, rows: np.ndarray) -> None:
        """Takes the hands that have just ended, of at most `KEPT_MOVES` moves, and forgets their turns."""
        if room := self._count - len(self._typical):
            # The very first hand, so that there always is one, and then hands that see a flop, if any can.
            street = min(FLOP, len(arena.game.rules.shape.streets) - 1)
            candidates = rows[arena.records["street"][rows] >= street] if self._typical else rows[:1]
            _, first_of_each_deal = np.unique(candidates // arena.seats, return_index=True)
            for row in candidates[first_of_each_deal][:room]:
                self._typical.append(self._example("typical", arena, row))
        pots = arena.records["pot"][rows]
        for index in np.argsort(-pots, kind="stable")[: self._count]:
            if len(self._largest) < self._count or pots[index] > self._largest[-1][0]:
                self._largest.append((int(pots[index]), self._example("largest", arena, rows[index])))
                self._largest = sorted(self._largest, key=lambda pair: -pair[0])[: self._count]
        self._turns.clear()

    def _example(self, kind: str, arena: Arena, row: int) -> Example:
        strategies: list[dict[str, float]] = [{} for _ in arena.spot.moves]
        strategies += [
            in_words(moves[index], chances[index])
            for rows, moves, chances in self._turns
            for index in np.flatnonzero(rows == row)
        ]
        return Example(kind, to_phh(arena.simulator.hand(row), players=arena.names_at(row)), strategies)

    def chosen(self) -> list[Example]:
        """The largest pots, from the largest down, and then the typical hands."""
        return [example for _, example in self._largest] + self._typical


def keep_highest(heap: list[Any], entry: Any, most: int) -> None:
    """Adds `entry` to `heap`, and drops the lowest if there are then more than `most`."""
    heapq.heappush(heap, entry)
    if len(heap) > most:
        heapq.heappop(heap)


def in_words(moves: np.ndarray, chances: np.ndarray) -> dict[str, float]:
    """The likeliest moves of one decision, as `Agent.strategy` gives them."""
    strategy: dict[str, float] = {}
    for column in np.argsort(-chances)[:_MOVES_SHOWN]:
        if chances[column] > 0:
            move = format_move(int(moves[column]))
            strategy[move] = rounded(strategy.get(move, 0) + chances[column])
    return strategy
