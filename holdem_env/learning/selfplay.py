"""Masked PPO on `Tables`, learning from every seat at once.

Plain self-play cycles in poker. What makes this converge is an entropy bonus that is annealed, a KL term
to the average of the policy's recent weights, and handing out that average. What makes it quick is a
critic that sees all hole cards and values every action for every seat.
"""

import copy
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch

from holdem_env.agents.network import Network
from holdem_env.learning.critic_inputs import SEAT_WIDTH, trace_returns
from holdem_env.learning.mix import checked_mix
from holdem_env.learning.networks import (
    Arrays,
    Perceptron,
    as_agent,
    export_state,
    import_state,
    pick_device,
    pick_precision,
    to_numpy,
)
from holdem_env.learning.pool import Pool
from holdem_env.learning.ranks import Ranks
from holdem_env.learning.room import Room
from holdem_env.learning.settings import SelfPlaySettings, scheduled

_MASKED = -1e9  # The logit of an action that is not legal.
_CRITIC_WARM_UP = 10  # Updates in which a trained policy waits for its new critic.
_POOL_SIZE, _POOL_INTERVAL = 16, 10


class Rollout(NamedTuple):
    """A row for each decision. Values are big blinds, and seats are counted from the actor."""

    observations: torch.Tensor
    secrets: torch.Tensor  # what only the critic sees
    legal: torch.Tensor
    own: torch.Tensor  # 1 where the decision was the learner's, and not an opponent's
    actions: torch.Tensor
    probabilities: torch.Tensor  # of the action taken
    action_values: torch.Tensor  # the critic's, for the actor, of every action
    surprises: torch.Tensor  # the actor's return, less the critic's value of the action taken
    weights: torch.Tensor  # what an advantage is multiplied by
    targets: torch.Tensor  # for the critic's outputs at the action taken


