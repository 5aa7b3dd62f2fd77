"""No-limit Texas Hold'em for reinforcement learning."""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from holdem_env.support import moved

if TYPE_CHECKING:
    from holdem_env.agents import Agent as Agent
    from holdem_env.core.hand import Hand as Hand
    from holdem_env.core.hand_names import best_hand as best_hand
    from holdem_env.core.match import Match as Match
    from holdem_env.core.rules import Rules as Rules
    from holdem_env.encoding.views import Views as Views
    from holdem_env.envs.aec import env as env
    from holdem_env.envs.parallel import parallel_env as parallel_env
    from holdem_env.envs.tables import Tables as Tables
    from holdem_env.ranges.equity import equity as equity
    from holdem_env.ranges.odds import outs as outs
    from holdem_env.ranges.odds import pot_odds as pot_odds
    from holdem_env.ranges.range import Range as Range
    from holdem_env.ranges.subgame import Subgame as Subgame
    from holdem_env.support.errors import AgentError as AgentError
    from holdem_env.support.errors import HoldemError as HoldemError
    from holdem_env.support.errors import IllegalMoveError as IllegalMoveError
    from holdem_env.support.errors import InputError as InputError
    from holdem_env.support.errors import OutOfOrderError as OutOfOrderError

__version__ = "0.1.0"

# Names load on first use, so that importing the package loads neither Numba nor torch.
_HOMES = {
    "Agent": "agents",
    "AgentError": "support.errors",
    "Hand": "core.hand",
    "HoldemError": "support.errors",
    "IllegalMoveError": "support.errors",
    "InputError": "support.errors",
    "Match": "core.match",
    "OutOfOrderError": "support.errors",
    "Range": "ranges.range",
    "Rules": "core.rules",
    "Subgame": "ranges.subgame",
    "Tables": "envs.tables",
    "Views": "encoding.views",
    "best_hand": "core.hand_names",
    "env": "envs.aec",
    "equity": "ranges.equity",
    "outs": "ranges.odds",
    "parallel_env": "envs.parallel",
    "pot_odds": "ranges.odds",
}
_PACKAGES = (
    "agents",
    "core",
    "display",
    "encoding",
    "envs",
    "evaluation",
    "history",
    "learning",
    "ranges",
    "sim",
    "wrappers",
)

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES, *_PACKAGES})


moved.install()
gymnasium.register(
    "Holdem-v0",
    entry_point="holdem_env.envs.single:HoldemEnv",
    vector_entry_point="holdem_env.envs.vector:HoldemVectorEnv",
)
pettingzoo.register("aec", "holdem/no_limit-v0", "holdem_env.envs.aec:env")
pettingzoo.register("parallel", "holdem/no_limit-v0", "holdem_env.envs.parallel:parallel_env")
