"""Poker, and nothing of reinforcement learning."""

from holdem_env.support.moved import keep_old_names

keep_old_names(__name__)
