"""Amounts as sites write them, and as whole numbers of the smallest fraction that a hand may have."""

import functools
import re

from holdem_env.history.playback_state import MAX_PLACES
from holdem_env.support.errors import InputError, quote

UNIT = 10**MAX_PLACES

# A sign that is not ASCII may have been saved as "?", or as up to three letters of another encoding.
SYMBOL = r"(?:Rs\.? ?|[A-Z]{0,2}(?:[$?]|[^\0-\x7f]{1,3}))"
_NUMBER = r"[0-9](?:[0-9,.]{0,24}[0-9])?"
MONEY = rf"{SYMBOL}?{_NUMBER}(?: ?[€₽])?"

_PARTS = re.compile(rf"({SYMBOL})?({_NUMBER}) ?(.?)")
_WITH_POINT = re.compile(r"(\d+|[1-9]\d{0,2}(?:,\d\d\d?)*,\d{3})(?:\.(\d{1,8}))?")  # India groups by twos.
_WITH_COMMA = re.compile(r"(\d+|[1-9]\d{0,2}(?:\.\d{3})+),(\d\d?)")


@functools.lru_cache(maxsize=1024)
def parse_money(text: str) -> int:
    """An amount that matches `MONEY`, in parts of which `UNIT` make one.

    >>> parse_money("$1,250.5") == parse_money("1.250,50 €") == 1250.5 * UNIT
    True
    """
    number = _PARTS.fullmatch(text)[2]  # type: ignore[index]
    match = _WITH_POINT.fullmatch(number) or _WITH_COMMA.fullmatch(number)
    if not match:
        raise InputError(f"{quote(text)} is no amount. They look like 1500, 1,500 and 2.50.")
    whole = match[1].replace(",", "").replace(".", "")
    return int(whole + (match[2] or "").ljust(MAX_PLACES, "0"))


def symbol_of(text: str) -> str:
    """The currency's sign in an amount that matches `MONEY`, or ""."""
    before, _, after = _PARTS.fullmatch(text).groups("")  # type: ignore[union-attr]
    return before.strip() or after


@functools.lru_cache(maxsize=1024)
def as_number(amount: int) -> int | float:
    """An amount as PHH's fields hold it."""
    return amount / UNIT if amount % UNIT else amount // UNIT


@functools.lru_cache(maxsize=1024)
def as_text(amount: int) -> str:
    """An amount exactly, as PHH's actions hold it."""
    whole, fraction = divmod(abs(amount), UNIT)
    sign = "-" if amount < 0 else ""
    return f"{sign}{whole}.{fraction:0{MAX_PLACES}}".rstrip("0").rstrip(".")
