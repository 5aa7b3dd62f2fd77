"""Reads the hands of many files, and those of small files ahead of their turn.

Opening, parsing and replaying each push the others out of the processor's caches. So files of one hand go
through each stage many at a time, which saves a third of their time.
"""

import itertools
import os
from collections.abc import Iterable, Iterator

from holdem_env.core.rules import Rules
from holdem_env.history.folders import Paths, checked_paths, find_files
from holdem_env.history.formats.entries import Entry, Source
from holdem_env.history.formats.phh.reading import lone_hand
from holdem_env.history.formats.readers import read_entries
from holdem_env.support.errors import InputError
from holdem_env.support.files import read_blocks

_FILES_AHEAD = 64

# A file's whole text, the blocks of one that is still open, or the reason why it has none.
_Text = str | Iterator[str] | InputError


def read_files(paths: Paths, game: Rules | None) -> Iterator[tuple[str, Iterable[Entry]]]:
    """Each file of `find_files`, with its hands."""
    # An iterator may wait for its next path, or make that file only when it is asked.
    most = 1 if isinstance(paths, Iterator) else _FILES_AHEAD
    opened: list[tuple[str, _Text]] = []
    for path, text in _open_files(paths):
        opened.append((path, text))
        if len(opened) == most or not isinstance(text, str):
            yield from [(path, _entries(path, text, game)) for path, text in opened]
            opened.clear()
    yield from [(path, _entries(path, text, game)) for path, text in opened]


def _open_files(paths: Paths) -> Iterator[tuple[str, _Text]]:
    for path in checked_paths(paths):
        text = _open(path)
        if isinstance(text, InputError) and os.path.isdir(path):  # To ask first would slow every file.
            yield from ((file, problem or _open(file)) for file, problem in find_files(path))
        else:
            yield path, text


def _open(path: str) -> _Text:
    blocks = read_blocks(path)
    try:
        first, second = next(blocks, ""), next(blocks, None)
    except InputError as error:
        return error
    return first if second is None else itertools.chain([first, second], blocks)


def _entries(path: str, text: _Text, game: Rules | None) -> Iterable[Entry]:
    if isinstance(text, InputError):
        return [Entry("", 1, text)]
    if isinstance(text, str) and (entry := lone_hand(text)):
        return [entry]
    return read_entries(Source(path, [text] if isinstance(text, str) else text, game))
