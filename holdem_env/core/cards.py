"""Cards as numbers (`4 * rank + suit`) and as text."""

import re
from collections.abc import Iterable

from holdem_env.support.errors import InputError, quote

RANKS = "23456789TJQKA"
SUITS = "cdhs"
UNKNOWN = -1

_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", "cdhscdhs", "\ufe0e\ufe0f")  # The last two pick text or emoji style.
_CARD = re.compile(r"\s*,?\s*(10.?|\S\S?)", re.DOTALL)
_CODES = {rank + suit: 4 * r + s for r, rank in enumerate(RANKS.lower()) for s, suit in enumerate(SUITS)}
_CODES |= {"10" + suit: _CODES["t" + suit] for suit in SUITS}


def parse_cards(text: str, *, allow_unknown: bool = False) -> list[int]:
    """Reads cards as people type them. With `allow_unknown`, `??` is `UNKNOWN`.

    >>> parse_cards("As Kd") == parse_cards("a♠KD")
    True
    """
    if not isinstance(text, str):
        raise InputError(f"Cards must be text such as 'AsKd', not {quote(text)}.")
    cards = []
    for word in _CARD.findall(" ".join(text.translate(_SYMBOLS).split()).rstrip(" ,")):
        card = UNKNOWN if allow_unknown and word == "??" else _CODES.get(word.lower())
        if card is None:
            raise InputError(
                f"Unknown card {quote(word)} in {quote(text)}. "
                f"A card is a rank ({RANKS}) and a suit ({SUITS}), such as 'As' or '10h'."
            )
        cards.append(card)
    check_distinct(cards)
    return cards


def check_distinct(cards: Iterable[int]) -> None:
    seen = set()
    for card in cards:
        if card in seen and card != UNKNOWN:
            raise InputError(f"The card {format_cards([card])} appears twice. A deck holds each card once.")
        seen.add(card)


def format_cards(cards: Iterable[int]) -> str:
    """
    >>> format_cards([51, 45, UNKNOWN])
    'AsKd??'
    """
    return "".join("??" if card == UNKNOWN else RANKS[card // 4] + SUITS[card % 4] for card in cards)
