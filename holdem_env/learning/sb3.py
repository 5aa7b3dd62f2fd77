"""Stable-Baselines3's MaskablePPO in one seat, against a pool of its own earlier selves."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from holdem_env.agents.network import Layers, Network
from holdem_env.learning.learner import Learner
from holdem_env.learning.mix import merge_games
from holdem_env.learning.networks import as_agent, check_update_fits, pick_device, to_numpy, weight_norm
from holdem_env.learning.pool import Pool
from holdem_env.learning.settings import SB3Settings, scheduled
from holdem_env.sim.game import Game
from holdem_env.wrappers.rewards import reward_icm
from holdem_env.wrappers.sb3 import HoldemVecEnv

# Returns are tens of big blinds, and would swamp the policy's share of a clipped gradient.
_VALUE_WEIGHT = 0.01


class SB3Learner(Learner):
    """The `Learner` of `--algorithm sb3`. With `start`, the policy begins as that network."""

    def __init__(
        self, game: Mapping[str, Any], settings: SB3Settings, seed: int, start: Network | None = None
    ) -> None:
        self.settings, self.seed = settings, seed
        table = Game(**game)
        widths = [math.prod(table.encoder.space.shape), *settings.hidden, table.actions.count]
        # Its buffer lies on the CPU, in float32, and is copied once to be shuffled.
        check_update_fits(settings, 8 * (widths[0] + widths[-1]), (widths, widths), torch.device("cpu"))
        self.env = _environment(settings.tables, game)
        with _own_random_state(seed % 2**32):
            self.model = MaskablePPO(
                "MlpPolicy",
                self.env,
                n_steps=settings.steps,
                batch_size=min(settings.minibatch, settings.tables * settings.steps),
                n_epochs=settings.epochs,
                gamma=1.0,
                clip_range=settings.clip,
                vf_coef=_VALUE_WEIGHT,
                policy_kwargs={"net_arch": list(settings.hidden), "activation_fn": torch.nn.ReLU},
                device=pick_device(settings.device),
            )
        self.model.set_logger(Logger(None, []))
        policy: Any = self.model.policy
        self._linears = [*policy.mlp_extractor.policy_net[::2], policy.action_net]
        for linear, (weight, bias) in zip(self._linears, start.layers, strict=True) if start else ():
            linear.load_state_dict({"weight": torch.from_numpy(weight), "bias": torch.from_numpy(bias)})
        self.parts = {"policy": policy, "optimizer": policy.optimizer}
        self.pool = Pool(settings.pool_size)

    def update(self, number: int, progress: float) -> dict[str, float]:
        """Plays a rollout and learns from it. Its deals and samples depend on the seed and `number` alone."""
        settings, model = self.settings, self.model
        rng = np.random.default_rng([self.seed, number])
        if number % settings.pool_interval == 0:
            self.pool.offer(self._layers(), rng)
        # Half of the time it meets its present self, which keeps the pool from holding it back.
        opponent = self._layers() if rng.random() < 0.5 else self.pool.draw(rng)
        self.env.set_opponents(as_agent(opponent, [self.env.game]))

        learning_rate = scheduled(settings.learning_rate, progress)
        model.lr_schedule, model.ent_coef = lambda _: learning_rate, scheduled(settings.entropy, progress)
        self.env.seed(int(rng.integers(2**31)))
        decisions = settings.tables * settings.steps
        with _own_random_state(int(rng.integers(2**32))):
            try:
                model.learn(decisions)
            except ValueError:
                if np.isfinite(weight_norm(model.policy)):
                    raise
                raise FloatingPointError from None
        logged = model.logger.name_to_value
        return {
            "decisions": decisions,
            "policy_loss": float(logged["train/policy_gradient_loss"]),
            "critic_loss": float(logged["train/value_loss"]),
            "entropy": -float(logged["train/entropy_loss"]),
            "weight_norm": weight_norm(model.policy),
        }

    def _layers(self) -> Layers:
        return [(to_numpy(linear.weight), to_numpy(linear.bias)) for linear in self._linears]

    def agent(self) -> Network:
        return as_agent(self._layers(), [self.env.game])


def _environment(tables: int, settings: Mapping[str, Any]) -> HoldemVecEnv:
    game = Game(**settings)
    if game.episode == "series":  # Without memory, later hands would only add noise to a hand's return.
        settings = merge_games(settings, {"episode": "hand"})
    if not (payouts := game.keywords.payouts):
        return HoldemVecEnv(tables, **settings)
    # The prizes are made worth all the chips in big blinds, the scale that the other settings are made for.
    scale = game.num_players * np.mean(game.stack_range or game.rules.stacks) / game.rules.unit / sum(payouts)
    return reward_icm(HoldemVecEnv(tables, **{**settings, "payouts": [scale * prize for prize in payouts]}))


@contextlib.contextmanager
def _own_random_state(seed: int) -> Iterator[None]:
    """Stable-Baselines3 draws from the global generators. This seeds them, and puts them back after."""
    numpy_state = np.random.get_state()
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        np.random.seed(seed)
        torch.manual_seed(seed)
        try:
            yield
        finally:
            np.random.set_state(numpy_state)
