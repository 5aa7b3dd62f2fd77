"""Deep CFR (Brown, Lerer, Gross and Sandholm, 2019), with the traversals of an iteration in one batch.

An iteration walks sampled deals by external sampling, keeps the regrets that it meets, and fits a network to
all that it has kept. Regret matching on that network is the next iteration's strategy. What nears an
equilibrium is the average of those strategies. Iteration t has the weight t in both, as in Linear CFR.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from holdem_env.envs.tables import Tables
from holdem_env.learning.averaging import AveragingLearner, best_actions, draw_actions, flattened, outputs_of
from holdem_env.learning.buffers import Reservoir
from holdem_env.learning.settings import DeepCFRSettings, scheduled
from holdem_env.sim.states import States

_WIDEST = 4096  # More states than this are walked in parts, so that no tree outgrows memory.
_FULL_RATE = 100  # iterations


class DeepCFRLearner(AveragingLearner):
    """The `Learner` of `--algorithm deep-cfr`."""

    def __init__(self, game: Mapping[str, Any], settings: DeepCFRSettings, seed: int) -> None:
        super().__init__(game, settings, seed)
        self.settings, self.tables = settings, Tables(settings.traversals, **game)
        self.regrets = Reservoir(
            settings.advantage_buffer,
            {
                "observation": self.observation_type,
                "legal": self.mask_type,
                "regret": self.by_action_type,
                "weight": np.float32,
            },
        )
        self.allocate(regrets=self.regrets)
        self.advantages, self.optimizer = self.new_network("advantages", np.random.default_rng([seed, 0, 2]))

    def update(self, number: int, progress: float) -> dict[str, float]:
        """One iteration, which is the paper's Algorithm 1. The seats share its deals as traversers."""
        settings, rng = self.settings, np.random.default_rng([self.seed, number])
        before = self.regrets.offered + self.strategies.offered
        self.tables.reset(int(rng.integers(2**63)))
        traversers = rng.integers(self.game.num_players, size=settings.traversals)
        self._traverse(self.tables.save(), traversers, number + 1, rng)

        if settings.from_scratch:
            self.advantages, self.optimizer = self.new_network("advantages", rng)
        # Iteration t moves the buffers' means by 2 / t. A rate that stays high adds noise, and kills units.
        slowing = min(_FULL_RATE / (number + 1), 1)
        steps, rate = settings.advantage_steps, scheduled(settings.learning_rate, progress)
        rate *= 1 if settings.from_scratch else slowing
        return {
            "decisions": self.regrets.offered + self.strategies.offered - before,
            "advantage_loss": self.fit(self.optimizer, self._advantage_loss, self.regrets, steps, rate, rng),
            "average_loss": self.fit_average(progress, rng, slowing),
            "advantage_buffer": len(self.regrets),
            "strategy_buffer": len(self.strategies),
        }

    def _traverse(
        self, states: States, traversers: np.ndarray, iteration: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Algorithm 2, for many states at once. Returns the value of each to its traverser."""
        if len(states) > _WIDEST:
            parts = (slice(start, start + _WIDEST) for start in range(0, len(states), _WIDEST))
            return np.concatenate([self._traverse(states[p], traversers[p], iteration, rng) for p in parts])
        rewards = states.rewards[np.arange(len(states)), traversers] / self.unit
        if states.hand_over.all():
            return rewards
        observations, legal = flattened(states.observation), states.action_mask != 0
        playing, strategy = ~states.hand_over, np.zeros(legal.shape)
        strategy[playing] = self._strategy(observations[playing], legal[playing], iteration)

        # The traverser tries every action. Any other seat takes one, drawn from its strategy.
        own, others = playing & (states.seat == traversers), playing & (states.seat != traversers)
        drawn = np.arange(legal.shape[1]) == draw_actions(strategy, rng)[:, None]
        following, parent, action = states.expand(own[:, None] | drawn)
        action_values = np.zeros(legal.shape)
        action_values[parent, action] = self._traverse(following, traversers[parent], iteration, rng)
        values = rewards + (np.where(own[:, None], strategy, drawn) * action_values).sum(axis=1)

        regrets, weights = action_values - values[:, None], np.full(len(states), iteration)
        self.regrets.add(rng, own, observations, legal, regrets, weights)
        self.strategies.add(rng, others, observations, legal, strategy, weights)
        return values

    def _strategy(self, observations: np.ndarray, legal: np.ndarray, iteration: int) -> np.ndarray:
        """Regret matching. Where no advantage is positive, it takes the highest. It starts uniform."""
        advantages = outputs_of(self.advantages, observations) if iteration > 1 else np.ones(legal.shape)
        shares = np.maximum(advantages, 0) * legal
        rows = np.flatnonzero(~shares.any(axis=1))
        shares[rows, best_actions(advantages[rows], legal[rows])] = 1
        return shares / shares.sum(axis=1, keepdims=True)

    def _advantage_loss(
        self, observation: torch.Tensor, legal: torch.Tensor, regret: torch.Tensor, weight: torch.Tensor
    ) -> torch.Tensor:
        return (
            (self.advantages(observation) - regret).square() * (legal * weight[:, None])
        ).sum() / weight.sum()
