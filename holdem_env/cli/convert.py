"""`holdem convert`: writes recorded hands in another format."""

import dataclasses
import itertools
from pathlib import Path
from typing import Annotated

import typer

from holdem_env.cli.flags import AsJson
from holdem_env.cli.output import counted, plain, print_json, say


def command(
    paths: Annotated[list[Path], typer.Argument(readable=False, help="Files of hands, or folders of them.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FILE", help="The file to write: .phhs, .txt or .log.")
    ],
    to: Annotated[
        str | None, typer.Option(help="phh, pokerstars or acpc.  [default: by the suffix of --out]")
    ] = None,
    hero: Annotated[
        str | None, typer.Option(metavar="NAME", help="Write only this player's hands, as it saw them.")
    ] = None,
    game: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The game file of any ACPC logs that are read.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace --out if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Convert hand histories to another format.

    It writes PHH (.phhs), PokerStars' text (.txt) or an ACPC log (.log), and says which hands were left out
    and what the format has no place for. Exits with 1 if any hand was left out, other than one without the
    hero.
    """
    from holdem_env.history.converting import WITHOUT_HERO, convert

    result = convert(paths, out, to=to and to.lower(), hero=hero, game=game, overwrite=overwrite)
    if as_json:
        print_json(dataclasses.asdict(result))
    else:
        print(plain(f"Wrote {counted(result.written, 'hand')} to {out}"))
    if result.left_out:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in result.left_out.items())
        say(f"Left out: {counts}. Among them:")
        say("\n".join(f"  {plain(example)}" for example in result.examples))
    for count, losses in itertools.groupby(result.losses, result.losses.__getitem__):
        say(f"{counted(count, 'hand')} lost {plain(_in_words(list(losses)))}.")
    if result.left_out.keys() - {WITHOUT_HERO}:
        raise typer.Exit(1)


def _in_words(losses: list[str]) -> str:
    """
    >>> _in_words(["the field day", "the rake", "the field year"])
    'the rake; the fields day, year'
    """
    fields = [loss for loss in losses if loss.startswith("the field ")]
    if len(fields) < 2:
        return "; ".join(losses)
    names = ", ".join(field.removeprefix("the field ") for field in fields)
    return "; ".join([*(loss for loss in losses if loss not in fields), f"the fields {names}"])
