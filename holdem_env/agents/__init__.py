"""Agents: the protocol, the built-in ones, and ways to load or make your own."""

from holdem_env.agents.base import Agent
from holdem_env.agents.dials import styled
from holdem_env.agents.dominated import drop_dominated
from holdem_env.agents.functions import from_function
from holdem_env.agents.language.agent import TextAgent, from_text
from holdem_env.agents.loading import BUILT_IN, load
from holdem_env.agents.network import Network
from holdem_env.agents.outside import from_acpc
from holdem_env.agents.populations import Population, population
from holdem_env.agents.sb3 import from_sb3
from holdem_env.agents.search.agent import Search
from holdem_env.agents.torch_agent import TorchAgent, from_torch
from holdem_env.agents.towers import Towers
from holdem_env.agents.turns import choose_move, tell_end
from holdem_env.agents.whole_ranges import RangePolicy, range_policy
from holdem_env.core.moves import ALL_IN, CALL, CHECK, FOLD, MUCK, SHOW
from holdem_env.support.moved import keep_old_names

__all__ = [
    "ALL_IN",
    "BUILT_IN",
    "CALL",
    "CHECK",
    "FOLD",
    "MUCK",
    "SHOW",
    "Agent",
    "Network",
    "Population",
    "RangePolicy",
    "Search",
    "TextAgent",
    "TorchAgent",
    "Towers",
    "choose_move",
    "drop_dominated",
    "from_acpc",
    "from_function",
    "from_sb3",
    "from_text",
    "from_torch",
    "load",
    "population",
    "range_policy",
    "styled",
    "tell_end",
]
keep_old_names(__name__)
