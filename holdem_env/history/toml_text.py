"""A hand's fields as TOML."""

import datetime
import json
import numbers
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from holdem_env.support.errors import InputError, quote

_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def format_fields(fields: Mapping[str, Any]) -> str:
    """TOML with one line a field, so that no text of a user's can pass for the start of another hand."""
    return "".join(f"{_key(name)} = {_value(value)}\n" for name, value in fields.items())


def _key(name: str) -> str:
    return name if _BARE_KEY.fullmatch(name) else _value(name)


def _value(value: Any) -> str:
    if type(value) is int:
        return str(value)
    if isinstance(value, str):
        text = json.dumps(value, ensure_ascii=False)  # TOML reads JSON's escapes.
        text = _UNPRINTABLE.sub(lambda char: f"\\u{ord(char[0]):04x}", text)
        return _SURROGATE.sub("\ufffd", text)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, bool):
        return "true" if value else "false"
    if hasattr(value, "tolist"):
        return _value(value.tolist())
    if isinstance(value, Decimal) and value.is_finite():
        return f"{value:f}"
    if isinstance(value, numbers.Real | Decimal):
        return repr(float(value))
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, Mapping):
        pairs = (f"{_key(str(name))} = {_value(item)}" for name, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    raise InputError(f"PHH cannot hold {quote(value)}. Give text, numbers, dates, or lists of those.")
