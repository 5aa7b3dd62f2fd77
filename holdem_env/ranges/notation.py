"""Reads ranges in the usual notation: `QQ+,AKs,A5s-A2s,KQo:0.5`."""

import itertools
import re
import warnings
from typing import NamedTuple

import numpy as np

from holdem_env.core.cards import RANKS, format_cards, parse_cards
from holdem_env.ranges.holdings import HOLDINGS
from holdem_env.ranges.matchups import percentiles
from holdem_env.support.errors import InputError, quote

MAX_LENGTH = 50_000  # characters; all 1,326 hands with long weights take half of that

Combo = tuple[int, int]  # two cards, the lower first

_ACE = 12
_RANK = "(?:10|[2-9tjqka])"
_CARD = rf"{_RANK}[cdhs♣♦♥♠♧♢♡♤][\ufe0e\ufe0f]?"
_HANDS = rf"{_CARD} \ ?,?\ ? {_CARD} | {_RANK}{_RANK}[so]?"
_NUMBER = r"(?: [0-9]+ (?:\.[0-9]*)? | \.[0-9]+ ) (?:e-[0-9]+)?"
_TO = r"\ ?[-–]\ ?"
_TERM = re.compile(
    rf"""(?: \[ (?P<opens> {_NUMBER} ) %? \] \ ? )?
        (?: (?P<random> random | any | \?\?\ ?\?\? )
          | (?: (?P<skipped> {_NUMBER} ) %? {_TO} )? (?P<top> {_NUMBER} ) %
          | (?P<first> {_HANDS} ) (?: (?P<plus> \+ ) | {_TO} (?P<last> {_HANDS} ) )? )
        (?: \ ? (?P<sign> [:@] ) \ ? (?P<weight> {_NUMBER} ) (?P<percent> % )? )?
        (?: [ ,]* \[/ (?P<closes> {_NUMBER} ) %? \] [ ,;]* | [ ,;]+ | $ )""",
    re.VERBOSE,
)


class _Hands(NamedTuple):
    """Two ranks, with the suits "s", "o" or "" for either, or else with the suit of each."""

    high: int
    low: int
    suits: str | tuple[int, int]

    def combos(self) -> list[Combo]:
        if not isinstance(self.suits, str):
            return [(4 * self.low + self.suits[1], 4 * self.high + self.suits[0])]
        pairs = itertools.product(*(range(4 * rank, 4 * rank + 4) for rank in (self.low, self.high)))
        return [(a, b) for a, b in pairs if a < b and self.suits != ("o" if a % 4 == b % 4 else "s")]

    def __str__(self) -> str:
        if isinstance(self.suits, str):
            return RANKS[self.high] + RANKS[self.low] + self.suits
        return format_cards(self.combos()[0][::-1])


def parse_range(text: str) -> dict[Combo, float]:
    """Reads a range. `Range` holds the result as an array.

    Args:
        text: Terms such as "QQ+,AKs:0.5". Where they overlap, the later one counts.

    Returns:
        The weight of each pair of cards that has any, in the order written.

    Raises:
        InputError: A term cannot be read, or the range is empty.

    >>> len(parse_range("QQ+, AKs")), parse_range("AsKd:0.5")
    (22, {(45, 51): 0.5})
    """
    if not isinstance(text, str):
        raise InputError(f"A hand or range must be text such as 'AsKd' or 'QQ+,AKs', not {quote(text)}.")
    if len(text) > MAX_LENGTH:
        raise InputError(f"A range may have {MAX_LENGTH:,} characters, but {quote(text)} has {len(text):,}.")
    terms = " ".join(text.lower().split()).lstrip("\ufeff ,;")
    weights: dict[Combo, float] = {}
    position, group = 0, None
    while position < len(terms):
        term = _TERM.match(terms, position)
        # In "AKs 50%" the share could be a weight, or the best half of all hands.
        if term is None or (term["top"] and re.search(r"[^,;\] ] $", terms[:position][-2:])):
            raise InputError(
                f"Cannot read {quote(re.split('[,;]', terms[position:])[0])} in {quote(text)}. Give two "
                "cards such as 'AsKd', or terms such as 'QQ+,AKs,A5s-A2s,KQo:0.5', '15%' or 'random'."
            )
        opened, group = group, term["opens"] or group
        position = term.end()
        ends = term["closes"] or (group and position == len(terms))
        if (opened and term["opens"]) or (ends and float(term["closes"] or -1) != float(group or -2)):
            raise InputError(f"The brackets in {quote(text)} must pair up, as in '[50]AKs,KQs[/50]'.")
        weights |= dict.fromkeys(_combos(term), _weight(term, group))
        group = None if ends else group
    weights = {combo: weight for combo, weight in weights.items() if weight > 0}
    if not weights:
        raise InputError(f"The range {quote(text)} holds no hand. For any two cards, give 'random'.")
    return weights


