"""The layers of a policy file as a PyTorch module, from which they are exported."""

import torch
from torch import nn

from holdem_env.support.tiled_layers import Layers


def as_module(layers: Layers, activation: str) -> nn.Module:
    parts: list[nn.Module] = [nn.Flatten()]
    for weight, bias in layers:
        # On the "meta" device no first weights are drawn, which would move the user's random stream.
        linear = nn.Linear(weight.shape[1], len(bias), device="meta")
        linear.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)}, assign=True)
        parts += linear, nn.ReLU(inplace=True) if activation == "relu" else nn.Tanh()
    return nn.Sequential(*parts[:-1])
