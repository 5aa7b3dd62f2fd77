"""Self-play with Tianshou's multi-agent DQN, on the turn-based PettingZoo environment.

    python training/tianshou_dqn.py --rounds 20 --out agent.safetensors

One network plays every seat. docs/libraries.md says how to install Tianshou.
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import torch
from tianshou.algorithm import DQN, MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step
from torch import nn

import holdem_env
from holdem_env import agents
from holdem_env.evaluation import evaluate

GAME = {"stack": 200}  # 10 big blinds
TABLES, HANDS_PER_ROUND, UPDATES_PER_ROUND = 32, 256, 8
# Tianshou keeps all seats' steps in one series, so a shorter return would end on the value of whichever
# seat is due then. This outlasts any heads-up hand: a raise for each big blind, and under 10 other moves.
HORIZON = GAME["stack"] // 20 + 10
TEMPERATURE = 0.01  # big blinds; the saved agent mixes only actions whose values are about this close

# It would warn after each collection that a hand has a return for each seat.
logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)


def make_env() -> PettingZooEnv:
    return PettingZooEnv(holdem_env.env(**GAME))


def linears(module: nn.Module) -> list[nn.Linear]:
    return [layer for layer in module.modules() if isinstance(layer, nn.Linear)]


def build(seed: int) -> tuple[DQN, MultiAgentOffPolicyAlgorithm, Collector]:
    np.random.seed(seed)  # Tianshou explores with the global stream.
    torch.manual_seed(seed)
    env = make_env()
    shape = env.observation_space["observation"].shape
    model = Net(state_shape=shape, action_shape=int(env.action_space.n), hidden_sizes=[64, 64])
    for parameter in linears(model)[-1].parameters():
        nn.init.zeros_(parameter)  # No action starts as the favourite.
    dqn = DQN(
        policy=DiscreteQLearningPolicy(model=model, action_space=env.action_space),
        optim=AdamOptimizerFactory(lr=1e-3),
        gamma=1.0,
        n_step_return_horizon=HORIZON,
    )
    seats = MultiAgentOffPolicyAlgorithm(algorithms=[dqn] * len(env.agents), env=env)
    tables = DummyVectorEnv([make_env] * TABLES)
    tables.seed(seed * TABLES)  # Once: a seed given to every reset would deal the same hand for ever.
    # Its search for NaN reads the whole buffer after each collection.
    collector = Collector(
        seats,
        tables,
        VectorReplayBuffer(50_000, TABLES),
        exploration_noise=True,
        raise_on_nan_in_buffer=False,
    )
    collector.reset()
    return dqn, seats, collector


def train(dqn: DQN, seats: MultiAgentOffPolicyAlgorithm, collector: Collector, rounds: int) -> None:
    with policy_within_training_step(seats.policy), policy_within_training_step(dqn.policy):
        for number in range(rounds):
            # These random moves keep to the mask, and those of `collect(random=True)` do not.
            dqn.policy.set_eps_training(max(1 - 2 * number / rounds, 0.2))
            collector.collect(n_episode=HANDS_PER_ROUND)  # Whole hands, so that each has its reward.
            for _ in range(UPDATES_PER_ROUND):
                seats.update(collector.buffer, sample_size=512)


def snapshot(dqn: DQN) -> agents.Network:
    *hidden, (weight, bias) = [
        (layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in linears(dqn.policy.model)
    ]
    return agents.Network([*hidden, (weight / TEMPERATURE, bias / TEMPERATURE)])


def win_rates(label: str, agent: agents.Agent, seed: int) -> None:
    for baseline in ("random", "always-call"):
        result = evaluate([agent, baseline], hands=20_000, seed=seed, estimator="all-in", **GAME).agents[0]
        print(f"{label}, against {baseline}: {result.bb_per_100:+.0f} ± {result.ci95:.0f} bb/100", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=20, help=f"each of {HANDS_PER_ROUND} hands")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--out", type=Path, default="tianshou_dqn.safetensors", help="the policy file to write"
    )
    options = parser.parse_args(arguments)
    if options.rounds < 1 or not 0 <= options.seed < 2**32:
        parser.error("--rounds must be at least 1, and --seed from 0 to 2**32 - 1")
    if options.out.is_dir() or not options.out.parent.is_dir():
        parser.error(f"--out must be a file in a folder that exists, not {str(options.out)!r}")

    dqn, seats, collector = build(options.seed)
    win_rates("before", snapshot(dqn), options.seed)
    train(dqn, seats, collector, options.rounds)
    snapshot(dqn).save(options.out)
    win_rates("after", agents.load(options.out), options.seed)


if __name__ == "__main__":
    main()
