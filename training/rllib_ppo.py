"""Self-play with RLlib's PPO, on the turn-based PettingZoo environment, without starting Ray.

    python training/rllib_ppo.py --rounds 16 --out agent.safetensors

One module plays every seat. The runner and the learner live in this process, and `train` does what
`Algorithm.train` would. docs/libraries.md says how to install RLlib.
"""

import argparse
from pathlib import Path
from typing import Any, NoReturn

import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.learner import Learner
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.multi_agent_env_runner import MultiAgentEnvRunner
from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv
from torch import nn

import holdem_env
from holdem_env import agents
from holdem_env.evaluation import evaluate

GAME = {"stack": 200}  # 10 big blinds
TABLES, STEPS_PER_ROUND = 16, 512
PLAYER = "player"  # the module that every seat uses


def refuse_to_start_ray(*args: Any, **kwargs: Any) -> NoReturn:
    raise RuntimeError("Something tried to start Ray. To allow that, delete the line that replaces ray.init.")


# Many of Ray's functions start it unasked, and on starting it contacts cloud metadata addresses.
ray.init = refuse_to_start_ray


class Holdem(PettingZooEnv):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(holdem_env.env(**settings))


def perceptron(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, outputs)
    )


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    """RLlib's own example of masking wants the key "observations", and PettingZoo's is "observation"."""

    def setup(self) -> None:
        (inputs,) = self.observation_space["observation"].shape
        self.actor, self.critic = perceptron(inputs, int(self.action_space.n)), perceptron(inputs, 1)

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, torch.Tensor]:
        seen = batch[Columns.OBS]
        # Not minus infinity: the learner also reads a hand's last observation, whose mask is all 0.
        logits = self.actor(seen["observation"]).masked_fill(seen["action_mask"] == 0, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        return self.critic(batch[Columns.OBS]["observation"]).squeeze(-1)


def build(seed: int) -> tuple[MultiAgentEnvRunner, Learner]:
    config = (
        PPOConfig()
        .environment(Holdem, env_config=GAME, disable_env_checking=True)  # Its check ignores the mask.
        .env_runners(num_env_runners=0, num_envs_per_env_runner=TABLES)
        .multi_agent(policies={PLAYER}, policy_mapping_fn=lambda *args, **kwargs: PLAYER)
        .rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
        .training(
            lr=2e-3,
            gamma=1.0,
            entropy_coeff=0.02,
            use_kl_loss=False,
            # By default the critic learns nothing from errors over 3.2 big blinds.
            vf_clip_param=float("inf"),
        )
        .debugging(seed=seed * TABLES)  # Table i gets this seed plus i.
    )
    runner = MultiAgentEnvRunner(config)
    return runner, config.build_learner(spaces=runner.get_spaces())


def train(runner: MultiAgentEnvRunner, learner: Learner, rounds: int) -> None:
    for _ in range(rounds):
        runner.module.set_state(learner.module.get_state())
        # Not `num_episodes`: that seeds the tables again at every call, and so repeats the deals.
        episodes = runner.sample(num_timesteps=STEPS_PER_ROUND)
        learner.update(episodes=episodes, num_epochs=4)
        runner.get_metrics()  # The runner keeps every episode until it is asked for these.


def snapshot(learner: Learner) -> agents.Network:
    linears = learner.module[PLAYER].actor[::2]
    return agents.Network([(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in linears])


def win_rates(label: str, agent: agents.Agent, seed: int) -> None:
    for baseline in ("random", "always-call"):
        result = evaluate([agent, baseline], hands=20_000, seed=seed, estimator="all-in", **GAME).agents[0]
        print(f"{label}, against {baseline}: {result.bb_per_100:+.0f} ± {result.ci95:.0f} bb/100", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=16, help=f"each of {STEPS_PER_ROUND} moves")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="rllib_ppo.safetensors", help="the policy file to write")
    options = parser.parse_args(arguments)
    if options.rounds < 1 or not 0 <= options.seed < 2**32:
        parser.error("--rounds must be at least 1, and --seed from 0 to 2**32 - 1")
    if options.out.is_dir() or not options.out.parent.is_dir():
        parser.error(f"--out must be a file in a folder that exists, not {str(options.out)!r}")

    runner, learner = build(options.seed)
    win_rates("before", snapshot(learner), options.seed)
    train(runner, learner, options.rounds)
    snapshot(learner).save(options.out)
    win_rates("after", agents.load(options.out), options.seed)


if __name__ == "__main__":
    main()
