"""The layers of `Towers` as a PyTorch module, in which they are trained and from which they are exported."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import nn

from holdem_env.agents.torch_perceptron import as_module
from holdem_env.core.table import STREETS
from holdem_env.encoding.tower_inputs import CARD_INPUTS, SPOT_INPUTS
from holdem_env.support.tiled_layers import Layers


class TowerModule(nn.Module):
    """Turns "strength" observations into logits. `spot` and `cards` hold a tower for each street."""

    def __init__(self, spot: Sequence[Layers], cards: Sequence[Layers]) -> None:
        super().__init__()
        self.spot, self.cards = (
            nn.ModuleList(as_module(its, "relu") for its in kind) for kind in (spot, cards)
        )
        self.spot_layers = len(spot[0])
        self._features = len(cards[0][-1][1])
        self._actions = len(spot[0][-1][1]) // self._features

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        logits = torch.zeros_like(observations[:, : self._actions])
        for street, (spot, cards) in enumerate(zip(self.spot, self.cards, strict=True)):
            rows = observations[:, street].nonzero()[:, 0]
            seen = observations[rows]
            weights = spot(seen[:, SPOT_INPUTS]).reshape(-1, self._actions, self._features)
            logits[rows] = (weights * cards(seen[:, CARD_INPUTS])[:, None]).sum(2)
        return logits

    def layers(self) -> Layers:
        """The weights and biases, in the order of `Towers.layers`."""
        pairs = zip(self.spot, self.cards, strict=True)
        return [layer for pair in pairs for tower in pair for layer in layers_of(tower)]


def layers_of(tower: nn.Module) -> Layers:
    """Undoes `as_module`."""
    arrays = [part.detach().cpu().numpy() for part in tower.parameters()]
    return list(zip(arrays[::2], arrays[1::2], strict=True))


def saved_layers(state: Mapping[str, np.ndarray]) -> tuple[Layers, int]:
    """The layers in a `TowerModule`'s state, and how many a spot tower has. Another module's has none."""

    def tower(name: str) -> Layers:
        places = sorted(
            int(key.split(".")[2]) for key in state if key.startswith(name) and key.endswith("bias")
        )
        return [(state[f"{name}{place}.weight"], state[f"{name}{place}.bias"]) for place in places]

    towers = [tower(f"{kind}.{street}.") for street in range(len(STREETS)) for kind in ("spot", "cards")]
    return [layer for layers in towers for layer in layers], len(towers[0])
