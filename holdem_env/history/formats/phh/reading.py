"""Reads PHH, a hand at a time."""

from collections.abc import Iterable, Iterator

from holdem_env.history.formats.entries import Entry, Source
from holdem_env.history.formats.phh.fields import parse_hand
from holdem_env.history.formats.phh.splitting import (
    Excerpt,
    cut_into_hands,
    cut_joined_files,
    is_plainly_one_hand,
)
from holdem_env.support.errors import InputError


def read_phh(source: Source) -> Iterator[Entry]:
    return _entries(cut_into_hands(source.blocks), may_cut=True)


def lone_hand(text: str) -> Entry | None:
    """A short cut for a whole text that is one sound hand. Any other is left to `read_entries`."""
    try:
        return Entry("", 1, parse_hand(text, 1)) if is_plainly_one_hand(text) else None
    except InputError:
        return None


def _entries(pieces: Iterable[Excerpt], may_cut: bool) -> Iterator[Entry]:
    for piece in pieces:
        key, line, text = piece
        try:
            fields = parse_hand(text, line)
        except InputError as error:
            if may_cut and len(parts := cut_joined_files(piece)) > 1:
                yield from _entries(parts, may_cut=False)
            else:
                yield Entry(key, line, error)
        else:
            yield Entry(key, line, fields)
