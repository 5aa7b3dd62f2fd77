"""Keeps the import paths of earlier releases working. `moved.toml` lists them."""

import functools
import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from holdem_env.support.toml import parse_toml

_PREFIX = "holdem_env."


@functools.cache
def _table() -> dict[str, Any]:
    return parse_toml(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def _homes(module: str) -> list[str]:
    """The modules that now hold the names of one that has moved. Of any other, none."""
    homes = _table()["modules"].get(module.removeprefix(_PREFIX), []) if module.startswith(_PREFIX) else []
    return [_PREFIX + home for home in homes]


def keep_old_names(module: str, homes: Sequence[ModuleType] = ()) -> None:
    """Lets a module answer to the released names of what it has renamed, and of its moved submodules.

    A module that has moved answers with what its `homes` hold.
    """
    own = vars(sys.modules[module])

    def find(name: str) -> Any:
        path = f"{module}.{name}"
        if _homes(path):
            return importlib.import_module(path)
        if name == "__all__" and homes:
            return [name for home in homes for name in vars(home) if not name.startswith("_")]
        new_name = _table()["names"].get(path.removeprefix(_PREFIX), name)
        if new_name in own:
            return own[new_name]
        for home in homes:
            if hasattr(home, new_name):
                return getattr(home, new_name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    own["__getattr__"] = find


class Importer(Loader):
    """Imports the modules that have moved. Python asks it last, so only about one that has no file."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if _homes(name) else None

    def exec_module(self, module: ModuleType) -> None:
        keep_old_names(module.__name__, [importlib.import_module(home) for home in _homes(module.__name__)])

    def get_code(self, name: str) -> CodeType:
        """For `python -m`."""
        program = f"import runpy; runpy.run_module({_homes(name)[0]!r}, run_name=__name__)"
        return compile(program, name, "exec")
