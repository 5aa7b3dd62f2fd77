"""A policy that is the user's own PyTorch module. Its file holds the weights, and never the code."""

import copy
import functools
import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch

from holdem_env.agents.network import Network
from holdem_env.agents.policy_files import MODULE, read_policy
from holdem_env.encoding.encoders import Encoder
from holdem_env.support.errors import InputError, quote

_CHUNK = 1024  # observations at a time, so that a large module's activations fit in memory
_PREFIX = "module."  # of the tensors' names in a policy file
_PROBES = (1, 3)  # sizes of batch


class ModuleNetwork(Network):
    """A `Network` whose logits come from a copy of `module`. It takes `Network`'s keywords."""

    def __init__(self, module: torch.nn.Module, **keywords: Any) -> None:
        self.module = checked_copy(module).requires_grad_(False)
        super().__init__([], **keywords)

    def _check_layers(self) -> None:
        check_shapes(self.module, self.encoder.name, self.encoder.space.shape, self.actions.count)

    @torch.no_grad()
    def logits(self, observations: np.ndarray) -> np.ndarray:
        batch = torch.tensor(observations, dtype=torch.float32).reshape(-1, *self.encoder.space.shape)
        parts = [self.module(chunk).float().numpy() for chunk in batch.split(_CHUNK) if len(chunk)]
        return np.concatenate([np.empty((0, self.actions.count), np.float32), *parts])

    def _as_module(self) -> torch.nn.Module:
        return self.module

    def file_contents(self) -> tuple[dict[str, np.ndarray], dict[str, str]]:
        _, metadata = super().file_contents()
        weights = self.module.state_dict().items()
        tensors = {_PREFIX + name: np.array(tensor.numpy(), order="C") for name, tensor in weights}
        architecture = {"kind": MODULE, "class": type(self.module).__name__}
        return tensors, metadata | {"architecture": json.dumps(architecture)}


def checked_copy(module: Any) -> torch.nn.Module:
    """A float32 copy on the CPU, in evaluation mode: dropout would make it another policy at every call."""
    if not isinstance(module, torch.nn.Module):
        raise InputError(f"module must be a torch.nn.Module, such as MyPolicy(), not {quote(module)}.")
    return copy.deepcopy(module).to("cpu", torch.float32).eval()


def check_shapes(module: torch.nn.Module, encoding: str, shape: tuple[int, ...], actions: int) -> None:
    """Raises an `InputError` unless `module` turns a batch of observations into a logit for each action."""
    for count in _PROBES:
        task = (
            f"The module {type(module).__name__} must turn {quote(encoding)} observations of the shape "
            f"{(count, *shape)} into logits of the shape {(count, actions)}"
        )
        try:
            with torch.no_grad():
                logits = module(torch.ones(count, *shape))
        except Exception as error:
            raise InputError(f"{task}, but it raised {type(error).__name__}: {error}") from error
        if not isinstance(logits, torch.Tensor):
            raise InputError(f"{task}, but it gave a {type(logits).__name__}. Return the logits alone.")
        if logits.shape != (count, actions):
            raise InputError(f"{task}, but it gave {tuple(logits.shape)}. Change its last layer.")
        if not logits.isfinite().all():
            raise InputError(f"{task}, but it gave NaN or infinite ones.")


def with_weights(module: Any, weights: Mapping[str, np.ndarray]) -> torch.nn.Module:
    """A copy of `module` that has saved weights."""
    module = checked_copy(module)
    own = module.state_dict()
    for name in sorted(own.keys() | weights.keys()):
        saved, given = (tuple(each[name].shape) if name in each else "absent" for each in (weights, own))
        if saved != given:
            raise InputError(
                f"The module {type(module).__name__} is not the one that was trained: {quote(name)} is "
                f"{given} in it, and {saved} in the saved one."
            )
    module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    return module


def load_module(path: str, observation: str | Encoder | None, module: Any) -> Network:
    """The agent of a policy file that holds the weights of a module like this one."""

    def read_module(file: Any, architecture: dict[str, Any]) -> Callable[..., Network]:
        if architecture["kind"] != MODULE:
            raise InputError("It holds plain layers, and not a module of your own. Leave out module.")
        names = [name for name in file.keys() if name.startswith(_PREFIX)]  # noqa: SIM118
        weights = {name.removeprefix(_PREFIX): file.get_tensor(name) for name in names}
        return functools.partial(ModuleNetwork, with_weights(module, weights))

    return read_policy(path, observation, read_module)
