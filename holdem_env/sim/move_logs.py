"""Whole `Hand`s from a batch of records, which keep only their latest moves."""

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.core.rules import Rules
from holdem_env.core.table import KEPT_MOVES, MOVE, copy_tables


class MoveLogs:
    """Keeps the moves that leave each table's ring."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._earlier: dict[int, tuple[int, bytes]] = {}  # by row: a hand's number and its moves

    def forget(self, rows: np.ndarray) -> None:
        for row in np.intersect1d(list(self._earlier), rows).tolist() if self._earlier else ():
            del self._earlier[row]

    def save_full_rings(self, tables: np.ndarray, rows: np.ndarray) -> None:
        """Call after a move at each of `rows`, at the least whenever one has filled its ring."""
        counts = tables["move_count"][rows]
        for row in rows[(counts > 0) & (counts % KEPT_MOVES == 0)].tolist():
            before = self._moves_before(tables, row)[
                : (tables["move_count"][row] - KEPT_MOVES) * MOVE.itemsize
            ]
            self._earlier[row] = tables["hand_number"][row], before + tables["moves"][row].tobytes()

    def _moves_before(self, tables: np.ndarray, row: int) -> bytes:
        number, moves = self._earlier.get(row, (-1, b""))
        return moves if number == tables["hand_number"][row] else b""

    def hand(self, tables: np.ndarray, row: int) -> Hand:
        """A copy of one table's hand."""
        return Hand.from_record(
            self._rules, copy_tables(tables[row : row + 1]), self._moves_before(tables, row)
        )
