"""Wrappers, which each change one thing about an environment. Only `wrappers.sb3` needs torch."""

import importlib
from typing import Any

from holdem_env.wrappers.clock import TimedAgent, call_in_time, with_move_clock
from holdem_env.wrappers.recorder import record_hands
from holdem_env.wrappers.rewards import (
    reward_all_in_ev,
    reward_chips,
    reward_icm,
    reward_match_win,
    reward_stack_share,
)

__all__ = [
    "TimedAgent",
    "call_in_time",
    "record_hands",
    "reward_all_in_ev",
    "reward_chips",
    "reward_icm",
    "reward_match_win",
    "reward_stack_share",
    "with_move_clock",
]


def __getattr__(name: str) -> Any:
    if name == "sb3":
        return importlib.import_module(f"{__name__}.sb3")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
