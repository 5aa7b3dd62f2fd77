"""Work with a trained agent, against the same work in release 0.1.0, which is taken out of git.

Each run is a new process with warm kernels, and its time includes starting up.
"""

import io
import os
import statistics
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import opponent_steps
from benchmarks.harness import Row
from holdem_env.agents.shipped import TRAINED

RELEASE = "1e683df"
ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "build" / f"release-{RELEASE}"
RELEASED_AGENT = "heads-up"  # the name of heads-up-v1 there
COMMANDS = (("eval {} random", 100_000), ("exploit {}", 3000))


def _unpack_release() -> None:
    if not RELEASED.exists():
        command = ["git", "archive", RELEASE, "holdem_env"]
        archive = subprocess.run(command, cwd=ROOT, check=True, capture_output=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(partial := RELEASED.with_suffix(".partial"), filter="data")
        partial.rename(RELEASED)


def _python(folder: Path, *arguments: str) -> str:
    """Runs the package that is in `folder`, with bytecode kept as for an installed one."""
    settings = os.environ | {"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-P", *arguments]
    return subprocess.run(command, env=settings, check=True, capture_output=True, text=True).stdout


def _seconds(folder: Path, command: str, hands: int) -> float:
    start = time.perf_counter()
    _python(folder, "-m", "holdem_env", *command.split(), "--hands", str(hands), "--seed", "0")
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
        return lambda: float(_python(folder, opponent_steps.__file__, opponent))

    ours, theirs = _medians(steps(ROOT, name), steps(RELEASED, RELEASED_AGENT), rounds=rounds)
    what = f"the vector environment, {opponent_steps.TABLES:,} tables against {name}"
    return Row(what, "release 0.1.0, against heads-up-v1", "steps/s", ours, theirs, at_least=1)


def measure() -> list[Row]:
    try:
        _unpack_release()
    except (FileNotFoundError, subprocess.CalledProcessError):
        print(f"Skipped: comparing with the release needs a git clone that has {RELEASE}.", file=sys.stderr)
        return []
    opponents = [_opponent(name) for name in TRAINED if name.startswith("heads-up")]
    return [*opponents, *(_command(*command) for command in COMMANDS)]
