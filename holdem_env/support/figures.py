"""What all figures share: a size and fonts that suit a paper, and colours. It needs Matplotlib."""

import io
import itertools
import textwrap
from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from holdem_env.support.text import plain

# Okabe and Ito's colours, which colour-blind readers tell apart. The markers and dashes serve grey print.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS, DASHES = "os^Dv", ("-", "--", "-.", ":")
# Labels are not read as formulas, and the fonts are TrueType, since publishers refuse Type 3.
STYLE: Any = {"text.usetex": False, "text.parse_math": False, "pdf.fonttype": 42, "font.size": 9}


def new_figure(curves: int) -> tuple[Figure, Axes]:
    """A figure with room for the legend of so many curves. Call it, and draw, under `STYLE`."""
    figure = Figure(figsize=(4.8, 3.2 + 0.1 * curves), layout="constrained")
    axes = figure.subplots()
    axes.grid(linewidth=0.4, alpha=0.5)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def line_styles() -> Iterator[dict[str, Any]]:
    """The keywords of `Axes.plot` for each curve in turn."""
    for colour, marker, dashes in zip(*map(itertools.cycle, (COLOURS, MARKERS, DASHES)), strict=True):
        yield {"color": colour, "marker": marker, "linestyle": dashes, "markersize": 3.5}


def add_band(axes: Axes, along: np.ndarray, mean: np.ndarray, ci95: np.ndarray, colour: str) -> None:
    """Shades a curve's interval."""
    axes.fill_between(along, mean - ci95, mean + ci95, color=colour, alpha=0.18, linewidth=0)


def add_legend(figure: Figure, lines: list[Line2D], labels: list[str], note: str) -> None:
    """Puts the legend under the axes, with `note` above it."""
    labels = [wrapped(label, 60) for label in labels]
    columns = max(1, min(4, 66 // (8 + max(map(len, labels)))))
    legend = figure.legend(
        lines, ["?"] * len(lines), loc="outside lower center", ncols=columns, frameon=False
    )
    legend.set_title(wrapped(note, 95))
    legend.get_title().set_fontsize(6.5)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)  # Given to `legend`, one that starts with "_" could be left out.


def picture(figure: Figure, kind: str) -> bytes:
    """The bytes of a "pdf" or "png" file. The same figure always gives the same."""
    file = io.BytesIO()
    with matplotlib.rc_context(STYLE):
        figure.savefig(file, format=kind, dpi=200, metadata={"CreationDate": None} if kind == "pdf" else None)
    return file.getvalue()


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(plain(text), width, max_lines=3, placeholder="…")
