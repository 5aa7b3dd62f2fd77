"""The public tree: every line of betting on every board, between two ranges."""

import functools
import weakref
from collections.abc import Sequence
from concurrent.futures import Executor, wait
from typing import Any

import numpy as np

from holdem_env.core.cards import parse_cards
from holdem_env.core.hand import Hand
from holdem_env.core.table import STREETS
from holdem_env.ranges.holdings import holdings_of
from holdem_env.solving.betting_tree import SMALLER_TREE, BettingTree, Menu
from holdem_env.solving.boards import Boards, opposing
from holdem_env.solving.passes.walk import COUNTERS, run_passes
from holdem_env.solving.passes.work import PASS, Work, scratch_size
from holdem_env.solving.places import BYTES_OF_A_PLACE, Places, starts_of
from holdem_env.solving.schedule import Schedule
from holdem_env.support.errors import InputError
from holdem_env.support.interrupts import is_ctrl_c
from holdem_env.support.lanes import aligned_zeros, padded
from holdem_env.support.memory import check_fits

_BYTES_OF_A_LINE = 600  # in Python's objects and the schedule
_SCHEDULES = weakref.WeakKeyDictionary[BettingTree, dict[bool, Schedule]]()  # Trees may share their lines.


class PublicTree:
    """All that both players see, from a hand on. It holds no strategy.

    Player 0 sits left of the button, and so acts first after the flop. Player 1 has the button.

    Args:
        start: A hand of two players in which somebody is due. Its hidden cards make no difference.
        menu: Gives the moves of whoever is due in a hand. `StreetSizes` is one.
        ranges: Each player's weight for each holding. By default all are equal.
        symmetric: Whether boards that differ only by suits may be taken as one. That is right for solving,
            and for a given strategy only if it is blind to suits.
        by_history: Whether `menu` looks at earlier moves, and not only at the chips and the turn.

    Attributes:
        betting: The lines.
        boards: The boards.
        holdings: (holdings, hole cards). Every array by holding has this order, which in hold'em is that of
            `HOLDINGS`.
        ranges: (2, holdings), without the holdings that the first board rules out, and with a top of 1.
        size: How many numbers a strategy for both players has.

    Raises:
        InputError: The hand has more than two players or is over, or the ranges have no deal in common.
    """

    def __init__(
        self,
        start: Hand,
        menu: Menu,
        ranges: Sequence[np.ndarray] | None = None,
        *,
        symmetric: bool = True,
        by_history: bool = False,
    ) -> None:
        if start.rules.num_players != 2:
            raise InputError(f"The solver is for two players, not {start.rules.num_players}.")
        if start.actor is None or start.at_showdown:
            raise InputError("Nobody has a bet to make in this hand, so there is nothing to solve.")
        shape, street = start.rules.shape, STREETS.index(start.street)
        weights = np.ones((2, len(holdings_of(shape)))) if ranges is None else np.array(ranges, np.float64)
        boards = Boards(shape, parse_cards(start.board), street, weights, symmetric)
        self._join(BettingTree(start, menu, by_history), boards, boards.weights)

    @classmethod
    def from_parts(cls, betting: BettingTree, places: Places, ranges: np.ndarray) -> "PublicTree":
        """A tree of lines and boards that other trees share. `ranges` may lack no holding of `places`."""
        tree, boards = object.__new__(cls), places.listing
        tree._join(betting, boards, np.array([boards.evened(weights, 0) for weights in ranges]))
        tree.places = places
        return tree

    def _join(self, betting: BettingTree, boards: Boards, weights: np.ndarray) -> None:
        self.betting, self.boards, self.shape, self.holdings = betting, boards, boards.shape, boards.holdings
        self.ranges = weights / np.maximum(weights.max(axis=1, keepdims=True), 1e-300)
        self.deals = float(self.ranges[0] @ self.opposing(self.ranges[1]))  # the weight of all pairs
        if not self.deals > 0:
            raise InputError("The two ranges have no deal in common on this board. Widen one of them.")
        self.widths = padded(np.maximum(self.boards.counts, 1))
        self.sizes = np.array(self.betting.move_counts)[self.boards.depths] * self.widths
        self.size = int(self.sizes.sum())
        self.starts = starts_of(self.sizes.T).T.copy()

    @functools.cached_property
    def places(self) -> Places:
        """The order of the holdings on each board. It is worked out at first use."""
        return Places(self.boards)

    def schedule(self, keep: bool) -> Schedule:
        """The steps of a pass. With `keep`, each line's values can be read afterwards."""
        schedules = _SCHEDULES.setdefault(self.betting, {})
        if keep not in schedules:
            schedules[keep] = Schedule(self.betting, self.betting.most_paid, keep)
        return schedules[keep]

    def opposing(self, weights: np.ndarray) -> np.ndarray:
        """For each holding, the weight of the opponent's holdings that share no card with it."""
        return opposing(self.holdings, weights)

    def check_fits(self, strategy_bytes: int, threads: int = 1) -> None:
        """Raises an `InputError` unless the tree's tables fit in memory beside strategies of that size."""
        rows = sum(map(sum, self.betting.move_counts[:-1])) * threads * self.boards.width * 12
        tables = int(self.boards.counts.sum()) * BYTES_OF_A_PLACE + self.betting.size * _BYTES_OF_A_LINE
        what = f"A tree of {self.betting.decisions:,} decisions on {len(self.boards.listed):,} boards"
        check_fits(what, strategy_bytes + rows + tables, SMALLER_TREE)

    def new_strategy(self, dtype: Any) -> np.ndarray:
        """Weights of 0, for an even choice, by player, board, decision, move and the holding's place."""
        return aligned_zeros(self.size, dtype)

    def work(self, strategy: np.ndarray, written: np.ndarray, threads: int = 1, keep: bool = False) -> Work:
        """What the kernels need for passes over a strategy. With `keep`, every line's values are kept."""
        schedule, width = self.schedule(keep), self.boards.width
        thread_rows = (schedule.rows - schedule.first_rows) * width
        rows = aligned_zeros(schedule.first_rows * width + threads * thread_rows, strategy.dtype)
        for player, weights in enumerate(self.ranges):
            holdings = self.places.held_on(0, player)
            rows[player * width :][: len(holdings)] = weights[holdings]
        return Work(
            self.places.boards,
            self.places.places,
            self.places.before,
            self.places.lumps,
            self.places.ties,
            schedule.spans,
            schedule.steps,
            schedule.child_rows,
            schedule.ending_rows,
            schedule.ending_chips.astype(strategy.dtype),
            self.starts,
            strategy,
            written,
            rows,
            aligned_zeros(threads * schedule.deals * width, np.int64).reshape(threads, -1),
            aligned_zeros(threads * scratch_size(width), strategy.dtype),
            schedule.root_row,
            width,
            thread_rows,
        )

    def run(self, work: Work, tasks: Sequence[tuple[Any, ...]], pool: Executor | None = None) -> list[float]:
        """Makes passes, given as `new_pass` makes them, and returns what each one's player wins in a hand.

        `pool` runs all but one of the threads that `work` has room for.
        """
        records, counters = np.array(list(tasks), PASS), np.zeros(COUNTERS, np.int64)
        arguments = work, records, np.flatnonzero(self.boards.depths == 1), counters
        others = [pool.submit(_take_part, *arguments, i) for i in range(1, len(work.sums))] if pool else []
        try:
            _take_part(*arguments, 0)
        finally:
            wait(others)
        for other in others:
            other.result()
        return [self.chips(value) for value in records["value"].tolist()]

    def chips(self, value: float) -> float:
        """The result of a pass, as the chips that its player wins in a hand."""
        return value * self.betting.most_paid / self.deals


def _take_part(work: Work, tasks: np.ndarray, tops: np.ndarray, counters: np.ndarray, thread: int) -> None:
    try:
        run_passes(work, tasks, tops, counters, thread)
    except Exception as error:
        if not is_ctrl_c(error):  # That comes before or after a kernel, and the others can finish.
            counters[:] = 2**62  # Or they would wait for this thread's board for ever.
        raise
