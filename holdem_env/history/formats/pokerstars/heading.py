"""A hand's first line: the site, the game, the stakes and the time."""

import contextlib
import datetime
import functools
import re
from typing import Any, NamedTuple

from holdem_env.history.formats.entries import NotPlayedError
from holdem_env.history.formats.pokerstars.money import MONEY, parse_money, symbol_of
from holdem_env.history.formats.sites import other_format
from holdem_env.support.errors import InputError, quote

# After a name come words in lower case, and chat ends in a quotation mark. So no player can start a hand.
_NUMBERED = re.compile(r'(?i:Hand|Game) #([\w-]{1,40}): +(?=[A-Z0-9{])(?!.*"$)')
_STARS = re.compile(r"PokerStars (?:\w+ ){0,2}$", re.IGNORECASE)
_SITE = re.compile(r"[A-Za-z0-9][\w .]{0,30} ")
_GG = re.compile(r"Poker $")

_PLAIN_NUMBER = re.compile("[1-9][0-9]{0,17}")
# A tournament's name comes before the game's, and may hold a date, brackets or the word "Level".
_NO_GAME_FOLLOWS = r"(?!.*(?i:Hold['’]?em|Omaha|NLH))"
_DATE = re.compile(
    rf"(?<![0-9/])(\d{{4}})[/-](\d\d?)[/-](\d\d?)(?![0-9)]){_NO_GAME_FOLLOWS}"
    r"(?:[ -]+(\d\d?):(\d\d)(?::(\d\d))?(?: \(?([A-Z]{2,5})\b)?)?"
)
_STAKES = re.compile(rf"(?<=[( ])({MONEY}) ?/ ?({MONEY})")
_CAP = re.compile(rf"(?<= )({MONEY}) Cap\b", re.IGNORECASE)
_CURRENCY = re.compile(r" ([A-Z]{3})\)")
_TOURNAMENT = re.compile(r"(?:\w+ )?Tournament\b.{0,60}?#", re.IGNORECASE)
_LEVEL = re.compile(r"\bLevel ?([IVXLC]{1,12}|[0-9]{1,4})\b", re.IGNORECASE)
_HOLDEM = re.compile(
    r"(?:(?P<short_deck>6\+ |Short ?Deck )|(?P<twist>Split |Swap |Fusion ))?"
    r"(?:Hold['’]?em +(?:(?P<limit>(?:Fixed )?Limit|FL)|No[ -]Limit|NL)"
    r"|(?:No[ -]Limit|NL) (?:Texas )?Hold['’]?em|NLHE?(?: No[ -]Limit)?)$",
    re.IGNORECASE,
)
_GAME = re.compile(
    r"(?:\d Card |6\+ |Split |Swap |\w+ (?=Draw))?"
    r"(?:Hold['’]?em|Omaha|PLO|NLO|Courchevel|Fusion|Short ?Deck|Stud|Razz|Draw|Badugi)\b",
    re.IGNORECASE,
)
_AFTER_GAME = re.compile(rf"(?: - (?:Match|Level)|\((?=[^()]*$)){_NO_GAME_FOLLOWS}", re.IGNORECASE)
ROMAN = {"C": 100, "XC": 90, "L": 50, "XL": 40, "X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}


class HandStart(NamedTuple):
    """Where a line starts a hand."""

    column: int  # not 0 if the line before has lost its end
    site: str
    number: str
    rest: str


class Heading(NamedTuple):
    site: str
    is_limit: bool
    is_tournament: bool
    stakes: tuple[int, int]  # the blinds, or in limit the two sizes of bet
    cap: int  # the most that a player can lose; 0 if there is none
    descriptions: dict[str, Any]  # fields of PHH

    @property
    def is_copy(self) -> bool:
        """Whether the hand is from one of the sites that copy the layout, some of them loosely."""
        return self.site not in ("PokerStars", "GGPoker")


def find_start(line: str) -> HandStart | None:
    if not (numbered := _NUMBERED.search(line)):
        return None
    before, parts = line[: numbered.start()], (numbered[1], line[numbered.end() :])
    if stars := _STARS.search(before):
        return HandStart(stars.start(), "PokerStars", *parts)
    if before != "Poker " and _SITE.fullmatch(before):
        return None if other_format(line) else HandStart(0, before.strip(), *parts)
    if gg := _GG.search(before):
        return HandStart(gg.start(), "GGPoker", *parts)
    return None


def read_heading(start: HandStart) -> Heading:
    """Raises `NotPlayedError` for a game that is not no-limit or limit hold'em."""
    date = _DATE.search(start.rest)
    heading = _read_game(start.site, start.rest[: date.start()] if date else start.rest)
    number = int(start.number) if _PLAIN_NUMBER.fullmatch(start.number) else start.number
    return heading._replace(descriptions=heading.descriptions | {"hand": number} | _when(date))


@functools.lru_cache(maxsize=256)
def _read_game(site: str, text: str) -> Heading:
    """The part of the line that all the hands at a table share."""
    stakes = _last_match(_STAKES, text)
    title = text[: stakes.start()] if stakes else text.rstrip(" -").removesuffix(")")
    title = _AFTER_GAME.split(title)[0].rstrip(" ,)")
    holdem = _HOLDEM.search(title)
    # The twists are PokerStars' own. Elsewhere such a word is the end of a tournament's name.
    if not holdem or holdem["short_deck"] or (holdem["twist"] and site == "PokerStars"):
        raise _refusal(title)
    if not stakes or not parse_money(stakes[2]):
        raise InputError(f"The hand's first line lacks the stakes, such as ($1/$2): {quote(text)}.")

    after, tournament = text[stakes.end() :], _TOURNAMENT.search(title)
    cap, currency, level = _CAP.search(after), _CURRENCY.search(after), _LEVEL.search(text, holdem.end())
    descriptions = {
        "venue": site,
        "event": tournament and title[tournament.start() : holdem.start()].rstrip(" ,("),
        "level": level and _level(level[1].upper()),
        "currency": not tournament and currency and currency[1],
        "currency_symbol": not tournament and symbol_of(stakes[2]),
    }
    return Heading(
        site,
        is_limit=bool(holdem["limit"]),
        is_tournament=bool(tournament),
        stakes=(parse_money(stakes[1]), parse_money(stakes[2])),
        cap=parse_money(cap[1]) if cap else 0,
        descriptions={name: value for name, value in descriptions.items() if value},
    )


def _last_match(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    matches = list(pattern.finditer(text))
    return matches[-1] if matches else None


def _refusal(title: str) -> InputError:
    if not (game := _last_match(_GAME, title)):
        return InputError(f"The hand's first line names no game that is known: {quote(title)}.")
    name = title[game.start() :][:60].rstrip(" (")
    name += " (Omaha)" if name.startswith(("PLO", "NLO")) else ""
    return NotPlayedError(f"The game is {name}. Only no-limit and limit hold'em are read.", name)


def _level(text: str) -> int:
    return int(text) if text.isdecimal() else sum(ROMAN[part] for part in re.findall("|".join(ROMAN), text))


def _when(date: re.Match[str] | None) -> dict[str, Any]:
    if date:
        with contextlib.suppress(ValueError):
            when = datetime.datetime(*map(int, date.groups("0")[:6]))  # type: ignore[arg-type]
            time = {"time": when.time()} if date[4] else {}
            zone = {"time_zone_abbreviation": date[7]} if date[7] else {}
            return {"year": when.year, "month": when.month, "day": when.day, **time, **zone}
    return {}
