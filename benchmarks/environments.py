"""The AEC environment, `Holdem-v0` and MaskablePPO on `HoldemVecEnv`, against PettingZoo's no-limit game."""

import random
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

import holdem_env
from benchmarks import peers
from benchmarks.harness import Row, rates
from holdem_env.wrappers.sb3 import HoldemVecEnv

PEER = "PettingZoo texas_holdem_no_limit_v6"
TABLES = 512
LEARNER = dict(n_steps=8, batch_size=2048, n_epochs=1, seed=0, device="cpu")


class PeerSeat(gymnasium.Env):
    """The first seat of PettingZoo's game against random play. A hand without a turn for it is redealt."""

    def __init__(self, num_players: int) -> None:
        self.env, self.choice = peers.pettingzoo_env(num_players=num_players), random.Random(0).choice
        self.observation_space = self.env.observation_space("player_0")["observation"]
        self.action_space = self.env.action_space("player_0")

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict]:
        while True:
            self.env.reset(seed=seed)
            observation, _, terminated, *_ = self._play_to_own_turn()
            if not terminated:
                return observation, {}
            seed = None

    def step(self, action: int) -> tuple:
        self.env.step(action)
        return self._play_to_own_turn()

    def _play_to_own_turn(self) -> tuple:
        while True:
            seen, reward, terminated, _, _ = self.env.last()
            self.mask = seen["action_mask"]
            if self.env.agent_selection == "player_0":
                return seen["observation"], reward, terminated, False, {}
            self.env.step(None if terminated else self.choice(self.mask.nonzero()[0]))

    def action_masks(self) -> np.ndarray:
        return self.mask


def learning(venv: Any) -> peers.Workload:
    """One rollout and one update. Only real decisions count, so no forced step does."""
    model = MaskablePPO("MlpPolicy", venv, **LEARNER)

    def workload() -> int:
        model.learn(TABLES * model.n_steps, reset_num_timesteps=False)
        choices = model.rollout_buffer.action_masks.sum(axis=-1)
        return int((choices > 1).sum()) if isinstance(venv, HoldemVecEnv) else choices.size

    return workload


def calling(opponents: str) -> peers.Workload:
    envs = gymnasium.make_vec("Holdem-v0", TABLES, opponents=opponents, episode="series")
    envs.reset(seed=0)
    return lambda: len(envs.step(np.ones(TABLES, int))[0])


def measure() -> list[Row]:
    torch.set_num_threads(1)
    rows = []
    for players in (2, 6):
        both = rates(
            peers.aec_play(holdem_env.env(num_players=players)), peers.pettingzoo(players), seconds=0.3
        )
        rows.append(Row(f"AEC environment, {players} players", PEER, "decisions/s", *both, at_least=35))
    for opponent, at_least in (("tight-aggressive", 10), ("heads-up", 4)):
        ours = peers.gymnasium_play(gymnasium.make("Holdem-v0", opponents=opponent))
        both = rates(ours, peers.pettingzoo(2), seconds=0.3)
        rows.append(Row(f"Holdem-v0 against {opponent}", PEER, "steps/s", *both, at_least=at_least))
    both = rates(calling("population"), calling("styled"), seconds=0.3)
    rows.append(Row(f"{TABLES} tables against 50 styles", "against one", "steps/s", *both, at_least=0.6))
    for players in (2, 6):
        ours = HoldemVecEnv(TABLES, opponents="random", num_players=players)
        theirs = DummyVecEnv([lambda players=players: PeerSeat(players)] * TABLES)
        both = rates(learning(ours), learning(theirs), seconds=0.5, rounds=2)
        what = f"MaskablePPO on HoldemVecEnv({TABLES}), {players} players"
        rows.append(Row(what, f"the same on {PEER}", "decisions/s", *both, at_least=8))
    return rows
