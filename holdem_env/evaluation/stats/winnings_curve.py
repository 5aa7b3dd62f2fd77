"""Winnings over time, in constant memory."""

from typing import Any

import numpy as np

_POINTS = 500  # at most


class WinningsCurve:
    """Winnings so far at evenly spaced groups. The spacing doubles whenever there are too many points."""

    def __init__(self) -> None:
        self._last = np.zeros(1)
        self._points: list[np.ndarray] = []
        self._groups, self._spacing = 0, 1

    def add(self, columns: np.ndarray) -> None:
        """Takes a row for each group: its hands, each player's estimate, and each one's raw winnings."""
        totals = columns.cumsum(axis=0) + self._last
        numbers = self._groups + 1 + np.arange(len(totals))
        self._groups, self._last = numbers[-1], totals[-1]
        while self._groups > _POINTS * self._spacing:
            self._points, self._spacing = self._points[1::2], 2 * self._spacing
        self._points += map(np.copy, totals[numbers % self._spacing == 0])

    def winnings(self, is_raw: bool = False) -> dict[str, list[Any]]:
        """The points from 0 to the latest totals, as a result holds them. `is_raw` drops the estimate."""
        last = [self._last] if self._groups % self._spacing else []
        hands, *curves = np.array([0 * self._last, *self._points, *last]).round(2).T.tolist()
        estimate, raw = curves[: len(curves) // 2], curves[len(curves) // 2 :]
        return {"hands": [*map(int, hands)], "estimate": raw if is_raw else estimate, "raw": raw}
