"""Writes histories again in another format."""

import dataclasses
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from holdem_env.core.hand import Hand
from holdem_env.history.folders import find_files
from holdem_env.history.formats.acpc.writing import AcpcWriter
from holdem_env.history.formats.phh.site_terms import site_terms
from holdem_env.history.formats.pokerstars.writing import PokerStarsWriter
from holdem_env.history.formats.writer import Writer
from holdem_env.history.replaying import History, Replay, each_of, replays_of
from holdem_env.support.errors import InputError, one_of, quote
from holdem_env.support.files import file_path, write_atomically

FORMATS = ("phh", "pokerstars", "acpc")
_SUFFIXES = {".phh": "phh", ".phhs": "phh", ".txt": "pokerstars", ".log": "acpc"}
_EXAMPLES = 3
WITHOUT_HERO, _CANNOT_HOLD = "without the hero", "that the format cannot hold"


@dataclasses.dataclass
class Conversion:
    """What `convert` did.

    Attributes:
        format: The format written.
        written: How many hands the file holds.
        left_out: How many hands it lacks, by reason: "mismatch", "error", the `Replay.reason` of a site's
            hand, "without the hero", or "that the format cannot hold".
        examples: The source and the message of the first few hands for each of those reasons.
        losses: How many of the hands written lost each thing that the format has no place for.
    """

    format: str
    written: int = 0
    left_out: dict[str, int] = dataclasses.field(default_factory=dict)
    examples: list[str] = dataclasses.field(default_factory=list)
    losses: dict[str, int] = dataclasses.field(default_factory=dict)

    def _leave_out(self, result: Replay, reason: str, message: str) -> None:
        self.left_out[reason] = self.left_out.get(reason, 0) + 1
        if self.left_out[reason] <= (1 if result.reason else _EXAMPLES):
            self.examples.append(f"{result.source}: {message}")


class _PhhWriter(Writer):
    def __init__(self, hero: str | None, holds_one: bool) -> None:
        super().__init__()
        self._hero, self._holds_one = hero, holds_one

    def add(self, result: Replay) -> str:
        text = result.to_phh(None if self._hero is None else result.players.index(self._hero))
        terms = site_terms(result.fields)
        if terms and (terms.boards or terms.cash_drop or terms.cap):
            self.losses["a cap, a cash drop or a second board in other programs, which ignore _site"] += 1
        if self._holds_one:
            return text
        gap = "\n" if self.written else ""
        return f"{gap}[{self.written + 1}]\n{text}"

    def finish(self) -> str:
        if self._holds_one and self.written > 1:
            raise InputError(f"A .phh file holds one hand, and there are {self.written:,}. Name it .phhs.")
        return ""


def convert(
    histories: History | Iterable[History],
    out: str | os.PathLike[str],
    *,
    to: str | None = None,
    hero: str | None = None,
    game: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
) -> Conversion:
    """Writes hands to one file in PHH, as PokerStars' text, or as a log of the ACPC.

    A hand that is a mismatch or an error, or that the format cannot hold, is left out and counted. The file
    appears only once it is whole.

    Args:
        histories: Paths of files or folders in any format, `Replay`s or `Hand`s, or one of those.
        out: The file to write.
        to: "phh", "pokerstars" or "acpc". By default the suffix tells: `.phhs`, or `.phh` for one hand;
            `.txt`; or `.log`.
        hero: A player's name. Only that player's hands are written, with the cards that it saw.
        game: The game file of any ACPC logs among the histories.
        overwrite: Whether `out` may replace a file. It does so only if no hand that is faulty, or that the
            format cannot hold, was left out.

    Returns:
        How many hands were written, and what was left out.

    Raises:
        InputError: An argument is not valid, `out` exists or is one of the histories, or no hand can be
            written. Nothing is changed.
        OSError: The file cannot be written. It is left as it was.
    """
    out = file_path(out, "hands.txt")
    if to is None and out.suffix.lower() not in _SUFFIXES:
        raise InputError(
            f"The name {quote(out.name)} does not tell a format. End it in .phhs, .txt (PokerStars) or .log "
            f"(ACPC), or name one with --to: {', '.join(FORMATS)}."
        )
    to = _SUFFIXES[out.suffix.lower()] if to is None else one_of("format", to, FORMATS)
    if hero is not None and (to == "acpc" or not isinstance(hero, str)):
        raise InputError(f"hero must be a name, not {quote(hero)}, and an ACPC log cannot have one.")
    _check_destination(out, overwrite)
    writer: Writer = AcpcWriter() if to == "acpc" else PokerStarsWriter(hero)
    if to == "phh":
        writer = _PhhWriter(hero, holds_one=out.suffix.lower() == ".phh")
    conversion = Conversion(to)
    results = replays_of(_other_than(out, each_of(histories)), game)
    write_atomically(out, _pieces(results, writer, hero, out, conversion))
    conversion.written, conversion.losses = writer.written, dict(writer.losses.most_common())
    return conversion


def _pieces(
    results: Iterable[Replay], writer: Writer, hero: str | None, out: Path, conversion: Conversion
) -> Iterator[str]:
    """The file's text. An error raised here leaves any older file as it was."""
    for result in results:
        if result.status in ("mismatch", "error"):
            conversion._leave_out(result, result.reason or result.status, result.message)
        elif hero is not None and hero not in result.players:
            conversion._leave_out(result, WITHOUT_HERO, f"No player is named {quote(hero)}.")
        else:
            try:
                yield writer.add(result)
                writer.written += 1
            except InputError as error:
                conversion._leave_out(result, result.reason or _CANNOT_HOLD, str(error))
    first = "".join(conversion.examples[:1])
    if not writer.written:
        raise InputError(f"No hand can be written. {first}".strip())
    if out.exists() and conversion.left_out.keys() & {"mismatch", "error", _CANNOT_HOLD}:
        raise InputError(f"Some hands cannot be written, so {quote(str(out))} is left as it was. {first}")
    yield writer.finish()


def _check_destination(out: Path, overwrite: bool) -> None:
    if not out.parent.is_dir() or (out.exists() and not out.is_file()):
        raise InputError(f"Cannot write {quote(str(out))}: it must be a file, in a folder that exists.")
    if out.exists() and not overwrite:
        raise InputError(f"{quote(str(out))} exists. Choose another name, or replace it with --overwrite.")


def _other_than(out: Path, histories: Iterable[History]) -> Iterator[History]:
    """The histories, if none of them is in the file that is about to be replaced."""
    for history in histories:
        if out.exists() and not isinstance(history, Hand):
            paths = (
                [history.path] if isinstance(history, Replay) else (path for path, _ in find_files([history]))
            )
            if any(os.path.exists(path) and out.samefile(path) for path in paths):
                raise InputError(f"{quote(str(out))} is one of the files to convert. Choose another name.")
        yield history
