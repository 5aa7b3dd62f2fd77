"""Gives every PyTorch module one signature, that of an ONNX file, whatever it takes and returns."""

import contextlib
import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_leaves, tree_map

from holdem_env.agents.models import Inputs
from holdem_env.support.errors import InputError, quote

InitialState = Callable[[int], Any]
# For each thing that a module can be given, the names of an argument of `forward` that ask for it.
ARGUMENT_NAMES = {
    "observation": (),  # It is the first argument, under any name.
    "action_mask": ("mask", "masks", "action_mask", "action_masks", "legal", "legal_mask", "legal_actions"),
    "state": (
        *("state", "states", "hidden", "hidden_state", "hidden_states", "memory", "carry"),
        *("lstm_state", "lstm_states", "rnn_state", "rnn_states", "h", "c", "hx", "cx", "hc", "h0", "c0"),
    ),
    "episode_start": ("episode_start", "episode_starts", "start", "starts", "done", "dones", "reset"),
}
_POLICY_KEYS = ("logits", "action_logits", "policy_logits", "policy", "probs", "probabilities", "q_values")


@dataclasses.dataclass(frozen=True)
class _Part:
    """One tensor of a recurrent state."""

    batch_axis: int
    shape: tuple[int, ...]  # without that axis
    dtype: torch.dtype


@dataclasses.dataclass(frozen=True)
class Form:
    """The types and shapes in which a module takes its inputs."""

    whole_observations: bool = False
    in_dict: bool = False  # as PettingZoo gives them: {"observation": ..., "action_mask": ...}
    float_masks: bool = False
    float_starts: bool = False
    time_axis: int | None = None  # of a recurrent module that takes sequences. A turn is a sequence of one.


