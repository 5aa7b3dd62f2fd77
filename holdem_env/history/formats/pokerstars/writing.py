"""Writes hands as PokerStars does, which is the text that trackers and replayers import."""

import datetime
import re
import zlib
from typing import Any

from holdem_env.history.formats.pokerstars.money import SYMBOL
from holdem_env.history.formats.pokerstars.narration import Narration
from holdem_env.history.formats.pokerstars.wording import roman, safe_name, safe_names
from holdem_env.history.formats.writer import Writer
from holdem_env.history.replaying import Replay, replay_text
from holdem_env.support.errors import InputError

_SYMBOLS = {"USD": "$", "CAD": "$", "EUR": "€", "GBP": "£", "INR": "₹", "CNY": "¥"}
_CODES = {"$": "USD", "€": "EUR", "£": "GBP", "₹": "INR"}
_TOURNAMENT = re.compile(r"(?:\w+ )?Tournament #\d+,[\w $€£₹+.,-]{0,80}")


class PokerStarsWriter(Writer):
    """`hero` is the player whose export it is to be. By default every card that is known is dealt face up."""

    def __init__(self, hero: str | None = None) -> None:
        super().__init__()
        self._hero, self._first_number = hero, 0

    def add(self, result: Replay) -> str:
        _check_fits(result)
        fields, names = result.fields, safe_names(result.players)
        symbol, code = _currency(fields)
        story = Narration(result, names, _seats(fields, len(names)), symbol, self._hero)
        # Trackers keep one hand of each number, so ours must differ from one file to the next.
        first_number = self._first_number or (10**5 + zlib.crc32(repr(fields).encode()) % 10**5) * 10**7
        number = re.sub(r"[^0-9]", "", str(fields.get("hand", "")))[:18] if "venue" in fields else ""
        lines = [
            f"PokerStars Hand #{number or first_number + self.written}: {_game(fields, story, code)} - "
            + _when(fields),
            _table(fields, story.seats, is_play_money=not (symbol or code or _event(fields))),
            *story.lines(),
        ]
        text = "\n".join(lines) + "\n" * 4
        again = _read_back(text, result)

        self._first_number = first_number
        self.count_losses(result, again)
        return text


def _check_fits(result: Replay) -> None:
    if result.variant not in ("no-limit", "limit"):
        raise InputError(f"PokerStars has no game of {result.variant}.")
    if result.finishing_stacks is None:
        raise InputError(f"PokerStars' text needs a result. {result.message}")
    if None in result.finishing_stacks:
        raise InputError("PokerStars' text needs every player's stack, and one is unknown.")
    if "_first_street" in result.fields or not any(result.fields["blinds_or_straddles"]):
        raise InputError("PokerStars' text needs a hand that starts with blinds, before the flop.")


def _read_back(text: str, result: Replay) -> Replay:
    """PHH allows forced bets that PokerStars has no words for, and this finds them all."""
    again, *more = replay_text(text)
    if more or again.status != "ok" or again.finishing_stacks != result.finishing_stacks:
        why = again.message if again.status != "ok" else "Its antes or blinds follow other rules."
        raise InputError(f"As PokerStars' text, the hand would not read back to the same stacks. {why}")
    return again


def _currency(fields: dict[str, Any]) -> tuple[str, str]:
    """Its sign and its code, as far as they are known."""
    symbol, code = str(fields.get("currency_symbol", "")), str(fields.get("currency", ""))
    is_sign = re.fullmatch(SYMBOL, symbol) and symbol.isprintable()
    code = code if re.fullmatch("[A-Z]{3}", code) else _CODES.get(symbol, "")
    return symbol if is_sign else _SYMBOLS.get(code, ""), code


def _seats(fields: dict[str, Any], players: int) -> list[int]:
    """The file's own numbers, if they run clockwise. Otherwise p1 has seat 1."""
    seats = fields.get("seats")
    if type(seats) is list and len(seats) == players and all(type(s) is int and 0 < s <= 10 for s in seats):
        first = seats.index(min(seats))
        if seats[first:] + seats[:first] == sorted(set(seats)):
            return seats
    return list(range(1, players + 1))


def _event(fields: dict[str, Any]) -> str:
    """A tournament's number and buy-in. Of a site's own name for it, only the number is safe to keep."""
    match = _TOURNAMENT.match(str(fields.get("event", "")))
    if not match or "currency" in fields or "currency_symbol" in fields:
        return ""
    return match[0].rstrip() if match[0] == fields["event"] else match[0].partition(",")[0] + ","


def _game(fields: dict[str, Any], story: Narration, code: str) -> str:
    game = "Hold'em Limit" if fields["variant"] == "FT" else "Hold'em No Limit"
    if not (event := _event(fields)):
        cap = f" - {story.cap} Cap - " if story.cap else ""
        return f" {game} ({story.stakes}{cap}{f' {code}' if code else ''})"
    level = fields.get("level")
    level = level if type(level) is int and 0 < level < 400 else 1
    return f"{event} {game} - Level {roman(level)} ({story.stakes})"


def _when(fields: dict[str, Any]) -> str:
    """A hand must have a date. One that has none gets the first of January 2000."""
    try:
        day = datetime.date(fields["year"], fields["month"], fields["day"])
    except (KeyError, TypeError, ValueError, OverflowError):
        day = datetime.date(2000, 1, 1)
    time = fields["time"] if isinstance(fields.get("time"), datetime.time) else datetime.time()
    zone = str(fields.get("time_zone_abbreviation"))
    zone = zone if re.fullmatch("[A-Z]{2,5}", zone) else "UTC"
    return f"{day.year:04}/{day:%m/%d} {time.hour}:{time:%M:%S} {zone}"


def _table(fields: dict[str, Any], seats: list[int], is_play_money: bool) -> str:
    count = fields.get("seat_count")
    count = count if type(count) is int and max(seats) <= count <= 10 else max(seats)
    name = safe_name(str(fields.get("table", "holdem_env"))).replace("' ", "_ ")
    money = "(Play Money) " if is_play_money else ""
    return f"Table '{name}' {count}-max {money}Seat #{seats[-1]} is the button"
