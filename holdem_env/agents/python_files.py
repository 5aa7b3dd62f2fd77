"""Importing a Python file by its path, with the modules that lie beside it.

Each folder becomes a package below this module, so two folders may each have an `agent.py` and a `model.py`.
The package's name spells the folder's path. Any process can therefore import it again, and what such a file
defines can be pickled for workers.
"""

import builtins
import functools
import importlib
import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

__path__: list[str] = []  # Only a package can have modules below it.
_PREFIX = f"{__name__}.folder_"
_DOT = "/"  # stands for a dot in a file's name, since no name can hold it


def import_file(path: str | Path) -> ModuleType:
    """The module of a file. As with any import, its code runs once in each process."""
    file = Path(path).expanduser().resolve()
    importlib.invalidate_caches()
    return importlib.import_module(
        f"{_PREFIX}{os.fsencode(file.parent).hex()}.{file.stem.replace('.', _DOT)}"
    )


def _folder_of(package: str) -> str:
    return os.fsdecode(bytes.fromhex(package.removeprefix(_PREFIX)))


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if not name.startswith(_PREFIX):
            return None
        code, *inside = name.removeprefix(_PREFIX).split(".")
        package, folder = _PREFIX + code, _folder_of(code)
        if not inside:
            if folder not in sys.path:
                sys.path.append(folder)  # for whatever looks a sibling up by name, as `torch.load` does
            spec: Any = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [folder]
            return spec
        if _DOT in inside[-1]:
            spec = importlib.util.spec_from_file_location(
                name, Path(folder, f"{inside[-1].replace(_DOT, '.')}.py")
            )
        else:
            spec = PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.origin, package)
        return spec


class _Loader(SourceFileLoader):
    """Runs a file so that its `import` statements look in its folder first, as those of a script do."""

    def __init__(self, name: str, path: str, package: str) -> None:
        super().__init__(name, path)
        self.package = package

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {
            "__import__": functools.partial(_import, self.package)
        }
        super().exec_module(module)


def _import(
    package: str, /, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> ModuleType:
    top = name.partition(".")[0]
    if level or not _is_sibling(package, top):
        return builtins.__import__(name, globals, locals, fromlist, level)
    module = builtins.__import__(f"{package}.{name}", globals, locals, fromlist)
    return module if fromlist else sys.modules[f"{package}.{top}"]


@functools.cache
def _is_sibling(package: str, name: str) -> bool:
    beside = PathFinder.find_spec(name, [_folder_of(package)])
    if beside is None or name in sys.builtin_module_names:
        return False
    if beside.origin is None:  # A plain folder, which may hold only data, does not hide a real module.
        other = importlib.util.find_spec(name)
        return other is None or other.origin is None
    # A second copy of what the program has imported, such as this package, would have other classes.
    imported = getattr(sys.modules.get(name), "__file__", None)
    return imported is None or Path(imported).resolve() != Path(beside.origin).resolve()


sys.meta_path.insert(0, _Finder)
