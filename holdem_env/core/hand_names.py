"""The best five cards of a hand, and what players call them."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from holdem_env.core import ranking
from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.support.errors import InputError, quote

_ONE = "two three four five six seven eight nine ten jack queen king ace".split()  # noqa: SIM905
_MANY = [word + ("es" if word == "six" else "s") for word in _ONE]
_FIVE, _ACE = _ONE.index("five"), _ONE.index("ace")


class BestHand(NamedTuple):
    """What some cards make.

    Attributes:
        cards: At most five: the combination, then the kickers.
        category: Such as "two pair".
        name: Such as "two pair, kings and fours".
    """

    cards: str
    category: str
    name: str


def best_hand(cards: str) -> BestHand:
    """Finds the best five of some cards.

    >>> best_hand("Kd4s Ks4h9c2dAh")
    BestHand(cards='KsKd4s4hAh', category='two pair', name='two pair, kings and fours')

    Args:
        cards: 2 to 7 cards, as text.

    Returns:
        The five cards, their category and their name.

    Raises:
        InputError: A card is unknown or repeated, or there are too few or too many.
    """
    held = parse_cards(cards)
    if not 2 <= len(held) <= 7:
        raise InputError(f"A hand has 2 to 7 cards, but {quote(cards)} has {len(held)}.")
    best = max(itertools.combinations(held, min(5, len(held))), key=value_of)
    value = value_of(best)
    kind = ranking.category(value)

    ranks = [card // 4 for card in best]
    ordered = sorted(best, key=lambda card: (ranks.count(card // 4), card), reverse=True)
    if kind in (ranking.STRAIGHT, ranking.STRAIGHT_FLUSH) and ranking.combination(value) == 1 << _FIVE:
        ordered.append(ordered.pop(0))  # The ace plays low.
    return BestHand(format_cards(ordered), ranking.CATEGORIES[kind], _name(kind, [c // 4 for c in ordered]))


def mask_of(cards: Iterable[int]) -> int:
    return sum(map(ranking.card_bit, cards))


def value_of(cards: Iterable[int]) -> int:
    return ranking.hand_value(mask_of(cards))


def _name(kind: int, ranks: list[int]) -> str:
    top, category = ranks[0], ranking.CATEGORIES[kind]
    match kind:
        case ranking.HIGH_CARD:
            return f"{_ONE[top]} high"
        case ranking.PAIR:
            return f"pair of {_MANY[top]}"
        case ranking.TWO_PAIR:
            return f"{category}, {_MANY[top]} and {_MANY[ranks[2]]}"
        case ranking.TRIPS | ranking.QUADS:
            return f"{category}, {_MANY[top]}"
        case ranking.FULL_HOUSE:
            return f"{category}, {_MANY[top]} full of {_MANY[ranks[3]]}"
        case ranking.STRAIGHT_FLUSH if top == _ACE:
            return "royal flush"
    return f"{category}, {_ONE[top]} high"
