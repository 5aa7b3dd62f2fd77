"""Random legal play in the vector environment against one opponent. It also runs on the released code.

    python benchmarks/opponent_steps.py OPPONENT

That prints the steps of one second's play.
"""

import sys
import time
from collections.abc import Callable

import gymnasium
import numpy as np

TABLES = 1024


def vector_play(opponent: str) -> Callable[[], float]:
    """Counts a step at each table, in Gymnasium's default mode. Choosing the actions takes time too."""
    envs, rng = (
        gymnasium.make_vec("holdem_env:Holdem-v0", TABLES, opponents=opponent),
        np.random.default_rng(0),
    )
    masks = envs.reset(seed=0)[1]["action_mask"]

    def workload() -> int:
        nonlocal masks
        masks = envs.step((rng.random(masks.shape, np.float32) + masks).argmax(axis=1))[-1]["action_mask"]
        return TABLES

    return workload


if __name__ == "__main__":
    play = vector_play(sys.argv[1])
    for _ in range(20):
        play()
    steps, start = 0.0, time.perf_counter()
    while (seconds := time.perf_counter() - start) < 1:
        steps += play()
    print(steps / seconds)
