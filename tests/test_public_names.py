"""The public names, their signatures and the released import paths only grow.

After adding to the interface: python -m tests.test_public_names
"""

import ast
import importlib
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from docs.public_api import own_bases, public_members, public_objects
from holdem_env.cli.app import app

PINNED = Path(__file__).parent / "samples" / "public-names.txt"
# Each module of release 0.1.0, with those of its names that were exported or that the manual imported.
RELEASED = [line.split() for line in PINNED.with_name("released-modules.txt").read_text("utf-8").splitlines()]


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
    return re.sub(r" at 0x\w+", "", str(inspect.Signature(plain)))


def describe(name, thing):
    if not inspect.isclass(thing):
        yield name + (signature(thing) if inspect.isfunction(thing) else "")
        return
    constructor = next((base.__init__ for base in own_bases(thing) if "__init__" in vars(base)), None)
    yield name + (signature(constructor) if constructor and not getattr(thing, "_is_protocol", False) else "")
    for member in public_members(thing):
        value = getattr(thing, member, None)
        yield f"{name}.{member}" + (signature(value) if callable(value) and inspect.isroutine(value) else "")


def public_names():
    for name, thing in public_objects().items():
        yield from describe(name, thing)
    for name, command in sorted(typer.main.get_command(app).commands.items()):
        for parameter in command.params:
            yield from (f"holdem {name} {flag}" for flag in parameter.opts + parameter.secondary_opts)


def parameters(line):
    """The signature in a line of the list, with each default as its text."""
    text = re.sub(r"<.*?>", lambda found: repr(found[0]), "(" + (line.partition("(")[2] or ")"))
    function = ast.parse(f"def function{text}: pass")
    for defaults in (function.body[0].args.defaults, function.body[0].args.kw_defaults):
        defaults[:] = [default and ast.Constant(ast.unparse(default)) for default in defaults]
    names = {}
    exec(ast.unparse(function), names)
    return dict(inspect.signature(names["function"]).parameters)


def takes_the_same_calls(old, new):
    """Whether each parameter keeps its name, place and default, and each new one is optional."""
    old, new = parameters(old), parameters(new)
    for place, was in enumerate(old.values()):
        now = new.get(was.name)
        if now is None or was.default not in (was.empty, now.default):
            return False
        if now.kind not in (was.kind, now.POSITIONAL_OR_KEYWORD):
            return False
        if was.kind <= was.VAR_POSITIONAL and list(new).index(was.name) != place:
            return False
    added = [now for name, now in new.items() if name not in old]
    return all(p.default is not p.empty or p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in added)


def broken(pinned, current):
    """The pinned lines that `current` no longer keeps."""
    now = {line.partition("(")[0]: line for line in current}

    def kept(line):
        new = now.get(line.partition("(")[0])
        return new == line or (new is not None and takes_the_same_calls(line, new))

    return [line for line in pinned if not kept(line)]


def pin(path, current):
    pinned = path.read_text("utf-8").splitlines()
    if not pinned:
        sys.exit(f"{path} is empty. Restore it with git, and do not redirect this command's output to it.")
    if lost := broken(pinned, current):
        sys.exit("\n".join(["Public names may only grow, so nothing was written. Put these back:", *lost]))
    path.write_text("\n".join(current) + "\n", "utf-8")


def test_no_pinned_name_has_gone_or_changed():
    assert broken(PINNED.read_text("utf-8").splitlines(), public_names()) == []


def test_every_public_name_is_pinned():
    new = set(public_names()) - set(PINNED.read_text("utf-8").splitlines())
    assert not new, "Run: python -m tests.test_public_names"


@pytest.mark.parametrize(
    "now",
    [
        "g(a, b=1, *, c=<x>)",
        "f(a, *, c=<x>)",
        "f(a, b=1, **rest)",
        "f(a, b=2, *, c=<x>)",
        "f(a, b, *, c=<x>)",
        "f(a, *, b=1, c=<x>)",
        "f(a, /, b=1, *, c=<x>)",
        "f(a, new=0, b=1, *, c=<x>)",
        "f(a, b=1, *, c=<x>, new)",
        "f",
    ],
)
def test_regenerating_refuses_a_removal_or_a_changed_signature(now, tmp_path):
    (path := tmp_path / "names.txt").write_text("f(a, b=1, *, c=<x>)\n")
    with pytest.raises(SystemExit, match=r"Put these back:\nf\(a, b=1"):
        pin(path, [now])
    assert path.read_text() == "f(a, b=1, *, c=<x>)\n"


def test_regenerating_takes_new_names_and_optional_arguments(tmp_path):
    (path := tmp_path / "names.txt").write_text("f(a, b=1, *, c=<x>)\n")
    pin(path, ["f(a=0, b=1, new=0, *, other=1, c=<x>, **rest)", "g"])
    assert path.read_text() == "f(a=0, b=1, new=0, *, other=1, c=<x>, **rest)\ng\n"


def test_regenerating_refuses_a_list_that_a_redirection_has_emptied(tmp_path):
    (path := tmp_path / "names.txt").touch()
    with pytest.raises(SystemExit, match="is empty"):
        pin(path, ["f"])


@pytest.mark.parametrize("line", RELEASED, ids=lambda line: line[0])
def test_a_released_module_imports_and_has_its_public_names(line):
    module = importlib.import_module(line[0])
    assert [name for name in line[1:] if not hasattr(module, name)] == []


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
    pin(PINNED, list(public_names()))
