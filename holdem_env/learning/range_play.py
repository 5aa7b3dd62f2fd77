"""Self-play on whole ranges: `--algorithm selfplay` with `method = "ranges"`, for small heads-up games.

Each step draws a few boards, and works out exactly what every action is worth to every holding at every
decision on them. So there is no critic, and no luck but the board's. The policy then takes a step of
magnetic mirror descent, whose magnet is the average of its own weights.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from holdem_env.agents.network import Network
from holdem_env.core.moves import NO_MOVE
from holdem_env.learning.learner import Learner
from holdem_env.learning.networks import Arrays, weight_norm
from holdem_env.learning.policies import Policies, masked_log_policy, policy_widths
from holdem_env.learning.pool import Pool
from holdem_env.learning.range_values import RangeValues, Valued
from holdem_env.learning.ranks import ALONE, Ranks
from holdem_env.learning.settings import SelfPlaySettings, scheduled
from holdem_env.learning.soap import Soap
from holdem_env.sim.game import Game
from holdem_env.support.errors import AgentError
from holdem_env.support.memory import check_fits

_WARM_UP = 20  # steps over which the learning rate rises
_NEVER = 1e-12  # Stands for the weight of a row that no deal reaches.


class Minibatch(NamedTuple):
    """A row for each chosen decision and holding."""

    observations: torch.Tensor
    legal: torch.Tensor
    advantages: torch.Tensor  # of every action, scaled by the pot
    weights: torch.Tensor


class RangeLearner(Learner):
    """Keeps nothing from one step to the next but its weights and its optimiser."""

    def __init__(
        self,
        game: Mapping[str, Any],
        settings: SelfPlaySettings,
        seed: int,
        start: Network | None = None,
        ranks: Ranks = ALONE,
        module: Any = None,
    ) -> None:
        self.settings, self.seed, self.game = settings, seed, Game(**game)
        self.ranks, self.device = ranks.on_device(settings.device)
        self.values = RangeValues(self.game)
        self._check_memory()
        generator = torch.Generator().manual_seed(seed)
        self.policies = Policies([self.game], settings, generator, self.device, start, module)
        self.optimizer = Soap(self.policies.latest.parameters())
        self.parts, self.pool = self.policies.parts | {"optimizer": self.optimizer}, Pool(0)

    def _check_memory(self) -> None:
        widths, rows = policy_widths(self.game, self.settings), self.values.most_rows(self.settings.boards)
        weights = int(np.dot(widths[:-1], widths[1:]))
        size = (
            rows * 64 * (2 + widths[-1])
            + 40 * weights
            + 12 * min(rows, self.settings.minibatch) * sum(widths)
        )
        check_fits(
            f"Training {weights:,} weights on {self.settings.boards:,} boards at a time",
            size * self.ranks.local_size,
            "Lower the recipe's boards, minibatch or hidden layers.",
        )

    def update(self, number: int, progress: float) -> dict[str, float]:
        """Takes `steps` gradient steps. Their boards and samples depend on the seed and `number` alone."""
        settings, policies = self.settings, self.policies
        rng = np.random.default_rng([self.seed, number, self.ranks.rank + 1])
        entropy_weight, decisions, losses = scheduled(settings.entropy, progress), 0, []
        for step in range(number * settings.steps, (number + 1) * settings.steps):
            if not np.isfinite(weight_norm(policies.latest)):
                raise FloatingPointError
            try:
                valued = self.values.of(
                    policies.agent(latest=True), self.values.draw_boards(settings.boards, rng)
                )
            except AgentError:  # The logits overflow.
                raise FloatingPointError from None
            decisions += sum(len(part.pots) for part in valued)
            batch = self._batch(valued, entropy_weight, rng)

            log_policy = masked_log_policy(policies.latest, batch.observations, batch.legal)
            policy = log_policy.exp()
            mixing, entropy, drift = policies.regularisers(
                batch.observations, batch.legal, log_policy, policy
            )
            loss = settings.anchor * drift - entropy_weight * mixing - (policy * batch.advantages).sum(1)
            self.optimizer.zero_grad()
            (batch.weights @ loss).backward()
            self.ranks.average_gradients(list(policies.latest.parameters()))
            rate = scheduled(settings.learning_rate, progress) * min((step + 1) / _WARM_UP, 1)
            self.optimizer.param_groups[0]["lr"] = rate
            self.optimizer.step()
            policies.add_to_average(step)
            losses.append(torch.stack([loss, entropy, drift]).detach() @ batch.weights / batch.weights.sum())

        names, means = ("policy_loss", "entropy", "kl_to_average"), torch.stack(losses).mean(0).tolist()
        measured = {"decisions": self.ranks.total(decisions)[0]} | dict(zip(names, means, strict=True))
        return measured | {"weight_norm": weight_norm(policies.latest)}

    def _batch(self, valued: Sequence[Valued], entropy_weight: float, rng: np.random.Generator) -> Minibatch:
        """At most `minibatch` rows, whose weighted gradient is in expectation that of all."""
        settings = self.settings
        pots, policy, values, *reaches = (
            np.concatenate(field) for field in list(zip(*valued, strict=True))[1:]
        )
        dealt, own, opposing = np.maximum(reaches, _NEVER)
        scale = pots**-settings.pot_power / opposing
        advantages = (values - _dot(policy, values)[:, None]) * scale[:, None]
        # The root of a line's chance, since an exploiter can steer the hand into lines that self-play avoids.
        rows, weights = np.arange(len(pots)), np.sqrt(own * opposing) * (self.values.decisions / dealt.sum())

        if len(rows) > settings.minibatch:
            # Most rows already take a clear best action. The larger a gradient, the likelier its row.
            pulls = (entropy_weight + settings.anchor) * (
                1 - _dot(policy, policy)
            ) + entropy_weight * settings.floor
            sizes = weights * (_dot(policy, np.abs(advantages)) + pulls + _NEVER)
            running = sizes.cumsum()
            gap = running[-1] / settings.minibatch
            rows = running[:-1].searchsorted((np.arange(settings.minibatch) + rng.random()) * gap)
            weights = weights[rows] * gap / sizes[rows]

        starts = np.cumsum([0, *(len(part.pots) for part in valued)])
        picked = np.split(rows, rows.searchsorted(starts[1:-1]))
        views = [
            part.views[its - start]
            for part, its, start in zip(valued, picked, starts, strict=False)
            if len(its)
        ]
        observations = np.concatenate([self.game.encoder.encode(each) for each in views]).reshape(
            len(rows), -1
        )
        legal = np.concatenate([self.game.actions.moves(each) != NO_MOVE for each in views])
        floats = (
            torch.tensor(array, dtype=torch.float32) for array in (observations, advantages[rows], weights)
        )
        observed, *numbers = (tensor.to(self.device) for tensor in floats)
        return Minibatch(observed, torch.from_numpy(legal).to(self.device), *numbers)

    def agent(self) -> Network:
        return self.policies.agent()

    def load_state(self, arrays: Arrays) -> None:
        self.policies.check_state(arrays)
        super().load_state(arrays)


def _dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", one, other)