class SelfPlayLearner:
    def __init__(
        self,
        game: Mapping[str, Any],
        settings: SelfPlaySettings,
        seed: int,
        start: Network | None = None,
        ranks: Ranks = Ranks(),  # noqa: B008
    ) -> None:
        self.settings, self.seed, self.ranks = settings, seed, ranks
        self.room = Room(
            checked_mix(game, settings.mix), settings.tables, ranks.rank * settings.tables, settings.off_menu
        )
        self.room.allin_ev = settings.allin_ev
        self.device = pick_device(settings.device, ranks.local_rank)
        self.precision = pick_precision(settings.precision, self.device)
        inputs = int(np.prod(self.room.games[0].encoder.space.shape))
        actions, seats = self.room.games[0].actions.count, self.room.max_players

        generator = torch.Generator().manual_seed(seed)
        self.policy = Perceptron([inputs, *settings.hidden, actions], generator).to(self.device)
        critic_widths = [inputs + seats * SEAT_WIDTH, *settings.critic_hidden, actions * seats]
        self.critic = Perceptron(critic_widths, generator).to(self.device)
        self.policy.biases[-1].data = _prior(torch.ones(1, actions, device=self.device))[0].log()
        if start is not None:
            self.policy.load_layers(start.layers)
        self.warm_up = 0 if start is None else _CRITIC_WARM_UP
        self.average = copy.deepcopy(self.policy).requires_grad_(False)
        self.parameters = [*self.policy.parameters(), *self.critic.parameters()]
        self.muon = None
        rest = self.parameters
        if settings.muon:
            hidden = [*list(self.policy.weights)[:-1], *list(self.critic.weights)[:-1]]
            rest = [p for p in self.parameters if all(p is not h for h in hidden)]
            self.muon = torch.optim.Muon(
                hidden, weight_decay=0.01, adjust_lr_fn="match_rms_adamw", momentum=0.9
            )
        self.optimizer = torch.optim.Adam(
            [
                {"params": [p for p in rest if any(p is q for q in self.policy.parameters())]},
                {"params": [p for p in rest if any(p is q for q in self.critic.parameters())]},
            ],
            betas=(0.9, 0.99),
            fused=self.device.type in ("cpu", "cuda"),
        )
        self.pool = Pool(_POOL_SIZE)

    def update(self, number: int, progress: float) -> dict[str, float]:
        """Plays a rollout and learns from it. Its deals and samples depend on the seed and `number` alone."""
        shared_rng = np.random.default_rng([self.seed, number])
        rng = np.random.default_rng([self.seed, number, self.ranks.rank + 1])
        past_self = None
        if self.room.plays_past:
            if number % _POOL_INTERVAL == 0:
                self.pool.offer(self.average.layers(), shared_rng)
            past_self = as_agent(self.pool.draw(shared_rng), self.room.games)
        self.room.reset(int(shared_rng.integers(2**63)), past_self)
        rollout, metrics = self._collect(rng)

        settings, size = self.settings, len(rollout.actions)
        self.optimizer.param_groups[0]["lr"] = scheduled(settings.learning_rate, progress)
        self.optimizer.param_groups[1]["lr"] = scheduled(settings.critic_learning_rate, progress)
        if self.muon:
            self.muon.param_groups[0]["lr"] = settings.muon * scheduled(settings.learning_rate, progress)
        entropy_weight = scheduled(settings.entropy, progress)
        losses = []
        for _ in range(settings.epochs):
            order = self._tensor(rng.permutation(size))
            for rows in order.tensor_split(max(round(size / settings.minibatch), 1)):
                batch = Rollout(*(part.index_select(0, rows) for part in rollout))
                losses.append(self._learn(batch, entropy_weight, number >= self.warm_up))

        rate = 1 / (1 + settings.averaging * number)
        for average, latest in zip(self.average.parameters(), self.policy.parameters(), strict=True):
            average.lerp_(latest.detach(), rate)
        names = ("policy_loss", "critic_loss", "entropy", "kl_to_average")
        return metrics | dict(zip(names, torch.stack(losses).mean(0).tolist(), strict=True))

    @torch.no_grad()
    def _collect(self, rng: np.random.Generator) -> tuple[Rollout, dict[str, float]]:
        steps = []
        for _ in range(self.settings.steps + 1):
            sight = self.room.look()
            observations, legal = (
                self._tensor(sight.observations, self.precision),
                self._tensor(sight.moves != 0),
            )
            if not self.settings.oracle:
                sight.secrets[:] = 0
                sight.guesses[:] = 0
            secrets, seats = self._tensor(sight.secrets, self.precision), self._tensor(sight.seats.copy())
            probabilities = to_numpy(self._log_policy(self.policy, observations, legal).exp()).astype(
                np.float64, order="C"
            )
            if np.isnan(probabilities.sum()):
                raise FloatingPointError
            outcome = self.room.play(sight, probabilities, rng)
            others = (
                sight.own,
                sight.guesses,
                sight.pots.astype(np.float32),
                probabilities.astype(np.float32),
                *outcome,
            )
            outputs = self._critic_outputs(observations, secrets)
            steps.append((observations, secrets, legal, seats, outputs, *map(self._tensor, others)))
        (
            observations,
            secrets,
            legal,
            seats,
            outputs,
            own,
            guesses,
            pots,
            probabilities,
            actions,
            rewards,
            over,
        ) = (torch.stack(part) for part in zip(*steps, strict=True))

        # The critic's outputs correct a guess, in units that grow with the pot.
        guesses = guesses[:, :, (torch.arange(pots.shape[-1], device=self.device) > 0).long()]
        units = 2 + pots[..., None] / 4
        values = guesses + units * outputs  # (steps, tables, actions, seats)
        expected, taken = (probabilities[..., None] * values).sum(2), _at(values, actions)
        traced = np.zeros(taken.shape, np.float32)
        arrays = map(to_numpy, (rewards, over, expected, taken))
        trace_returns(to_numpy(seats), self.room.players, *arrays, self.settings.trace, traced)
        returns = self._tensor(traced)

        rollout = Rollout(
            observations,
            secrets,
            legal,
            own.float(),
            actions,
            probabilities=_at(probabilities[..., None], actions)[..., 0],
            action_values=values[..., 0] - expected[..., :1],
            surprises=(returns - taken)[..., 0],
            weights=pots[..., 1] ** -self.settings.pot_power,
            targets=(returns - _at(guesses, actions)) / _at(units, actions),
        )
        decisions, hands, won = self.ranks.total(
            *(part[:-1].sum().item() for part in (own, over, rewards[..., 0]))
        )
        metrics = {"decisions": decisions, "hands": hands, "seat_0_bb_per_100": 100 * won / max(hands, 1)}
        return Rollout(*(part[:-1].flatten(0, 1) for part in rollout)), metrics

    def _learn(self, batch: Rollout, entropy_weight: float, train_policy: bool) -> torch.Tensor:
        settings = self.settings
        outputs = self._critic_outputs(batch.observations, batch.secrets)
        critic_loss = (_at(outputs, batch.actions) - batch.targets).square().sum(1).mean()

        if self.room.has_opponents:
            rows = batch.own.nonzero()[:, 0]
            batch = Rollout(*(part.index_select(0, rows) for part in batch))
        log_policy = self._log_policy(self.policy, batch.observations, batch.legal)
        policy = log_policy.exp()
        # The critic speaks for every action; the one that was taken adds what the critic missed, clipped.
        ratio = policy.gather(1, batch.actions[:, None])[:, 0] / batch.probabilities
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        missed = torch.minimum(ratio * batch.surprises, clipped * batch.surprises)
        gain = batch.weights * ((policy * batch.action_values).sum(1) + settings.trace * missed)
        entropy = -(policy * log_policy).sum(1)
        prior = _prior(batch.legal)
        bonus = (
            entropy
            + (policy * prior.clamp(min=1e-9).log()).sum(1)
            + settings.floor * (prior * log_policy).sum(1)
        )
        drift = torch.zeros_like(entropy)
        if settings.anchor:
            drift = (
                policy * (log_policy - self._log_policy(self.average, batch.observations, batch.legal))
            ).sum(1)
        count = batch.own.sum().clamp(min=1)
        policy_loss = (batch.own * (settings.anchor * drift - entropy_weight * bonus - gain)).sum() / count

        for parameter in self.parameters:
            parameter.grad = None
        (critic_loss + policy_loss if train_policy else critic_loss).backward()
        self.ranks.average_gradients(self.parameters)
        self.optimizer.step()
        if self.muon:
            self.muon.step()
        return torch.stack([policy_loss, critic_loss, entropy.sum() / count, drift.sum() / count]).detach()

    def _log_policy(
        self, network: Perceptron, observations: torch.Tensor, legal: torch.Tensor
    ) -> torch.Tensor:
        # On the CPU a softmax is some twenty times as fast down columns as along rows this short.
        return network(observations).masked_fill(~legal, _MASKED).T.contiguous().log_softmax(0).T

    def _critic_outputs(self, observations: torch.Tensor, secrets: torch.Tensor) -> torch.Tensor:
        return self.critic(torch.cat([observations, secrets], 1)).unflatten(1, (-1, self.room.max_players))

    def _tensor(self, array: np.ndarray, dtype: torch.dtype | None = None) -> torch.Tensor:
        """With `dtype`, always a copy, since the tables reuse their buffers."""
        return torch.from_numpy(array).to(self.device, dtype, copy=dtype is not None)

    def agent(self) -> Network:
        return as_agent(self.average.layers(), self.room.games)

    def state(self) -> Arrays:
        return export_state(self._parts()) | self.pool.state() | {"warm_up": np.array([self.warm_up])}

    def load_state(self, arrays: Arrays) -> None:
        import_state(self._parts(), arrays)
        self.pool.load_state(arrays)
        self.warm_up = arrays["warm_up"].item()

    def _parts(self) -> dict[str, Any]:
        return {
            "policy": self.policy,
            "average": self.average,
            "critic": self.critic,
            "optimizer": self.optimizer,
        }


def _prior(legal: torch.Tensor) -> torch.Tensor:
    """Folding, calling and raising alike. An even spread over the actions would mostly raise."""
    weights = legal.float()
    weights[:, 2:] /= weights[:, 2:].sum(1, keepdim=True).clamp(min=1)
    return weights / weights.sum(1, keepdim=True)


def _at(values: torch.Tensor, actions: torch.Tensor) -> torch.Tensor:
    """From (..., actions, seats), the row of each action."""
    return values.take_along_dim(actions[..., None, None], -2).squeeze(-2)
