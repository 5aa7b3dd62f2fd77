"""Lays a betting tree out as the steps that the kernels take on each board.

A pass works out one player's values. Each line has a row with a number for each holding: on the way down
the opponent's chance of reaching it, and on the way up the player's value. On the last street, endings are
settled as soon as 16 are waiting and their rows are used again, so that the work stays in the cache.
"""

from typing import Any

import numpy as np

from holdem_env.core.table import record_type
from holdem_env.solving.betting_tree import DEAL, DECISION, BettingTree, Line
from holdem_env.support.lanes import LANES

(
    ENTER,  # Copies the opponent's reach from the parent board.
    SPLIT,  # Divides it among the moves of a decision.
    SETTLE,  # Turns the reach of 16 endings into values.
    COLLECT,  # Takes the values that the next street's boards have added up.
    EVEN_OUT,  # Gives twins the same value.
    JOIN,  # Turns the values of a decision's moves into its own.
    LEAVE,  # Adds a value to the parent board's sums.
) = range(7)

STEP = record_type(
    [
        ("kind", "i4"),
        ("row", "i4"),
        ("reach", "i4", (2,)),  # by the pass's player: the row of the opponent's reach
        ("slot", "i4"),  # of the decision's moves, of the 16 endings, or of the sums
        ("player", "i4"),
        ("moves", "i4"),
        ("first_child", "i4"),  # in `Schedule.child_rows`
    ]
)

RANGE_ROWS = 2  # The first rows hold the players' ranges.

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
        row_of: With `keep`, each line's row. Without, only that of the root.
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
        self._entries: dict[Line, tuple[int, _Reach]] = {tree.roots[0][0]: (0, (1, 0))}
        self.rows, self.row_of, spans, rows = RANGE_ROWS, {}, [], []
        for street, roots in zip(tree.streets, tree.roots, strict=True):
            start, self._is_last = len(self._steps), street == tree.streets[-1]
            for root in roots:
                self._add_root(root)
            self._settle()
            middle = len(self._steps)
            self._rise()
            self._free.clear()
            spans.append((start, middle, len(self._steps)))
            rows.append(self.rows)
        self.first_rows, self.sums = rows[0], len(self._entries) - 1
        self.spans, self.steps = np.array(spans), np.array(self._steps, STEP)
        self.child_rows = np.array(self._child_rows, np.int32)
        self.ending_rows = np.array(self._ending_rows, np.int32).ravel()
        self.ending_chips = np.array(self._ending_chips, np.float64).ravel()
        del self._steps, self._child_rows, self._ending_rows, self._ending_chips, self._entries

    def _take_row(self) -> int:
        if self._free:
            return self._free.pop()
        self.rows += 1
        return self.rows - 1

    def _add_root(self, root: Line) -> None:
        (slot, reach), row = self._entries[root], self._take_row()
        self._steps.append(_step(ENTER, row, reach))
        self._add(root, row, (row, row))
        if root.parent is None:
            self.row_of[root] = row
        else:
            self._finished.append((_step(LEAVE, row, slot=slot), [row]))

    def _add(self, line: Line, row: int, reach: _Reach) -> None:
        if self._keep:
            self.row_of[line] = row
        if line.kind == DECISION:
            rows = [self._take_row() for _ in line.moves]
            fields = (row, reach, line.slot, line.player, len(rows), len(self._child_rows))
            self._child_rows += rows
            self._steps.append((SPLIT, *fields))
            for child, its in zip(line.children, rows, strict=True):
                self._add(child, its, (its, reach[1]) if line.player else (reach[0], its))
            self._finished.append(((JOIN, *fields), rows))
            return
        if line.kind == DEAL:
            slot = len(self._entries) - 1
            self._entries[line.children[0]] = slot, reach
            self._finished.append((_step(COLLECT, row, slot=slot), []))
        else:
            if len(self._waiting) == LANES:
                self._settle()
            self._waiting.append((line, row, reach))
        if not self._is_last:
            self._finished.append((_step(EVEN_OUT, row), []))

    def _settle(self) -> None:
        if self._waiting:
            lines, rows, reaches = zip(*(self._waiting + self._waiting[-1:] * LANES)[:LANES], strict=True)
            self._steps.append(_step(SETTLE, 0, slot=len(self._ending_rows)))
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


def _step(kind: int, row: int, reach: _Reach = (0, 0), slot: int = 0) -> tuple[Any, ...]:
    return kind, row, reach, slot, 0, 0, 0
