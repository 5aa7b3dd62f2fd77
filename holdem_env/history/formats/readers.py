"""Tells the format of a text by how it starts, and hands it to that format's reader."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from holdem_env.history.formats.acpc.reading import is_acpc_log, read_acpc_log
from holdem_env.history.formats.entries import Entry, Source
from holdem_env.history.formats.phh.reading import read_phh
from holdem_env.history.formats.phh.splitting import is_phh
from holdem_env.history.formats.sites import other_format

_START = 2**14  # characters, enough to get past an e-mail's headers or a log's comments


class Reader(NamedTuple):
    recognises: Callable[[str], bool]  # from the start of a text
    read: Callable[[Source], Iterator[Entry]]  # It raises `InputError` only if the rest cannot be read.


# The first to recognise a text reads it.
READERS = (Reader(is_phh, read_phh), Reader(is_acpc_log, read_acpc_log))


def holds_hands(start: str) -> bool:
    """Whether a text that begins like this is a history, in a format that is read or in another known one."""
    return any(reader.recognises(start) for reader in READERS) or other_format(start) is not None


def read_entries(source: Source) -> Iterator[Entry]:
    """The hands of a text. One that nobody recognises is taken for PHH, whose reader says what is wrong."""
    blocks, start = iter(source.blocks), ""
    while len(start) < _START and (block := next(blocks, None)) is not None:
        start += block
    read = next((reader.read for reader in READERS if reader.recognises(start)), read_phh)
    return read(source._replace(blocks=itertools.chain([start], blocks)))
