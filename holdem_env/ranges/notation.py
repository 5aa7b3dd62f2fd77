"""Ranges of starting hands, in the usual notation: `QQ+,AKs,A5s-A2s,KQo:0.5`."""

import functools
import itertools
import re

from holdem_env.core.cards import RANKS, parse_cards
from holdem_env.support.errors import InputError, quote

MAX_LENGTH = 50_000  # characters; all 1,326 hands with long weights take half of that

Combo = tuple[int, int]  # two cards, the lower first

_RANK = "(?:10|[2-9tjqka])"
_CARD = rf"{_RANK}[cdhs♣♦♥♠♧♢♡♤][\ufe0e\ufe0f]?"
_CLASS = f"({_RANK})({_RANK})([so]?)"
_TERM = re.compile(
    rf"""(?: (?P<random> random | any | \?\?\ ?\?\? )
           | (?P<cards> {_CARD} \ ?,?\ ? {_CARD} )
           | (?P<first> {_CLASS} ) (?: (?P<plus> \+ ) | \ ?[-–]\ ? (?P<last> {_CLASS} ) )? )
        (?: \ ?:\ ? (?P<weight> (?: [0-9]+ (?:\.[0-9]*)? | \.[0-9]+ ) (?:e-[0-9]+)? ) (?P<percent> % )? )?
        (?: [ ,;]+ | $ )""",
    re.VERBOSE,
)


def parse_range(text: str) -> dict[Combo, float]:
    """The weight of each hand in a range. Where terms overlap, the later one counts.

    >>> len(parse_range("QQ+, AKs")), parse_range("AsKd:0.5")
    (22, {(45, 51): 0.5})
    """
    if not isinstance(text, str):
        raise InputError(f"A hand or range must be text such as 'AsKd' or 'QQ+,AKs', not {quote(text)}.")
    if len(text) > MAX_LENGTH:
        raise InputError(f"A range may have {MAX_LENGTH:,} characters, but {quote(text)} has {len(text):,}.")
    terms = " ".join(text.lower().split()).lstrip("\ufeff ,;")
    weights: dict[Combo, float] = {}
    position = 0
    while position < len(terms):
        term = _TERM.match(terms, position)
        if term is None:
            raise InputError(
                f"Cannot read {quote(re.split('[,;]', terms[position:])[0])} in {quote(text)}. Give two "
                "cards such as 'AsKd', or terms such as 'QQ+,AKs,A5s-A2s,KQo:0.5' or 'random'."
            )
        weights |= dict.fromkeys(_combos(term), _weight(term))
        position = term.end()
    weights = {combo: weight for combo, weight in weights.items() if weight > 0}
    if not weights:
        raise InputError(f"The range {quote(text)} holds no hand. For any two cards, give 'random'.")
    return weights


def _weight(term: re.Match[str]) -> float:
    weight = float(term["weight"] or 1) / (100 if term["percent"] else 1)
    if weight > 1:
        raise InputError(f"A weight must be from 0 to 1, or from 0% to 100%, not as in {_quoted(term)}.")
    return weight


def _quoted(term: re.Match[str]) -> str:
    return quote(term[0].rstrip(" ,;"))


def _combos(term: re.Match[str]) -> list[Combo]:
    if term["random"]:
        return list(itertools.combinations(range(52), 2))
    if term["cards"]:
        low, high = sorted(parse_cards(term["cards"]))
        return [(low, high)]

    high, low, suits = _read_class(term["first"])
    if high == low and suits:
        raise InputError(f"A pair is neither suited nor offsuit: leave the {suits!r} out of {_quoted(term)}.")
    end_high, end_low, end_suits = _read_class(term["last"] or term["first"])
    if term["plus"]:
        end_high, end_low = (12, 12) if high == low else (high, high - 1)
    kickers = range(min(low, end_low), max(low, end_low) + 1)
    if suits == end_suits and high - low == end_high - end_low:
        classes = [(kicker + high - low, kicker) for kicker in kickers]
    elif suits == end_suits and high == end_high and high not in kickers:
        classes = [(high, kicker) for kicker in kickers]
    else:
        raise InputError(
            f"The ends of {_quoted(term)} do not match. They must be of one kind, with the same top card "
            "as in 'A5s-A2s', or the same gap as in 'JJ-77' and 'T9s-65s'."
        )
    return [combo for ranks in classes for combo in _class_combos(*ranks, suits)]


def _read_class(text: str) -> tuple[int, int, str]:
    """The higher rank, the lower, and "s", "o" or "" of a class such as "aks"."""
    text = text.replace("10", "t")
    low, high = sorted(RANKS.index(rank) for rank in text[:2].upper())
    return high, low, text[2:]


@functools.cache
def _class_combos(high: int, low: int, suits: str) -> list[Combo]:
    pairs = itertools.product(range(4 * low, 4 * low + 4), range(4 * high, 4 * high + 4))
    return [(a, b) for a, b in pairs if a < b and suits != ("o" if a % 4 == b % 4 else "s")]
