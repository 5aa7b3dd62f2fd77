"""The versions that every result names: the package's, and that of the game's rules."""

import importlib.metadata
import platform
from collections.abc import Mapping

import holdem_env

GAME_VERSION = 0  # Rises when a rule, a deal or a reward changes, and not for a change of speed.


def game_id(variant: str) -> str:
    """A variant with its version, as its environments are named.

    >>> game_id("no-limit")
    'holdem_no_limit_v0'
    """
    return f"holdem_{variant.replace('-', '_')}_v{GAME_VERSION}"


def versions(variant: str | None, *libraries: str) -> dict[str, str]:
    """The entry "versions" of a result. One that is of no single game has no `variant`.

    With `libraries`, it also names them and Python.

    >>> versions("leduc")["game"]
    'holdem_leduc_v0'
    """
    named = {"holdem-env": holdem_env.__version__} | ({"game": game_id(variant)} if variant else {})
    if libraries:
        named["python"] = platform.python_version()
    return named | {name: importlib.metadata.version(name) for name in libraries}


def version_columns(named: Mapping[str, str]) -> dict[str, str]:
    """The same entry as columns of a CSV file."""
    return {f"versions.{name}": version for name, version in named.items()}
