"""What the public interface is. The API reference shows it, and tests/test_public_names.py pins it."""

import importlib
import inspect
import pkgutil

# Every name in the `__all__` of these is public.
PACKAGES = (
    "",
    ".agents",
    ".display",
    ".encoding",
    ".evaluation",
    ".history",
    ".learning",
    ".solving",
    ".wrappers",
)
# So are these, which users are handed or import from deeper down.
CLASSES = (
    "envs.aec.HoldemAECEnv",
    "envs.parallel.HoldemParallelEnv",
    "envs.single.HoldemEnv",
    "envs.vector.HoldemVectorEnv",
    "envs.game.Game",
    "envs.stepper.Turn",
    "envs.transitions.Transitions",
    "sim.states.Branches",
    "sim.states.States",
    "wrappers.sb3.HoldemVecEnv",
)


def public_objects():
    """Each public class, function and constant, by its dotted name."""
    packages = [importlib.import_module("holdem_env" + package) for package in PACKAGES]
    names = [f"{package.__name__}.{name}" for package in packages for name in sorted(package.__all__)]
    return {name: pkgutil.resolve_name(name) for name in [*names, *(f"holdem_env.{c}" for c in CLASSES)]}


def own_bases(kind):
    """A class and its bases, without those of other libraries."""
    return [base for base in kind.__mro__ if base.__module__.startswith("holdem_env")]


def public_members(kind):
    """The names of a class's methods, properties and fields."""
    members = {name for base in own_bases(kind) for name in [*vars(base), *inspect.get_annotations(base)]}
    return sorted(name for name in members if not name.startswith("_"))
