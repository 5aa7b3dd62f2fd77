"""Runs each topic in a process of its own, and prints a table in Markdown.

    python -m benchmarks [TOPIC ...]

The exit status is 1 if a target is missed. Run nothing else meanwhile.
"""

import multiprocessing
import os
import platform
import sys
from concurrent.futures import ProcessPoolExecutor

from benchmarks.harness import Row, measure_topic

TOPICS = (
    "tables",
    "environments",
    "ladder",
    "start_up",
    "search",
    "equity",
    "histories",
    "protocols",
    "evaluation",
    "language",
    "networks",
    "onnx_agents",
    "lbr",
    "solver",
    "best_responses",
    "learning",
    "reference_learners",
    "rendering",
    "released",
    "cold_starts",
)


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def _line(row: Row) -> str:
    limits = [
        f"{sign} {limit:.3g}"
        for sign, limit in (("≥", row.at_least), ("≤", row.at_most))
        if limit is not None
    ]
    target = ", ".join(limits) + ("" if row.met else " **missed**")
    cells = row.what, row.against, row.unit, *map(_figure, (row.ours, row.peer, row.ratio)), target
    return f"| {' | '.join(cells)} |"


def main(topics: list[str]) -> int:
    if unknown := set(topics) - set(TOPICS):
        sys.exit(f"Unknown topic {sorted(unknown)[0]!r}. Choose from: {', '.join(TOPICS)}.")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    print(f"{platform.platform()}, {os.cpu_count()} CPUs, Python {platform.python_version()}\n")
    print(
        "| ours | against | unit | ours | theirs | ratio | target |\n|---|---|---|--:|--:|--:|---|",
        flush=True,
    )
    missed = False
    for topic in topics or TOPICS:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            for row in process.submit(measure_topic, topic).result():
                print(_line(row), flush=True)
                missed |= not row.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
