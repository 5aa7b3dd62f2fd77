"""What the reader of any format is given, and what it gives for each hand."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from holdem_env.core.rules import Rules
from holdem_env.support.errors import InputError


class Source(NamedTuple):
    """A text to read."""

    path: str  # "<text>" for a string
    blocks: Iterable[str]  # of any size, with plain line ends; a line may span two
    game: Rules | None = None  # for a format whose hands do not state theirs


class Entry(NamedTuple):
    """One hand of a text, as the fields of PHH, or else as the reason why it has none."""

    key: str  # the text's own name or number for the hand, or ""
    line: int
    fields: dict[str, Any] | InputError
    warnings: tuple[str, ...] = ()
    mismatch: str = ""  # How the text's amounts contradict each other, where a replay would not show it.


class NotPlayedError(InputError):
    """A hand with nothing wrong in it that still cannot be replayed. `kind` is what to count it under."""

    def __init__(self, message: str, kind: str = "") -> None:
        super().__init__(message)
        self.kind = kind


def numbered_lines(blocks: Iterable[str], longest: int) -> Iterator[tuple[int, str]]:
    """The lines of a text, from 1, each cut to a length so that no file can fill the memory."""
    return enumerate(itertools.chain.from_iterable(_lines_by_block(blocks, longest)), 1)


def _lines_by_block(blocks: Iterable[str], longest: int) -> Iterator[list[str]]:
    unfinished = ""
    for block in blocks:
        *lines, unfinished = [line[:longest] for line in (unfinished + block).split("\n")]
        yield lines
    yield [unfinished]
