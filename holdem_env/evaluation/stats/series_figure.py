"""Draws the win rates by hand number."""

import itertools

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from holdem_env.evaluation.stats.series import ByHandNumber
from holdem_env.support.figures import COLOURS, DASHES, MARKERS, STYLE, add_legend


def draw(rates: ByHandNumber, unit: str, note: str) -> Figure:
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(4.8, 3.2 + 0.1 * len(rates.agents)), layout="constrained")
        axes, middles, lines = figure.subplots(), np.mean(rates.stretches, axis=1), []
        styles = map(itertools.cycle, (COLOURS, MARKERS, DASHES))
        for agent, colour, marker, dashes in zip(rates.agents, *styles, strict=False):
            mean, ci95 = np.array([agent.bb_per_100, agent.ci95])
            axes.fill_between(middles, mean - ci95, mean + ci95, color=colour, alpha=0.18, linewidth=0)
            lines += axes.plot(middles, mean, color=colour, linestyle=dashes, marker=marker, markersize=3.5)
        axes.axhline(0, color="grey", linewidth=0.6)
        axes.set(title="Win rate by hand number", xlabel="hand of the series", ylabel=f"{unit} per 100 hands")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=(1, 2, 5, 10)))
        axes.grid(linewidth=0.4, alpha=0.5)
        axes.spines[["top", "right"]].set_visible(False)
        add_legend(figure, lines, [agent.name for agent in rates.agents], note)
    return figure
