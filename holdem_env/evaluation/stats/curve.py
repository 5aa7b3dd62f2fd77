"""Winnings over time, in constant memory."""

import numpy as np

_POINTS = 500  # at most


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
        """A row for each point, from 0 to the latest totals."""
        assert self._last is not None
        last = [self._last] if self._groups % self._spacing else []
        return np.array([0 * self._last, *self._points, *last])
