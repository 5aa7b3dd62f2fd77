"""Tells the format of a text by how it starts, and hands it to that format's reader."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from holdem_env.history.formats.acpc.reading import is_acpc_log, read_acpc_log
from holdem_env.history.formats.entries import Entry, Source
from holdem_env.history.formats.older_sites import is_older_site, read_older_site
from holdem_env.history.formats.phh.reading import read_phh
from holdem_env.history.formats.phh.splitting import is_phh, may_be_toml
from holdem_env.history.formats.pokerstars.reading import is_pokerstars, opens_with_hand, read_pokerstars
from holdem_env.history.formats.sites import language_of, other_format, refusal
from holdem_env.support.errors import InputError

_START = 2**14  # characters, enough to get past an e-mail's headers or a log's comments


class Reader(NamedTuple):
    recognises: Callable[[str], bool]  # from the start of a text
    read: Callable[[Source], Iterator[Entry]]  # It raises `InputError` only if the rest cannot be read.


# The first to recognise a text reads it.
READERS = (
    Reader(opens_with_hand, read_pokerstars),
    Reader(is_phh, read_phh),
    Reader(is_acpc_log, read_acpc_log),
    Reader(is_pokerstars, read_pokerstars),
    Reader(is_older_site, read_older_site),
)


def holds_hands(start: str) -> bool:
    """Whether a text that begins like this is a history, in a format that is read or in another known one."""
    return any(reader.recognises(start) for reader in READERS) or _is_foreign(start)


def _is_foreign(start: str) -> bool:
    return bool(other_format(start) or language_of(start))


def read_entries(source: Source) -> Iterator[Entry]:
    """The hands of a text, and last the reason if the rest of it cannot be read."""
    try:
        yield from _read_by_format(source)
    except InputError as error:
        yield Entry("", 1, error)


def _read_by_format(source: Source) -> Iterator[Entry]:
    """Of TOML that holds no hand, the reader of PHH says what it lacks."""
    blocks, start = iter(source.blocks), ""
    while len(start) < _START and (block := next(blocks, None)) is not None:
        start += block
    source = Source(source.path, itertools.chain([start], blocks), source.game)
    if start.startswith("{\\rtf"):
        raise InputError("This file was saved as rich text (RTF). Save it as plain text.")
    for reader in READERS:
        if reader.recognises(start):
            return reader.read(source)
    if _is_foreign(start) or not may_be_toml(start):
        raise refusal(start)
    return read_phh(source)
