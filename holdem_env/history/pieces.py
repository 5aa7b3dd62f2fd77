"""Cuts a text into hands before any TOML is parsed, so that one broken hand hides no other."""

import itertools
import re
from collections.abc import Iterable, Iterator

# A hand's table name ("" if it has none), the number of its first line, and its text.
Piece = tuple[str, int, str]

MAX_HAND_LENGTH = 4_000_000  # characters; real hands have under 3,000

_PART = 2**16  # characters; a section of twice this length is passed on before it ends
_HEADER = re.compile(
    r"""\n[ \t\ufeff]*+\[\[?+[ \t]*+([\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\]\]?+[ \t]*+(?:#[^\n]*+)?+(?=\n)"""
)
_HAND_FIELD = re.compile(
    r"""^[ \t]*+["']?(?:variant|starting_stacks|actions)["']?[ \t]*+=""", re.MULTILINE | re.IGNORECASE
)
# A variant with any broken header above it, or what a crash leaves of the hand after a finished one.
_FRESH_START = re.compile(r"^(?:[ \t]*+\[[^\n]*+\n)?[ \t\ufeff]*+variant[ \t]*+=|^\[\d*+$|^\0", re.MULTILINE)
_EXPORTS = {
    "PokerStars": r"PokerStars (?:\w+ ){0,2}(?:Hand|Game) #",
    "GGPoker": r"Poker Hand #\w",
    "Full Tilt Poker": r"Full ?Tilt ?Poker Game #",
    "888poker": r"\*+ (?:888|Cassava|Pacific).{0,40}Hand History",
    "partypoker": r"\*+ Hand History for Game",
    "Winamax": r"Winamax Poker - ",
    "Ignition or Bovada": r"(?:Ignition|Bovada|Bodog)\S{0,4} Hand #",
    "Absolute Poker": r"Stage #\d+",
    "Ongame": r"\*+ History for hand",
    "iPoker": r"GAME #\d+.{0,40}Texas Hold|<session sessioncode",
    "Winning Poker Network": r"(?:Game )?Hand #\d+ - |Game started at: ",
    "PokerNow": r"entry,at,order",
    "Open Hand History": r'\{?\s?"ohh"',
    "ACPC": r"(?:MATCH)?STATE:\d+:",
}
_EXPORT = re.compile("|".join(f"^[ \t]*+({start})" for start in _EXPORTS.values()), re.MULTILINE | re.I)


def cut_into_hands(blocks: Iterator[str]) -> Iterator[Piece]:
    """The hands in a text. One that is too long comes cut short, though still over the limit."""
    first, second = next(blocks, ""), next(blocks, None)
    if second is None and not _HEADER.search(f"\n{first}\n"):
        yield "", 1, first
        return
    name, line, parts, length = "", 1, [""], 0
    for new_name, new_line, header, text in _sections(itertools.chain([first, second or ""], blocks, ["\n"])):
        if header and _starts_hand(new_name, text, parts):
            before = "".join(parts)
            if name or _HAND_FIELD.search(before) or other_format(before):  # Else it is a file's title.
                yield name, line, before
            name, line, parts, length = new_name, new_line, [text], len(text)
        elif length <= MAX_HAND_LENGTH:
            parts.append(header + text)
            length += len(parts[-1])
        elif not name and not _HAND_FIELD.search(parts[1], 0, _PART):
            break  # It is no PHH at all, and may never end.
    yield name, line, "".join(parts)


def _starts_hand(name: str, text: str, parts: list[str]) -> bool:
    """Tells a hand's header from a user's own table, and from a line of a long string."""
    if text.startswith("\nvariant") or _HAND_FIELD.search(text):
        return True
    if not name.isdecimal():
        return False
    before = "".join(parts) if len(parts) < 20 else ""
    return before.count('"""') % 2 == 0 and before.count("'''") % 2 == 0


def _sections(blocks: Iterable[str]) -> Iterator[tuple[str, int, str, str]]:
    """Each header's name, line number and own text, and what follows. A long section comes in parts."""
    rest, line, skip = "\n", 0, 1  # A line break in front lets the first line be a header.
    for block in itertools.chain(blocks, [None]):
        rest += block or ""
        name, header, start = "", "", 0
        for match in _HEADER.finditer(rest):
            text = rest[start : match.start()]
            yield name, line, header, text[skip:]
            line, skip = line + text.count("\n") + 1, 0
            name, header, start = match[1].strip("'\""), match[0], match.end()
        rest = rest[start:]
        if block is not None and len(rest) < 2 * _PART:
            rest, line = header + rest, line - bool(header)  # The section may go on in the next block.
            continue
        # The last line is held back, since it may be the first half of a header.
        last_line = rest.rfind("\n", -1000)
        end = len(rest) if block is None or last_line < 0 else last_line
        yield name, line, header, rest[skip:end]
        rest, line, skip = rest[end:], line + rest.count("\n", 0, end), 0


def cut_at_variants(piece: Piece) -> list[Piece]:
    """The hands in a piece whose headers are missing or broken, as when `.phh` files are joined."""
    name, line, text = piece
    starts = [0, *(match.start() for match in _FRESH_START.finditer(text))]
    del starts[1:2]  # The first hand starts where the piece does.
    pieces = []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        pieces.append((name if start == 0 else "", line, text[start:end].lstrip("\ufeff")))
        line += text.count("\n", start, end)
    return pieces


def other_format(text: str) -> str | None:
    """The poker site or format that a text comes from, if it is one that is known."""
    match = _EXPORT.search(text, 0, 2000)
    return list(_EXPORTS)[match.lastindex - 1] if match and match.lastindex else None


def holds_hands(start: str) -> bool:
    """Whether a text that begins like this is a history, in PHH or in another known format."""
    return len(set(_HAND_FIELD.findall(start))) > 1 or other_format(start) is not None
