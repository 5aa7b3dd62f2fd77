"""The tables at which agents meet: who sits where, and the same deal in every rotation."""

from holdem_env.evaluation.arena.duplicate import Arena as Arena
