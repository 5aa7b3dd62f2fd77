"""`Towers` as a PyTorch module."""

from collections.abc import Sequence

import torch
from torch import nn

from holdem_env.agents.network import Layers
from holdem_env.agents.towers import Towers
from holdem_env.core.table import STREETS
from holdem_env.encoding.tower_inputs import CARD_INPUTS, SPOT_INPUTS
from holdem_env.learning.networks import Perceptron, agent_keywords
from holdem_env.sim.game import Game


class TowerModule(nn.Module):
    """A spot tower and a card tower for each street, with the widths that `tower_widths` gives."""

    def __init__(self, spot: Sequence[int], cards: Sequence[int], generator: torch.Generator) -> None:
        super().__init__()
        self.spot = [Perceptron(spot, generator) for _ in STREETS]
        self.cards = [Perceptron(cards, generator) for _ in STREETS]
        self.towers = nn.ModuleList(tower for pair in zip(self.spot, self.cards, strict=True) for tower in pair)
        for tower in self.cards:
            tower.weights[-1].data.mul_(100)  # With both outputs near 0, neither tower would get a gradient.

    @classmethod
    def of(cls, agent: Towers) -> "TowerModule":
        """A module with an agent's weights."""
        module = cls(agent.spot_towers.widths.tolist(), agent.card_towers.widths.tolist(), torch.Generator())
        for towers, saved in zip((module.spot, module.cards), agent.by_street(), strict=True):
            for tower, layers in zip(towers, saved, strict=True):
                tower.load_layers(layers)
        return module

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        streets, rows, parts = observations[:, : len(STREETS)].argmax(1), [], []
        for street, (spot, cards) in enumerate(zip(self.spot, self.cards, strict=True)):
            rows.append((streets == street).nonzero()[:, 0])
            seen = observations[rows[-1]]
            features = cards(seen[:, CARD_INPUTS])
            weights = spot(seen[:, SPOT_INPUTS]).unflatten(1, (-1, features.shape[1]))
            parts.append((weights * features[:, None]).sum(2))
        return torch.cat(parts)[torch.cat(rows).argsort()]

    def layers(self) -> Layers:
        """The weights and biases, as `Towers` takes them."""
        return [
            layer for pair in zip(self.spot, self.cards, strict=True) for tower in pair for layer in tower.layers()
        ]

    def agent(self, games: Sequence[Game]) -> Towers:
        """The NumPy agent, which was trained on `games`."""
        return Towers(self.layers(), len(self.spot[0].biases), **agent_keywords(games))
