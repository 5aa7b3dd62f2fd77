"""Neural Fictitious Self-Play (Heinrich and Silver, 2016), on many tables at once.

In each hand a seat plays either the average strategy or, now and then, a best response to it. DQN learns that
response from all recent play. The average, which nears an equilibrium, learns to imitate all past responses.
"""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from holdem_env.agents.menus import masked_softmax
from holdem_env.envs.tables import Tables
from holdem_env.envs.transitions import Collector, Transitions
from holdem_env.learning.averaging import AveragingLearner, best_actions, draw_actions, flattened, outputs_of
from holdem_env.learning.buffers import ReplayBuffer
from holdem_env.learning.settings import NFSPSettings, scheduled


class NFSPLearner(AveragingLearner):
    """The `Learner` of `--algorithm nfsp`."""

    def __init__(self, game: Mapping[str, Any], settings: NFSPSettings, seed: int) -> None:
        super().__init__(game, settings, seed)
        self.settings, self.collector = settings, Collector(Tables(settings.tables, **game))
        self.transitions = ReplayBuffer(
            settings.replay_buffer,
            {
                "observation": self.observation_type,
                "action": np.int64,
                "reward": np.float32,
                "next_observation": self.observation_type,
                "next_legal": self.mask_type,
                "goes_on": bool,
            },
        )
        self.allocate(transitions=self.transitions)
        self.q, self.optimizer = self.new_network("q", np.random.default_rng([seed, 0, 2]))
        self.parts["target"] = self.target = copy.deepcopy(self.q).requires_grad_(False)

    def update(self, number: int, progress: float) -> dict[str, float]:
        """Plays some hands and learns from both buffers, as in the paper's Algorithm 1."""
        settings, rng = self.settings, np.random.default_rng([self.seed, number])
        before = self.transitions.offered
        self._play(scheduled(settings.exploration, progress), rng)

        self.target.load_state_dict(self.q.state_dict())
        steps, rate = settings.response_steps, scheduled(settings.learning_rate, progress)
        return {
            "decisions": self.transitions.offered - before,
            "response_loss": self.fit(
                self.optimizer, self._response_loss, self.transitions, steps, rate, rng
            ),
            "average_loss": self.fit_average(progress, rng),
            "replay_buffer": len(self.transitions),
            "strategy_buffer": len(self.strategies),
        }

    def _play(self, exploration: float, rng: np.random.Generator) -> None:
        """Plays the same number of whole hands at each table. Cutting hands off would favour short ones."""
        settings, collector = self.settings, self.collector
        collector.reset(int(rng.integers(2**63)))
        rows, hands = np.arange(settings.tables), np.zeros(settings.tables, int)
        responders = rng.random((settings.tables, self.game.num_players)) < settings.anticipation
        while (counts := hands < settings.hands).any():
            turn = collector.turn
            responding = np.flatnonzero(responders[rows, turn.seat] & counts & ~turn.forced)
            actions = self._act(
                flattened(turn.observation), turn.action_mask != 0, responding, exploration, rng
            )
            self._remember(collector.step(actions), counts, rng)
            ended = collector.turn.hand_over
            hands += ended
            responders[ended] = rng.random(responders[ended].shape) < settings.anticipation

    def _act(
        self,
        observations: np.ndarray,
        legal: np.ndarray,
        responding: np.ndarray,
        exploration: float,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """An action for each table. In the rows that are `responding`, it joins the average's buffer."""
        strategy = masked_softmax(outputs_of(self.average, observations), legal)
        observations, legal = observations[responding], legal[responding]
        best = best_actions(outputs_of(self.q, observations), legal)
        response = np.arange(legal.shape[1]) == best[:, None]
        every = np.ones(len(best))
        self.strategies.add(rng, every, observations, legal, response, every)
        explores = rng.random((len(best), 1)) < exploration
        strategy[responding] = np.where(explores, legal, response)
        return draw_actions(strategy, rng)

    def _remember(self, done: Transitions, counts: np.ndarray, rng: np.random.Generator) -> None:
        """Keeps the transitions of the tables whose hand `counts`."""
        decision = flattened(done.observation), done.action, done.reward / self.unit
        outcome = flattened(done.next_observation), done.next_action_mask, ~done.terminated
        self.transitions.add(rng, counts[done.table], *decision, *outcome)

    def _response_loss(
        self,
        observation: torch.Tensor,
        action: torch.Tensor,
        reward: torch.Tensor,
        next_observation: torch.Tensor,
        next_legal: torch.Tensor,
        goes_on: torch.Tensor,
    ) -> torch.Tensor:
        later = self.target(next_observation).masked_fill(~next_legal, -1e9).amax(1)
        taken = self.q(observation).gather(1, action[:, None])[:, 0]
        return (taken - (reward + goes_on * later)).square().mean()
