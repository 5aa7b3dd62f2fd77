"""Finds the histories in folders."""

import os
from collections.abc import Iterable, Iterator

from holdem_env.history.formats.readers import holds_hands
from holdem_env.support.errors import InputError, quote
from holdem_env.support.files import read_blocks

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

MAX_FOLDER_DEPTH = 100


def checked_paths(paths: Paths) -> Iterator[str]:
    if isinstance(paths, str | bytes) or not isinstance(paths, Iterable):
        paths = [paths]
    for path in paths:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"Give the path of a file or folder, or a list of paths, not {quote(path)}.")
        yield os.fspath(path)


def find_files(paths: Paths) -> Iterator[tuple[str, InputError | None]]:
    """Each path given, and the histories in each folder given, with the error if a folder is of no use."""
    for path in checked_paths(paths):
        if not os.path.isdir(path):
            yield path, None
            continue
        found = _walk(path, 0, set())
        yield next(found, (path, InputError("The folder holds no hand histories. Unpack any archive first.")))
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
        if os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir():  # The listing knows the rest.
            yield from _walk(entry.path, depth + 1, visited)
        elif entry.name.lower().endswith((".phh", ".phhs")):
            if entry.is_symlink() or entry.is_file():  # A broken link is to be reported.
                yield entry.path, None
        elif os.path.isfile(entry.path) and _is_history(entry.path):
            yield entry.path, None


def _is_history(path: str) -> bool:
    try:
        return holds_hands(next(read_blocks(path), ""))
    except InputError:
        return False
