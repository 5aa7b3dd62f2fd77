"""Whole `Hand`s from a batch of records, which keep only their latest moves."""

from collections.abc import Sequence

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.core.rules import Rules
from holdem_env.core.table import KEPT_MOVES, copy_tables, save_ring


class MoveLogs:
    """Keeps the moves that leave each table's ring."""

    def __init__(self, levels: tuple[Rules, ...]) -> None:
        self._levels = levels
        self._earlier: dict[int, tuple[int, bytes]] = {}  # by row: a hand's number and its moves

    @classmethod
    def of(cls, levels: tuple[Rules, ...], hands: Sequence[Hand]) -> "MoveLogs":
        logs = cls(levels)
        for row, hand in enumerate(hands):
            if hand._earlier:
                logs._earlier[row] = hand.record["hand_number"][0], hand._earlier
        return logs

    def take(self, rows: np.ndarray) -> "MoveLogs":
        """The logs of a batch made of `rows`."""
        logs = MoveLogs(self._levels)
        if self._earlier:
            kept = np.flatnonzero(np.isin(rows, list(self._earlier))).tolist()
            logs._earlier = {index: self._earlier[rows[index]] for index in kept}
        return logs

    def put(self, tables: np.ndarray, rows: np.ndarray, logs: "MoveLogs") -> None:
        """Takes over the logs of the hands that have been put on `rows`."""
        self.forget(rows)
        for index, (_, moves) in logs._earlier.items():
            if tables["move_count"][rows[index]] >= KEPT_MOVES:
                self._earlier[int(rows[index])] = tables["hand_number"][rows[index]], moves

    def forget(self, rows: np.ndarray) -> None:
        for row in np.intersect1d(list(self._earlier), rows).tolist() if self._earlier else ():
            del self._earlier[row]

    def save_full_rings(self, tables: np.ndarray, rows: np.ndarray) -> None:
        """Call after a move at each of `rows`, at the least whenever one has filled its ring."""
        for row in rows[tables["move_count"][rows] >= KEPT_MOVES].tolist():
            self._earlier[row] = (
                tables["hand_number"][row],
                save_ring(tables[row], self._moves_before(tables, row)),
            )

    def _moves_before(self, tables: np.ndarray, row: int) -> bytes:
        number, moves = self._earlier.get(row, (-1, b""))
        return moves if number == tables["hand_number"][row] else b""

    def earlier_moves(self, tables: np.ndarray, rows: np.ndarray) -> dict[int, bytes] | None:
        """By their index in `rows`, the saved moves of the hands that have any."""
        if not self._earlier:
            return None
        long = np.flatnonzero(tables["move_count"][rows] >= KEPT_MOVES).tolist()
        return {index: self._moves_before(tables, int(rows[index])) for index in long}

    def hand(self, tables: np.ndarray, row: int) -> Hand:
        """A copy of one table's hand."""
        return Hand.from_record(
            self._levels[tables["level"][row]],
            copy_tables(tables[row : row + 1]),
            self._moves_before(tables, row),
        )
