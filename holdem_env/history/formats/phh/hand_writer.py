"""A file that collects hands."""

import os
import re
import warnings
from collections.abc import Sequence
from typing import Any

from holdem_env.core.hand import Hand
from holdem_env.core.table import MAX_SEATS
from holdem_env.history.formats.phh.writing import checked_fields, checked_names, to_phh
from holdem_env.support.errors import InputError, OutOfOrderError, whole_number
from holdem_env.support.files import file_path, write_atomically
from holdem_env.support.toml import format_toml

_NUMBERED_TABLE = re.compile(rb"^(?:\xef\xbb\xbf)?\[([0-9]{1,18})\]\r?$", re.MULTILINE)
_LONE_HAND = b'variant = "'  # how a `.phh` file of ours begins


class HandWriter:
    """Adds hands to a `.phhs` file, after any that it already holds.

    Each hand goes to the system whole, before `write` returns, so a process that is killed loses none
    that it had written. A file named `.phh` gets that form, which holds one hand. A second hand turns it
    into the form of a `.phhs` file, with a warning.

    Args:
        path: The file. It is made if it is missing, with its folders.
        seat: As for `to_phh`, for every hand.
        players: Likewise.
        **fields: Likewise.

    Attributes:
        path: The file's absolute path.
        hands_written: How many hands this writer has added.

    Raises:
        InputError: An argument can fit no table, or the file holds something else.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        seat: int | None = None,
        *,
        players: Sequence[str] | None = None,
        **fields: Any,
    ) -> None:
        self.path = file_path(path, "hands.phhs").absolute()
        # What can fit no table is refused before any file is made.
        format_toml(checked_fields(fields))
        if seat is not None:
            whole_number("seat", seat, 0, MAX_SEATS - 1)
        if players is not None:
            checked_names(players)
        self.hands_written = 0
        self._defaults = {"seat": seat, "players": players, **fields}
        self._closed = False
        self._size = self._number = 0
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._catch_up()

    def write(self, hand: Hand, /, **details: Any) -> None:
        """Adds one hand.

        Args:
            hand: The hand, finished or not.
            **details: Keywords of `to_phh`, for this hand alone.

        Raises:
            InputError: As for `to_phh`. Nothing is written.
            OutOfOrderError: The writer is closed.
        """
        if self._closed:
            raise OutOfOrderError(f"Cannot write to {self.path}: its writer is closed. Make a new one.")
        text = to_phh(hand, **self._defaults | details)
        self._catch_up()
        is_phh = self.path.suffix.lower() == ".phh"
        if is_phh and self._number == 1 and (first := self.path.read_bytes()).startswith(_LONE_HAND):
            warnings.warn(f"{self.path} gets a second hand. Name a file of several .phhs.", stacklevel=2)
            write_atomically(self.path, b"[1]\n" + first)
        if self._size or not is_phh:
            # The leading line break also ends a line that a killed writer left unfinished.
            text = ("\n" if self._size else "") + f"[{self._number + 1}]\n{text}"
        # Holding no open file lets a writer be pickled with its environment, and be left unclosed.
        with open(self.path, "ab") as file:
            self._size += file.write(text.encode())
        self._number += 1
        self.hands_written += 1

    def _catch_up(self) -> None:
        """Finds the number of the file's last hand, if another writer has added to it."""
        with open(self.path, "a+b") as file:
            size = file.seek(0, os.SEEK_END)
            if size == self._size:
                return
            for length in (2**14, 2**23):
                file.seek(max(0, size - length))
                if numbers := _NUMBERED_TABLE.findall(tail := file.read()):
                    break
        is_lone_hand = self.path.suffix.lower() == ".phh" and tail.startswith(_LONE_HAND)
        if not (numbers or is_lone_hand or b"[1".startswith(tail.strip())):
            raise InputError(
                f"Cannot add hands to {self.path}: it is not a UTF-8 .phhs file. Choose another name."
            )
        self._number, self._size = max(map(int, numbers), default=int(is_lone_hand)), size

    def close(self) -> None:
        """Refuses further hands. No file is held open, so a writer that is never closed loses nothing."""
        self._closed = True

    def __enter__(self) -> "HandWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
