"""Wrappers, which each change one thing about an environment. Only `wrappers.sb3` needs torch."""

from holdem_env.wrappers.recorder import record_hands

__all__ = ["record_hands"]
