"""Where the game is shown and answers are read: what any screen offers, and the one for pipes."""

import queue
import sys
import threading
import time
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rich.text import Text

from holdem_env.cli.output import console

_LONGEST_LINE = 1000
_REMINDERS = (10, 5)  # seconds left


class Frame(NamedTuple):
    table: Sequence[Text]
    events: Sequence[Text]  # of this hand so far
    answer: Sequence[Text] = ()  # to what was last typed: an explanation, a hint or a page
    choices: Sequence[Text] = ()


class Screen(Protocol):
    is_live: bool  # whether it redraws itself, and so is gone when the match ends
    symbols: bool  # whether it can show suits

    def watch(self, frame: Frame, seconds: float) -> None:
        """Shows the game while it is not the person's turn."""

    def ask(self, frame: Frame, prompt: str, seconds: float | None) -> str | None:
        """A typed line, or None if `seconds` pass first. Raises `EOFError` once there is no more input.

        With an empty prompt, a screen that is not live only shows the frame.
        """


def can_show_suits() -> bool:
    return (sys.stdout.encoding or "").lower().startswith("utf")


def next_line(lines: "queue.Queue[str | None]", deadline: float | None) -> str | None:
    """Waits for a line until `deadline`. None in the queue marks the end of the input, and stays there."""
    while True:
        left = float("inf") if deadline is None else deadline - time.monotonic()
        try:
            # Short waits, because a long one is deaf to Ctrl-C on Windows and to one from another thread.
            line = lines.get(timeout=max(0, min(left, 0.1)))
        except queue.Empty:
            if left <= 0:
                return None
            continue
        if line is None:
            lines.put(None)
            raise EOFError
        return line


class LineScreen:
    """A transcript, for pipes, logs and screen readers. It reads one line for each question."""

    is_live = False

    def __init__(self) -> None:
        self.symbols = sys.stdout.isatty() and can_show_suits()
        self._console = console()
        self._told: Sequence[Text] = ()
        self._table: Sequence[Text] = ()
        self._lines: queue.Queue[str | None] = queue.Queue()
        self._reading = False

    def watch(self, frame: Frame, seconds: float) -> None:
        # Each hand's events start with a line of their own that numbers it.
        same_hand = self._told[:1] == frame.events[:1]
        self._print(frame.events[len(self._told) :] if same_hand else [Text(), *frame.events])
        self._told = list(frame.events)

    def ask(self, frame: Frame, prompt: str, seconds: float | None) -> str | None:
        self.watch(frame, 0)
        if frame.table != self._table:
            self._print([Text(), *frame.table])
            self._table = frame.table
        self._print([*frame.answer, *frame.choices])
        if not prompt:
            return ""
        print(f"{prompt}{'' if seconds is None else f' [{seconds:.0f} s]'} > ", end="", flush=True)
        line = None
        try:
            line = self._read(seconds)
            return line
        finally:
            if line is None or not (sys.stdin.isatty() and sys.stdout.isatty()):
                print()  # Nothing has echoed an Enter.

    def _print(self, lines: Sequence[Text]) -> None:
        for line in lines:
            self._console.print(line, soft_wrap=True)

    def _read(self, seconds: float | None) -> str | None:
        if not self._reading:
            self._reading = True
            threading.Thread(target=lambda: self._lines.put(_read_line()), daemon=True).start()
        deadline = None if seconds is None else time.monotonic() + seconds
        reminders = [left for left in _REMINDERS if seconds is not None and left < seconds - 1]
        for left in (*reminders, 0):
            line = next_line(self._lines, None if deadline is None else deadline - left)
            if line is not None:
                self._reading = False
                return line
            if left:
                print(f"\n[{left} s] > ", end="", flush=True)
        return None


def _read_line() -> str | None:
    # A thread that waits inside the buffered reader holds a lock that Python needs in order to exit.
    source = getattr(getattr(sys.stdin, "buffer", None), "raw", sys.stdin)
    if source is None:
        return None
    try:
        line = rest = source.readline(_LONGEST_LINE)
        while len(rest) == _LONGEST_LINE and rest[-1:] not in ("\n", b"\n"):
            rest = source.readline(_LONGEST_LINE)
    except (OSError, ValueError):
        return None
    if not line:
        return None
    return line if isinstance(line, str) else line.decode("utf-8-sig", "replace")
