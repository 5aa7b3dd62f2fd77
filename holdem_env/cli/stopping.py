"""Stopping a command early without losing its result."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

import typer

from holdem_env.cli.output import INTERRUPTED, say
from holdem_env.support.errors import AgentError
from holdem_env.support.interrupts import Interrupted


@contextlib.contextmanager
def sigterm_as_ctrl_c() -> Iterator[None]:
    """In here a polite kill, such as a scheduler or `timeout` sends, raises `KeyboardInterrupt`."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, _interrupt))
        yield


def _interrupt(*_: object) -> None:
    # `timeout` sends the signal twice, and the second would land while the result is being saved.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


@contextlib.contextmanager
def result_so_far(measure: Callable[[], Any]) -> Iterator[Any]:
    """Gives the result of `measure`, which Ctrl-C, SIGTERM or an agent's failure may cut short.

    Raises:
        typer.Exit: After a stop: at the end of the block, or at once if there is no result yet.
        AgentError: After a failure, at the same points.
    """
    stop: BaseException | None = None
    with sigterm_as_ctrl_c():
        try:
            result = measure()
        except Interrupted as interrupt:
            result, stop = interrupt.result, typer.Exit(INTERRUPTED)
        except AgentError as error:
            result, stop = error.result, error
            if result is None:
                raise
        if result is None:
            say("Stopped before there were enough hands for an interval.")
            raise typer.Exit(INTERRUPTED)
        yield result
    if stop:
        say("Stopped early. This is the result so far.")
        raise stop
