"""Finding an agent by name, path or module."""

import inspect
import os
import pkgutil
import re
from typing import Any

from holdem_env.agents.base import Agent, Borrowed
from holdem_env.agents.functions import FunctionAgent
from holdem_env.agents.menus import checked_menu
from holdem_env.agents.named_settings import kind_in
from holdem_env.agents.network import Network
from holdem_env.agents.onnx_file import is_onnx, load_onnx
from holdem_env.agents.outside import named_program, names_program
from holdem_env.agents.populations import STYLE_NAMES, from_style_name
from holdem_env.agents.shipped import NEWEST, SHIPPED, TRAINED, with_version
from holdem_env.agents.simple import Random
from holdem_env.agents.torch_agent import is_module
from holdem_env.agents.user_code import made_by, names_code, without_keys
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
    "heads-up-search": "search.agent:Search",
}
BASELINES = ("random", "always-call", "always-fold", "all-in", "tight-aggressive", "loose-passive")
PUSH_FOLD_BASELINES = ("random", "always-fold", "all-in", "push-fold-nash")  # The others limp or bet less.
BUILT_IN = (*BASELINES, "push-fold-nash", *NEWEST, *TRAINED, "heads-up-search")


def load(
    source: Any,
    *,
    actions: Actions | str | None = None,
    observation: str | Encoder | None = None,
    module: Any = None,
    **arguments: Any,
) -> Agent:
    """Finds or makes an agent.

    >>> load("always-call")
    <Agent 'always-call'>

    Args:
        source: A built-in name, a run folder, a policy file, an ONNX file, a solution's file, an object with
            `policy`, "module:name" or "folder/file.py:name". The last two may end in literal arguments, as
            in "bots.py:Bot(depth=2)". "acpc:COMMAND" is an outside program, as for `from_acpc`.
        actions: The actions that `random` picks from.
        observation: The encoding of a bare function that is named in a module or a Python file, or the
            encoder for a file that was trained on one of your own.
        module: For a run of your own `torch.nn.Module`, one like it, or a text that names its class, such as
            "folder/file.py:MyPolicy". A copy gets the saved weights.
        **arguments: For the class or function that is named in a module or a Python file.

    Returns:
        The agent. One that is found by a text is named by that text, unless its module gave it a name.
        A trained agent's name without a version gives the newest, which is named with its version.

    Raises:
        InputError: `source` names nothing that can be loaded as an agent.
    """
    if module is None and not arguments and names_program(source):
        return named_program(source)
    is_saved = isinstance(source, str | os.PathLike) and os.path.exists(os.path.expanduser(source))
    if module is not None and (not is_saved or source in BUILT_IN):
        raise InputError(
            f"There is no run folder or policy file at {quote(source)}. Check the path. Leave out module "
            "for any other agent."
        )
    if names_code(source):
        return _from_code(os.fspath(source), arguments, None, observation)
    if arguments:
        raise InputError(
            f"load got {', '.join(map(quote, arguments))}, but only module:name and folder/file.py:name take "
            f"arguments, and {quote(source)} is neither."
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
    elif kind_in(name) in STYLE_NAMES:
        agent = from_style_name(name)
    elif re.search(r"[/\\.]", name):
        raise InputError(f"There is no run folder or policy file at {name!r}. Check the path.")
    else:
        raise InputError(
            f"{unknown('agent', name, BUILT_IN + STYLE_NAMES)} Or give a run folder, a policy or ONNX file, "
            "module:name or folder/file.py:name."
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
    if names_code(source):
        return _from_code(os.fspath(source), {}, game.actions, game.encoder)
    try:
        return load(source, actions=game.actions)
    except InputError:
        if isinstance(game.encoder, BuiltInEncoder):
            raise
        return load(source, observation=game.encoder)  # A policy file cannot hold a user's encoder.


def _from_file(path: str, observation: str | Encoder | None, module: Any) -> Agent:
    from holdem_env.solving import files  # Importing the solver would slow every start.

    if path.endswith(".py"):
        raise InputError(
            f"{path!r} is a Python file. Add the name of the agent in it, as in {f'{path}:Bot'!r}."
        )
    if is_onnx(path):
        if module is not None:
            raise InputError(f"{path!r} is an ONNX file, which holds its whole network. Leave out module.")
        return load_onnx(path, observation)
    return (
        files.load(path).agent
        if module is None and files.is_solution(path)
        else _from_policy_file(path, observation, module)
    )


def _from_policy_file(path: str, observation: str | Encoder | None, module: Any) -> Network:
    if module is None:
        return Network.load(path, observation)
    from holdem_env.agents.own_module import load_module  # It needs PyTorch.

    return load_module(path, observation, made_by(module, {})[0] if isinstance(module, str) else module)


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
    if is_module(source) and not inspect.isroutine(getattr(source, "policy", None)):
        raise InputError(f"{type(source).__name__} is a PyTorch module. Wrap it: agents.from_torch(module).")
    if isinstance(source, type) or not callable(getattr(source, "policy", None)):
        raise InputError(
            f"{quote(source)} is not an agent. Give a name, a path, or an object with a method "
            "policy(views). agents.from_function makes one from a function."
        )
    return Borrowed(source)


def _from_code(
    text: str, arguments: dict[str, Any], actions: Actions | str | None, observation: str | Encoder | None
) -> Agent:
    """An agent, a class or a function that makes one, or a function for `from_function`."""
    found, is_policy_function = made_by(text, arguments)
    if is_policy_function:
        return FunctionAgent(found, observation or "vector", checked_menu(actions), without_keys(text))
    agent = _as_agent(found)
    if agent.name == getattr(found, "_default_name", type(found).__name__):
        agent.name = without_keys(text)
    return agent
