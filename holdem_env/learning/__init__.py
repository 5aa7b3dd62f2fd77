"""Learners, and the recipes and run folders around them. Training needs the `train` extra."""

from holdem_env.learning.exploiter import learned_exploit
from holdem_env.learning.recipes import Recipe, load_recipe
from holdem_env.learning.training import Outcome, TrainingError, train

__all__ = ["Outcome", "Recipe", "TrainingError", "learned_exploit", "load_recipe", "train"]
