"""Finding an agent by name, path or module."""

import inspect
import os
import pkgutil
import re
import sys
from typing import Any

from holdem_env.agents.base import Agent, Borrowed
from holdem_env.agents.functions import FunctionAgent
from holdem_env.agents.menus import checked_menu
from holdem_env.agents.network import Network
from holdem_env.agents.outside import named_program, names_program
from holdem_env.agents.shipped import NEWEST, SHIPPED, TRAINED, with_version
from holdem_env.agents.simple import Random
from holdem_env.encoding.actions import Actions
from holdem_env.encoding.encoders import BuiltInEncoder, Encoder
from holdem_env.support.errors import InputError, quote, unknown

POLICY_FILE = "policy.safetensors"  # in a run folder

# Each is imported when it is first asked for.
_CLASSES = {
    "always-call": "simple:AlwaysCall",
    "always-fold": "simple:AlwaysFold",
    "all-in": "simple:AllIn",
    "tight-aggressive": "styles:TightAggressive",
    "loose-passive": "styles:LoosePassive",
    "push-fold-nash": "push_fold:PushFoldNash",
}
BASELINES = ("random", "always-call", "always-fold", "all-in", "tight-aggressive", "loose-passive")
PUSH_FOLD_BASELINES = ("random", "always-fold", "all-in", "push-fold-nash")  # The others limp or bet less.
BUILT_IN = (*BASELINES, "push-fold-nash", *NEWEST, *TRAINED)

_MODULE_AND_NAME = re.compile(r"[^\W\d][\w.]*:[^\W\d][\w.]*")


def load(
    source: Any,
    *,
    actions: Actions | str | None = None,
    observation: str | Encoder | None = None,
    module: Any = None,
) -> Agent:
    """Finds or makes an agent.

    >>> load("always-call")
    <Agent 'always-call'>

    Args:
        source: A built-in name, a run folder, a policy file, a solution's file, "module:name", or an
            object with `policy`.
        actions: The actions that `random` picks from.
        observation: The encoding of a bare function that "module:name" names, or the encoder for a policy
            file that was trained on one of your own.
        module: For a run of your own `torch.nn.Module`, one like it. A copy gets the saved weights.

    Returns:
        The agent. One that is found by a text is named by that text, unless its module gave it a name.
        A trained agent's name without a version gives the newest, which is named with its version.

    Raises:
        InputError: `source` names nothing that can be loaded as an agent.
    """
    if module is None and names_program(source):
        return named_program(source)
    is_saved = isinstance(source, str | os.PathLike) and os.path.exists(os.path.expanduser(source))
    if module is not None and (not is_saved or source in BUILT_IN):
        raise InputError(
            f"There is no run folder or policy file at {quote(source)}. Check the path. Leave out module "
            "for any other agent."
        )
    if not isinstance(source, str | os.PathLike):
        return _as_agent(source)
    name = os.fspath(source)
    if isinstance(source, str) and name in BUILT_IN:
        name = with_version(name)
        agent = _built_in(name, actions)
    elif os.path.isdir(path := os.path.expanduser(name)) and name:
        if not os.path.isfile(file := os.path.join(path, POLICY_FILE)):
            raise InputError(
                f"The folder {name!r} holds no {POLICY_FILE}. Give a run folder or a policy file."
            )
        agent = _from_policy_file(file, observation, module)
    elif os.path.exists(path):
        agent = _from_file(path, observation, module)
    elif _MODULE_AND_NAME.fullmatch(name):
        return _from_module(name, None, observation)
    elif re.search(r"[/\\.]", name):
        raise InputError(f"There is no run folder or policy file at {name!r}. Check the path.")
    else:
        raise InputError(
            f"{unknown('agent', name, BUILT_IN)} Or give a run folder, a policy file or module:name."
        )
    agent.name = name
    return agent


def load_for(source: Any, game: Any) -> Agent:
    """`load` for an agent that is judged in a `Game`, whose settings describe that agent too.

    A bare function gets the game's encoder and actions, and `random` its actions.
    """
    agent = _load_described(source, game)
    agent.check_rules(game.rules)
    return agent


def load_opponent(source: Any, game: Any) -> Agent:
    """`load` for an agent that sits in a `Game` whose encoder describes another player."""
    agent = load(source, actions=game.actions)
    agent.check_rules(game.rules)
    return agent


def _load_described(source: Any, game: Any) -> Agent:
    if names_program(source):
        return named_program(source)
    if isinstance(source, str) and _MODULE_AND_NAME.fullmatch(source) and not os.path.exists(source):
        return _from_module(source, game.actions, game.encoder)
    try:
        return load(source, actions=game.actions)
    except InputError:
        if isinstance(game.encoder, BuiltInEncoder):
            raise
        return load(source, observation=game.encoder)  # A policy file cannot hold a user's encoder.


def _from_file(path: str, observation: str | Encoder | None, module: Any) -> Agent:
    from holdem_env.solving import files  # Importing the solver would slow every start.

    return (
        files.load(path).agent
        if module is None and files.is_solution(path)
        else _from_policy_file(path, observation, module)
    )


def _from_policy_file(path: str, observation: str | Encoder | None, module: Any) -> Network:
    if module is None:
        return Network.load(path, observation)
    from holdem_env.agents.own_module import load_module  # It needs PyTorch.

    return load_module(path, observation, module)


def _built_in(name: str, actions: Actions | str | None) -> Agent:
    if name in TRAINED:
        return Network.load(SHIPPED / f"{name}.safetensors")
    if name == "random":
        return Random(actions)
    return pkgutil.resolve_name(f"holdem_env.agents.{_CLASSES[name]}")()


def _as_agent(source: Any) -> Agent:
    if isinstance(source, Agent):
        return source
    if hasattr(source, "predict") and hasattr(source, "action_space"):
        raise InputError(f"{quote(source)} is a Stable-Baselines3 model. Wrap it: agents.from_sb3(model).")
    if isinstance(source, type) or not callable(getattr(source, "policy", None)):
        raise InputError(
            f"{quote(source)} is not an agent. Give a name, a path, or an object with a method "
            "policy(views). agents.from_function makes one from a function."
        )
    return Borrowed(source)


def _from_module(name: str, actions: Actions | str | None, observation: str | Encoder | None) -> Agent:
    """An agent, a class or a function of no arguments that makes one, or a function for `from_function`."""
    if os.getcwd() not in sys.path and "" not in sys.path:
        sys.path.append(os.getcwd())  # The `holdem` script, unlike `python`, does not look there.
    try:
        found = pkgutil.resolve_name(name)
        if isinstance(found, type):
            found = found()
        elif callable(found) and not hasattr(found, "policy"):
            if _is_policy_function(found):
                return FunctionAgent(found, observation or "vector", checked_menu(actions), name)
            found = found()
    except Exception as error:
        raise InputError(f"Cannot load the agent {name!r}: {type(error).__name__}: {error}") from error
    agent = _as_agent(found)
    if agent.name == getattr(found, "_default_name", type(found).__name__):
        agent.name = name
    return agent


def _is_policy_function(function: Any) -> bool:
    """Whether it takes observations and masks, as a maker of agents does not."""
    if getattr(getattr(function, "__code__", None), "co_argcount", 0) == 2:
        return True
    signature = inspect.signature(function)

    def takes(*arguments: None) -> bool:
        try:
            signature.bind(*arguments)
        except TypeError:
            return False
        return True

    return takes(None, None) and not takes()