def _weight(term: re.Match[str], group: str | None) -> float:
    """`group` is the percentage in the brackets around the term."""
    if group and term["weight"]:
        raise InputError(f"{_quoted(term)} has a weight of its own inside [{group}]. Give it only one.")
    weight = float(group or term["weight"] or 1)
    if term["sign"] == "@" and not term["percent"] and 0 < weight < 1:
        raise InputError(f"In {_quoted(term)}, @ takes a percentage. For a half, write '@50' or ':0.5'.")
    if group or term["percent"] or term["sign"] == "@":
        weight /= 100
    if weight > 1:
        raise InputError(f"A weight must be from 0 to 1, or from 0% to 100%, not as in {_quoted(term)}.")
    return weight


def _quoted(term: re.Match[str]) -> str:
    return quote(term[0].rstrip(" ,;"))


def _combos(term: re.Match[str]) -> list[Combo]:
    if term["random"]:
        return list(itertools.combinations(range(52), 2))
    if term["first"]:
        return [combo for hands in _span(term) for combo in hands.combos()]
    skipped, top = float(term["skipped"] or 0), float(term["top"])
    if not skipped <= top <= 100:
        raise InputError(f"A share of all hands rises to at most 100%, as in '5%-15%', not {_quoted(term)}.")
    chosen = np.flatnonzero((skipped < percentiles()) & (percentiles() <= top))
    return [(low, high) for high, low in HOLDINGS[chosen].tolist()]


def _span(term: re.Match[str]) -> list[_Hands]:
    """The hands from one end of a term to the other."""
    first, last = _read_hands(term["first"]), _read_hands(term["last"] or term["first"])
    if not first.suits and isinstance(last.suits, str):  # "AK-87s" says it once for both ends.
        first = first._replace(suits=last.suits)
    high, low, suits = first
    if high == low and suits in ("s", "o"):
        raise InputError(f"A pair is neither suited nor offsuit: leave the {suits!r} out of {_quoted(term)}.")
    if term["plus"]:
        last = _Hands(_ACE, _ACE, suits) if high == low else _Hands(high, high - 1, suits)
        if last == first and high < _ACE:
            warnings.warn(
                f"'{first}+' is read as {first} alone, since + raises only the lower card. Write '{first}' "
                f"for that, or '{_Hands(_ACE, _ACE - 1, suits)}-{first}' for the connectors from there up.",
                stacklevel=2,
            )
    kickers = range(min(low, last.low), max(low, last.low) + 1)
    if suits == last.suits and high - low == last.high - last.low:
        return [_Hands(kicker + high - low, kicker, suits) for kicker in kickers]
    if suits == last.suits and high == last.high and high not in kickers:
        return [_Hands(high, kicker, suits) for kicker in kickers]
    raise InputError(
        f"The ends of {_quoted(term)} do not match. They must be of one kind, with the same top card "
        "as in 'A5s-A2s', or the same gap as in 'JJ-77' and 'T9s-65s'."
    )


def _read_hands(text: str) -> _Hands:
    text = text.replace("10", "t")
    if len(text) > 3:
        low, high = sorted(parse_cards(text))
        return _Hands(high // 4, low // 4, (high % 4, low % 4))
    low, high = sorted(RANKS.index(rank) for rank in text[:2].upper())
    return _Hands(high, low, text[2:])
