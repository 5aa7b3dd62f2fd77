"""The mean of an experiment's seeds, with its interval."""

import dataclasses
from typing import Any

import numpy as np

from holdem_env.learning.comparing.runs import Run
from holdem_env.support.errors import InputError
from holdem_env.support.student import ci95_of_mean


@dataclasses.dataclass(frozen=True, eq=False)
class Curve:
    """Runs whose recipes differ only in the seed, at the same shares of their budget.

    Attributes:
        label: The name in the figure and the table.
        algorithm: The learner.
        seeds: The runs' seeds.
        share_done: The share of the budget at each point. The last is 1 if all the runs have finished.
        seconds: The mean training time at each point.
        decisions: The mean count of decisions at each point.
        values: The measure, of the shape (seeds, points).
        versions: The package's and the game's, as the runs recorded them.
    """

    label: str
    algorithm: str
    seeds: list[int]
    share_done: np.ndarray
    seconds: np.ndarray
    decisions: np.ndarray
    values: np.ndarray
    versions: dict[str, str]

    @property
    def mean(self) -> np.ndarray:
        """The mean over the seeds, at each point."""
        return self.values.mean(axis=0)

    @property
    def ci95(self) -> np.ndarray | None:
        """The half-width of Student's 95% interval for that mean, or None with one seed."""
        return np.array([*map(ci95_of_mean, self.values.T)]) if len(self.seeds) > 1 else None


def named_versions(runs: list[Run]) -> dict[str, str]:
    """Each version that any of the runs was trained with."""
    return {
        name: " and ".join(sorted(set().union(*(run.versions[name] for run in runs)))) or "unknown"
        for name in runs[0].versions
    }


def mean_curve(label: str, runs: list[Run], points: list[np.ndarray]) -> Curve:
    """Seeds are measured at slightly different moments, so each is read off its line at common ones."""
    shares = [run.share_done(own) for run, own in zip(runs, points, strict=True)]
    shortest = int(np.argmin([own[-1] for own in shares]))
    first, last = max(own[0] for own in shares), shares[shortest][-1]
    if first > last:
        raise InputError(
            f"{str(runs[shortest].folder)!r} stopped before the other seeds were first measured. "
            "Resume it, or leave it out."
        )
    common = np.unique(np.clip(shares[shortest], first, last))
    seconds, decisions, values = (
        np.array(
            [np.interp(common, share, own[:, column]) for share, own in zip(shares, points, strict=True)]
        )
        for column in range(3)
    )
    seeds, algorithm = [run.recipe["seed"] for run in runs], runs[0].recipe["algorithm"]
    return Curve(
        label, algorithm, seeds, common, seconds.mean(0), decisions.mean(0), values, named_versions(runs)
    )


def last_point(curve: Curve) -> dict[str, Any]:
    """A line of the table, as plain data."""
    return {
        "label": curve.label,
        "algorithm": curve.algorithm,
        "seeds": curve.seeds,
        "seconds": round(float(curve.seconds[-1]), 2),
        "decisions": round(curve.decisions[-1]),
        "share_done": float(curve.share_done[-1]),
        "mean": float(curve.mean[-1]),
        "ci95": None if curve.ci95 is None else float(curve.ci95[-1]),
        "values": curve.values[:, -1].tolist(),
        "versions": curve.versions,
    }
