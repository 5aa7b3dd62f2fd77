"""From files and folders to the text of one hand at a time, in flat memory.

A file is cut into hands before any TOML is parsed, so that one broken hand hides no other.
"""

import codecs
import itertools
import os
import re
from collections.abc import Iterable, Iterator

from holdem_env.core.errors import InputError, quote
from holdem_env.core.files import text_encoding

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
# A hand's table name ("" if it has none), the number of its first line, and its text.
Piece = tuple[str, int, str]

MAX_HAND_LENGTH = 4_000_000  # characters; real hands have under 3,000
MAX_FOLDER_DEPTH = 100

_BLOCK = 2**16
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
_ARCHIVES = {b"PK\x03\x04": "zip", b"\x1f\x8b": "gzip", b"\xfd7zXZ": "xz", b"7z\xbc\xaf": "7z"}


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


# What is not UTF-8 is nearly always an accented name saved by an older Windows program.
codecs.register_error("holdem_env.cp1252", _as_windows_text)


def find_files(paths: Paths) -> Iterator[tuple[str, InputError | None]]:
    """Each path given, and the histories in each folder given, with the error if a folder is of no use."""
    for path in paths if isinstance(paths, Iterable) and not isinstance(paths, str | bytes) else [paths]:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"Give the path of a file or folder, or a list of paths, not {quote(path)}.")
        path = os.fspath(path)
        if not os.path.isdir(path):
            yield path, None
            continue
        found = _walk(path, 0, set())
        yield next(found, (path, InputError("The folder holds no hand histories (.phh or .phhs).")))
        yield from found


def _natural_order(entry: os.DirEntry[str]) -> tuple[int, str]:
    stem = entry.name.partition(".")[0]
    return len(stem) if stem.isdecimal() else 256, entry.name


def _walk(folder: str, depth: int, visited: set[str]) -> Iterator[tuple[str, InputError | None]]:
    real = os.path.realpath(folder)
    if real in visited:
        return
    visited.add(real)
    if depth > MAX_FOLDER_DEPTH:
        yield folder, InputError(f"Folders are nested more than {MAX_FOLDER_DEPTH} deep.")
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=_natural_order)
    except OSError as error:
        yield folder, InputError(f"The folder cannot be read: {error.strerror}.")
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.name.lower().endswith((".phh", ".phhs")) and _is_file(entry):
            yield entry.path, None
        elif os.path.isdir(entry.path):
            yield from _walk(entry.path, depth + 1, visited)
        elif os.path.isfile(entry.path) and _holds_hands(entry.path):
            yield entry.path, None


def _is_file(entry: os.DirEntry[str]) -> bool:
    """Whether it is a file, or a broken link, which is to be reported."""
    return entry.is_file(follow_symlinks=False) or (entry.is_symlink() and not os.path.isdir(entry.path))


def _holds_hands(path: str) -> bool:
    try:
        start = next(_read_text(path), "")
    except InputError:
        return False
    return len(set(_HAND_FIELD.findall(start))) > 1 or bool(_EXPORT.search(start, 0, 2000))


def _refuse_archive(start: bytes) -> None:
    for archive, name in _ARCHIVES.items():
        if start.startswith(archive):
            raise InputError(f"This is a {name} archive. Unpack it first.")


def _read_text(path: str) -> Iterator[str]:
    """A file's text in blocks, with plain line ends."""
    try:
        # `open` would take a fifth of the time spent on a file of one hand.
        file = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
        try:
            block, following = os.read(file, _BLOCK), os.read(file, _BLOCK)
            if not following and block.isascii() and b"\r" not in block and b"\0" not in block:
                yield block.decode()
                return
            block += following
            _refuse_archive(block)
            encoding = text_encoding(block)
            errors = "holdem_env.cp1252" if encoding == "utf-8-sig" else "replace"
            decoder, held = codecs.getincrementaldecoder(encoding)(errors), ""
            while block:
                text = held + decoder.decode(block)
                held = "\r" if text.endswith("\r") else ""
                yield plain_line_ends(text.removesuffix(held))
                block = os.read(file, _BLOCK)
            yield plain_line_ends(held + decoder.decode(b"", True))
        finally:
            os.close(file)
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"The file cannot be read: {error}.") from None


def plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_pieces(path: str) -> Iterator[Piece]:
    return cut_into_hands(_read_text(path))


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
        elif not name and not _HAND_FIELD.search(parts[1], 0, _BLOCK):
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
        if block is not None and len(rest) < 2 * _BLOCK:
            rest, line = header + rest, line - bool(header)  # The section may go on in the next block.
            continue
        end = len(rest) if block is None else rest.rfind("\n", -1000) % (len(rest) + 1)
        yield name, line, header, rest[skip:end]
        rest, line, skip = rest[end:], line + rest.count("\n", 0, end), 0


def cut_at_variants(piece: Piece) -> list[Piece]:
    """The hands in a piece whose headers are missing or broken, as when `.phh` files are joined."""
    name, line, text = piece
    starts = [0, *(match.start() for match in _FRESH_START.finditer(text))]
    del starts[1:2]
    pieces = []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        pieces.append((name if start == 0 else "", line, text[start:end].lstrip("\ufeff")))
        line += text.count("\n", start, end)
    return pieces


def other_format(text: str) -> str | None:
    """The poker site or format that a text comes from, if it is one that is known."""
    match = _EXPORT.search(text, 0, 2000)
    return list(_EXPORTS)[match.lastindex - 1] if match and match.lastindex else None
