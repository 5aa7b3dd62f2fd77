"""Results go to standard output, and everything else to standard error."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from holdem_env.core.versions import versions
from holdem_env.support.text import plain as plain

INTERRUPTED = 130  # the exit status after Ctrl-C


def counted(count: int, noun: str) -> str:
    """A number with its noun, such as "1 hand" or "2,000 hands"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def win_rate(bb_per_100: float | None, ci95: float | None) -> str:
    """A rate with the half-width of its interval, as far as they are known.

    >>> win_rate(12.34, 5), win_rate(-1, None), win_rate(None, None)
    ('+12.3 ± 5.0', '-1.0', '-')
    """
    if bb_per_100 is None:
        return "-"
    return f"{bb_per_100:+,.1f}" if ci95 is None else f"{bb_per_100:+,.1f} ± {ci95:,.1f}"


def console() -> Console:
    """A console that reads no markup in what it prints."""
    return Console(markup=False, emoji=False, highlight=False)


def say(message: str) -> None:
    """A remark beside the results."""
    print(*map(plain, message.split("\n")), sep="\n", file=sys.stderr)


def print_warnings(warnings: Iterable[str], as_json: bool) -> None:
    """A result's warnings stay with its table. JSON holds them already, so there they are only remarks."""
    for warning in warnings:
        (say if as_json else print)(f"Warning: {warning}")


def print_extra_questions(name: str, questions: int) -> None:
    """Says how many views an agent was asked about beyond its real turns, if any."""
    if questions:
        print(
            plain(f"{name} was asked {counted(questions, 'extra question')}. --question-budget limits them.")
        )


def warn_of_illegal_moves(name: str, illegal_moves: int, decisions: int) -> None:
    """Says how many of an agent's moves were replaced, if any were."""
    if illegal_moves:
        say(
            f"Warning: {illegal_moves:,} of the {decisions:,} moves of {name!r} were illegal, and were "
            "replaced. --on-illegal error shows the first."
        )


def print_json(result: dict[str, Any], variant: str | None = None) -> None:
    """One line of JSON. A result that names no versions gets those of the package and of `variant`.

    A seed that JavaScript or jq would round is written as text.

    >>> print_json({"seed": 7, "versions": {}}); print_json({"seed": 2**63 + 1, "versions": {}})
    {"seed": 7, "versions": {}}
    {"seed": "9223372036854775809", "versions": {}}
    """
    if "versions" not in result:
        result = result | {"versions": versions(variant)}
    if (result.get("seed") or 0) >= 2**53:
        result = result | {"seed": str(result["seed"])}
    print(json.dumps(result, allow_nan=False))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """A table with names in its first column and figures in the rest."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for column, heading in enumerate(headings):
        table.add_column(plain(heading), justify="right" if column else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    if title:
        print(plain(title))
    console().print(table)
