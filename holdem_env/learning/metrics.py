"""A run's measurements, as CSV, for TensorBoard, and as a picture of the learning curves."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from torch.utils.tensorboard import SummaryWriter

from holdem_env.core.versions import version_columns, versions
from holdem_env.learning.checkpoints import Counters
from holdem_env.support.files import csv_text, write_atomically

_CURVES = {"exploitability": "Exploitability in bb/100", "entropy": "Entropy", "critic_loss": "Critic loss"}


class _Sheet:
    """A CSV file that grows by a row at a time. Opening it drops the rows that a checkpoint lost."""

    def __init__(self, path: Path, updates: int) -> None:
        self._path = path
        if path.exists():
            heading, *lines = path.read_text("utf-8", "replace").splitlines(keepends=True) or [""]
            kept = [line for line in lines if line.endswith("\n") and _leads_with_at_most(line, updates)]
            write_atomically(path, "".join([heading, *kept]) if kept else "")
        self._columns = list(next(iter(self.rows()), {}))

    def add(self, row: Mapping[str, Any]) -> None:
        """A row leaves the columns that it lacks empty. One with a new column widens the file."""
        if new := [name for name in row if name not in self._columns]:
            rows, self._columns = self.rows(), self._columns + new
            heading = dict(zip(self._columns, self._columns, strict=True))
            write_atomically(self._path, self._text([heading, *rows]))
        with self._path.open("a", encoding="utf-8", newline="") as file:
            file.write(self._text([row]))

    def _text(self, rows: list[Mapping[str, Any]]) -> str:
        text = io.StringIO()
        csv.DictWriter(text, self._columns, extrasaction="ignore", lineterminator="\n").writerows(rows)
        return text.getvalue()

    def rows(self) -> list[dict[str, str]]:
        if not self._path.exists():
            return []
        with self._path.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))


def _leads_with_at_most(line: str, limit: int) -> bool:
    first = line.partition(",")[0]
    return first.isdecimal() and int(first) <= limit


class Metrics:
    """Writes a run's measurements. Those after `counters`, which a crash left behind, are dropped.

    Only rows that hold a result name the versions, so the file of a run without any stays all numbers.
    """

    def __init__(self, folder: Path, counters: Counters, variant: str) -> None:
        self._folder, self._versions = folder, versions(variant)
        self._updates = _Sheet(folder / "metrics.csv", counters.updates)
        self._evaluations = _Sheet(folder / "evaluations.csv", counters.updates)
        self._measured = {int(row["updates"]) for row in self._updates.rows() if row.get("exploitability")}
        self._board = SummaryWriter(
            str(folder / "tensorboard"), purge_step=counters.decisions + 1, flush_secs=10
        )

    def add_update(self, counters: Counters, measured: Mapping[str, float]) -> None:
        row = _counted(counters) | {name: f"{value:.6g}" for name, value in measured.items()}
        if "exploitability" in measured:
            row |= version_columns(self._versions)
            self._measured.add(counters.updates)
        self._updates.add(row)
        for name, value in measured.items():
            self._board.add_scalar(f"train/{name}", value, counters.decisions)

    def add_evaluation(self, counters: Counters, opponent: str, bb_per_100: float, ci95: float) -> None:
        result = {"opponent": csv_text(opponent), "bb_per_100": bb_per_100, "ci95": ci95}
        self._evaluations.add(_counted(counters) | result | version_columns(self._versions))
        self._board.add_scalar(f"bb_per_100/{opponent}", bb_per_100, counters.decisions)

    def evaluated_updates(self) -> set[int]:
        """The updates after which the policy was evaluated."""
        return self._measured | {int(row["updates"]) for row in self._evaluations.rows()}

    def draw_curves(self) -> None:
        """Writes `curves.png`."""
        evaluations, updates = self._evaluations.rows(), self._updates.rows()
        measures = {name: rows for name in _CURVES if (rows := [row for row in updates if row.get(name)])}
        count = len(measures) + bool(evaluations or not measures)
        figure = Figure(figsize=(4 * count, 3.6), layout="constrained")
        panels = list(figure.subplots(1, count, sharex=True, squeeze=False)[0])
        if count > len(measures):
            _draw_win_rates(panels.pop(int("exploitability" in measures)), evaluations)
        for axes, (name, rows) in zip(panels, measures.items(), strict=True):
            if name == "exploitability":
                curve = _millions(rows), _column(rows, name), _column(rows, "exploitability_ci95")
                axes.errorbar(*curve, marker="o", markersize=3, capsize=2)
            else:
                axes.plot(_millions(rows), _column(rows, name), linewidth=0.8)
            axes.set_title(_CURVES[name])
            if name != "entropy" and max(_column(rows, name)) > 0:
                axes.set_yscale("log")
        for axes in figure.axes:
            axes.set_xlabel("million decisions")
            axes.spines[["top", "right"]].set_visible(False)
        figure.supxlabel("holdem-env {holdem-env}, {game}".format_map(self._versions), fontsize=7)
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=110)
        write_atomically(self._folder / "curves.png", picture.getvalue())

    def close(self) -> None:
        self._board.close()


def _draw_win_rates(axes: Axes, evaluations: list[dict[str, str]]) -> None:
    opponents = list(dict.fromkeys(row["opponent"] for row in evaluations))
    bars = []
    for opponent in opponents:
        rows = [row for row in evaluations if row["opponent"] == opponent]
        curve = _millions(rows), _column(rows, "bb_per_100"), _column(rows, "ci95")
        bars.append(axes.errorbar(*curve, marker="o", markersize=3, capsize=2))
    for text in axes.legend(bars, opponents, frameon=False).get_texts() if bars else ():
        text.set_parse_math(False)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set_title("Win rate in bb/100, with 95% intervals")


def _counted(counters: Counters) -> dict[str, Any]:
    return dict(updates=counters.updates, decisions=counters.decisions, seconds=round(counters.seconds, 2))


def _column(rows: list[dict[str, str]], name: str) -> list[float]:
    return [float(row[name]) for row in rows]


def _millions(rows: list[dict[str, str]]) -> list[float]:
    return [decisions / 1e6 for decisions in _column(rows, "decisions")]
