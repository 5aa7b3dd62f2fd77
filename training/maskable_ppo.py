"""Self-play with Stable-Baselines3's MaskablePPO, against a pool of its own earlier selves.

    python training/maskable_ppo.py --rounds 40 --out agent.safetensors

It uses only the public interface, so copy it and change what you like.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from sb3_contrib import MaskablePPO

from holdem_env import agents
from holdem_env.evaluation import evaluate
from holdem_env.wrappers.sb3 import HoldemVecEnv

TABLES, STEPS = 512, 16
UPDATES_PER_ROUND = 2


def build(seed: int) -> MaskablePPO:
    return MaskablePPO(
        "MlpPolicy",
        HoldemVecEnv(TABLES, opponents="random"),
        n_steps=STEPS,
        batch_size=1024,
        n_epochs=2,
        learning_rate=1e-3,
        gamma=1.0,  # A hand is short, and a chip won late is worth as much as one won early.
        ent_coef=0.03,  # Poker needs mixed strategies.
        vf_coef=0.01,  # Returns are tens of big blinds.
        policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
        device="cpu",
        seed=seed,
    )


def snapshot(model: MaskablePPO) -> agents.Network:
    """A frozen copy of the policy, which runs on NumPy alone. `agents.from_sb3` would follow the live one."""
    linears = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
    return agents.Network([(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in linears])


def train(model: MaskablePPO, rounds: int, seed: int) -> None:
    rng, pool = np.random.default_rng(seed), []
    for _ in range(rounds):
        pool.append(snapshot(model))
        model.get_env().set_opponents(pool[-1] if rng.random() < 0.5 else pool[rng.integers(len(pool))])
        model.learn(UPDATES_PER_ROUND * TABLES * STEPS, reset_num_timesteps=False)


def win_rates(label: str, agent: agents.Agent, seed: int) -> None:
    for baseline in ("random", "always-call", "all-in"):
        result = evaluate([agent, baseline], hands=20_000, seed=seed, estimator="all-in").agents[0]
        print(f"{label}, against {baseline}: {result.bb_per_100:+.0f} ± {result.ci95:.0f} bb/100", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=40, help="each against one opponent from the pool")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--out", type=Path, default="maskable_ppo.safetensors", help="the policy file to write"
    )
    options = parser.parse_args(arguments)
    if options.rounds < 1 or not 0 <= options.seed < 2**32:
        parser.error("--rounds must be at least 1, and --seed from 0 to 2**32 - 1")
    if options.out.is_dir() or not options.out.parent.is_dir():
        parser.error(f"--out must be a file in a folder that exists, not {str(options.out)!r}")

    model = build(options.seed)
    win_rates("before", snapshot(model), options.seed)
    train(model, options.rounds, options.seed)
    snapshot(model).save(options.out)
    win_rates("after", agents.load(options.out), options.seed)


if __name__ == "__main__":
    main()
