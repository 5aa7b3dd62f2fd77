"""The game on a terminal: the table stays in place, and the clock counts down while the person types.

The screen runs in a thread of its own, so it stays alive while an agent thinks.
"""

import _thread
import math
import queue
import signal
import threading
import time
from collections.abc import Sequence

from prompt_toolkit import ANSI, Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout, VSplit, Window
from rich.console import Console
from rich.text import Text

from holdem_env.cli.card_room.screens import Frame, can_show_suits, next_line

_TALLEST = 28  # rows; on a taller terminal the prompt would be far from the table
_LONGEST_REMARK = 8  # rows; a longer answer is a page, and has the screen to itself
_TICK = 0.2  # seconds between redraws while a clock runs
_HURRY = 5  # seconds left at which the clock turns red


def laid_out(frame: Frame, rows: int) -> list[Text]:
    """Exactly `rows` lines. The oldest events give way first; the table only to an answer that needs it."""
    bottom = [*frame.answer, *frame.choices]
    room = rows - len(bottom)
    if len(frame.answer) > _LONGEST_REMARK or (frame.answer and room < len(frame.table)):
        return [*frame.answer, *[Text()] * room, *frame.choices][-rows:]
    middle = room - len(frame.table)
    gap = [Text()] if middle >= 5 else []
    events = [*gap, *frame.events[max(0, len(frame.events) - middle + 2 * len(gap)) :]]
    return [*frame.table, *events, *[Text()] * (middle - len(events)), *bottom][-rows:]


class FullScreen:
    """The `Screen` of a terminal. It redraws only for a change, a key or a running clock."""

    is_live = True

    def __init__(self) -> None:
        self.symbols = can_show_suits()
        self._frame = Frame((), ())
        self._prompt = ""  # empty while nothing is asked
        self._deadline: float | None = None
        self._drawn: tuple[str, float | None, Frame] = "", None, self._frame
        self._lines: queue.Queue[str | None] = queue.Queue()
        self._error: Exception | None = None
        # It drops colours itself under NO_COLOR.
        self._styler = Console(force_terminal=True, color_system="standard", legacy_windows=False)
        self._typed = Buffer(multiline=False, accept_handler=self._accept)
        prompt = Window(FormattedTextControl(self._prompt_text), dont_extend_width=True)
        body = Window(FormattedTextControl(self._body_text), dont_extend_height=True)
        typed = Window(BufferControl(self._typed), height=1)
        keys = KeyBindings()
        keys.add("c-c")(lambda _: _thread.interrupt_main())
        keys.add("c-d")(lambda _: self._lines.put(None))  # the end of the input
        keys.add("c-z")(lambda event: event.app.suspend_to_background())
        self._app: Application[None] = Application(
            Layout(HSplit([body, VSplit([prompt, typed], height=1), Window()]), focused_element=typed),
            key_bindings=keys,
            full_screen=True,
            before_render=self._settle_what_to_draw,
        )
        self._started = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> "FullScreen":
        # Ctrl-C comes as a key here, and must work even where the launcher ignores the signal.
        self._on_interrupt = signal.signal(signal.SIGINT, signal.default_int_handler)
        self._thread.start()
        self._started.wait()
        return self

    def __exit__(self, *_: object) -> None:
        if (loop := self._app.loop) is not None:
            loop.call_soon_threadsafe(lambda: self._app.is_done or self._app.exit())
        self._thread.join()
        signal.signal(signal.SIGINT, self._on_interrupt)
        if self._error is not None:
            raise self._error

    def watch(self, frame: Frame, seconds: float) -> None:
        self._frame = frame
        self._app.invalidate()
        time.sleep(seconds)

    def ask(self, frame: Frame, prompt: str, seconds: float | None) -> str | None:
        next_line(self._lines, 0)  # Drops a line that came just as the last clock ran out.
        self._deadline = None if seconds is None else time.monotonic() + seconds
        self._frame, self._prompt = frame, prompt
        while True:
            self._app.invalidate()
            until = None if self._deadline is None else min(self._deadline, time.monotonic() + _TICK)
            line = next_line(self._lines, until)
            if line is not None or until == self._deadline:
                break
        if line is None:
            self._prompt = ""
            if (loop := self._app.loop) is not None:
                loop.call_soon_threadsafe(self._typed.reset)  # Half a move must not start the next one.
        return line

    def _accept(self, buffer: Buffer) -> bool:
        # A line entered out of turn is dropped: it would answer a bet that the person has not seen.
        if self._prompt:
            self._prompt = ""
            self._lines.put(buffer.text)
        return False

    def _run(self) -> None:
        try:
            self._app.run(pre_run=self._started.set, set_exception_handler=False, handle_sigint=False)
        except EOFError:
            pass
        except Exception as error:
            self._error = error
        finally:
            self._lines.put(None)
            self._started.set()

    def _styled(self, lines: Sequence[Text]) -> ANSI:
        with self._styler.capture() as capture:
            self._styler.print(Text("\n").join(lines), end="", soft_wrap=True)
        return ANSI(capture.get())

    def _settle_what_to_draw(self, _: object) -> None:
        """Reads the prompt first, as `ask` sets it last, so that a new one never shows under an old table."""
        self._drawn = self._prompt, self._deadline, self._frame

    def _body_text(self) -> ANSI:
        _, _, frame = self._drawn
        rows = min(self._app.output.get_size().rows, _TALLEST) - 1  # The last is the prompt's.
        return self._styled(laid_out(frame, max(1, rows)))

    def _prompt_text(self) -> ANSI:
        prompt, deadline, _ = self._drawn
        if not prompt:
            return self._styled([Text("... ", "dim")])
        line = Text.assemble((prompt, "bold"))
        if deadline is not None:
            left = max(0, math.ceil(deadline - time.monotonic()))
            line.append(f" [{left:>2} s]", "bold red" if left <= _HURRY else "yellow")
        return self._styled([line.append(" > ")])
