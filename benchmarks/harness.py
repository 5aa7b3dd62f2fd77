"""What every benchmark shares: a row of results, and a fair way to time two things."""

import importlib
import statistics
import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    """Our figure beside a peer's from the same run. `ours / peer` is held against the limits given."""

    what: str
    against: str
    unit: str
    ours: float
    peer: float
    at_least: float | None = None
    at_most: float | None = None

    @property
    def ratio(self) -> float:
        return self.ours / self.peer

    @property
    def met(self) -> bool:
        return (self.at_least or 0) <= self.ratio <= (self.at_most or float("inf"))


def measure_topic(topic: str) -> list[Row]:
    return importlib.import_module(f"benchmarks.{topic}").measure()


def rates(*workloads: Callable[[], float], seconds: float = 0.4, rounds: int = 5) -> list[float]:
    """Each workload's median rate per second. A workload does a short burst and returns how much it did.

    After a warm-up they take turns, so that a change in the machine's speed touches all alike.
    """
    for workload in workloads:
        workload()
    measured: list[list[float]] = [[] for _ in workloads]
    for _ in range(rounds):
        for workload, results in zip(workloads, measured, strict=True):
            done, start = 0.0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < seconds:
                done += workload()
            results.append(done / elapsed)
    return [statistics.median(results) for results in measured]
