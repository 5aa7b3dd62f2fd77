"""The files that a command writes beside its results."""

import os
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from holdem_env.cli.output import say
from holdem_env.support.errors import InputError

ReportFile = Annotated[
    Path | None, typer.Option("--report", metavar="FILE", help="Write an HTML report that works offline.")
]
HTML = (".html", ".htm")


def check_destination(flag: str, path: Path | None, suffixes: tuple[str, ...]) -> None:
    """Refuses, before the work is done, a file that cannot be written or that holds something else."""
    if path is None:
        return
    example = f"{flag} result{suffixes[0]}"
    if path.is_dir():
        raise InputError(f"{flag} needs a file, and {str(path)!r} is a folder. Try {example}.")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {str(path)!r}: its folder is missing or read-only. Try {example}.")
    if path.exists() and path.suffix.lower() not in suffixes and (path.stat().st_size or not path.is_file()):
        raise InputError(
            f"{flag} would replace {str(path)!r}, which is no {suffixes[0]} file. Try {example}."
        )


def check_different_files(**paths: str | Path | None) -> None:
    """Refuses two flags that name one file, since the later would replace what the earlier wrote."""
    flags: dict[str, str] = {}
    for flag, path in paths.items():
        if path and (first := flags.setdefault(os.path.normcase(os.path.realpath(path)), flag)) != flag:
            raise InputError(f"--{first} and --{flag} both name {str(path)!r}. Give each a file of its own.")


def save_report(context: typer.Context, path: Path, page: dict[str, Any], seed: int | None = None) -> None:
    """Writes the report of `--report`, with the command that repeats its result."""
    from holdem_env.evaluation.report.page import write_page

    write_page(page, path, command_line(context, seed=seed))
    say(f"Wrote {path}")


def command_line(context: typer.Context, **resolved: object) -> str:
    """The command as it would be typed again. `resolved` holds what was left to chance, such as the seed."""
    from holdem_env.agents.user_code import without_keys

    words, values = ["holdem", str(context.info_name)], context.params | resolved
    for parameter in context.command.params:
        value = values.get(parameter.name or "")
        if parameter.param_type_name == "argument":
            words += (
                without_keys(str(one)) for one in (value if isinstance(value, list | tuple) else [value])
            )
        elif value is True and parameter.default is not True:
            words.append(parameter.opts[0])
        elif value is False:
            words += parameter.secondary_opts[:1] if parameter.default is not False else []
        elif value is not None and value != parameter.default:
            for one in value if isinstance(value, list | tuple) else [value]:
                words += parameter.opts[0], str(one)
    return shlex.join(words)
