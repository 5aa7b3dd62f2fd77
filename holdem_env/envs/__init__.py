"""The environments: `Tables`, PettingZoo's AEC and Parallel, and Gymnasium's single and vector."""

from holdem_env.support.moved import moved_modules

__getattr__ = moved_modules(__name__)
