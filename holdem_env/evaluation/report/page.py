"""Puts the page together: its frame, style, scripts and data in one file."""

import json
import os
import string
from pathlib import Path
from typing import Any

from holdem_env.core.versions import versions
from holdem_env.evaluation.report.contents import Data, describe
from holdem_env.evaluation.report.solution_tree import solution_page
from holdem_env.support.files import write_atomically

_FOLDER = Path(__file__).parent
_SCRIPTS = (
    "dom",
    "hand_chart",
    "win_rates",
    "leaks",
    "statistics",
    "starting_hands",
    "replayer",
    "solution_tree",
    "page",
)
_LONGEST_COMMAND = 100_000


def write_report(
    result: Any, path: str | os.PathLike[str], *, command: str | None = None, line: str | None = None
) -> None:
    """Writes one HTML file, which needs no network.

    Args:
        result: What `evaluate` or `round_robin` gave (best with `details=True`), or an exploiter, or
            `history.replay`, or `solve`.
        path: The file to write. One that exists is replaced.
        command: A command line, shown as the way to reproduce the result.
        line: For a solution, the node that the page opens at, such as "check, raise 100, call, 2s". A tree
            that is too large for a page keeps first what follows this line.

    Raises:
        InputError: If `result` is none of those, or has no such `line`.
    """
    write_page(describe(result) if line is None else solution_page(result, line), path, command)


def write_page(data: Data, path: str | os.PathLike[str], command: str | None) -> None:
    """Writes a page.

    Args:
        data: What `describe` gives. It needs "title" and "facts"; each other key adds to a section.
        path: The file to write.
        command: A command line to show, if any.
    """
    data["command"] = command and command[:_LONGEST_COMMAND]
    data["versions"] = versions((data.get("settings") or {}).get("variant"), "numpy", "numba")
    # With no "<" in it, nothing in the data can end its element or start another.
    text = json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    script = "\n".join(_read(f"{name}.js") for name in _SCRIPTS)
    page = string.Template(_read("report.html"))
    style = _read("report.css") + _read("solution_tree.css")
    write_atomically(Path(path), page.substitute(style=style, script=script, data=text))


def _read(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")
