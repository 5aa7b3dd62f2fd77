"""Ways to score a hand. Each has the mean of the chips really won; they differ in the luck left in."""

from collections.abc import Sequence

import numpy as np

from holdem_env.agents.loading import BASELINES
from holdem_env.core.table import take_tables
from holdem_env.evaluation.arena.duplicate import Arena, Watcher
from holdem_env.evaluation.arena.players import Player
from holdem_env.evaluation.luck.aivat import Corrections
from holdem_env.ranges.all_in import expected_payoffs

ESTIMATORS = ("raw", "all-in", "chance", "aivat-light", "aivat")
_RUN_OUTS = 64  # for each all-in; they leave a 64th of its variance
_HANDS_AT_FULL_EFFORT = 20_000


def best_estimator(players: Sequence[Player], hands: int | None, matches: bool) -> tuple[str, float]:
    """What "auto" stands for, and the share of AIVAT's imagined holdings that it uses."""
    # A baseline's hand costs less than imagining one, and an agent with memory may not be asked.
    if matches or all(player.stateful or player.agent.name in BASELINES for player in players):
        return "aivat-light", 0.0
    return "aivat", min(_HANDS_AT_FULL_EFFORT / (hands or 1), 1) ** 0.5


class Scores:
    """Scores the hands of an arena by several estimators. Its `watchers` must hear of every move.

    A budget of extra questions is spread over the run's `hands`, if their number is known.
    """

    def __init__(
        self, arena: Arena, estimators: Sequence[str], effort: float = 1.0, hands: int | None = None
    ) -> None:
        self.arena, self.estimators = arena, estimators
        self._corrections = {
            name: Corrections(
                arena, actions=name != "chance", imagine=effort * (name == "aivat"), hands=hands
            )
            for name in estimators
            if name not in ("raw", "all-in")
        }
        self.watchers: list[Watcher] = [*self._corrections.values()]

    def chips(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """By estimator, an array of shape (rows, seats) for the hands that have just ended."""
        records, seats = self.arena.records, self.arena.seats
        won = records["stack"][rows, :seats] - records["starting_stack"][rows, :seats]
        chips = {name: won + corrections.chips(rows) for name, corrections in self._corrections.items()}
        if "all-in" in self.estimators:
            tables = records[: len(rows)] if rows[-1] == len(rows) - 1 else take_tables(records, rows)
            chips["all-in"] = np.empty(won.shape)
            expected_payoffs(tables, chips["all-in"], _RUN_OUTS, self.arena.chosen_board)
        return {name: chips.get(name, won) for name in self.estimators}
