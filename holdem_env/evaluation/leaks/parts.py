"""An exploiter's win rate, split into parts that add up to it."""

import dataclasses
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from holdem_env.evaluation.stats.intervals import Rate, rounded

SPLITS = {"by_street": "street", "by_line": "line", "by_board": "board"}


@dataclasses.dataclass(frozen=True)
class Part:
    """A part of an exploiter's win rate.

    Attributes:
        name: The street, the line or the kind of board.
        bb_per_100: What the exploiter wins there, per 100 of all hands.
        ci95: The half-width of its 95% interval, or None if nothing was sampled.
        is_noise: Whether the interval holds 0.
        words: For a line, a sentence on what the agent does there.
        agent: For a line that was solved, the agent's shares of folds, checks or calls, and bets or raises.
        solver: The solver's shares with the same holdings.
        is_rest: Whether this is no place in the game, but what makes the parts add up.
    """

    name: str
    bb_per_100: float
    ci95: float | None = None
    is_noise: bool = False
    words: str = ""
    agent: list[float] | None = None
    solver: list[float] | None = None
    is_rest: bool = False


@dataclasses.dataclass(frozen=True)
class CostlySpot:
    """One decision of the agent on one board, beside the solver's answer.

    Attributes:
        words: A sentence on the difference.
        board: The cards that are face up.
        history: The moves since the solved game began.
        pot: The chips in the middle.
        chance: The chance that the solved game comes here against the exploiter.
        cost_bb: What the agent's choice costs each time that it does, in big blinds.
        moves: The moves that either makes.
        agent: The agent's share of each, over its range.
        solver: The solver's share with the same holdings.
        chart: By starting hand, both players' shares of bets, calls and folds.
    """

    words: str
    board: str
    history: list[str]
    pot: int
    chance: float
    cost_bb: float
    moves: list[str]
    agent: list[float]
    solver: list[float]
    chart: dict[str, list[list[float]]] = dataclasses.field(repr=False)


@dataclasses.dataclass(frozen=True)
class Leaks:
    """Where an exploiter's winnings come from. Each split adds up to its win rate, the largest part first.

    Attributes:
        method: A sentence on what the parts mean.
        by_street: The split by street.
        by_line: The split by line of betting.
        by_board: The split by kind of board.
        spots: The costliest decisions, where a solver was asked.
        notes: What to allow for, such as a split that is only noise.
    """

    method: str
    by_street: list[Part]
    by_line: list[Part]
    by_board: list[Part]
    spots: list[CostlySpot] = dataclasses.field(default_factory=list)
    notes: list[str] = dataclasses.field(default_factory=list)

    def __post_init__(self) -> None:
        for split, noun in SPLITS.items():
            parts = [part for part in getattr(self, split) if not part.is_rest]
            if len(parts) > 1 and all(part.is_noise for part in parts):
                self.notes.append(f"The split by {noun} is only noise: every interval holds 0.")

    def to_dict(self) -> dict[str, Any]:
        """Turns the leaks into plain data.

        Returns:
            What `holdem exploit --json` prints as `leaks`, which is all but the charts.
        """
        fields = dataclasses.asdict(self)
        for spot in fields["spots"]:
            del spot["chart"]
        return fields


class Tally:
    """Sums amounts by name over independent groups. A name that a group lacks has the amount 0 there."""

    def __init__(self, is_sample: bool = True) -> None:
        self._is_sample, self._counts = is_sample, np.zeros(3)  # the sums of 1, count and its square
        self._sums: dict[Any, list[float]] = {}  # of the amount, its square, and its product with the count

    def add(self, amounts: Mapping[Any, float], count: float = 1) -> None:
        """Takes a group of `count` hands."""
        self._counts += 1, count, count**2
        for name, amount in amounts.items():
            sums = self._sums.setdefault(name, [0.0, 0.0, 0.0])
            sums[:] = sums[0] + amount, sums[1] + amount**2, sums[2] + amount * count

    def rate(self, name: Hashable) -> tuple[float, float | None]:
        """The amount for each hand, and the half-width of its interval if there is one."""
        (groups, hands, squares), (total, own, mixed) = self._counts, self._sums.get(name, (0.0, 0.0, 0.0))
        means = np.array([total, hands]) / groups
        moments = np.array([[own, mixed], [mixed, squares]]) - groups * np.outer(means, means)
        rate = Rate(int(groups), means, moments)
        return rounded(float(rate.mean)), rounded(
            float(rate.ci95)
        ) if self._is_sample and groups > 1 else None

    def part(self, key: Hashable, name: str, **fields: Any) -> Part:
        """The rate of `key`, as a part."""
        rate, ci95 = self.rate(key)
        return Part(name, rate, ci95, ci95 is not None and abs(rate) <= ci95, **fields)

    def keys(self, split: str) -> list[Any]:
        """Of the names that are pairs which start with `split`, the second halves, the largest sum first."""
        ranked = sorted(self._sums, key=lambda key: -self._sums[key][0])
        return [key[1] for key in ranked if key[0] == split]

    def parts(self, split: str) -> list[Part]:
        """A part for each of those."""
        return [self.part((split, name), name, is_rest=split == "rest") for name in self.keys(split)]
