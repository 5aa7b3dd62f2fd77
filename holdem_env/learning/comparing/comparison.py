"""`compare`: groups runs into experiments, and writes their figure and table."""

import dataclasses
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from holdem_env.core.variants import VARIANTS
from holdem_env.core.versions import version_columns
from holdem_env.evaluation.results import as_csv, unit_of
from holdem_env.learning.comparing.curves import Curve, last_point, mean_curve, named_versions
from holdem_env.learning.comparing.runs import Run, find_runs
from holdem_env.learning.seeds import experiment_name
from holdem_env.learning.training import check_train_extra
from holdem_env.support.errors import InputError, one_of, quote, unknown
from holdem_env.support.files import csv_text, write_atomically
from holdem_env.support.text import latex_text, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EXPLOITABILITY = "exploitability"


@dataclasses.dataclass(frozen=True)
class Comparison:
    """What `compare` found.

    Attributes:
        curves: One for each experiment, in the order given.
        measure: The column of `metrics.csv`, or the opponent, that was compared.
        heading: That measure in words, with its unit.
        title: The figure's title.
        x: What the figure runs along: "seconds" or "decisions".
        timer: Whether the seconds are "wall" or "cpu" time.
        settings: The game's settings.
        versions: The package's and the game's, as the runs recorded them.
        warnings: Reasons to distrust the figures, such as a run that has not finished.
    """

    curves: list[Curve]
    measure: str
    heading: str
    title: str
    x: str
    timer: str
    settings: dict[str, Any]
    versions: dict[str, str]
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        """Turns the table into plain data.

        Returns:
            What `holdem compare --json` prints. Its "experiments" hold each curve's last point.
        """
        facts = {
            name: getattr(self, name) for name in ("measure", "timer", "settings", "versions", "warnings")
        }
        return {"experiments": [last_point(curve) for curve in self.curves]} | facts

    def to_csv(self) -> str:
        """Writes the table as CSV.

        Returns:
            The text, with a line for each experiment.
        """
        lines = []
        for line in map(last_point, self.curves):
            values, named = line.pop("values"), line.pop("versions")
            line |= {"seeds": len(values), "min": min(values), "max": max(values)}
            lines.append(line | {"measure": self.measure, "timer": self.timer} | version_columns(named))
        return as_csv([lines[0], *(line.values() for line in lines)])

    def to_latex(self) -> str:
        """Writes the table as LaTeX.

        Returns:
            A `tabular` to `\\input`, which needs the package `booktabs`.
        """
        headings, *rows = self.cells()
        lines = [" & ".join(map(latex_text, headings)) + r" \\", r"\midrule"]
        for label, *figures in rows:
            numbers = (f"${figure}$".replace(",", "{,}").replace("±", r"\pm") for figure in figures)
            lines.append(" & ".join([latex_text(label), *numbers]) + r" \\")
        table = [r"\begin{tabular}{lrrrr}", r"\toprule", *lines, r"\bottomrule", r"\end{tabular}"]
        return "\n".join([f"% {plain(self.title)}. {plain(self._note())}", *table, ""])

    def cells(self) -> list[list[str]]:
        """Words the table.

        Returns:
            Its headings, and then a row for each experiment, rounded to what its interval supports.
        """
        rows = [["", "seeds", self._seconds(), "decisions", self.heading]]
        for line in map(last_point, self.curves):
            counts = f"{len(line['seeds']):,}", _rounded(line["seconds"], None), f"{line['decisions']:,}"
            rows.append([line["label"], *counts, _rounded(line["mean"], line["ci95"])])
        return rows

    def figure(self) -> "Figure":
        """Draws the curves.

        Returns:
            A Matplotlib figure, which may be changed and saved.
        """
        from holdem_env.learning.comparing.drawing import draw

        along = f"{self._seconds()} of training" if self.x == "seconds" else self.x
        texts = {"title": self.title, "x": along, "y": self.heading, "note": self._note()}
        log = self.measure == _EXPLOITABILITY and all(curve.values.min() > 0 for curve in self.curves)
        return draw(self.curves, self.x, texts, log)

    def save(self, out: str | os.PathLike) -> list[Path]:
        """Writes `figure.pdf`, `figure.png`, `table.csv` and `table.tex`, in place of any earlier ones.

        Args:
            out: Their folder, which is made if need be.

        Returns:
            The four files.

        Raises:
            OSError: They cannot be written.
        """
        from holdem_env.support.figures import picture

        figure, out = self.figure(), Path(out).expanduser()
        contents: dict[str, bytes | str] = {
            f"figure.{kind}": picture(figure, kind) for kind in ("pdf", "png")
        }
        contents |= {"table.csv": self.to_csv().encode(errors="replace"), "table.tex": self.to_latex()}
        out.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            write_atomically(out / name, content)
        return [out / name for name in contents]

    def _seconds(self) -> str:
        return "CPU seconds" if self.timer == "cpu" else "seconds"

    def _note(self) -> str:
        made = f"holdem-env {self.versions['holdem-env']}, {self.versions['game']}."
        has_interval = any(len(curve.seeds) > 1 for curve in self.curves)
        return f"Mean over seeds, with its 95% interval. {made}" if has_interval else made


