"""Poker, and nothing of reinforcement learning."""
