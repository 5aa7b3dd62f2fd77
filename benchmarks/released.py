"""Work with a trained agent, against the same work in release 0.1.0.

Each run is a new process with warm kernels, and its time includes starting up.
"""

import statistics
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import opponent_steps
from benchmarks.harness import Row
from benchmarks.versions import RELEASED, RELEASED_AGENT, ROOT, run_python, unpack_release
from holdem_env.agents.shipped import TRAINED

COMMANDS = (("eval {} random", 100_000), ("exploit {}", 3000))


def _seconds(folder: Path, command: str, hands: int) -> float:
    start = time.perf_counter()
    run_python(folder, "-m", "holdem_env", *command.split(), "--hands", str(hands), "--seed", "0")
    return time.perf_counter() - start


def _medians(*measures: Callable[[], float], rounds: int) -> list[float]:
    """They take turns, so that a change in the machine's speed touches all alike."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(its) for its in zip(*results, strict=True)]


def _command(command: str, hands: int, rounds: int = 5) -> Row:
    ours, theirs = (ROOT, command.format("heads-up-v1")), (RELEASED, command.format(RELEASED_AGENT))
    _seconds(*ours, 200), _seconds(*theirs, 200)  # These compile the kernels.
    both = _medians(lambda: _seconds(*ours, hands), lambda: _seconds(*theirs, hands), rounds=rounds)
    return Row(f"`holdem {ours[1]} --hands {hands}`", "release 0.1.0", "s", both[0], both[1], at_most=1 / 3)


def _opponent(name: str, rounds: int = 5) -> Row:
    def steps(folder: Path, opponent: str) -> Callable[[], float]:
        return lambda: float(run_python(folder, opponent_steps.__file__, opponent))

    ours, theirs = _medians(steps(ROOT, name), steps(RELEASED, RELEASED_AGENT), rounds=rounds)
    what = f"the vector environment, {opponent_steps.TABLES:,} tables against {name}"
    return Row(what, "release 0.1.0, against heads-up-v1", "steps/s", ours, theirs, at_least=1)


def measure() -> list[Row]:
    if not unpack_release():
        return []
    opponents = [_opponent(name) for name in TRAINED if name.startswith("heads-up")]
    return [*opponents, *(_command(*command) for command in COMMANDS)]
