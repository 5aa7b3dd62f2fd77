"""The solver against the figures of b-inary/postflop-solver, and on two threads against one.

The peer is not on PyPI, so its figures are stated ones: commit 9d1509f on one core of an AMD EPYC (Zen 5),
the least of several runs, for its iterations alone. Ours are the least of several, and include the checks.
"""

from typing import NamedTuple

from benchmarks.harness import Row
from holdem_env import Subgame
from holdem_env.solving import solve

PEER = "postflop-solver, as stated"
RANGES = ["22+,A2s+,KTs+,AJo+", "22+,A2s+,K8s+,Q9s+,J9s+,T9s,98s,87s,76s,65s,ATo+,KJo+,QJo"]


class Case(NamedTuple):
    subgame: Subgame
    peer_seconds: float  # to 0.1% of the pot
    peer_mb: float
    runs: int


CASES = {
    "a river of any two cards": Case(Subgame(board="Ad9d6c6s3h", pot=200, stack=900), 0.116, 1.0, 20),
    "a turn": Case(
        Subgame(board="Td9d6hQc", pot=200, stack=900, ranges=RANGES, bet_sizes=[1]), 1.04, 7.3, 10
    ),
    "a flop": Case(Subgame(board="Kd8d3h", pot=400, stack=800, ranges=RANGES, bet_sizes=[1]), 22.7, 137, 3),
}


def _quickest(case: Case, threads: int) -> dict:
    runs = (solve(case.subgame, until=0.1, threads=threads).to_dict() for _ in range(case.runs))
    return min(runs, key=lambda run: run["seconds"])


def measure() -> list[Row]:
    rows = []
    for name, case in CASES.items():
        one = _quickest(case, 1)
        assert one["exploitability_pct"] <= 0.1
        rows.append(Row(f"solving {name} to 0.1%", PEER, "s", one["seconds"], case.peer_seconds, at_most=1))
        rows.append(Row(f"the arrays for {name}", PEER, "MB", one["memory_mb"], case.peer_mb, at_most=1))
        if case.subgame.street != "river":
            two = _quickest(case, 2)
            assert (two["values"], two["iterations"]) == (one["values"], one["iterations"])
            rates = 1 / two["seconds"], 1 / one["seconds"]
            rows.append(Row(f"solving {name} on two threads", "one thread", "solves/s", *rates, at_least=1.7))
    return rows
