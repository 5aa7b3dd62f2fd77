"""Masked PPO on `Tables`, learning from every seat at once.

Plain self-play cycles in poker. What makes this converge is an entropy bonus that is annealed, a KL term
to the average of the policy's recent weights, and handing out that average. What makes it quick is a
critic that sees all hole cards and values every action for every seat.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from holdem_env.agents.network import Network
from holdem_env.agents.towers import Towers
from holdem_env.learning.critic_inputs import SEAT_WIDTH
from holdem_env.learning.learner import Learner
from holdem_env.learning.mix import checked_mix
from holdem_env.learning.mixed_tables import MixedTables, Observed, Played
from holdem_env.learning.networks import (
    Arrays,
    Perceptron,
    check_update_fits,
    pick_precision,
    to_numpy,
    weight_norm,
)
from holdem_env.learning.policies import Policies, masked_log_policy, policy_widths
from holdem_env.learning.pool import Pool
from holdem_env.learning.ranks import ALONE, Ranks
from holdem_env.learning.returns import trace_returns
from holdem_env.learning.settings import SelfPlaySettings, scheduled
from holdem_env.sim.game import Game
from holdem_env.support.errors import InputError

_CRITIC_WARM_UP = 10  # Updates in which a trained policy waits for its new critic.
_BLOCK = 128
_POOL_SIZE, _POOL_INTERVAL = 16, 10


class Rollout(NamedTuple):
    """A row for each decision. Values are big blinds, and seats are counted from the actor."""

    observations: torch.Tensor
    privileged: torch.Tensor  # what only the critic sees
    legal: torch.Tensor
    own: torch.Tensor  # whether the decision was the learner's, and not an opponent's
    actions: torch.Tensor
    chances: torch.Tensor  # of the action taken, under the policy that played
    advantages: torch.Tensor  # of every action, by the critic, scaled by the pot
    td_errors: torch.Tensor  # what the actor's return says that the critic missed, scaled alike
    targets: torch.Tensor  # for the critic's outputs at the action taken

    def pick(self, rows: torch.Tensor) -> "Rollout":
        return Rollout(*(part.index_select(0, rows) for part in self))


class SelfPlayLearner(Learner):
    """The `Learner` of `--algorithm selfplay`. The policy is `module`, or begins as `start`."""

    def __init__(
        self,
        game: Mapping[str, Any],
        settings: SelfPlaySettings,
        seed: int,
        start: Network | None = None,
        ranks: Ranks = ALONE,
        module: Any = None,
    ) -> None:
        self.settings, self.seed = settings, seed
        self.ranks, self.device = ranks.on_device(settings.device)
        is_plain = module is None and not isinstance(start, Towers)
        self.precision = pick_precision(settings.precision if is_plain else "float32", self.device)
        shares = checked_mix(game, settings.mix)
        self._check_memory([Game(**game) for share, game, _ in shares if share])
        self.tables = MixedTables(shares, settings.tables, ranks.rank * settings.tables, settings.off_menu)
        if module is not None and self.tables.plays_past:
            raise InputError(
                'The opponent "past" cannot keep a module of your own. Take it out of selfplay.mix.'
            )

        generator = torch.Generator().manual_seed(seed)
        self.policies = Policies(self.tables.games, settings, generator, self.device, start, module)
        self.policy, self.average = self.policies.latest, self.policies.average
        self.critic = Perceptron(self._widths(self.tables.games)[1], generator).to(self.device)
        self.warm_up = 0 if start is None else _CRITIC_WARM_UP
        groups = [{"params": network.parameters()} for network in (self.policy, self.critic)]
        fused = self.device.type in ("cpu", "cuda")
        self.optimizer = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=fused)
        self.parts = {name: getattr(self, name) for name in ("policy", "average", "critic", "optimizer")}
        self.pool = Pool(_POOL_SIZE)

    def _widths(self, games: Sequence[Game]) -> tuple[list[int], list[int]]:
        """Of the policy's layers, and of the critic's."""
        policy, seats = policy_widths(games[0], self.settings), max(game.num_players for game in games)
        return policy, [policy[0] + seats * SEAT_WIDTH, *self.settings.critic_hidden, policy[-1] * seats]

    def _check_memory(self, games: Sequence[Game]) -> None:
        policy, critic = self._widths(games)
        # A rollout holds each step's arrays and then their stack, and works out values in a few more.
        row_bytes = 2 * (self.precision.itemsize * critic[0] + 16 * policy[-1]) + 16 * critic[-1]
        check_update_fits(self.settings, row_bytes, (policy, critic), self.device, self.ranks.local_size)

    def update(self, number: int, progress: float) -> dict[str, float]:
        """Plays a rollout and learns from it. Its deals and samples depend on the seed and `number` alone."""
        settings = self.settings
        shared_rng = np.random.default_rng([self.seed, number])
        rng = np.random.default_rng([self.seed, number, self.ranks.rank + 1])
        self.tables.reset(int(shared_rng.integers(2**63)), self._past_self(number, shared_rng))
        rollout, measured = self._collect(scheduled(settings.exploration, progress), rng)

        rates = settings.learning_rate, settings.critic_learning_rate
        for group, rate in zip(self.optimizer.param_groups, rates, strict=True):
            group["lr"] = scheduled(rate, progress)
        size, losses = len(rollout.actions), []
        for _ in range(settings.epochs):
            order = self._tensor(rng.permutation(size))
            for rows in order.tensor_split(max(round(size / settings.minibatch), 1)):
                batch = rollout.pick(rows)
                critic_loss = self._critic_loss(batch)
                policy_loss, entropy, drift = self._policy_loss(batch, scheduled(settings.entropy, progress))
                self.optimizer.zero_grad()
                (critic_loss if number < self.warm_up else critic_loss + policy_loss).backward()
                self.ranks.average_gradients([*self.policy.parameters(), *self.critic.parameters()])
                self.optimizer.step()
                losses.append(torch.stack([policy_loss, critic_loss, entropy, drift]).detach())

        self.policies.add_to_average(number)
        names = "policy_loss", "critic_loss", "entropy", "kl_to_average"
        measured |= zip(names, torch.stack(losses).mean(0).tolist(), strict=True)
        return measured | {"weight_norm": weight_norm(self.policy, self.critic)}

    def _past_self(self, number: int, rng: np.random.Generator) -> Network | None:
        if not self.tables.plays_past:
            return None
        if number % _POOL_INTERVAL == 0 or not self.pool.members:
            self.pool.offer(self.agent().layers, rng)
        return self.policies.agent_of(self.pool.draw(rng))

    @torch.no_grad()
    def _collect(self, exploration: float, rng: np.random.Generator) -> tuple[Rollout, dict[str, float]]:
        """Plays one step more than it learns from: the last one values the hands that are cut off."""
        observed_steps, played_steps, outputs = [], [], []
        for _ in range(self.settings.steps + 1):
            observed = self.tables.observe()
            observations, privileged = (
                self._tensor(part, self.precision) for part in (observed.observations, observed.privileged)
            )
            legal = self._tensor(observed.moves != 0)
            policy = to_numpy(masked_log_policy(self.policy, observations, legal).exp())
            if np.isnan(policy.sum()):
                raise FloatingPointError
            played_steps.append(self.tables.play(observed, policy, exploration, rng))
            observed_steps.append(observed._replace(observations=observations, privileged=privileged))
            outputs.append(self._critic_outputs(observations, privileged))
        seen, played = Observed(*self._stack(observed_steps)), Played(*self._stack(played_steps))

        # The critic's outputs correct a baseline, in units that grow with the pot.
        baselines = seen.baselines[:, :, torch.arange(seen.pots.shape[-1], device=self.device).clamp(max=1)]
        units = 2 + seen.pots[..., None] / 4
        values = baselines + units * torch.stack(outputs)  # (steps, tables, actions, seats)
        expected = (played.policy[..., None] * values).sum(2)
        baseline, taken = _at(baselines, played.actions), _at(values, played.actions)
        traces = self.settings.trace * played.importance
        timeline = seen.seats, seen.streets, played.hand_over, played.rewards
        estimates = baselines[:, :, 1].contiguous(), baseline, expected, taken, traces
        traced = to_numpy(taken).copy()
        arrays = [self.tables.players, *map(to_numpy, timeline + estimates), traced]
        trace_returns(*arrays)
        returns = self._tensor(traced)

        scale = seen.pots[..., 1] ** -self.settings.pot_power
        rollout = Rollout(
            seen.observations,
            seen.privileged,
            seen.moves != 0,
            seen.own,
            played.actions,
            chances=_at(played.policy[..., None], played.actions)[..., 0].clamp(min=1e-12),
            advantages=scale[..., None] * (values[..., 0] - expected[..., :1]),
            td_errors=scale * traces * (returns - taken)[..., 0],
            targets=(returns - baseline) / _at(units, played.actions),
        )
        counted = seen.own, played.hand_over, played.rewards[..., 0]
        decisions, hands, won = self.ranks.total(*(part[:-1].sum().item() for part in counted))
        measured = {"decisions": decisions, "hands": hands, "seat_0_bb_per_100": 100 * won / max(hands, 1)}
        return Rollout(*(part[:-1].flatten(0, 1) for part in rollout)), measured

    def _critic_loss(self, batch: Rollout) -> torch.Tensor:
        outputs = self._critic_outputs(batch.observations, batch.privileged)
        return (_at(outputs, batch.actions) - batch.targets).square().sum(1).mean()

    def _policy_loss(self, batch: Rollout, entropy_weight: float) -> tuple[torch.Tensor, ...]:
        """The loss, and for the logs the policy's entropy and its distance from the average."""
        settings = self.settings
        # Opponents' rows are dropped in blocks, as PyTorch keeps a kernel for each size of batch.
        count = int(batch.own.sum())
        if count < len(batch.own):
            own_first = (~batch.own).byte().argsort(stable=True)  # Older CUDA builds cannot sort bools.
            batch = batch.pick(own_first[: (count // _BLOCK + 1) * _BLOCK])
        log_policy = masked_log_policy(self.policy, batch.observations, batch.legal)
        policy = log_policy.exp()

        # The critic speaks for every action. The one that was taken adds what it missed, clipped as in PPO.
        ratio = policy.gather(1, batch.actions[:, None])[:, 0] / batch.chances
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        missed = torch.minimum(ratio * batch.td_errors, clipped * batch.td_errors)
        gain = (policy * batch.advantages).sum(1) + missed

        mixing, entropy, drift = self.policies.regularisers(
            batch.observations, batch.legal, log_policy, policy
        )
        loss = settings.anchor * drift - entropy_weight * mixing - gain
        return tuple((each * batch.own).sum() / max(count, 1) for each in (loss, entropy, drift))

    def _critic_outputs(self, observations: torch.Tensor, privileged: torch.Tensor) -> torch.Tensor:
        outputs = self.critic(torch.cat([observations, privileged], 1))
        return outputs.unflatten(1, (-1, self.tables.max_players))

    def _tensor(self, array: np.ndarray, dtype: torch.dtype | None = None) -> torch.Tensor:
        """With `dtype`, always a copy, since the tables reuse their buffers."""
        return torch.from_numpy(array).to(self.device, dtype, copy=dtype is not None)

    def _stack(self, steps: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Each field of the steps' records, as one tensor."""
        return [
            torch.stack(list(map(torch.as_tensor, field))).to(self.device)
            for field in zip(*steps, strict=True)
        ]

    def agent(self) -> Network:
        return self.policies.agent()

    def state(self) -> Arrays:
        return super().state() | {"warm_up": np.array([self.warm_up])}

    def load_state(self, arrays: Arrays) -> None:
        self.policies.check_state(arrays)
        super().load_state(arrays)
        self.warm_up = arrays["warm_up"].item()


def _at(values: torch.Tensor, actions: torch.Tensor) -> torch.Tensor:
    """From (..., actions, seats), the row of each action."""
    return values.take_along_dim(actions[..., None, None], -2).squeeze(-2)
