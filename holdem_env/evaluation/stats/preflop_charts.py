"""Pre-flop charts of an agent that can be asked: every starting hand, in spots that it really met."""

import contextlib
import dataclasses

import numpy as np

from holdem_env.core.cards import RANKS
from holdem_env.core.moves import CALL, FOLD, RAISE
from holdem_env.core.table import MAX_SEATS, PREFLOP
from holdem_env.encoding.views import Views, copy_views, seen_of
from holdem_env.evaluation.arena.players import Player
from holdem_env.evaluation.budget import OverBudget
from holdem_env.evaluation.stats.hand_counts import CELLS, FACED, POSITIONS
from holdem_env.evaluation.stats.player_stats import Charts, Statistics, chart, positions_at

_SPOTS = 12  # behind each chart; they go through the twelve pairs of suits


class Spots:
    """The first few of one agent's turns for each position and action faced."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self._kept: dict[tuple[int, int], list[Views]] = {}

    def keep(self, views: Views) -> None:
        """Keeps those of the agent's turns in `views` that a chart still has room for."""
        views = views[(views.street == PREFLOP) & ~views.at_showdown]
        tables, rows, seats = seen_of(views)
        kinds = views.history["kind"]
        raises = (kinds == RAISE).sum(axis=1)
        faced = np.where(raises > 0, np.minimum(raises, 2) + 1, (kinds == CALL).any(axis=1))
        places = positions_at(tables, rows, MAX_SEATS)[np.arange(len(rows)), seats] * len(FACED) + faced
        for place in np.unique(places).tolist():
            kept = self._kept.setdefault(divmod(place, len(FACED)), [])
            for index in np.flatnonzero(places == place)[: _SPOTS - len(kept)]:
                kept.append(self._copied(views[index]))

    def _copied(self, view: Views) -> Views:
        """A view that no longer keeps its whole batch in memory."""
        tables, rows, seats = seen_of(view)
        tallies = view._context.tallies
        context = self._player.game.context._replace(tallies=None if tallies is None else tallies[rows])
        return copy_views(tables, rows, seats, context)

    def charts(self) -> Charts:
        """Asks the agent about every hand in the kept spots. An agent that cannot be asked has none.

        A chart is left out if the agent's budget has no room for all its questions.
        """
        if not self._player.known:
            return {}
        charts: Charts = {}
        for (position, faced), spots in sorted(self._kept.items()):
            if self._player.questions.allows(_SPOTS * len(self._hands(0)[0])):
                with contextlib.suppress(
                    OverBudget
                ):  # An exploiter asks twice where it gets no probabilities.
                    cells = self._chart(spots)
                    charts.setdefault(POSITIONS[position], {})[FACED[faced]] = cells
        return charts

    def fill_in(self, statistics: Statistics) -> Statistics:
        """`statistics`, with these charts in place of those that were only observed."""
        asked = self.charts()
        charts = {position: seen | asked.get(position, {}) for position, seen in statistics.preflop.items()}
        counts = {
            position: {faced: cells for faced, cells in seen.items() if faced not in asked.get(position, {})}
            for position, seen in statistics.preflop_counts.items()
        }
        return dataclasses.replace(statistics, preflop=charts, preflop_counts=counts)

    def _chart(self, spots: list[Views]) -> dict[str, dict[str, float]]:
        shares = np.zeros((len(CELLS), 3))
        for number in range(_SPOTS):
            cells, hole = self._hands(number)
            moves, chances = self._player.imagine(spots[number % len(spots)].with_hole(hole))
            choices = np.where(moves > 0, 2, moves != FOLD)  # as in `CHOICES`
            np.add.at(shares, (cells[:, None], choices), chances)
        return chart(shares)

    def _hands(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """The cells of a chart, and hole cards for each, in the suits of one spot."""
        shape = self._player.game.rules.shape
        if shape.hole_cards == 1:
            return np.array([CELLS.index(RANKS[card // 4]) for card in shape.deck]), np.array(shape.deck)[
                :, None
            ]
        rows, columns = np.divmod(np.arange(169), 13)
        suit = number % 4
        other = np.where(rows < columns, suit, (suit + 1 + number // 4) % 4)
        return np.arange(169), np.stack([4 * (12 - rows) + suit, 4 * (12 - columns) + other], axis=1)
