"""A run's measurements, as CSV, for TensorBoard, and as a picture of the learning curves."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from torch.utils.tensorboard import SummaryWriter

from holdem_env.learning.checkpoints import Counters
from holdem_env.support.files import csv_text, write_atomically


class _Sheet:
    """A CSV file that grows by a row at a time. Opening it drops the rows that a checkpoint lost."""

    def __init__(self, path: Path, updates: int) -> None:
        self._path = path
        if path.exists():
            heading, *lines = path.read_text("utf-8", "replace").splitlines(keepends=True) or [""]
            kept = [line for line in lines if line.endswith("\n") and _leads_with_at_most(line, updates)]
            write_atomically(path, "".join([heading, *kept]) if kept else "")

    def add(self, row: Mapping[str, Any]) -> None:
        with self._path.open("a", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerows([row.values()] if file.tell() else [row, row.values()])

    def rows(self) -> list[dict[str, str]]:
        if not self._path.exists():
            return []
        with self._path.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))


def _leads_with_at_most(line: str, limit: int) -> bool:
    first = line.partition(",")[0]
    return first.isdecimal() and int(first) <= limit


class Metrics:
    """Writes a run's measurements. Those after `counters`, which a crash left behind, are dropped."""

    def __init__(self, folder: Path, counters: Counters) -> None:
        self._folder = folder
        self._updates = _Sheet(folder / "metrics.csv", counters.updates)
        self._evaluations = _Sheet(folder / "evaluations.csv", counters.updates)
        self._board = SummaryWriter(
            str(folder / "tensorboard"), purge_step=counters.decisions + 1, flush_secs=10
        )

    def add_update(self, counters: Counters, measured: Mapping[str, float]) -> None:
        self._updates.add(_counted(counters) | {name: f"{value:.6g}" for name, value in measured.items()})
        for name, value in measured.items():
            self._board.add_scalar(f"train/{name}", value, counters.decisions)

    def add_evaluation(self, counters: Counters, opponent: str, bb_per_100: float, ci95: float) -> None:
        self._evaluations.add(
            _counted(counters) | {"opponent": csv_text(opponent), "bb_per_100": bb_per_100, "ci95": ci95}
        )
        self._board.add_scalar(f"bb_per_100/{opponent}", bb_per_100, counters.decisions)

    def evaluated_updates(self) -> set[int]:
        """The updates after which the policy was evaluated."""
        return {int(row["updates"]) for row in self._evaluations.rows()}

    def draw_curves(self) -> None:
        """Writes `curves.png`."""
        figure = Figure(figsize=(12, 3.6), layout="constrained")
        wins, *others = figure.subplots(1, 3, sharex=True)
        evaluations, updates = self._evaluations.rows(), self._updates.rows()
        opponents = list(dict.fromkeys(row["opponent"] for row in evaluations))
        bars = []
        for opponent in opponents:
            rows = [row for row in evaluations if row["opponent"] == opponent]
            curve = _millions(rows), _column(rows, "bb_per_100"), _column(rows, "ci95")
            bars.append(wins.errorbar(*curve, marker="o", markersize=3, capsize=2))
        for text in wins.legend(bars, opponents, frameon=False).get_texts() if bars else ():
            text.set_parse_math(False)
        wins.axhline(0, color="grey", linewidth=0.8)
        wins.set_title("Win rate in bb/100, with 95% intervals")
        for axes, name in zip(others, ("entropy", "critic_loss"), strict=True):
            axes.plot(_millions(updates), _column(updates, name), linewidth=0.8)
            axes.set_title(name.replace("_", " ").capitalize())
        others[-1].set_yscale("log")
        for axes in figure.axes:
            axes.set_xlabel("million decisions")
            axes.spines[["top", "right"]].set_visible(False)
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=110)
        write_atomically(self._folder / "curves.png", picture.getvalue())

    def close(self) -> None:
        self._board.close()


def _counted(counters: Counters) -> dict[str, Any]:
    return dict(updates=counters.updates, decisions=counters.decisions, seconds=round(counters.seconds, 2))


def _column(rows: list[dict[str, str]], name: str) -> list[float]:
    return [float(row[name]) for row in rows]


def _millions(rows: list[dict[str, str]]) -> list[float]:
    return [decisions / 1e6 for decisions in _column(rows, "decisions")]