def compare(
    runs: str | os.PathLike | Iterable[str | os.PathLike],
    *,
    measure: str | None = None,
    x: str = "seconds",
    labels: Sequence[str] | None = None,
    title: str | None = None,
) -> Comparison:
    """Compares runs of one game. Those whose recipes differ only in the seed are one experiment.

    Args:
        runs: Run folders, or folders that hold them at any depth.
        measure: A column of `metrics.csv`, or an opponent in `evaluations.csv`. The default is
            "exploitability" if all the runs have it, or else the first opponent that all have.
        x: What the figure runs along: "seconds" or "decisions".
        labels: A name for each experiment, in their order. The default is the name of its folder.
        title: The figure's title. The default names the game.

    Returns:
        The mean curve of each experiment, with its interval.

    Raises:
        InputError: A folder holds no run, the runs are of different games or were measured differently, one
            lacks the measure, or an experiment has a seed twice.
    """
    check_train_extra()
    one_of("x axis", x, ("seconds", "decisions"))
    found = find_runs([runs] if isinstance(runs, str | os.PathLike) else runs)
    _check_alike(found, lambda run: run.game, "are of different games", "Give each game its own figure.")
    versioned = [run for run in found if run.versions["game"]]
    _check_alike(versioned, _game_version, "are of different games", "Give each game its own figure.")
    _check_alike(found, _timer, "count their seconds differently", "Compare them separately.")
    measure, is_win_rate = _chosen_measure(found, measure)
    game = found[0].game
    if measure == _EXPLOITABILITY and "street" in game.get("subgame", {}):
        _check_alike(found, _boards, "were measured on different boards", "Use holdem exploit on them.")

    experiments = _experiments(found)
    curves = []
    for label, seeds in zip(_labels(experiments, labels), experiments, strict=True):
        points = [(run.win_rates if is_win_rate else run.columns)[measure] for run in seeds]
        curves.append(mean_curve(label, seeds, points))
    unit = "antes/100" if unit_of(game) == "antes" else "bb/100"
    words = f"exploitability, {unit}" if measure == _EXPLOITABILITY else measure
    heading = f"{unit} against {measure}" if is_win_rate else words
    title, timer = _game_title(game) if title is None else title, _timer(found[0])["timer"]
    warnings = [
        f"Not every run of {quote(curve.label)} has finished, so it is compared at "
        f"{math.floor(100 * curve.share_done[-1])}% of its budget."
        for curve in curves
        if curve.share_done[-1] < 1
    ]
    return Comparison(curves, measure, heading, title, x, timer, game, named_versions(found), warnings)


def _game_version(run: Run) -> dict[str, Any]:
    return {"the version": named_versions([run])["game"]}


def _timer(run: Run) -> dict[str, Any]:
    return {"timer": run.recipe.get("timer", "wall")}


def _boards(run: Run) -> dict[str, Any]:
    return {"eval_boards": run.recipe.get("eval_boards")}


