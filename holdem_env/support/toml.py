"""The one way that TOML is read and written."""

import datetime
import numbers
import re
import uuid
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import rtoml

from holdem_env.support.errors import InputError, quote

MAX_DEPTH = 80  # rtoml's own limit

_PLACE = re.compile(r" at line (\d+) column (\d+)")
# rtoml writes these as they are, so a name could start a line of its own or steer a terminal. They pass
# through it behind a mark that no text holds, and come out as escapes.
_RAW = re.compile("[\n\x7f-\x9f\u2028\u2029\ufeff]")
_MARK = uuid.uuid4().hex
_SURROGATE = re.compile("[\ud800-\udfff]")
_WRAPPED = re.compile(rf'\["{_MARK}", (.*)\]\n')


def parse_toml(text: str, first_line: int = 1) -> dict[str, Any]:
    """Reads a TOML document.

    Args:
        text: The document.
        first_line: The number of its first line, for messages, if it is part of a longer file.

    Returns:
        Its keys and values.

    Raises:
        InputError: It is not valid TOML, or is nested too deep. The message gives the place.
    """
    try:
        return rtoml.loads(text)
    except ValueError as error:
        reason = str(error)
    if "\N{NO-BREAK SPACE}" in text:  # As pasted from a web page.
        return parse_toml(text.replace("\N{NO-BREAK SPACE}", " "), first_line)
    lines = text.split("\n")
    if reason == "recursion limit":
        parts = max(line.count(".") for line in lines) + 1
        raise InputError(f"A dotted key has {parts:,} parts, over the limit of {MAX_DEPTH}.")
    if "recurs" in reason:
        raise InputError(f"Values are nested over the limit of {MAX_DEPTH} deep.")
    place = ""
    if at := _PLACE.search(reason):
        row, reason = int(at[1]) - 1, reason[: at.start()]
        place = f" at line {first_line + row}, column {at[2]}, in {quote(''.join(lines[row : row + 1]))}"
    raise InputError(f"It is not valid TOML: {reason[:200]}{place}.")


def format_toml(values: Mapping[str, Any], *, inline: bool = False) -> str:
    """Writes a TOML document, in which no string spans lines.

    Args:
        values: Text, numbers, dates and times, and lists and mappings of those.
        inline: Whether to give each key one line, even if it holds a table. The document can then stand
            under any header.

    Returns:
        The document.

    Raises:
        InputError: TOML cannot hold one of the values.
    """
    plain = _plain(values)
    if inline:  # rtoml writes a table inline only inside an array that also holds something else.
        plain = {key: [_MARK, value] for key, value in plain.items()}
    try:
        text = rtoml.dumps(plain)
    except (ValueError, OverflowError) as error:
        raise InputError(f"TOML cannot hold a value in {quote(values)}: {error}.") from None
    return _WRAPPED.sub(lambda match: match[1] + "\n", text).replace(f"\\u0000{_MARK}", "\\u")


def _plain(value: Any) -> Any:
    """A value in the types that rtoml takes."""
    if isinstance(value, str):
        if value.isprintable():
            return str(value)
        return _RAW.sub(lambda char: f"\0{_MARK}{ord(char[0]):04x}", _SURROGATE.sub("\ufffd", value))
    if isinstance(value, datetime.time) and value.tzinfo:
        return f"{value.replace(tzinfo=None)} {value.tzinfo}"  # In TOML only a time with a date has a zone.
    if isinstance(value, bool | datetime.date | datetime.time):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {_plain(str(key)): _plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    raise InputError(f"TOML cannot hold {quote(value)}. Give text, numbers, dates, or lists of those.")
