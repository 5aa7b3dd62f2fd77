"""Agents made from PyTorch modules. Importing this file does not import PyTorch."""

import copy
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from holdem_env.agents.models import Inputs, ModelAgent, output_width
from holdem_env.agents.onnx_file import SUFFIX, has_onnx_name
from holdem_env.agents.probes import ordinary_inputs
from holdem_env.core.rules import Rules
from holdem_env.encoding.actions import Actions, BetSizes, actions_for
from holdem_env.encoding.encoders import Encoder
from holdem_env.support.errors import InputError, quote
from holdem_env.support.files import file_path, write_atomically


def is_module(thing: object) -> bool:
    """Whether it is a `torch.nn.Module`, told without importing PyTorch."""
    return not isinstance(thing, type) and hasattr(thing, "state_dict") and hasattr(thing, "forward")


class TorchAgent(ModelAgent):
    """Plays a PyTorch module as it is at each call. `from_torch` and `from_sb3` make one.

    Args:
        **keywords: Internal.
    """

    def __init__(self, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._adapter: Any = None

    def _attach(self, adapter: Any) -> None:
        self._adapter = adapter
        self._set_state_size(adapter.state_size)

    def _run(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        return self._adapter.run(inputs)

    def save(self, path: str | Path) -> None:
        """Writes an ONNX file, which `holdem_env.agents.load` plays without PyTorch.

        The file is first played beside the module, and is written only if the two agree.

        Args:
            path: The file, whose name ends in ".onnx". One that exists is replaced whole.

        Raises:
            InputError: The name has another ending, the extra "onnx" is missing, or the module cannot be
                exported.
            OSError: The file cannot be written.
        """
        from holdem_env.agents.onnx_export import export

        if not has_onnx_name(file := file_path(path, "model.onnx")):
            raise InputError(f"This agent is saved as ONNX, so {str(file)!r} must end in {SUFFIX}.")
        agent = self
        if not self._adapter.is_portable():
            agent = copy.deepcopy(self)
            agent._adapter.cpu().float()
        write_atomically(file, export(agent, agent._adapter))


def from_torch(
    module: Any,
    *,
    observation: str | Encoder = "vector",
    actions: Actions | str = "menu",
    bet_sizes: BetSizes | None = None,
    max_chips: int = 1000,
    variant: str | None = None,
    inputs: Sequence[str] | None = None,
    output: str | None = None,
    initial_state: Callable[[int], Any] | None = None,
    memory: str = "episode",
    trained_for: dict[str, Any] | None = None,
    name: str | None = None,
) -> TorchAgent:
    """An agent that plays a PyTorch module as it is at each call, and leaves it unchanged.

    The module takes a batch of observations, and perhaps their masks and a recurrent state. It returns a
    logit for each action, perhaps a value beside that, and last of all its next state if it takes one. It is
    run in evaluation mode, and the agent masks its logits.

    Args:
        module: A `torch.nn.Module`.
        observation: The encoding that it was trained on, by name or as an encoder.
        actions: "menu", "exact", "continuous" or "push-fold", or an environment's `game.actions`.
        bet_sizes: The raises of a "menu", in pots. The default is the variant's default menu.
        max_chips: The largest raise that "exact" actions can name.
        variant: The game that it was trained for. It refuses any other. The default is that of `actions`
            if they are an environment's, and otherwise "no-limit".
        inputs: What `forward` takes, in order, from "observation", "action_mask", "state" and
            "episode_start". By default the names of its arguments tell.
        output: "logits", "probabilities", or "values", of which the best legal one is played. The default
            is "logits", and for continuous actions "actions".
        initial_state: Gives a recurrent module's first state for a size of batch. The default is the
            module's method of that name, or else None, which must stand for zeros.
        memory: When a recurrent state starts afresh: at each "episode", so that it lasts through a series
            or a match, or at each "hand".
        trained_for: The tables that it was trained at, and whether it mucks, as `Network` takes them.
        name: The agent's name in results. The default is that of the module's class.

    Returns:
        The agent, whose `save` writes an ONNX file. A deep copy of it keeps the weights of that moment.

    Raises:
        InputError: The module does not fit the encoding and the actions, or its answer for one observation
            depends on chance, on earlier calls or on the rest of the batch.
    """
    if not is_module(module):
        remedy = " Use from_sb3 for it." if hasattr(module, "predict") else ""
        raise InputError(
            f"from_torch takes a torch.nn.Module, such as MyPolicy(), not {quote(module)}.{remedy}"
        )
    from holdem_env.agents.torch_fitting import arguments_of, check_is_policy, fitted_adapter, unwrapped

    module = unwrapped(module)
    if initial_state is None and callable(getattr(module, "initial_state", None)):
        initial_state = module.initial_state
    if initial_state is not None and not callable(initial_state):
        raise InputError(
            "initial_state must be a function of the batch's size, such as lambda size: "
            f"torch.zeros(size, 64), not {quote(initial_state)}."
        )
    menu = _menu(actions, bet_sizes, max_chips, variant)
    agent = TorchAgent(
        observation=observation,
        actions=menu,
        variant=variant,
        trained_for=trained_for,
        output=output or ("logits" if menu.is_discrete else "actions"),
        memory=memory,
        name=name or type(module).__name__,
    )
    agent._default_name = type(module).__name__  # type: ignore[attr-defined]
    try:
        arguments = arguments_of(module, inputs)
        agent._attach(
            fitted_adapter(module, arguments, output_width(menu), initial_state, ordinary_inputs(agent))
        )
        given = check_is_policy(agent._adapter, ordinary_inputs(agent))
        if menu.is_discrete:
            _check_output(given, output)
    except InputError as error:
        raise InputError(
            f"Cannot play the module {type(module).__name__} on {quote(agent.encoder.name)} with {menu}. "
            f"{error}"
        ) from error.__cause__
    return agent


def _menu(actions: Actions | str, bet_sizes: BetSizes | None, max_chips: int, variant: str | None) -> Actions:
    if not isinstance(actions, Actions):
        return actions_for(Rules(variant=variant or "no-limit"), actions, bet_sizes, max_chips)  # type: ignore[arg-type]
    if bet_sizes is not None:
        raise InputError(f"{actions} has its own sizes. Leave out bet_sizes.")
    return actions


def _check_output(given: np.ndarray, output: str | None) -> None:
    """A softmax of what already are probabilities would play legally, and be another policy."""
    are_probabilities = (given >= 0).all() and np.allclose(given.sum(axis=1), 1, atol=1e-2)
    if output is None and are_probabilities:
        raise InputError("It seems to return probabilities. Give output='probabilities', or else 'logits'.")
    if output == "probabilities" and (given < 0).any():
        raise InputError("It returns numbers below 0, which are no probabilities. Give output='logits'.")
