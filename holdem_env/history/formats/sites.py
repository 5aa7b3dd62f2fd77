"""Tells the exports of poker sites by their first lines, so that they can be refused by name."""

import re

_EXPORTS = {
    "PokerStars": r"PokerStars (?:\w+ ){0,2}(?:Hand|Game) #",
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
    "PokerNow": r"entry,at,order",
    "Open Hand History": r'\{?\s?"ohh"',
}
_EXPORT = re.compile("|".join(f"^[ \t]*+({start})" for start in _EXPORTS.values()), re.MULTILINE | re.I)


def other_format(text: str) -> str | None:
    """The poker site or format that a text comes from, if it is one that is known."""
    match = _EXPORT.search(text, 0, 2000)
    return list(_EXPORTS)[match.lastindex - 1] if match and match.lastindex else None
