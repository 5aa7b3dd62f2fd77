"""The sites with layouts of their own that PokerKit can read. It is an extra."""

import contextlib
import io
import re
import warnings
from collections.abc import Iterator
from typing import Any

from holdem_env.history.formats.entries import Entry, NotPlayedError, Source, numbered_lines
from holdem_env.history.formats.sites import other_format
from holdem_env.support.errors import InputError
from holdem_env.support.toml import parse_toml

_READERS = {
    "Absolute Poker": "from_absolute_poker",
    "Full Tilt Poker": "from_full_tilt_poker",
    "Ongame": "from_ongame_network",
    "partypoker": "from_partypoker",
}
# PokerKit's patterns take time in the square of a line's length.
_MAX_LINES, _MAX_LINE_LENGTH = 1000, 300
_SEAT = re.compile(r"^Seat \d", re.MULTILINE)
# PokerKit passes over these lines, and would give a wrong result.
_NOT_READ = re.compile(
    r" antes | posts (?:ante|a dead|dead|big blind \+)| posts \W?\d| Posts dead| straddles"
)


def is_older_site(start: str) -> bool:
    return other_format(start) in _READERS and _SEAT.search(start) is not None


def read_older_site(source: Source) -> Iterator[Entry]:
    site, first, lines = "", 1, list[str]()
    for number, line in numbered_lines(source.blocks, _MAX_LINE_LENGTH):
        line = line.lstrip("\ufeff")
        if following := other_format(line):
            if site:
                yield _entry(site, first, lines)
            site, first, lines = following, number, []
        if line.strip() and len(lines) <= _MAX_LINES:
            lines.append(line)
    yield _entry(site, first, lines)


def _entry(site: str, first: int, lines: list[str]) -> Entry:
    try:
        import pokerkit
    except ImportError:
        raise InputError(
            f"This is a history in the format of {site}. To read it, in the project's folder, run: "
            'pip install ".[sites]"'
        ) from None
    text = "\n".join(lines)
    if site not in _READERS:
        return Entry("", first, InputError(f"This hand is from {site}. Give such hands a file of their own."))
    if _NOT_READ.search(text):
        problem = f"This {site} hand has an ante or an extra blind, which PokerKit's reader would leave out."
        return Entry("", first, NotPlayedError(problem, "with an ante or an extra blind"))
    if site == "partypoker":
        text = f"Game #\n{text}"
    fields = _read(getattr(pokerkit.HandHistory, _READERS[site]), text)
    if not fields or len(lines) > _MAX_LINES:
        problem = f"PokerKit cannot read this {site} hand. It reads whole hands of no-limit hold'em only."
        return Entry("", first, InputError(problem))
    is_checked = any(fields.get("winnings", [])) or "finishing_stacks" in fields
    remarks = () if is_checked else ("PokerKit found no result in this hand, so ours is not checked.",)
    return Entry(str(fields.get("hand", "")), first, fields, remarks)


def _read(reader: Any, text: str) -> dict[str, Any] | None:
    # It prints a traceback for a hand that it cannot read, and raises whatever comes.
    with contextlib.redirect_stderr(io.StringIO()), warnings.catch_warnings(action="ignore"):
        try:
            return parse_toml(next(reader(text + "\n\n\n", error_status=True)).dumps())
        except Exception:
            return None
