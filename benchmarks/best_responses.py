"""The exact best responses to a network, against their limits of time."""

import functools
import itertools
import time
from collections.abc import Callable

import numpy as np

from benchmarks.harness import Row
from holdem_env import agents
from holdem_env.encoding import get_encoder
from holdem_env.evaluation import endgame_best_response, exact_exploitability


def _within(what: str, limit: float, work: Callable[[], object]) -> Row:
    start = time.process_time()
    work()
    return Row(what, "the limit", "s", time.process_time() - start, limit, at_most=1)


def _untrained(observation: str, variant: str) -> agents.Network:
    """A network of the shipped agents' shape for a limit game. About half of its units are on."""
    rng, widths = np.random.default_rng(0), [get_encoder(observation).space.low.size, 256, 128, 128, 3]
    layers = [
        (rng.normal(size=(outputs, inputs)) / inputs**0.5, np.zeros(outputs))
        for inputs, outputs in itertools.pairwise(widths)
    ]
    return agents.Network(layers, observation=observation, variant=variant)


def measure() -> list[Row]:
    leduc = functools.partial(exact_exploitability, _untrained("compact", "leduc"), variant="leduc")
    flop = functools.partial(exact_exploitability, _untrained("strength", "flop"), variant="flop")
    endgame = functools.partial(endgame_best_response, "heads-up-v1", seed=0)
    leduc(), endgame(spots=5)  # These load the kernels.
    return [
        _within("exact on a network: Leduc", 0.1, leduc),
        _within("exact on a network: flop, blind to suits", 300, flop),
        _within("endgame on heads-up-v1: 800 rivers", 60, lambda: endgame(spots=800)),
        _within("endgame on heads-up-v1: 100 turns", 480, lambda: endgame(spots=100, from_street="turn")),
    ]
