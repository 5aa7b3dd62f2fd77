"""Draws the win rates by hand number."""

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from holdem_env.evaluation.stats.series import ByHandNumber
from holdem_env.support.figures import STYLE, add_band, add_legend, line_styles, new_figure


def draw(rates: ByHandNumber, unit: str, note: str) -> Figure:
    with matplotlib.rc_context(STYLE):
        figure, axes = new_figure(len(rates.agents))
        middles, lines = np.mean(rates.stretches, axis=1), []
        for agent, style in zip(rates.agents, line_styles(), strict=False):
            mean, ci95 = np.array([agent.bb_per_100, agent.ci95])
            add_band(axes, middles, mean, ci95, style["color"])
            lines += axes.plot(middles, mean, **style)
        axes.axhline(0, color="grey", linewidth=0.6)
        axes.set(title="Win rate by hand number", xlabel="hand of the series", ylabel=f"{unit} per 100 hands")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=(1, 2, 5, 10)))
        add_legend(figure, lines, [agent.name for agent in rates.agents], note)
    return figure
