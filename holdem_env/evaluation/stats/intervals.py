"""Means and 95% intervals from independent groups of hands, in constant memory."""

import dataclasses

import numpy as np

from holdem_env.support.student import t_quantile

MIN_GROUPS = 30  # With fewer, the spread of poker results is itself too uncertain to give an interval.
# Fewer groups often lack a large pot, and so look more precise than they are.
TRUSTED_GROUPS, TRUSTED_MATCH_GROUPS = 1000, 100


@dataclasses.dataclass(frozen=True)
class Rate:
    """Total amount over total count, for each column. Adding two gives the rate of all their groups.

    Matches differ in length, so the interval is that of a ratio. With equal counts it is Student's.
    """

    groups: int
    means: np.ndarray  # (2, columns): of a group's amount, and of its count
    moments: np.ndarray  # (2, 2, columns): sums of products about those means

    @classmethod
    def of(cls, amounts: np.ndarray, counts: np.ndarray) -> "Rate":
        """From arrays of shape (groups, columns)."""
        both = np.array([amounts.T, counts.T], np.float64)
        means = both.sum(axis=2) / len(amounts)
        both -= means[..., None]
        return cls(len(amounts), means, np.einsum("icg,jcg->ijc", both, both))

    def __add__(self, other: "Rate") -> "Rate":
        groups, gap = self.groups + other.groups, other.means - self.means
        between = gap[:, None] * gap[None] * (self.groups * other.groups / groups)
        means = self.means + gap * (other.groups / groups)
        return Rate(groups, means, self.moments + other.moments + between)

    @property
    def mean(self) -> np.ndarray:
        """The rate itself."""
        return self.means[0] / self.means[1]

    @property
    def deviation(self) -> np.ndarray:
        """The standard deviation of one group's rate."""
        mean, moments = self.mean, self.moments
        squares = moments[0, 0] - 2 * mean * moments[0, 1] + mean**2 * moments[1, 1]
        return np.sqrt(np.maximum(squares, 0) / max(self.groups - 1, 1)) / self.means[1]

    @property
    def ci95(self) -> np.ndarray:
        """The half-width of the 95% interval."""
        return t_quantile(max(self.groups - 1, 1)) * self.deviation / np.sqrt(self.groups)


def share_ci95(shares: Rate, worst: np.ndarray | float = 0.0, best: np.ndarray | float = 1.0) -> np.ndarray:
    """The interval of a share of wins, with two more won and lost groups, as Agresti and Coull add them.

    Without those, an agent that had won every match so far would be certain to win the next. For a mean
    prize, `worst` and `best` are the least and the most that each column can win.
    """
    outcomes = np.array([bound * shares.means[1] for bound in (worst, worst, best, best)])
    return (shares + Rate.of(outcomes, np.ones((4, 1)) * shares.means[1])).ci95


def short_run_warnings(
    groups: int, size: int, matches: bool = False, trusted: int | None = None
) -> list[str]:
    """A sentence for the result, if so few groups of `size` hands or matches give no sound interval."""
    trusted = trusted or (TRUSTED_MATCH_GROUPS if matches else TRUSTED_GROUPS)
    unit = "matches" if matches else "hands"
    warning = (
        f"{groups * size:,} {unit} are too few to trust the interval: a short run can miss the rare large "
        f"results, and then looks more precise than it is. Play at least {trusted * size:,}."
    )
    return [warning] if groups < trusted else []


def rounded(figure: float | np.floating) -> float:
    """A figure as it is reported: without the dust of floating point, and never minus zero."""
    return round(float(figure), 6) + 0.0
