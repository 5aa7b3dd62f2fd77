"""Exact pre-flop match-ups against OMPEval, each on one thread, from text to result."""

import functools
import math
from collections.abc import Callable

from pokerfast.equity import equity as ompeval

from benchmarks.harness import Row, rates
from holdem_env import equity

# The suits decide how much work either side has, so the match-ups cover their patterns.
MATCH_UPS = [["AsAh", "KdKc"], ["AsAh", "KsKh"], ["AsKs", "QhQd"], ["AsKs", "7h6h"], ["AsKd", "7h6c"]]


def _work_out(calculator: Callable[[list[str]], list[float]]) -> float:
    for hands in MATCH_UPS:
        calculator(hands)
    return len(MATCH_UPS)


def measure() -> list[Row]:
    theirs = functools.partial(ompeval, exact=True, threads=1)
    for hands in MATCH_UPS:
        assert math.isclose(equity(hands)[0], theirs(hands)[0])
    ours, peer = rates(lambda: _work_out(equity), lambda: _work_out(theirs))
    return [Row("an exact pre-flop match-up", "OMPEval", "match-ups/s", ours, peer, at_least=1)]
