"""Ctrl-C in a long run, which keeps what is done."""

from typing import Any

from holdem_env.support.errors import AgentError


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run.

    Args:
        result: The result so far, which is kept as the attribute `result`. That of an evaluation is None if
            its hands are too few for an interval.
    """

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result


def is_ctrl_c(error: BaseException | None) -> bool:
    """Numba wraps a Ctrl-C that lands in its dispatcher, and inside an agent that is wrapped once more."""
    while isinstance(error, SystemError | AgentError):
        error = error.__cause__
    return isinstance(error, KeyboardInterrupt)
