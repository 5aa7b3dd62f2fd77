"""Writes histories again in another format."""

import dataclasses
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from holdem_env.core.hand import Hand
from holdem_env.history.folders import find_files
from holdem_env.history.formats.acpc.writing import AcpcWriter
from holdem_env.history.formats.phh.site_terms import site_terms
from holdem_env.history.formats.phh.writing import to_phh
from holdem_env.history.formats.pokerstars.writing import PokerStarsWriter
from holdem_env.history.formats.writer import Writer
from holdem_env.history.replaying import Replay, replay, replay_text
from holdem_env.support.errors import InputError, one_of, quote
from holdem_env.support.files import file_path, write_atomically

History = str | os.PathLike[str] | Replay | Hand

FORMATS = ("phh", "pokerstars", "acpc")
_SUFFIXES = {".phh": "phh", ".phhs": "phh", ".txt": "pokerstars", ".log": "acpc"}
_EXAMPLES = 5


@dataclasses.dataclass
class Conversion:
    """What `convert` did.

    Attributes:
        format: The format written.
        written: How many hands the file holds.
        left_out: How many hands it lacks, by reason: "mismatch", "error", the `Replay.reason` of a site's
            hand, or "that the format cannot hold".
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
        if self.left_out[reason] <= _EXAMPLES:
            self.examples.append(f"{result.source}: {message}")


class _PhhWriter(Writer):
    def __init__(self, hero: str | None, holds_one: bool) -> None:
        super().__init__()
        self._hero, self._holds_one = hero, holds_one

    def add(self, result: Replay) -> str:
        text = result.to_phh(None if self._hero is None else result.players.index(self._hero))
        terms = site_terms(result.fields)
        if terms and (terms.boards or terms.cash_drop or terms.cap):
            self.losses["a cap, a cash drop or a second board, for programs that do not know `_site`"] += 1
        return text if self._holds_one else "\n" * (self.written > 0) + f"[{self.written + 1}]\n{text}"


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
    if not isinstance(histories, Iterable) or isinstance(histories, str | bytes):
        histories = [histories]
    _check_destination(out, overwrite)
    holds_one = to == "phh" and out.suffix.lower() == ".phh"
    writer = {"phh": _PhhWriter(hero, holds_one), "pokerstars": PokerStarsWriter(hero), "acpc": AcpcWriter()}[
        to
    ]
    conversion, is_replacing = Conversion(to), out.exists()

    def pieces() -> Iterator[str]:
        has_failed = False
        for result in _replays(histories, out, game):
            if result.status in ("mismatch", "error"):
                conversion._leave_out(result, result.reason or result.status, result.message)
                has_failed |= not result.reason
            elif hero is not None and hero not in result.players:
                conversion._leave_out(result, "without the hero", f"No player is named {quote(hero)}.")
            elif holds_one and writer.written:
                raise InputError(f"A .phh file holds one hand, and there are more. Name it {out.stem}.phhs.")
            else:
                try:
                    yield writer.add(result)
                    writer.written += 1
                except InputError as error:
                    conversion._leave_out(result, result.reason or "that the format cannot hold", str(error))
                    has_failed |= not result.reason
        if not writer.written or (has_failed and is_replacing):
            what = f"Some hands cannot be written, so {quote(str(out))} is left as it was."
            raise InputError(
                " ".join([what if writer.written else "No hand can be written.", *conversion.examples[:1]])
            )
        yield writer.finish()

    write_atomically(out, pieces())
    conversion.written, conversion.losses = writer.written, dict(writer.losses.most_common())
    return conversion


def _check_destination(out: Path, overwrite: bool) -> None:
    if not out.parent.is_dir() or (out.exists() and not out.is_file()):
        raise InputError(f"Cannot write {quote(str(out))}: it must be a file, in a folder that exists.")
    if out.exists() and not overwrite:
        raise InputError(f"{quote(str(out))} exists. Choose another name, or replace it with --overwrite.")


def _replays(
    histories: Iterable[History], out: Path, game: str | os.PathLike[str] | None
) -> Iterator[Replay]:
    for number, history in enumerate(histories):
        if isinstance(history, Hand):
            yield dataclasses.replace(next(replay_text(to_phh(history))), path=f"<Hand {number}>")
        elif isinstance(history, Replay):
            yield history
        else:
            if out.exists() and any(
                os.path.exists(path) and out.samefile(path) for path, _ in find_files([history])
            ):
                raise InputError(f"{quote(str(out))} is one of the files to convert. Choose another name.")
            yield from replay([history], game=game)
