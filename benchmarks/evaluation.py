"""The arena with its default estimator: a million hands against PettingZoo's 20,000, and its memory."""

import time
import tracemalloc

from benchmarks import peers
from benchmarks.harness import Row, rates
from holdem_env.evaluation import evaluate

# The pair that players would pick, and the one with the most all-ins, which take longest to score.
PAIRS = (["tight-aggressive", "loose-passive"], ["random", "random"])


def _peak_megabytes(hands: int) -> float:
    tracemalloc.start()
    evaluate(PAIRS[0], hands=hands, seed=0, details=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure() -> list[Row]:
    play = peers.pettingzoo(2)
    (peer_rate,) = rates(lambda: play() and peers.HANDS)
    rows = []
    for pair in PAIRS:
        evaluate(pair, hands=100, seed=0, details=True)
        start = time.perf_counter()
        evaluate(pair, hands=1_000_000, seed=0)
        seconds = time.perf_counter() - start, 20_000 / peer_rate
        rows.append(
            Row(f"A million hands, {' v '.join(pair)}", "PettingZoo, 20,000", "s", *seconds, at_most=1)
        )
    peaks = _peak_megabytes(200_000), _peak_megabytes(20_000)
    return [*rows, Row("Arena: peak memory over 200,000 hands", "20,000 hands", "MB", *peaks, at_most=1.25)]
