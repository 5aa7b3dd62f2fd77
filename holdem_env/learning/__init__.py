"""Learners, and the recipes and run folders around them. Training needs the `train` extra."""

from holdem_env.learning.comparing.comparison import Comparison, compare
from holdem_env.learning.comparing.curves import Curve
from holdem_env.learning.exploiter import learned_exploit
from holdem_env.learning.recipes import Recipe, load_recipe
from holdem_env.learning.seeds import train_seeds
from holdem_env.learning.training import Outcome, TrainingError, train

__all__ = [
    "Comparison",
    "Curve",
    "Outcome",
    "Recipe",
    "TrainingError",
    "compare",
    "learned_exploit",
    "load_recipe",
    "train",
    "train_seeds",
]
