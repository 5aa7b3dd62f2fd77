"""Puts the page together: its frame, style, scripts and data in one file."""

import importlib.metadata
import json
import os
import platform
from pathlib import Path
from typing import Any

import holdem_env
from holdem_env.evaluation.report.contents import Data, describe
from holdem_env.evaluation.stats.player_stats import STARTING_HANDS
from holdem_env.support.files import write_atomically

_FOLDER = Path(__file__).parent
_SCRIPTS = ("dom.js", "figures.js", "ranges.js", "replayer.js", "main.js")
_LONGEST_COMMAND = 100_000


def write_report(result: Any, path: str | os.PathLike[str], *, command: str | None = None) -> None:
    """Writes one HTML file, which needs no network.

    `result` comes from `evaluate` or `round_robin` (best with `details=True`), from an exploiter, or from
    `history.replay`. `command` is shown as the way to reproduce it.
    """
    write_page(describe(result), path, command)


def write_page(data: Data, path: str | os.PathLike[str], command: str | None) -> None:
    data["command"] = command and command[:_LONGEST_COMMAND]
    data["versions"] = {"holdem-env": holdem_env.__version__, "Python": platform.python_version()}
    data["versions"] |= {name: importlib.metadata.version(name) for name in ("numpy", "numba")}
    data["starting_hands"] = STARTING_HANDS
    # With no "<" in it, nothing in the data can end its element or start another.
    text = json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    parts = {"/* style */": _read("report.css"), "/* script */": "\n".join(map(_read, _SCRIPTS))}
    page = _read("report.html")
    for mark, part in (*parts.items(), ("/* data */", text)):
        page = page.replace(mark, part, 1)
    write_atomically(Path(path), page)


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")
