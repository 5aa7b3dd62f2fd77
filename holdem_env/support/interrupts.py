"""Ctrl-C, or the failure of an agent, in a long run. Either keeps what is done."""

from typing import Any, NoReturn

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


def keeps_result(error: BaseException) -> bool:
    """Whether a run that this ends should hand over its result so far."""
    return isinstance(error, AgentError) or is_ctrl_c(error)


def raise_with_result(error: BaseException, result: Any) -> NoReturn:
    """Raises `Interrupted` for Ctrl-C, and an `AgentError` as it is. Either then has the `result`."""
    if is_ctrl_c(error):
        raise Interrupted(result) from None
    if isinstance(error, AgentError):
        error.result = result
    raise error
