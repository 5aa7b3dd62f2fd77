"""The file of a run's hands, with a mark on each replaced move."""

import collections
import os
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from holdem_env.agents.language.journal import Journal
from holdem_env.core.hand import Hand
from holdem_env.core.table import OVER
from holdem_env.evaluation.arena.duplicate import Arena, PlayedTurns, Watcher
from holdem_env.history import HandWriter, to_phh
from holdem_env.support.errors import InputError

_HEADING = re.compile(rb"\n?(\[[0-9]+\]\n)?")
_TORN_HEADING = re.compile(rb"\n?(\[[0-9]*\]?)?")


class Record(Watcher):
    """Writes the hands of one arena after another.

    A run that resumes from `journals` plays its hands again from the first. Those that the file has already
    are held against it, and are not written twice.
    """

    def __init__(self, writer: HandWriter, journals: Sequence[Journal]) -> None:
        self._writer, self._journals, self._path = writer, journals, writer.path.resolve()
        self._comments: dict[int, dict[int, str]] = collections.defaultdict(dict)  # by row and move
        size = self._path.stat().st_size
        self._start = min([size, *(one.records.get(str(self._path), size) for one in journals)])
        self._earlier = b""  # what this run wrote before it stopped
        self._checked = 0  # how many bytes of that it has played again
        if self._start < size:
            with open(self._path, "rb") as file:
                file.seek(self._start)
                self._earlier = file.read()

    def watch(self, turns: PlayedTurns) -> None:
        for index, reason in turns.player.replaced():
            self._comments[int(turns.rows[index])][int(turns.numbers[index])] = f"replaced: {reason}"

    def add(self, arena: Arena, rows: np.ndarray) -> None:
        """Takes the hands that have just ended."""
        for journal in self._journals:
            if journal.records.get(str(self._path)) != self._start:
                journal.keep_record(self._path, self._start)
        for row in rows.tolist():
            hand = arena.simulator.hand(row)
            details: dict[str, Any] = dict(
                players=arena.names_at(row), comments=self._comments.pop(row, None)
            )
            if not self._has_already(hand, details):
                self._writer.write(hand, **details)

    def add_finished(self, arena: Arena) -> None:
        """Takes the hands that ended at other tables before an outside program failed at one."""
        if not self._journals:  # A run that resumes plays them again, and must find them in its own order.
            rows = arena.rows_in_play
            self.add(arena, rows[arena.records["phase"][rows] == OVER])

    def _has_already(self, hand: Hand, details: dict[str, Any]) -> bool:
        earlier, start = self._earlier, self._checked
        if start == len(earlier):
            return False
        text, heading = to_phh(hand, **details).encode(), _HEADING.match(earlier, start)
        assert heading is not None
        stored = earlier[heading.end() : heading.end() + len(text)]
        if stored == text:
            self._checked = heading.end() + len(text)
            return True
        if not (text.startswith(stored) or _TORN_HEADING.fullmatch(earlier, start)):
            raise InputError(
                f"Cannot resume the record {str(self._path)!r}: it goes on with other hands than this run's. "
                "Record to a new file, which gets the whole run. The journal keeps its replies."
            )
        os.truncate(self._path, self._start + start)  # The last hand was cut short.
        self._checked = len(earlier)
        return False
