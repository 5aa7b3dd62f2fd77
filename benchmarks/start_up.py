"""From a new process to the first step, with a warm cache of compiled kernels."""

import subprocess
import sys

from benchmarks.harness import Row, rates

_STEP = "env.reset(seed=0); env.last(); env.step(1)"
OURS = f"import holdem_env; env = holdem_env.env(); {_STEP}"
THEIRS = f"import pettingzoo.classic.rlcard_envs.texas_holdem_no_limit as game; env = game.env(); {_STEP}"


def _starts(program: str) -> float:
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
    return 1


def measure() -> list[Row]:
    ours, theirs = rates(lambda: _starts(OURS), lambda: _starts(THEIRS), seconds=0.01)
    return [
        Row(
            "first step of the AEC environment",
            "PettingZoo's, plus 1 s",
            "s",
            1 / ours,
            1 / theirs + 1,
            at_most=1,
        )
    ]
