"""No-limit Texas Hold'em for reinforcement learning."""

import pkgutil
import sys

import gymnasium
import lazy_loader
import pettingzoo

from holdem_env.support import moved

__version__ = "0.2.0"

# The names in `__init__.pyi` load on first use, so that importing the package loads neither Numba nor torch.
__getattr__, __dir__, _exports = lazy_loader.attach_stub(__name__, __file__)
__all__ = sorted(set(_exports) - {package.name for package in pkgutil.iter_modules(__path__)})

sys.meta_path.append(moved.Importer())
gymnasium.register(
    "Holdem-v0",
    entry_point="holdem_env.envs.single:HoldemEnv",
    vector_entry_point="holdem_env.envs.vector:HoldemVectorEnv",
)
pettingzoo.register("aec", "holdem/no_limit-v0", "holdem_env.envs.aec:env")
pettingzoo.register("parallel", "holdem/no_limit-v0", "holdem_env.envs.parallel:parallel_env")
