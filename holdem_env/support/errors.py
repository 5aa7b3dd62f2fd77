"""The package's errors, and the checks that word them."""

import contextlib
import difflib
import math
import numbers
import reprlib
from collections.abc import Iterable
from typing import Any


class HoldemError(Exception):
    """Base of every error that the package raises on purpose."""


class InputError(HoldemError, ValueError):
    """A value that cannot be used. The message names it and says what is allowed."""


class IllegalMoveError(InputError):
    """A move that the rules forbid at this point. Nothing was changed."""


class OutOfOrderError(InputError, RuntimeError):
    """A call made at the wrong time, such as a step before `reset`. Nothing was changed."""


class AgentError(InputError):
    """An agent raised an exception, or gave an answer that cannot be used. The message names it.

    Attributes:
        result: The result so far of the run that it stopped, or None if there is none.
    """

    result: Any = None


_short = reprlib.Repr()
_short.maxstring = _short.maxother = 80


def quote(value: object) -> str:
    """A value as it appears in a message: escaped, and cut if long."""
    is_scalar = getattr(value, "shape", None) == () and hasattr(value, "item")  # A dtype has only the shape.
    return _short.repr(value.item() if is_scalar else value)  # type: ignore[attr-defined]


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """`value` as an int, if it is a whole number from `low` to `high`."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and value % 1 == 0:
        number = int(value)  # type: ignore[call-overload]
        if number >= low and (high is None or number <= high):
            return number
    allowed = f"of at least {low:,}" if high is None else f"from {low:,} to {high:,}"
    raise InputError(f"{name} must be a whole number {allowed}, not {quote(value)}.")


def unknown(kind: str, value: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, suggesting the nearest."""
    choices = list(choices)
    nearest = difflib.get_close_matches(str(value)[:100].lower(), choices, n=1, cutoff=0.5)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return InputError(f"Unknown {kind} {quote(value)}.{hint} Choose from: {', '.join(choices)}.")


def one_of(kind: str, value: object, choices: Iterable[str]) -> str:
    """`value`, if it is among `choices`."""
    choices = list(choices)
    if not isinstance(value, str) or value not in choices:
        raise unknown(kind, value, choices)
    return value


def real_number(name: str, value: object, low: float, high: float = math.inf) -> float:
    """`value` as a float, if it is a finite number from `low` to `high`."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        with contextlib.suppress(OverflowError):
            if math.isfinite(number := float(value)) and low <= number <= high:
                return number
    allowed = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
    raise InputError(f"{name} must be a number {allowed}, not {quote(value)}.")
