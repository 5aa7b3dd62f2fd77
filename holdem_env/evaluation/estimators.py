"""Ways to score a hand. Each has the mean of the chips really won; they differ in the luck left in."""

import numpy as np

from holdem_env.core.allin import expected_payoffs
from holdem_env.core.table import take_tables
from holdem_env.evaluation.arena import Arena, Decisions

ESTIMATORS = ("raw", "all-in")
_RUN_OUTS = 64  # for each all-in; they leave a 64th of its variance


class Raw:
    """The chips won."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena

    def watch(self, decisions: Decisions) -> None:
        pass

    def score(self, rows: np.ndarray) -> np.ndarray:
        """Chips by row and seat, for hands that have just ended."""
        records, seats = self.arena.records, self.arena.seats
        return records["stack"][rows, :seats] - records["starting_stack"][rows, :seats]


class AllIn(Raw):
    """Pays an all-in what it wins on average over the cards to come."""

    def score(self, rows: np.ndarray) -> np.ndarray:
        records = self.arena.records
        tables = records[: len(rows)] if rows[-1] == len(rows) - 1 else take_tables(records, rows)
        chips = np.empty((len(rows), self.arena.seats))
        expected_payoffs(tables, chips, _RUN_OUTS)
        return chips


def make_estimator(name: str, arena: Arena) -> Raw:
    return {"raw": Raw, "all-in": AllIn}[name](arena)
