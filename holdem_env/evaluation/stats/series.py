"""Win rates by a hand's number in its series, which show whether an agent adapts."""

import dataclasses
import itertools

import numpy as np

from holdem_env.evaluation.stats.intervals import Rate, rounded

_MOST_STRETCHES = 10  # A single hand number is dealt too rarely for its rate to be read.


@dataclasses.dataclass(frozen=True)
class SeriesRates:
    """One agent's win rates in the course of a series, in bb/100 with the half-widths of 95% intervals.

    Attributes:
        name: The agent's name.
        bb_per_100: Its rate in each stretch of hands.
        ci95: The interval of each.
        early: Its rate in the first quarter of a series.
        early_ci95: The interval of that.
        late: Its rate in the last quarter.
        late_ci95: The interval of that.
        gain: `late` less `early`.
        gain_ci95: The interval of that difference, taken within each series.
    """

    name: str
    bb_per_100: list[float]
    ci95: list[float]
    early: float
    early_ci95: float
    late: float
    late_ci95: float
    gain: float
    gain_ci95: float


@dataclasses.dataclass(frozen=True)
class ByHandNumber:
    """Win rates in the course of a series. Every interval takes whole series as its independent units.

    Attributes:
        stretches: The first and the last hand of each stretch, counted from 1. There are up to ten.
        quarter: The hands that count as early, and as many count as late.
        agents: Each agent's rates, in the order given.
    """

    stretches: list[list[int]]
    quarter: int
    agents: list[SeriesRates]


class Stretches:
    """Splits series of `hands` into columns: each stretch, then the early rate, the late one and the gain."""

    def __init__(self, hands: int) -> None:
        count = min(hands, _MOST_STRETCHES)
        self._edges = [hands * index // count for index in range(count + 1)]
        self._quarter = max(hands // 4, 1)
        self._starts = np.array([*self._edges[:-1], 0, hands - self._quarter])
        self._stops = np.array([*self._edges[1:], self._quarter, hands])
        self.columns = count + 3

    def weights(self, hand_number: int) -> np.ndarray:
        """What a hand adds to each column's mean, for each big blind that is won in it."""
        weights = ((self._starts <= hand_number) & (hand_number < self._stops)) / (self._stops - self._starts)
        return np.append(weights, weights[-1] - weights[-2])

    def by_hand_number(self, rate: Rate, names: list[str]) -> ByHandNumber:
        """From a rate that has the columns of one agent after another."""
        means, widths = (
            [[*map(rounded, own)] for own in part.reshape(len(names), -1)] for part in (rate.mean, rate.ci95)
        )
        agents = [
            SeriesRates(name, rates, ci95, early, early_ci95, late, late_ci95, gain, gain_ci95)
            for name, (*rates, early, late, gain), (*ci95, early_ci95, late_ci95, gain_ci95) in zip(
                names, means, widths, strict=True
            )
        ]
        stretches = [[start + 1, stop] for start, stop in itertools.pairwise(self._edges)]
        return ByHandNumber(stretches, self._quarter, agents)
