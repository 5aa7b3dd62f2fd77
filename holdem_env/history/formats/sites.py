"""Tells the exports of poker sites by their lines, so that one which is not read is refused by name."""

import re

from holdem_env.support.errors import InputError

_EXPORTS = {
    "PokerStars": r"(?:\w{1,12} (?:[^\s=]{1,12} ){0,3})?PokerStars[ -](?!Tourn)[^\n]{0,30}?(?:#|\d{8,}+ ?:)",
    "GGPoker": r"Poker Hand #\w",
    "Full Tilt Poker": r"Full ?Tilt ?Poker Game #",
    "888poker": r"\*+ (?:888|Cassava|Pacific).{0,40}Hand History",
    "partypoker": r"\*+ Hand History for Game",
    "Winamax": r"Winamax Poker - ",
    "Ignition or Bovada": r"(?:Ignition|Bovada|Bodog)\S{0,4} Hand #",
    "Absolute Poker": r"Stage #\d+",
    "Ongame": r"\*+ History for hand",
    "iPoker": r"GAME #\d+.{0,40}Texas Hold|<session sessioncode",
    "Winning Poker Network": r"(?:Game )?Hand #\d+ - |Game started at: ",
    "BetOnline or Chico": r"(?:BetOnline|PayNoRake|ActionPoker|Gear P|Tiger ?Gam|SportsBet).{0,16} Game #",
    "Unibet": r"Unibet Hand #",
    "Merge": r"<description type=",
    "Microgaming": r"<Game hhversion=",
    "PokerNow": r"entry,at,order",
    "Open Hand History": r'\{?\s?"ohh"',
}
_EXPORT = re.compile("|".join(f"^[ \t]*+({start})" for start in _EXPORTS.values()), re.MULTILINE | re.I)
_SEAT_WORDS = {
    "Platz": "German",
    "Siège": "French",
    "Place": "French",
    "Asiento": "Spanish",
    "Lugar": "Portuguese",
    "Posto": "Italian",
    "Stoel": "Dutch",
    "Plaats": "Dutch",
    "Miejsce": "Polish",
    "Место": "Russian",
}
_FOREIGN_SEAT = re.compile(rf"^[ \t]*+({'|'.join(_SEAT_WORDS)}) \S{{0,4}} ?\d\d? ?: .*\d.*\)", re.MULTILINE)
_TOURNAMENT_SUMMARY = re.compile(r"^(?:PokerStars )?Tournament #\d", re.MULTILINE)
_ACPC_GAME = re.compile(r"^\s*+GAMEDEF\s", re.MULTILINE | re.I)
_READ = "The formats that are read are PHH, the text of PokerStars and GGPoker, and the logs of the ACPC."


def other_format(text: str) -> str | None:
    """The poker site or format that a text comes from, if it is one that is known."""
    match = _EXPORT.search(text, 0, 2000)
    return list(_EXPORTS)[match.lastindex - 1] if match and match.lastindex else None


def language_of(text: str) -> str | None:
    """The language of a history, if its word for a seat shows that it is not English."""
    match = _FOREIGN_SEAT.search(text, 0, 2000)
    return _SEAT_WORDS[match[1]] if match else None


def refusal(text: str) -> InputError:
    """Says what a text is, as far as that can be told, that no reader has recognised."""
    site, language = other_format(text), language_of(text)
    if language or site == "PokerStars":
        language = language or "a language other than English, or with a damaged first line"
        return InputError(
            f"This is a {site or 'hand'} history in {language}. Only English is read: set the site's "
            "program to save its hand histories in English."
        )
    if site:
        return InputError(f"This is a history in the format of {site}, which is not read. {_READ}")
    if _ACPC_GAME.search(text, 0, 2000):
        return InputError(
            "This is a game file of the ACPC, which holds no hands. Give it as --game, with a log."
        )
    if _TOURNAMENT_SUMMARY.search(text, 0, 2000):
        return InputError("This is a tournament's summary, which holds no hands. Give its hand history.")
    return InputError(f"There is no hand here in a format that is known. {_READ}")
