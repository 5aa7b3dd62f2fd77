"""The policy that self-play trains, its running average, and the terms of the loss that keep it mixing."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from holdem_env.agents.network import Layers, Network
from holdem_env.agents.own_module import ModuleNetwork, check_shapes, checked_copy, with_weights
from holdem_env.agents.torch_towers import TowerModule, saved_layers
from holdem_env.agents.towers import Towers
from holdem_env.learning.networks import Arrays, Perceptron, agent_keywords, as_agent
from holdem_env.learning.settings import SelfPlaySettings
from holdem_env.sim.game import Game
from holdem_env.support.errors import InputError

_MASKED = -1e9  # The logit of an action that is not legal.
_SAVED_MODULE = "policy/module."  # in a checkpoint


class _OwnPolicy(nn.Module):
    """The user's module, which gets each flat row back in the encoding's shape."""

    def __init__(self, module: Any, game: Game) -> None:
        super().__init__()
        self.module, self.shape = checked_copy(module), game.encoder.space.shape
        check_shapes(self.module, game.encoder.name, self.shape, game.actions.count)
        if not any(weights.requires_grad for weights in self.parameters()):
            raise InputError(f"The module {type(module).__name__} has no weights that can be trained.")

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return self.module(rows.unflatten(1, self.shape))


class Policies:
    """A policy, and the average of its weights. It is `module`, or else a network like `start`.

    Raises:
        InputError: The module does not fit the game.
    """

    def __init__(
        self,
        games: Sequence[Game],
        settings: SelfPlaySettings,
        generator: torch.Generator,
        device: torch.device,
        start: Network | None = None,
        module: Any = None,
    ) -> None:
        self._games, self._settings, game = games, settings, games[0]
        self.latest: Perceptron | TowerModule | _OwnPolicy
        if module is None and isinstance(start, Towers):
            self.latest = TowerModule(*start.by_street())
        elif module is None:
            self.latest = Perceptron(policy_widths(game, settings), generator)
            self.latest.biases[-1].data.copy_(_prior(torch.ones(1, game.actions.count))[0].log())
            if start is not None:
                self.latest.load_layers(start.layers)
        elif start is None:
            self.latest = _OwnPolicy(module, game)
        else:
            raise InputError("start_from and module each give the first policy. Leave out one of the two.")
        self.average = copy.deepcopy(self.latest.to(device)).requires_grad_(False)
        self.parts = {"policy": self.latest, "average": self.average}

    def regularisers(
        self, observations: torch.Tensor, legal: torch.Tensor, log_policy: torch.Tensor, policy: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """For each row: the bonus for mixing, the entropy, and the KL divergence from the average."""
        # Entropy alone lets an action die, since the gradient of a softmax vanishes with its probability.
        prior, entropy, floor = _prior(legal), -(policy * log_policy).sum(1), self._settings.floor
        mixing = entropy + (policy * prior.clamp(min=1e-9).log() + floor * prior * log_policy).sum(1)
        drift = torch.zeros_like(entropy)
        if self._settings.anchor:
            drift = (policy * (log_policy - masked_log_policy(self.average, observations, legal))).sum(1)
        return mixing, entropy, drift

    def add_to_average(self, number: int) -> None:
        """Moves the average toward the latest weights, for the time of this number."""
        for average, latest in zip(self.average.parameters(), self.latest.parameters(), strict=True):
            average.lerp_(latest.detach(), 1 / (1 + self._settings.averaging * number))

    def agent(self, latest: bool = False) -> Network:
        """A copy of the average, or of the latest policy."""
        policy = self.latest if latest else self.average
        if isinstance(policy, _OwnPolicy):
            return ModuleNetwork(policy.module, **agent_keywords(self._games))
        return self.agent_of(policy.layers())

    def agent_of(self, layers: Layers) -> Network:
        """An agent like the policy, with other weights."""
        if isinstance(self.latest, TowerModule):
            return Towers(layers, self.latest.spot_layers, **agent_keywords(self._games))
        return as_agent(layers, self._games)

    def check_state(self, arrays: Arrays) -> None:
        """Raises an `InputError` if a checkpoint is of another kind of policy."""
        saved = {k.removeprefix(_SAVED_MODULE): v for k, v in arrays.items() if k.startswith(_SAVED_MODULE)}
        if isinstance(self.latest, _OwnPolicy) and saved:
            with_weights(self.latest.module, saved)
        elif isinstance(self.latest, _OwnPolicy):
            raise InputError("This run was started without a module, and cannot resume with one.")
        elif saved:
            raise InputError(
                "This run trains a module of your own, whose code is not in its folder. Resume it from "
                "Python: train(recipe, out, resume=True, module=MyPolicy())."
            )


def towers_in(state: Arrays, game: Game) -> Towers | None:
    """The latest policy of a checkpoint, if it has towers. No setting of self-play gives their shape."""
    layers, spot_layers = saved_layers({name.removeprefix("policy/"): array for name, array in state.items()})
    return Towers(layers, spot_layers, **agent_keywords([game])) if layers else None


def policy_widths(game: Game, settings: SelfPlaySettings) -> list[int]:
    return [math.prod(game.encoder.space.shape), *settings.hidden, game.actions.count]


def masked_log_policy(network: nn.Module, observations: torch.Tensor, legal: torch.Tensor) -> torch.Tensor:
    # On the CPU a softmax is some twenty times as fast down columns as along rows this short.
    return network(observations).masked_fill(~legal, _MASKED).T.contiguous().log_softmax(0).T


def _prior(legal: torch.Tensor) -> torch.Tensor:
    """Folding, calling and raising alike. An even spread over the actions would mostly raise."""
    weights = legal.to(torch.float32, copy=True)
    weights[:, 2:] /= weights[:, 2:].sum(1, keepdim=True).clamp(min=1)
    return weights / weights.sum(1, keepdim=True)
