"""Discounted CFR (Brown and Sandholm, 2019), with the players taking turns to learn."""

import math
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor

import loky
import numpy as np

from holdem_env.solving.passes.work import LEARN, new_pass
from holdem_env.solving.profile import MEASURING, Profile, Values, values_from
from holdem_env.solving.tree import PublicTree
from holdem_env.support.errors import InputError, real_number, whole_number

FINEST_TARGET = 1e-4  # percent of the pot

_FIRST_CHECK = 10  # iterations
_WEIGHTS_AT_ONCE = 50_000_000  # updated between two chances for Ctrl-C
_RATE = 1.7  # Exploitability falls about as this power of the iterations.
_WORTH_THREADS = 200_000  # weights
_PATIENCE = 2000  # iterations before the solver asks whether it still gains


def _keeps(iteration: int) -> tuple[float, float, float]:
    """The shares of positive regrets, negative regrets and the average that outlast an iteration.

    The paper halves negative regrets. Forgetting them fast at first and slowly later takes about a tenth
    fewer iterations on subgames. Predicting regrets, as in PCFR+, took twice as many.
    """
    gains = iteration**1.4 / (iteration**1.4 + 1)
    return gains, 0.9 * iteration / (iteration + 15), (iteration / (iteration + 1)) ** 4


def learning_passes(iterations: range) -> list[tuple[float, ...]]:
    """The passes of some iterations."""
    return [new_pass(player, LEARN, keeps) for keeps in map(_keeps, iterations) for player in (0, 1)]


def _next_check(done: int, expected: float) -> float:
    """A check costs most of an iteration, so they are rare until the expected end is near."""
    return min(max(done + 0.85 * (expected - done), 1.02 * done + 2), 2 * done or _FIRST_CHECK)


class Solver:
    """Improves both strategies of a tree. The result is the same on any number of threads.

    Args:
        tree: The tree.
        threads: How many may share the boards of the first deal. None is all cores for a large tree.

    Attributes:
        iterations: How many times both players have learned.
        seconds: The time spent on that and on the checks.
        memory: The bytes of all arrays that the kernels use.

    Raises:
        InputError: The tree does not fit in memory.
    """

    def __init__(self, tree: PublicTree, threads: int | None = 1) -> None:
        if threads is None:
            threads = loky.cpu_count() if tree.size > _WORTH_THREADS else 1
        first_deals = int((tree.boards.depths == 1).sum())
        self._threads = min(whole_number("threads", threads, 1), max(first_deals, 1))
        tree.check_fits(8 * tree.size, self._threads)
        self.tree, self.iterations, self.seconds = tree, 0, 0.0
        self._average = tree.new_strategy(np.float32)
        self._work = tree.work(tree.new_strategy(np.float32), self._average, self._threads)
        self.memory = sum(getattr(part, "nbytes", 0) for part in self._work)
        self._best_responses = [math.nan, math.nan]
        tree.run(self._work, [])  # Loading or compiling the kernels is no part of `seconds`.

    @property
    def profile(self) -> Profile:
        """The average strategies, which approach an equilibrium."""
        return Profile(self.tree, self._average)

    @property
    def values(self) -> Values:
        """What the average strategies win, and what best responses to them did at the last check."""
        return values_from(self._measure(MEASURING[:1]) + self._best_responses)

    @property
    def exploitability_pct(self) -> float:
        """As of the last check, in percent of the starting pot."""
        return 100 * max(sum(self._best_responses) / 2, 0) / self.tree.betting.start.pot

    def run(
        self,
        until: float,
        max_iterations: int | None = None,
        report: Callable[[float, float], None] | None = None,
    ) -> None:
        """Iterates until the strategies are good enough. After Ctrl-C, call `check` before reading `values`.

        Args:
            until: The exploitability to reach, in percent of the starting pot.
            max_iterations: Stops at this many in all, even if that is not reached.
            report: Takes the share of the work that seems done, and the latest exploitability in percent.

        Raises:
            InputError: `until` is finer than float32 can resolve on this tree.
        """
        until = checked_target(until, self.tree)
        most = math.inf if max_iterations is None else whole_number("max_iterations", max_iterations, 1)
        at_once = max(_WEIGHTS_AT_ONCE // self.tree.size, 1)
        expected, gained_at, least = math.inf, self.iterations, math.inf
        with ThreadPoolExecutor(self._threads, "holdem-solver") as pool:
            while not self.exploitability_pct <= until and self.iterations < most:
                check_at = int(min(_next_check(self.iterations, expected), most))
                while self.iterations < check_at:
                    self._learn(min(check_at - self.iterations, at_once), pool)
                    if report:
                        report(self.iterations / min(expected, most), self.exploitability_pct)
                self.check(pool)
                expected = self.iterations * max(self.exploitability_pct / until, 1) ** (1 / _RATE)
                if self.exploitability_pct < 0.9 * least:
                    gained_at, least = self.iterations, self.exploitability_pct
                elif self.iterations > max(4 * gained_at, _PATIENCE) and self.exploitability_pct > until:
                    warnings.warn(
                        f"The solver stopped at {self.exploitability_pct:.2g}% of the pot, short of "
                        f"{until:g}%: float32 rounding keeps it from gaining on this tree.",
                        stacklevel=3,
                    )
                    break
        if report:
            report(1, self.exploitability_pct)

    def _learn(self, iterations: int, pool: Executor) -> None:
        tasks = learning_passes(range(self.iterations, self.iterations + iterations))
        start = time.perf_counter()
        try:
            self.tree.run(self._work, tasks, pool)
        finally:  # Ctrl-C is raised only once the kernels have returned.
            self.iterations += iterations
            self.seconds += time.perf_counter() - start

    def check(self, pool: Executor | None = None) -> None:
        """Works out the best responses to the average strategies as they are now."""
        self._best_responses = self._measure(MEASURING[1:], pool)

    def _measure(self, tasks: Sequence[tuple[float, ...]], pool: Executor | None = None) -> list[float]:
        start = time.perf_counter()
        results = self.tree.run(self._work._replace(strategy=self._average), tasks, pool)
        self.seconds += time.perf_counter() - start
        return results


def checked_target(until: float, tree: PublicTree | None = None) -> float:
    """`until`, if float32 can resolve it. Ranges that nearly exclude each other round more."""
    finest = FINEST_TARGET * (
        1 if tree is None else max(0.1 * tree.ranges.sum(axis=1).prod() / tree.deals, 1)
    )
    if real_number("until", until, 0) < finest:
        cause = " on ranges that nearly exclude each other" if finest > FINEST_TARGET else ""
        raise InputError(
            f"The solver works in float32, which cannot reach {until:g}% of the pot{cause}. "
            f"Ask for at least {finest * 1.05 if cause else finest:.2g}."
        )
    return float(until)
