"""PokerStars' own words for names, hands of cards and levels."""

import re
from collections.abc import Sequence

from holdem_env.core.cards import RANKS
from holdem_env.core.hand_names import best_hand
from holdem_env.history.formats.pokerstars.heading import ROMAN

_ONE = "Deuce Three Four Five Six Seven Eight Nine Ten Jack Queen King Ace".split()  # noqa: SIM905
_LONGEST_NAME = 50
# Trackers search a line for these, wherever in it they stand.
_OF_THE_FORMAT = re.compile(
    r'[:)\]] |:$|\*\*\*|"|#\w|\[\w\w[] ]| in chips| (?:collected|said|wins|cashed out) '
    r"|^(?:Seat|Dealt|Table|Total pot|Board|Uncalled|Hand|PokerStars)(?: |$)",
    re.IGNORECASE,
)


def safe_name(name: str) -> str:
    """A name that no reader can take for a line, or for another part of one."""
    name = "".join(char if char.isprintable() else "_" for char in name[:_LONGEST_NAME]).strip()
    return re.sub(r"\W", "_", name) + "_" if _OF_THE_FORMAT.search(name) else name or "_"


def safe_names(names: Sequence[str]) -> list[str]:
    """Lines tell players by name alone, so no two may share one."""
    safe: list[str] = []
    for name in map(safe_name, names):
        numbered = (f"{name}_{number}" for number in range(2, len(names) + 2))
        safe.append(name if name not in safe else next(new for new in numbered if new not in safe))
    return safe


def spaced(cards: str) -> str:
    """
    >>> spaced("AsKd??")
    '[As Kd]'
    """
    return f"[{' '.join(re.findall('[^?]{2}', cards))}]"


def hand_in_words(cards: str) -> str:
    """
    >>> hand_in_words("As2d3c4h5s"), hand_in_words("6s6d2c2h5s")
    ('a straight, Ace to Five', 'two pair, Sixes and Deuces')
    """
    best = best_hand(cards)
    ranks = [_ONE[RANKS.index(rank)] for rank in best.cards[::2]]
    many = [rank + ("es" if rank == "Six" else "s") for rank in ranks]
    match best.category:
        case "high card":
            return f"high card {ranks[0]}"
        case "pair":
            return f"a pair of {many[0]}"
        case "two pair":
            return f"two pair, {many[0]} and {many[2]}"
        case "full house":
            return f"a full house, {many[0]} full of {many[3]}"
        case "flush":
            return f"a flush, {ranks[0]} high"
        case "straight flush" if ranks[0] == "Ace":
            return "a Royal Flush"
        case "straight" | "straight flush":
            return f"a {best.category}, {ranks[4]} to {ranks[0]}"
    return f"{best.category}, {many[0]}"


def roman(number: int) -> str:
    """
    >>> roman(49)
    'XLIX'
    """
    text = ""
    for letters, value in ROMAN.items():
        count, number = divmod(number, value)
        text += letters * count
    return text
