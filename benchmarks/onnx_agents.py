"""A multilayer perceptron played from an ONNX file, against the same one in a policy file."""

import functools
import tempfile
from collections.abc import Callable
from pathlib import Path

import gymnasium

from benchmarks.harness import Row, rates
from holdem_env import Agent, agents
from holdem_env.evaluation import evaluate

HANDS, STEPS = 10_000, 500


def _evaluating(agent: Agent) -> Callable[[], float]:
    play = functools.partial(evaluate, [agent, "tight-aggressive"], hands=HANDS, seed=0)
    return lambda: play().hands


def _as_opponent(agent: Agent) -> Callable[[], float]:
    env = gymnasium.make("holdem_env:Holdem-v0", opponents=agent).unwrapped
    env.reset(seed=0)

    def play() -> float:
        for _ in range(STEPS):
            if env.step(1)[2]:
                env.reset()
        return STEPS

    return play


def measure() -> list[Row]:
    network = agents.load("heads-up-v1")
    with tempfile.TemporaryDirectory() as folder:
        network.save(path := Path(folder, "model.onnx"))
        pair = agents.load(path), network
    workloads = ("in an evaluation", "hands/s", _evaluating), ("at one table", "steps/s", _as_opponent)
    return [
        Row(f"heads-up-v1 as ONNX, {where}", "its policy file", unit, *rates(*map(work, pair)), at_least=0.5)
        for where, unit, work in workloads
    ]
