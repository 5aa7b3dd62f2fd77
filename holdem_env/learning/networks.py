"""PyTorch networks: making them, where they run, and moving their weights to and from NumPy."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from holdem_env.agents.network import Layers, Network
from holdem_env.sim.game import Game
from holdem_env.support.errors import InputError, quote
from holdem_env.support.memory import check_fits

Arrays = dict[str, np.ndarray]


class Perceptron(nn.Module):
    """ReLU layers with float32 weights and outputs, which compute in the type of their input."""

    def __init__(self, widths: Sequence[int], generator: torch.Generator) -> None:
        super().__init__()
        self.weights, self.biases = nn.ParameterList(), nn.ParameterList()
        for index, (inputs, outputs) in enumerate(itertools.pairwise(widths)):
            gain = 0.01 if index == len(widths) - 2 else math.sqrt(2)  # A new network has no opinion.
            self.weights.append(torch.randn(outputs, inputs, generator=generator) * gain / math.sqrt(inputs))
            self.biases.append(torch.zeros(outputs))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        for index, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            inputs = inputs.relu_() if index else inputs
            inputs = nn.functional.linear(inputs, weight.to(inputs.dtype), bias.to(inputs.dtype))
        return inputs.float()

    def layers(self) -> Layers:
        """The weights and biases, as `Network` takes them."""
        return list(zip(map(to_numpy, self.weights), map(to_numpy, self.biases), strict=True))

    def load_layers(self, layers: Layers) -> None:
        """Undoes `layers`."""
        for weight, bias, arrays in zip(self.weights, self.biases, layers, strict=True):
            weight.data.copy_(torch.from_numpy(arrays[0]))
            bias.data.copy_(torch.from_numpy(arrays[1]))


def to_numpy(tensor: torch.Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()


def weight_norm(*networks: nn.Module) -> float:
    """Shows weights that blow up, which a loss does only an update later."""
    return math.hypot(*(float(part.detach().norm()) for each in networks for part in each.parameters()))


def as_agent(layers: Layers, games: Sequence[Game]) -> Network:
    """The NumPy agent of a policy that was trained on `games`."""
    return Network(layers, **agent_keywords(games))


def agent_keywords(games: Sequence[Game]) -> dict[str, Any]:
    """What a `Network` records of the games that it was trained on."""
    players = [game.num_players for game in games]
    stacks = [chips / g.rules.unit for g in games for chips in g.stack_range or g.rules.stacks]
    trained_for = {
        "players": [min(players), max(players)],
        "stack_bb": [min(stacks), max(stacks)],
        "mucks": any(game.rules.showdown == "choose" for game in games),
    }
    game = games[0]
    if game.subgame:
        shape = game.rules.shape
        trained_for["board_cards"] = [
            shape.board_sizes[i] for i in (shape.streets.index(game.subgame.street), -1)
        ]
    return dict(
        observation=game.encoder, actions=game.actions, variant=game.rules.variant, trained_for=trained_for
    )


def pick_device(name: str, local_rank: int = 0) -> torch.device:
    """The device of that name. With "auto" or "cuda", the ranks of a machine take its GPUs in turn."""
    gpus = torch.cuda.device_count()
    if name == "auto" and not gpus:
        return torch.device("cpu")
    try:
        device = torch.device(f"cuda:{local_rank % max(gpus, 1)}" if name in ("auto", "cuda") else name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0][:200]
        raise InputError(f"Cannot use the device {quote(name)}: {reason}. Use 'auto' or 'cpu'.") from None
    return device


def check_update_fits(
    settings: Any, row_bytes: int, networks: Sequence[Sequence[int]], device: torch.device, copies: int = 1
) -> None:
    """Refuses a learner whose update would not fit in the memory of its device.

    Args:
        settings: The learner's `tables`, `steps` and `minibatch`.
        row_bytes: What a rollout keeps of each decision.
        networks: The widths of each network's layers.
        device: Where the rollout and the networks will lie.
        copies: How many ranks share this machine's memory.
    """
    rows = settings.tables * (settings.steps + 1)
    weights = sum(inputs * outputs for widths in networks for inputs, outputs in itertools.pairwise(widths))
    activations = min(settings.minibatch, rows) * sum(map(sum, networks))
    size = rows * row_bytes + 4 * (4 * weights + activations)  # A weight has a gradient and Adam's two means.
    on_gpu = device.type == "cuda"
    check_fits(
        f"Training {weights:,} weights on {settings.tables:,} tables of {settings.steps:,} steps",
        size if on_gpu else size * copies,
        "Lower the recipe's tables, steps, minibatch or hidden layers.",
        torch.cuda.mem_get_info(device)[0] if on_gpu else None,
    )


def pick_precision(name: str, device: torch.device) -> torch.dtype:
    """With "auto", bfloat16 where the hardware multiplies it natively, which is several times as fast."""
    if name == "auto":
        if device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            features: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
            native = device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
        name = "bfloat16" if native else "float32"
    return getattr(torch, name)


def export_state(parts: Mapping[str, Any]) -> Arrays:
    """The tensors of some modules and optimisers, under flat names."""
    arrays: Arrays = {}
    for name, part in parts.items():
        state = part.state_dict()
        if isinstance(part, torch.optim.Optimizer):
            by_parameter = state["state"].items()
            state = {f"{index}.{key}": value for index, slots in by_parameter for key, value in slots.items()}
        arrays |= {f"{name}/{key}": to_numpy(value) for key, value in state.items()}
    return arrays


def import_state(parts: Mapping[str, Any], arrays: Arrays) -> None:
    """Undoes `export_state`."""
    for name, part in parts.items():
        state: dict[Any, Any] = {
            key.removeprefix(f"{name}/"): torch.tensor(array)
            for key, array in arrays.items()
            if key.startswith(f"{name}/")
        }
        if isinstance(part, torch.optim.Optimizer):
            slots: dict[int, dict[str, torch.Tensor]] = {}
            for key, value in state.items():
                index, slot = key.split(".")
                slots.setdefault(int(index), {})[slot] = value
            state = {"state": slots, "param_groups": part.state_dict()["param_groups"]}
        part.load_state_dict(state)
