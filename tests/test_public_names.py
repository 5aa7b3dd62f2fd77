"""Pins the public names and their signatures. A line of the list may gain an optional argument, and never go.

After adding to the interface: python -m tests.test_public_names > tests/samples/public-names.txt
"""

import importlib
import inspect
import subprocess
import sys
from pathlib import Path

import typer

from holdem_env.cli.app import app

PINNED = Path(__file__).parent / "samples" / "public-names.txt"
PACKAGES = ("", ".agents", ".display", ".encoding", ".evaluation", ".history", ".learning", ".wrappers")
CLASSES = (
    "envs.aec:HoldemAECEnv",
    "envs.parallel:HoldemParallelEnv",
    "envs.single:HoldemEnv",
    "envs.vector:HoldemVectorEnv",
    "envs.game:Game",
    "envs.stepper:Turn",
    "wrappers.sb3:HoldemVecEnv",
)


def signature(function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return ""
    plain = [
        parameter.replace(annotation=parameter.empty)
        for parameter in parameters
        if parameter.name not in ("self", "_cls")
    ]
    text = str(inspect.Signature(plain))
    return text.split(" at 0x")[0]


def describe(name, thing):
    if not inspect.isclass(thing):
        yield name + (signature(thing) if inspect.isfunction(thing) else "")
        return
    own = [base for base in thing.__mro__ if base.__module__.startswith("holdem_env")]
    constructor = next((base.__init__ for base in own if "__init__" in vars(base)), None)
    yield name + (signature(constructor) if constructor and not getattr(thing, "_is_protocol", False) else "")
    members = {member for base in own for member in [*vars(base), *inspect.get_annotations(base)]}
    for member in sorted(members):
        if not member.startswith("_"):
            value = getattr(thing, member, None)
            yield f"{name}.{member}" + (signature(value) if inspect.isroutine(value) else "")


def public_names():
    for package in PACKAGES:
        module = importlib.import_module("holdem_env" + package)
        for name in sorted(module.__all__):
            yield from describe(f"{module.__name__}.{name}", getattr(module, name))
    for path in CLASSES:
        module, name = f"holdem_env.{path}".split(":")
        yield from describe(f"{module}.{name}", getattr(importlib.import_module(module), name))
    for name, command in sorted(typer.main.get_command(app).commands.items()):
        yield from (f"holdem {name} {flag}" for parameter in command.params for flag in parameter.opts)


def test_the_public_names_are_those_pinned():
    assert list(public_names()) == PINNED.read_text("utf-8").splitlines()


def loaded_by(program):
    script = f"import sys\ntry:\n    {program}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stderr.split()
    )


def test_help_loads_no_numba():
    loaded = loaded_by("from holdem_env.cli import main; main(['--help'])")
    assert "typer" in loaded
    assert not {"numba", "torch", "pygame"} & loaded


def test_only_training_and_pictures_load_torch_and_pygame():
    loaded = loaded_by("from holdem_env import agents, env, evaluation, history, learning, wrappers")
    assert "numba" in loaded
    assert not {"torch", "pygame"} & loaded


if __name__ == "__main__":
    print(*public_names(), sep="\n")
