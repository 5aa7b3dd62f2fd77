"""Lays a betting tree out as the steps that the kernels take on each board.

A pass works out one player's values. Each line has a row with a number for each holding: on the way down
the opponent's chance of reaching it, and on the way up the player's value. On the last street, endings are
settled as soon as 16 are waiting and their rows are used again, so that the work stays in the cache.
"""

from typing import Any

import numpy as np

from holdem_env.core.table import record_type
from holdem_env.solving.betting_tree import DEAL, DECISION, BettingTree, Line
from holdem_env.support.lanes import LANES, padded

(
    ENTER,  # Gives 16 roots of a street the opponent's reach on the parent board.
    SPLIT,  # Divides a reach among the moves of a decision.
    SETTLE,  # Turns the reach of 16 endings into values.
    HAND_DOWN,  # Puts the reach at a deal into a lane of the table that the next boards enter from.
    COLLECT,  # Takes the values that those boards have added up.
    JOIN,  # Turns the values of a decision's moves into its own.
    LEAVE,  # Adds the values of 16 roots to the parent board's sums.
) = range(7)

STEP = record_type(
    [
        ("kind", "i4"),
        ("row", "i4"),  # of the line, or the first of the 16 that hold a table of lanes
        # By the pass's player, the row of the opponent's reach. To settle, each player's next slot instead.
        ("by_player", "i4", (2,)),
        ("slot", "i4"),  # of the decision's moves, of the 16 endings, or of the deal among all
        ("player", "i4"),
        ("moves", "i4"),
        ("first_child", "i4"),  # in `Schedule.child_rows`: of the moves, or of the 16 roots
    ]
)

_RANGE_ROWS = 2  # The first rows hold the players' ranges.

_Reach = tuple[int, int]


class Schedule:
    """The steps of each street, and the tables that they point into.

    Args:
        tree: The lines.
        unit: The chips that count as 1.
        keep: Whether each line keeps a row of its own, so that its values can be read after a pass.

    Attributes:
        spans: (streets, 3): where a street's steps start, where those after the deal start, and the end.
        ending_rows: For each 16 endings, their reach for each player, then their own rows.
        ending_chips: For each 16 endings, their `stake`, then their `sure`.
        row_of: With `keep`, each line's row.
        deals: How many lanes of sums the deals need.
    """

    def __init__(self, tree: BettingTree, unit: float, keep: bool) -> None:
        self._unit, self._keep = unit, keep
        self._steps: list[tuple[Any, ...]] = []
        self._child_rows: list[int] = []
        self._ending_rows: list[Any] = []
        self._ending_chips: list[Any] = []
        self._waiting: list[tuple[Line, int, _Reach]] = []  # endings
        self._finished: list[tuple[tuple[Any, ...], list[int]]] = []  # steps up, with the rows that they free
        self._free: list[int] = []
        self._tables: list[int] = []  # the first row of each 16 deals
        self._deals = 0
        self.row_of: dict[Line, int] = {}
        self.rows, spans, rows = _RANGE_ROWS, [], []
        for street, roots in zip(tree.streets, tree.roots, strict=True):
            self._slots = [0, 0]
            start, self._is_last = len(self._steps), street == tree.streets[-1]
            if street == tree.streets[0]:
                self.root_row = self._take_row()
                self._add(roots[0], self.root_row, (1, 0))
            else:
                self._add_roots(roots)
            self._settle()
            middle = len(self._steps)
            self._rise()
            self._free.clear()
            spans.append((start, middle, len(self._steps)))
            rows.append(self.rows)
        self.first_rows, self.deals = rows[0], LANES * len(self._tables)
        self.spans, self.steps = np.array(spans), np.array(self._steps, STEP)
        self.child_rows = np.array(self._child_rows, np.int32)
        self.ending_rows = np.array(self._ending_rows, np.int32).ravel()
        self.ending_chips = np.array(self._ending_chips, np.float64).ravel()
        del self._steps, self._child_rows, self._ending_rows, self._ending_chips

    def _take_row(self) -> int:
        if self._free:
            return self._free.pop()
        self.rows += 1
        return self.rows - 1

    def _add_roots(self, roots: list[Line]) -> None:
        """A later street's roots come in the order of the deals before them."""
        first_slot, self._deals = self._deals - len(roots), padded(self._deals)
        spare = self._take_row()  # for the lanes that no root fills
        for first in range(0, len(roots), LANES):
            lines, slot = roots[first : first + LANES], first_slot + first
            rows = [self._take_row() for _ in lines]
            fields = (self._tables[slot // LANES], (0, 0), slot, 0, 0, len(self._child_rows))
            self._child_rows += rows + [spare] * (LANES - len(rows))
            self._steps.append((ENTER, *fields))
            for line, row in zip(lines, rows, strict=True):
                self._add(line, row, (row, row))
            self._finished.append(((LEAVE, *fields), rows))

    def _add(self, line: Line, row: int, reach: _Reach) -> None:
        if self._keep:
            self.row_of[line] = row
        if line.kind == DECISION:
            rows = [self._take_row() for _ in line.moves]
            fields = (row, reach, line.slot, line.player, len(rows), len(self._child_rows))
            self._child_rows += rows
            self._slots[line.player] += len(rows)
            self._steps.append((SPLIT, *fields))
            for child, its in zip(line.children, rows, strict=True):
                self._add(child, its, (its, reach[1]) if line.player else (reach[0], its))
            self._finished.append(((JOIN, *fields), rows))
        elif line.kind == DEAL:
            if self._deals % LANES == 0:
                self._tables.append(self.rows)
                self.rows += LANES
            self._steps.append(_step(HAND_DOWN, self._tables[-1], reach, self._deals))
            self._finished.append((_step(COLLECT, row, slot=self._deals), []))
            self._deals += 1
        else:
            if len(self._waiting) == LANES:
                self._settle()
            self._waiting.append((line, row, reach))

    def _settle(self) -> None:
        if self._waiting:
            lines, rows, reaches = zip(*(self._waiting + self._waiting[-1:] * LANES)[:LANES], strict=True)
            self._steps.append(_step(SETTLE, 0, (self._slots[0], self._slots[1]), len(self._ending_rows)))
            self._ending_rows.append([*zip(*reaches, strict=True), rows])
            chips = [[line.stake for line in lines], [line.sure for line in lines]]
            self._ending_chips.append(np.divide(chips, self._unit))
            self._waiting.clear()
        if self._is_last:
            self._rise()

    def _rise(self) -> None:
        for step, rows in self._finished:
            self._steps.append(step)
            self._free += [] if self._keep else rows
        self._finished.clear()


def _step(kind: int, row: int, by_player: _Reach = (0, 0), slot: int = 0) -> tuple[Any, ...]:
    return kind, row, by_player, slot, 0, 0, 0
