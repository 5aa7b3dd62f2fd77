"""A language model that takes 0.2 s a call, with 16 calls at once and a journal."""

import asyncio
import tempfile
import time
from pathlib import Path

from benchmarks.harness import Row
from holdem_env.agents import from_text
from holdem_env.evaluation import evaluate

# Two callers see every hand to the river, which makes four decisions in each.
REPLY, OPPONENT, LATENCY = "The price is right, so I call.", "always-call", 0.2


def _plain(prompt: str) -> str:
    time.sleep(LATENCY)
    return REPLY


async def _async(prompt: str) -> str:
    await asyncio.sleep(LATENCY)
    return REPLY


def measure() -> list[Row]:
    evaluate([from_text(lambda _: REPLY), OPPONENT], hands=60, seed=0)
    rows = []
    for kind, ask in ("plain", _plain), ("async", _async):
        with tempfile.TemporaryDirectory() as folder:
            model = from_text(ask, concurrency=16, journal=Path(folder, "calls.jsonl"))
            start = time.perf_counter()
            evaluate([model, OPPONENT], hands=200, seed=0)
            seconds = time.perf_counter() - start
        what = f"200 hands of a language model ({kind}): {model.calls} calls of {LATENCY} s, 16 at once"
        rows.append(Row(what, "the target", "s", seconds, 15, at_most=1))
    return rows
