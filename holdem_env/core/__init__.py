"""Poker, and nothing of reinforcement learning."""

from holdem_env.support.moved import moved_modules

__getattr__ = moved_modules(__name__)
