"""Finds the histories in folders, and reads their text in flat memory."""

import codecs
import os
from collections.abc import Iterable, Iterator

from holdem_env.history.pieces import Piece, cut_into_hands, holds_hands
from holdem_env.support.errors import InputError, quote
from holdem_env.support.files import text_encoding

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

MAX_FOLDER_DEPTH = 100

_BLOCK = 2**16
_ARCHIVES = {b"PK\x03\x04": "zip", b"\x1f\x8b": "gzip", b"\xfd7zXZ": "xz", b"7z\xbc\xaf": "7z"}


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return bytes(error.object[error.start : error.end]).decode("cp1252", "replace"), error.end


# What is not UTF-8 is nearly always an accented name saved by an older Windows program.
codecs.register_error("holdem_env.cp1252", _as_windows_text)


def find_files(paths: Paths) -> Iterator[tuple[str, InputError | None]]:
    """Each path given, and the histories in each folder given, with the error if a folder is of no use."""
    if isinstance(paths, str | bytes) or not isinstance(paths, Iterable):
        paths = [paths]
    for path in paths:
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
    """Puts 9.phh before 10.phh, and numbered names before the rest."""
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
        elif os.path.isfile(entry.path) and _is_history(entry.path):
            yield entry.path, None


def _is_file(entry: os.DirEntry[str]) -> bool:
    """Whether it is a file, or a broken link, which is to be reported."""
    return entry.is_file(follow_symlinks=False) or (entry.is_symlink() and not os.path.isdir(entry.path))


def _is_history(path: str) -> bool:
    try:
        start = next(_read_text(path), "")
    except InputError:
        return False
    return holds_hands(start)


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
