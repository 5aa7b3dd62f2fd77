"""Cuts a text into hands before any TOML is parsed, so that one broken hand hides no other."""

import itertools
import re
from collections.abc import Iterable, Iterator

from holdem_env.history.formats.sites import other_format

# A hand's table name ("" if it has none), the number of its first line, and its text after the header.
Excerpt = tuple[str, int, str]

MAX_HAND_LENGTH = 4_000_000  # characters; real hands have under 3,000

_USUAL_START = "variant = "
_HEADER = re.compile(
    r"""\n[ \t\ufeff]*+\[\[?+[ \t]*+([\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\]\]?+[ \t]*+(?:#[^\n]*+)?+(?=\n)"""
)
_HAND_FIELD = re.compile(
    r"""^[ \t]*+["']?(?:variant|starting_stacks|actions)["']?[ \t]*+=""", re.MULTILINE | re.IGNORECASE
)
_KEY = re.compile(r"^[ \t\ufeff]*+(\w++)[ \t]*+=", re.MULTILINE)
# Where a hand may begin, though no whole header says so.
_FRESH_START = r"""(?imx)
    ^ (?:[ \t]*+ \[ [^\n]*+ \n)? [ \t\ufeff]*+ ({keys}) [ \t]*+ =   # its first key, with any broken header
    | (?<=[^\s_#=]) [ \t]?+ \ufeff? (?:\[\d++\]\n)? ({keys})       # the same on the last line of the file
      [ \t]*+ = [ \t]*+ (?:["'] [^"'\n]*+ ["'] | \d++) [ \t]*+ $    # before it, which lacks a line break
    | ^\[\d*+$ | ^\0                                               # what a crash leaves of a hand
"""


def cut_into_hands(blocks: Iterable[str]) -> Iterator[Excerpt]:
    """The hands in a text of any size. One that is too long comes cut short, though still over the limit."""
    name, line, text, searched = "", 1, "", 0
    for block in blocks:
        if len(text) > 2 * searched:  # A long hand is searched again only once it has doubled.
            *whole, (name, line, text) = _cut_at_headers((name, line, text))
            if len(text) > MAX_HAND_LENGTH:
                *joined, (name, line, text) = cut_joined_files((name, line, text))
                whole += joined
            yield from whole
            if len(text) > MAX_HAND_LENGTH + 1000:
                if not name and not _HAND_FIELD.search(text):
                    break  # It is no PHH at all, and may never end.
                # Its line breaks are kept to count lines by, and its end in case a header starts there.
                skipped_lines = text.count("\n", MAX_HAND_LENGTH, -1000)
                text = text[:MAX_HAND_LENGTH] + "\n" * skipped_lines + text[-1000:]
            searched = len(text)
        text += block
    yield from _cut_at_headers((name, line, text + "\n"))


def _cut_at_headers(piece: Excerpt) -> list[Excerpt]:
    """Cuts at each header that starts a hand, and not at a user's own table or inside a long string."""
    name, line, text = piece
    lines = "\n" + text  # Lets the first line be a header.
    pieces, start = [], 1
    for header, following in itertools.pairwise([*_HEADER.finditer(lines), None]):
        assert header
        has_fields = _HAND_FIELD.search(lines, header.end(), following.start() if following else len(lines))
        new_name = header[1].strip("'\"")
        if has_fields or (new_name.isdecimal() and not _ends_in_string(lines, start, header.start())):
            before = lines[start : header.start()]
            if name or _HAND_FIELD.search(before) or other_format(before):  # Else it is a file's title.
                pieces.append((name, line, before))
            name, line, start = new_name, line + lines.count("\n", start, header.end()), header.end()
    return [*pieces, (name, line, lines[start:])]


def is_plainly_one_hand(text: str) -> bool:
    """Whether a whole text starts as nearly every file of one hand does, and has no header to cut at."""
    return text.startswith(_USUAL_START) and not _HEADER.search(text + "\n")


def _ends_in_string(text: str, start: int, end: int) -> bool:
    """Whether a long string is open at `end`. One that has been open for very long was never closed."""
    return end - start < 10_000 and any(text.count(mark * 3, start, end) % 2 for mark in "'\"")


def cut_joined_files(piece: Excerpt) -> list[Excerpt]:
    """The hands in a piece whose headers are missing or broken, as when `.phh` files are joined.

    A new hand starts where the variant, or the key that the piece starts with, comes a second time.
    """
    name, line, text = piece
    first_key = _KEY.search(text)
    keys = f"variant|{first_key[1][:100]}" if first_key else "variant"
    starts, seen = [0], set[str]()
    for match in re.finditer(_FRESH_START.format(keys=keys), text):
        key = (match[1] or match[2] or "variant").lower()
        if key in seen:
            starts.append(match.start())
            seen.clear()
        seen.add(key)
    pieces = []
    for start, end in itertools.pairwise([*starts, len(text)]):
        pieces += _cut_at_headers(("" if start else name, line, text[start:end].lstrip(" \ufeff")))
        line += text.count("\n", start, end)
    return pieces


def is_phh(start: str) -> bool:
    """Whether a text that begins like this is PHH: it sets two of the fields that every hand has."""
    if start.startswith(_USUAL_START):
        return True
    names = (match[0] for match in _HAND_FIELD.finditer(start))
    first = next(names, None)
    return any(name != first for name in names)


def may_be_toml(start: str) -> bool:
    """Whether the first line that is no comment, if there is one, is a key's or a table's."""
    first = re.search(r"^[ \t\ufeff]*+[^\s#].*", start, re.MULTILINE)
    return not first or bool(
        _HAND_FIELD.search(start) or _KEY.match(first[0]) or _HEADER.match(f"\n{first[0]}\n")
    )
