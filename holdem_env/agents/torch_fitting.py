"""Finding out how a user's PyTorch module is called, and whether it is a policy at all."""

import functools
import inspect
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_map

from holdem_env.agents.models import Inputs
from holdem_env.agents.torch_adapter import ARGUMENT_NAMES, Adapter, Form, InitialState, evaluating, layout_of
from holdem_env.support.errors import InputError, one_of, quote


def _zeros(layout: Any, rows: int) -> Any:
    return tree_map(
        lambda part: torch.zeros(rows, *part.shape).transpose(0, part.batch_axis).to(part.dtype), layout
    )


def unwrapped(module: Any) -> torch.nn.Module:
    """The module inside those that compile it or spread it over devices, and that hide its signature."""
    if isinstance(module, torch.nn.DataParallel | torch.nn.parallel.DistributedDataParallel):
        return unwrapped(module.module)
    return unwrapped(module._orig_mod) if hasattr(module, "_orig_mod") else module


def arguments_of(module: torch.nn.Module, inputs: Sequence[str] | None) -> dict[int | str, str]:
    """What each argument of a module's `forward` gets: `inputs` in order, or what the names ask for."""
    if inputs is not None:
        if isinstance(inputs, str) or not isinstance(inputs, Sequence):
            raise InputError(f"inputs must be a list such as ['observation', 'state'], not {quote(inputs)}.")
        return {index: one_of("input", kind, ARGUMENT_NAMES) for index, kind in enumerate(inputs)}
    later = _later_arguments(module)
    kinds = {name: kind for kind, names in ARGUMENT_NAMES.items() for name in names}
    arguments: dict[int | str, str] = {
        0: "observation",
        **{name: kinds[name] for name in later if name in kinds},
    }
    # If its state is optional and goes unnoticed, a recurrent module plays on with no memory.
    has_cells = any(isinstance(each, torch.nn.RNNBase | torch.nn.RNNCellBase) for each in module.modules())
    may_hide_state = has_cells and "state" not in arguments.values()
    for name, is_required in later.items():
        if name not in kinds and (is_required or may_hide_state):
            raise InputError(
                f"Its forward takes {quote(name)}, and that name does not tell what to give it. List what "
                f"forward gets, in order, from {', '.join(ARGUMENT_NAMES)}: inputs=['observation', 'state']."
            )
    return arguments


def _later_arguments(module: Any) -> dict[str, bool]:
    """The names of those after the observation, and whether each is required."""
    if hasattr(module.forward, "schema"):  # TorchScript has that in place of a signature.
        return {each.name: not each.has_default_value() for each in module.forward.schema.arguments[2:]}
    later = list(inspect.signature(module.forward).parameters.values())[1:]
    named = (each for each in later if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD))
    return {each.name: each.default is each.empty for each in named}


def fitted_adapter(
    module: torch.nn.Module,
    arguments: Mapping[int | str, str],
    width: int,
    initial_state: InitialState | None,
    probe: Inputs,
) -> Adapter:
    """The adapter with the first form that the module accepts. Failing all, it reports the first error."""
    is_recurrent, errors = "state" in arguments.values(), []
    if initial_state is not None and not is_recurrent:
        raise InputError(
            "It has an initial_state, but takes no state. Say where: inputs=['observation', 'state']."
        )
    is_whole, has_starts = probe.observation.dtype.kind in "iu", "episode_start" in arguments.values()
    either, time_axes = (False, True), (None, 1, 0) if is_recurrent else (None,)
    options = either[: 1 + is_whole], either, either, either[: 1 + has_starts], time_axes
    for choices in itertools.product(*options):
        try:
            with evaluating(module):
                adapter = Adapter(module, arguments, width, Form(*choices), initial_state)
                if is_recurrent and initial_state is None:
                    adapter = _with_zero_state(adapter, probe)
            adapter.run(probe._replace(state=np.zeros((len(probe.state), adapter.state_size), np.float32)))
        except Exception as error:
            errors.append(error)
        else:
            return adapter
    for refusal in errors:
        if isinstance(refusal, InputError):  # The module took that form, and the fault lies elsewhere.
            raise refusal
    given = f"Given {', '.join(arguments.values())}, with observations of the shape {probe.observation.shape}"
    remedy = "Give the observation that it was trained on, and inputs= if forward takes other things."
    if is_recurrent and initial_state is None:
        remedy += " If its first state cannot be None, give initial_state=, a function of the batch's size."
    raise InputError(f"{given}, it raised {type(errors[0]).__name__}: {errors[0]}. {remedy}") from errors[0]


def _with_zero_state(adapter: Adapter, probe: Inputs) -> Adapter:
    """The adapter of a module that takes None for its first state, as PyTorch's recurrent layers do."""

    def from_none(rows: int) -> tuple[Any, Any]:
        observation, mask, _, start = adapter.tensors(probe.rows(slice(rows)))
        return adapter.call(observation, mask, None, start)

    layout = layout_of(lambda rows: from_none(rows)[1])
    zeroed = Adapter(
        adapter.module, adapter.arguments, adapter.width, adapter.form, functools.partial(_zeros, layout)
    )
    inputs = probe.rows(slice(3))._replace(state=np.zeros((3, zeroed.state_size), np.float32))
    if not np.allclose(zeroed.run(inputs)[0], from_none(3)[0].cpu().numpy(), atol=1e-5):
        raise InputError(
            "Its first state is not all zeros. Give initial_state=, a function of the batch's size."
        )
    return zeroed


def check_is_policy(adapter: Adapter, probe: Inputs) -> np.ndarray:
    """Refuses a module whose answer depends on more than a row of its inputs. Returns its output."""
    output = adapter.run(probe)[0]
    used = np.where(probe.action_mask, output, 0) if output.shape == probe.action_mask.shape else output
    if np.isnan(used).any() or (used == np.inf).any():
        raise InputError("It gave NaN or infinite numbers. Use an earlier checkpoint.")
    # Another size of batch adds up in another order, which shows most in half precision.
    rounding = max(1e-3, 16 * torch.finfo(adapter.weights().dtype).eps)
    close = functools.partial(np.allclose, rtol=rounding, atol=rounding, equal_nan=True)
    if not close(adapter.run(probe)[0], output):
        raise InputError(
            "It gives other numbers each time that it is called. Return logits and not a sample, let dropout "
            "follow self.training, and take and return a recurrent state in place of keeping it."
        )
    if not close(adapter.run(probe.rows(slice(-1, None)))[0], output[-1:]):
        raise InputError(
            "Its answer for one row depends on the other rows of the batch, which are other tables. Check "
            "batch_first in its recurrent and attention layers, and track_running_stats in its batch norms."
        )
    return output
