"""The ways to complete a board, one by one or at random. Sets of cards are masks, as in `ranking`."""

import numpy as np

from holdem_env.core.deck import draw
from holdem_env.core.hand_names import mask_of
from holdem_env.core.ranking import RANK_COUNT, suit_ranks
from holdem_env.core.table import VARIANT_NAMES, Table
from holdem_env.core.variants import VARIANTS
from holdem_env.support.jit import inline_kernel

FULL_DECK = 0x1FFF_1FFF_1FFF_1FFF
_DECKS = np.array([mask_of(VARIANTS[name].deck) for name in VARIANT_NAMES])


@inline_kernel
def deck_of(table: Table) -> int:
    """All the cards of the game that a table plays."""
    return int(_DECKS[table.variant])


@inline_kernel
def count_cards(cards: int) -> int:
    count = 0
    for suit in range(4):
        count += int(RANK_COUNT[suit_ranks(cards, suit)])
    return count


@inline_kernel
def count_runouts(deck_size: int, cards: int) -> int:
    count = 1
    for taken in range(cards):
        count = count * (deck_size - taken) // (taken + 1)
    return count


@inline_kernel
def first_runout(deck: int, cards: int) -> int:
    """The lowest `cards` cards of `deck`."""
    rest = deck
    for _ in range(cards):
        rest &= rest - 1
    return deck ^ rest


@inline_kernel
def next_runout(deck: int, runout: int) -> int:
    """The next set of as many cards from `deck`, by Gosper's hack. Meaningless after the last."""
    # The carry runs through the lowest block of chosen cards, and through the gaps in the deck.
    carried = ((runout | ~deck) + (runout & -runout)) & deck
    dropped, rest = runout & ~carried, deck
    while dropped & (dropped - 1):
        dropped &= dropped - 1
        rest &= rest - 1
    return carried | (deck ^ rest)


@inline_kernel
def random_runout(stream: np.uint64, deck: int, cards: int) -> tuple[np.uint64, int]:
    """The stream moved on, and `cards` cards of `deck`."""
    rest = deck
    while cards > 0:
        # One draw makes eight tries at a bit of the mask; a try that finds no card is dropped.
        stream, tries = draw(stream, 1 << 48)
        for _ in range(8):
            found = (rest >> (tries & 63)) & (1 if cards > 0 else 0)
            rest ^= found << (tries & 63)
            cards -= found
            tries >>= 6
    return stream, deck ^ rest
