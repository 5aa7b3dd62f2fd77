"""Gathers the subcommands, and turns errors into one line."""

import importlib
import os
import sys
from typing import Annotated

import typer

import holdem_env
from holdem_env.cli.output import say
from holdem_env.support.errors import HoldemError

COMMANDS: tuple[str, ...] = (
    "train",
    "play",
    "equity",
    "eval",
    "exploit",
    "export",
    "compare",
    "solve",
    "replay",
    "convert",
    "review",
    "connect",
)

app = typer.Typer(
    help="Train, judge and play poker agents, from Kuhn poker to no-limit Texas Hold'em.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name in COMMANDS:
    app.command(_name)(importlib.import_module(f"holdem_env.cli.{_name}").command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"holdem {holdem_env.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    if hasattr(sys.stdout, "reconfigure"):  # A name may hold letters that the output's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="holdem")
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (HoldemError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(2)
