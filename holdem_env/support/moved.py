"""Keeps the import paths of earlier releases working. `moved.toml` lists them."""

import functools
import importlib
import importlib.machinery
import sys
from collections.abc import Callable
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


def _names_of(module: str) -> Callable[[str], Any]:
    old = module.removeprefix(_PREFIX)
    homes = [importlib.import_module(home) for home in _homes(module)]

    def find(name: str) -> Any:
        new_name = _table()["names"].get(f"{old}.{name}", name)
        if name == "__all__":
            return [name for home in homes for name in vars(home) if not name.startswith("_")]
        for home in homes:
            if hasattr(home, new_name):
                return getattr(home, new_name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


class _Importer:
    """Python asks it last, so only about a module that has no file."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        return importlib.machinery.ModuleSpec(name, self) if _homes(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _names_of(module.__name__)

    def get_code(self, name: str) -> CodeType:
        """For `python -m`."""
        return compile(
            f"import runpy; runpy.run_module({_homes(name)[0]!r}, run_name=__name__)", name, "exec"
        )


def moved_modules(package: str) -> Callable[[str], ModuleType]:
    """A package's `__getattr__`, for programs that name a moved module without importing it."""

    def find(name: str) -> ModuleType:
        if not _homes(f"{package}.{name}"):
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return importlib.import_module(f"{package}.{name}")

    return find


def keep_old_names(module: str) -> None:
    """Lets a module that is still in its place answer to the released names of what it has renamed."""

    def find(name: str) -> Any:
        new_name = _table()["names"].get(f"{module.removeprefix(_PREFIX)}.{name}")
        if new_name is None:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(sys.modules[module], new_name)

    vars(sys.modules[module])["__getattr__"] = find


def install() -> None:
    sys.meta_path.append(_Importer())
