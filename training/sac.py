"""Stable-Baselines3's SAC, off-policy, on continuous actions against an opponent that always calls.

    python training/sac.py --rounds 800 --out sac.zip

Such an opponent cannot be bluffed, so the only way to win is to read the cards and size the bets by them.
"""

import argparse
from pathlib import Path

from stable_baselines3 import SAC

from holdem_env import agents
from holdem_env.evaluation import evaluate
from holdem_env.wrappers.sb3 import HoldemVecEnv

GAME = {"stack": 200}  # 10 big blinds
TABLES = 64
WARM_UP = 200  # rounds of random actions, before the first update


def build(seed: int) -> SAC:
    return SAC(
        "MlpPolicy",
        # There is no mask: an action that is not legal becomes the nearest move that is.
        HoldemVecEnv(TABLES, opponents="always-call", actions="continuous", **GAME),
        buffer_size=100_000,
        learning_starts=WARM_UP * TABLES,
        learning_rate=2e-3,
        gamma=1.0,  # A hand is short, and a chip won late is worth as much as one won early.
        tau=0.02,
        ent_coef=0.2,  # In big blinds, like the reward.
        policy_kwargs={"net_arch": [64, 64]},
        device="cpu",
        seed=seed,
    )


def win_rates(label: str, agent: agents.Agent, seed: int) -> None:
    for baseline in ("always-call",):
        result = evaluate([agent, baseline], hands=20_000, seed=seed, estimator="all-in", **GAME).agents[0]
        print(f"{label}, against {baseline}: {result.bb_per_100:+.0f} ± {result.ci95:.0f} bb/100", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=800, help="each a move at every table, and an update")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="sac.zip", help="the model to write, for SAC.load")
    options = parser.parse_args(arguments)
    if options.rounds < 1 or not 0 <= options.seed < 2**32:
        parser.error("--rounds must be at least 1, and --seed from 0 to 2**32 - 1")
    if options.out.is_dir() or not options.out.parent.is_dir():
        parser.error(f"--out must be a file in a folder that exists, not {str(options.out)!r}")

    model = build(options.seed)
    agent = agents.from_sb3(model)  # It follows the model, and plays its mean action.
    win_rates("before", agent, options.seed)
    model.learn((WARM_UP + options.rounds) * TABLES)
    model.save(options.out)
    win_rates("after", agent, options.seed)


if __name__ == "__main__":
    main()
