"""`holdem compare`: from run folders to a figure and a table."""

from pathlib import Path
from typing import Annotated

import typer

from holdem_env.cli.flags import AsJson
from holdem_env.cli.output import print_json, print_table, print_warnings, say
from holdem_env.support.errors import InputError


def command(
    runs: Annotated[list[Path], typer.Argument(help="Run folders of one game, or folders that hold them.")],
    out: Annotated[
        Path, typer.Option(help="The folder for figure.pdf, figure.png, table.csv and table.tex.")
    ] = Path("comparison"),
    measure: Annotated[
        str | None,
        typer.Option(
            help="A column of metrics.csv, or an opponent in evaluations.csv.  "
            "[default: exploitability, or else the first opponent]"
        ),
    ] = None,
    x: Annotated[str, typer.Option(help="What the figure runs along: seconds or decisions.")] = "seconds",
    labels: Annotated[
        list[str] | None,
        typer.Option("--label", help="Repeat it to name each experiment.  [default: its folder's name]"),
    ] = None,
    title: Annotated[str | None, typer.Option(help="The figure's title.  [default: the game]")] = None,
    as_json: AsJson = False,
) -> None:
    """Turn run folders into a figure and a table.

    Runs whose recipes differ only in the seed are one experiment, of which they give the mean and its 95%
    interval.
    """
    from holdem_env.learning import compare

    if out.exists() and not out.is_dir():
        raise InputError(f"--out needs a folder, and {str(out)!r} is a file. Try --out comparison.")
    result = compare(runs, measure=measure, x=x, labels=labels, title=title)
    say(f"Wrote {', '.join(map(str, result.save(out)))}")
    if as_json:
        print_json(result.to_dict())
    else:
        headings, *rows = result.cells()
        print_table(headings, rows, f"{result.title}. Intervals are 95%, over seeds.")
    print_warnings(result.warnings, as_json)