def _check_alike(runs: list[Run], facts: Any, fault: str, remedy: str) -> None:
    for run in runs[1:]:
        first, other = facts(runs[0]), facts(run)
        for key in sorted(first | other, key=lambda key: key not in ("variant", "subgame")):
            if first.get(key) != other.get(key):
                raise InputError(
                    f"{str(runs[0].folder)!r} and {str(run.folder)!r} {fault}: {key} is "
                    f"{quote(first.get(key))} in one and {quote(other.get(key))} in the other. {remedy}"
                )


def _chosen_measure(runs: list[Run], measure: str | None) -> tuple[str, bool]:
    """The measure's name in the runs' files, and whether it is an opponent."""
    columns = [name for name in runs[0].columns if all(name in run.columns for run in runs)]
    opponents = [name for name in runs[0].win_rates if all(name in run.win_rates for run in runs)]
    if measure is None:
        offered = (name for run in runs for name in (*run.columns.keys() & {_EXPLOITABILITY}, *run.win_rates))
        in_all = [_EXPLOITABILITY] if _EXPLOITABILITY in columns else opponents
        measure = next(iter(in_all), None) or next(offered, _EXPLOITABILITY)
    if measure in columns or csv_text(measure) in opponents:
        return (measure, False) if measure in columns else (csv_text(measure), True)
    lacking = [run for run in runs if measure not in run.columns and csv_text(measure) not in run.win_rates]
    if len(lacking) == len(runs) and measure != _EXPLOITABILITY and columns:
        raise unknown("measure", measure, opponents + columns)
    others = f", or give --measure one of: {', '.join(opponents + columns)}" if columns else ""
    folder = (lacking or runs)[0].folder
    raise InputError(f"{str(folder)!r} has not measured {quote(measure)}. Leave it out{others}.")


def _experiments(runs: list[Run]) -> list[list[Run]]:
    experiments: list[list[Run]] = []
    for run in runs:
        seeds = next((seeds for seeds in experiments if seeds[0].experiment == run.experiment), [])
        if twin := next((other for other in seeds if other.recipe["seed"] == run.recipe["seed"]), None):
            raise InputError(
                f"{str(twin.folder)!r} and {str(run.folder)!r} have the same recipe and the same seed, so "
                "they would make the interval too narrow. Leave out one of the two."
            )
        if not seeds:
            experiments.append(seeds)
        seeds.append(run)
    return [sorted(seeds, key=lambda run: run.recipe["seed"]) for seeds in experiments]


def _labels(experiments: list[list[Run]], given: Sequence[str] | None) -> list[str]:
    labels = []
    for seeds in experiments:
        names = {experiment_name(run.folder) for run in seeds}
        labels.append(names.pop() if len(names) == 1 else seeds[0].recipe["algorithm"])
    labels = [
        f"{label} ({seeds[0].folder})" if labels.count(label) > 1 else label
        for label, seeds in zip(labels, experiments, strict=True)
    ]
    if given and (isinstance(given, str) or len(given) != len(labels)):
        raise InputError(
            f"Give one label for each experiment, not {quote(given)}. They are: {', '.join(labels)}."
        )
    return list(map(str, given or labels))


def _game_title(game: dict[str, Any]) -> str:
    title, subgame = VARIANTS[game["variant"]].title, game.get("subgame")
    if subgame:
        return f"{title} on {subgame.get('board') or 'a random ' + subgame['street']}"
    if game["actions"] == "push-fold":
        title += ", push/fold"
    return title + (f", {game['num_players']} players" if game["num_players"] > 2 else "")


def _rounded(mean: float, ci95: float | None) -> str:
    """To two digits of the interval, or without one to three of the mean.

    >>> _rounded(12.3456, 0.512), _rounded(1234.5, 120), _rounded(0.012345, None)
    ('12.35 ± 0.51', '1,234 ± 120', '0.0123')
    """
    size, digits = (ci95, 2) if ci95 else (abs(mean) or 1, 3)
    decimals = min(max(digits - 1 - math.floor(math.log10(size)), 0), 6) if math.isfinite(size) else 0
    return f"{mean:,.{decimals}f}" + ("" if ci95 is None else f" ± {ci95:,.{decimals}f}")
