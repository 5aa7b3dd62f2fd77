"""Draws curves with their intervals, in a size and with fonts that suit a paper."""

from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter

from holdem_env.learning.comparing.curves import Curve
from holdem_env.support.figures import STYLE, add_band, add_legend, line_styles, new_figure, wrapped

_MOST_MARKERS = 40


def draw(curves: list[Curve], x: str, texts: dict[str, str], log: bool) -> Figure:
    """`texts` holds the "title", the labels "x" and "y", and the "note" above the legend."""
    with matplotlib.rc_context(STYLE):
        figure, axes = new_figure(len(curves))
        lines = [
            _draw_curve(axes, curve, x, style) for curve, style in zip(curves, line_styles(), strict=False)
        ]
        axes.set(xlabel=texts["x"], ylabel=wrapped(texts["y"], 40))
        axes.set_title(wrapped(texts["title"], 55))
        axes.set_xlim(0, 1.04 * max(getattr(curve, x)[-1] for curve in curves) or 1)
        if x == "decisions":
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if log:
            _use_log_scale(axes, curves)
        add_legend(figure, lines, [curve.label for curve in curves], texts["note"])
    return figure


def _draw_curve(axes: Axes, curve: Curve, x: str, style: dict[str, Any]) -> Line2D:
    along = getattr(curve, x)
    if curve.ci95 is not None and len(along) == 1:
        axes.errorbar(along, curve.mean, curve.ci95, color=style["color"], capsize=3)
    elif curve.ci95 is not None:
        add_band(axes, along, curve.mean, curve.ci95, style["color"])
    if len(along) > _MOST_MARKERS:
        style = style | {"marker": ""}
    return axes.plot(along, curve.mean, **style)[0]


def _use_log_scale(axes: Axes, curves: list[Curve]) -> None:
    """An interval may reach below zero, so the lowest run sets the bottom."""
    axes.set_yscale("log")
    axes.set_ylim(bottom=min(curve.values.min() for curve in curves) / 1.5)
    low, high = axes.get_ylim()
    steps = (1, 2, 5) if high < 1000 * low else (1,)
    axes.yaxis.set_major_locator(MaxNLocator(6) if high < 6 * low else LogLocator(subs=steps))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