class Adapter(torch.nn.Module):
    """Takes the parts of `Inputs`, and returns a module's output and, if it has one, its next state.

    Args:
        module: The user's.
        arguments: What each argument of its `forward` gets, by position or else by its name.
        width: The columns of the output that is wanted.
        form: The types of those arguments.
        initial_state: Gives the state at a start for a size of batch, if the module is recurrent.
    """

    def __init__(
        self,
        module: torch.nn.Module,
        arguments: Mapping[int | str, str],
        width: int,
        form: Form,
        initial_state: InitialState | None = None,
    ) -> None:
        super().__init__()
        self.module, self.arguments, self.width, self.form = module, dict(arguments), width, form
        self._state_count = list(arguments.values()).count("state")
        self._initial_state = initial_state
        self._layout = layout_of(initial_state) if initial_state else ()
        self.state_size = sum(math.prod(part.shape) for part in tree_leaves(self._layout))

    def forward(
        self,
        observation: torch.Tensor,
        action_mask: torch.Tensor,
        state: torch.Tensor | None = None,
        episode_start: torch.Tensor | None = None,
    ) -> tuple[torch.Tensor, ...]:
        if self._initial_state is None or state is None or episode_start is None:
            return (self.call(observation, action_mask, None, episode_start)[0],)
        state = torch.where(episode_start[:, None], self._packed(self._initial_state(1), 1).to(state), state)
        output, after = self.call(observation, action_mask, self._unpacked(state), episode_start)
        return output, self._packed(after, _count(state))

    def call(self, observation: torch.Tensor, mask: torch.Tensor, state: Any, start: Any) -> tuple[Any, Any]:
        """Calls the module with a state in its own form, and picks the output and the state that it gives."""
        floats, form = self.weights().dtype, self.form
        rows = _count(mask)
        if form.time_axis is not None:
            observation, mask, start = (part.unsqueeze(form.time_axis) for part in (observation, mask, start))
        observation = observation.to(torch.int64 if form.whole_observations else floats)
        mask = mask.to(floats) if form.float_masks else mask
        given = {
            "observation": {"observation": observation, "action_mask": mask} if form.in_dict else observation,
            "action_mask": mask,
            "episode_start": start.to(floats) if form.float_starts and start is not None else start,
        }
        count = self._state_count
        states = iter(state if count > 1 and state is not None else [state] * count)
        values = {
            key: next(states) if kind == "state" else given[kind] for key, kind in self.arguments.items()
        }
        result = self.module(
            *(value for key, value in values.items() if isinstance(key, int)),
            **{key: value for key, value in values.items() if isinstance(key, str)},
        )
        others, after = _split_off_state(result, count)
        return self._output_among(others, rows), after

    def _output_among(self, results: Sequence[Any], rows: int | None) -> torch.Tensor:
        results = [
            each.logits if isinstance(each, torch.distributions.Categorical) else each for each in results
        ]
        tensors = [each for each in results if isinstance(each, torch.Tensor)]
        for tensor in tensors:
            if tensor.shape[-1:] == (self.width,) and (rows is None or tensor.numel() == rows * self.width):
                return tensor.reshape(-1, self.width).float()
        given = [str(tuple(tensor.shape)) for tensor in tensors] or [type(each).__name__ for each in results]
        raise InputError(
            f"It must return a tensor of the shape {(rows, self.width)}, and gave "
            f"{', '.join(given)}. Give the actions, bet_sizes and variant that it was trained with."
        )

    def weights(self) -> torch.Tensor:
        """A tensor on the module's device and of its type, which may change while it trains."""
        tensors = itertools.chain(self.module.parameters(), self.module.buffers())
        return next((tensor for tensor in tensors if tensor.is_floating_point()), torch.empty(0))

    def is_portable(self) -> bool:
        """Whether it computes as an ONNX file of ours does: in float32, on the CPU."""
        return self.weights().is_cpu and self.weights().dtype == torch.float32

    def _packed(self, state: Any, count: int | None) -> torch.Tensor:
        parts, tensors = tree_leaves(self._layout), tree_leaves(state)
        if len(parts) != len(tensors) or not all(map(_fits, parts, tensors, itertools.repeat(count))):
            raise InputError(
                "It must return its next state last, in the shapes of the state that it takes. A state "
                "cannot grow."
            )
        rows = [
            tensor.transpose(0, part.batch_axis).reshape(-1, math.prod(part.shape)).float()
            for part, tensor in zip(parts, tensors, strict=True)
        ]
        return torch.cat(rows, 1)

    def _unpacked(self, state: torch.Tensor) -> Any:
        columns = iter(state.split([math.prod(part.shape) for part in tree_leaves(self._layout)], 1))

        def restore(part: _Part) -> torch.Tensor:
            tensor = next(columns).reshape(-1, *part.shape).transpose(0, part.batch_axis).contiguous()
            return tensor.to(self.weights().dtype if part.dtype.is_floating_point else part.dtype)

        return tree_map(restore, self._layout)

    def tensors(self, inputs: Inputs) -> tuple[torch.Tensor, ...]:
        """The arguments of `forward`."""
        kind = np.int64 if inputs.observation.dtype.kind in "iu" else np.float32
        parts = inputs._replace(observation=inputs.observation.astype(kind, copy=False))
        device = self.weights().device
        return tuple(torch.tensor(part, device=device) for part in parts)

    def run(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        """The output and the next state, with nothing in the module changed."""
        with evaluating(self.module):
            output, *state = (part.cpu().numpy() for part in self(*self.tensors(inputs)))
        return output, state[0] if state else inputs.state


@contextlib.contextmanager
def evaluating(module: torch.nn.Module) -> Iterator[None]:
    """Turns off gradients, dropout and the learning of batch norms, and then puts all back as it was."""
    in_training = [each for each in module.modules() if each.training]
    had_fast_path = torch.backends.mha.get_fastpath_enabled()
    try:
        if in_training:
            module.eval()
        # This shortcut of transformers cannot be exported, and gives padding other values than training does.
        torch.backends.mha.set_fastpath_enabled(False)
        with torch.no_grad():
            yield
    finally:
        torch.backends.mha.set_fastpath_enabled(had_fast_path)
        for each in in_training:
            each.training = True


def _count(batch: torch.Tensor) -> int | None:
    """Its rows, or None while a graph is being made, in which a `len` would fix the size of the batch."""
    return None if torch.jit.is_tracing() or torch.compiler.is_compiling() else len(batch)


def _split_off_state(result: Any, count: int) -> tuple[list[Any], Any]:
    """What a module returned beside its state, and that state, which goes into `count` arguments."""
    if isinstance(result, Mapping):
        states = [
            value for key, value in result.items() if key.removeprefix("next_") in ARGUMENT_NAMES["state"]
        ]
        keys = sorted(result, key=lambda key: key not in _POLICY_KEYS)
        others = [result[key] for key in keys if not any(result[key] is state for state in states)]
        result = [*others, *states] if states else list(result.values()) if count else others
    results = list(result) if isinstance(result, tuple | list) else [result]
    if not count:
        return results, None
    if len(results) < 2:
        raise InputError("It takes a state, so it must return its next state after its output.")
    if len(results) > count + 1 and _is_value(results[-1]) and not _is_value(results[-2]):
        results.pop()
    if count == 1 or isinstance(results[-1], tuple | list):
        return results[:-1], results[-1]
    return results[:-count], tuple(results[-count:])


def _is_value(result: Any) -> bool:
    """Whether it is one number for each row, as a critic gives."""
    return isinstance(result, torch.Tensor) and (result.ndim == 1 or result.shape[-1:] == (1,))


def _fits(part: _Part, tensor: Any, count: int | None) -> bool:
    if not isinstance(tensor, torch.Tensor) or tensor.ndim != len(part.shape) + 1:
        return False
    return count is None or tensor.transpose(0, part.batch_axis).shape == (count, *part.shape)


def layout_of(state_for: InitialState) -> Any:
    """The state's nest with a `_Part` for each tensor. Its batch axis is the one that follows the batch."""

    def part(two: Any, three: Any) -> _Part:
        shapes = [tuple(getattr(each, "shape", ())) for each in (two, three)]
        axes = [axis for axis, sizes in enumerate(zip(*shapes, strict=True)) if sizes == (2, 3)]
        if not isinstance(two, torch.Tensor) or len(axes) != 1:
            raise InputError(
                "Each part of its state must be a tensor with one axis for the batch, and one is "
                f"{shapes[0] or quote(two)} for a batch of 2 and {shapes[1] or quote(three)} for one of 3."
            )
        return _Part(axes[0], tuple(two.transpose(0, axes[0]).shape[1:]), two.dtype)

    return tree_map(part, state_for(2), state_for(3))
