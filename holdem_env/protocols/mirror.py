"""Our copy of a hand that is dealt elsewhere."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from holdem_env.core.cards import UNKNOWN, check_distinct
from holdem_env.core.hand import Hand
from holdem_env.core.rules import Rules
from holdem_env.core.table import Table, board_size, is_whole_hole, shape_of, whole_board_size
from holdem_env.support.errors import InputError
from holdem_env.support.jit import inline_kernel, kernel

OUR_SEAT = 0  # It stays the same while the button goes round, as an agent with memory expects.
BOARD = -1  # in place of a seat
_NO_FAULT, _WRONG_COUNT, _OTHER_CARD, _CARD_TWICE, _OUR_CARDS, _BOARD_CARDS, _SHOWN_CARDS = range(7)

Decide = Callable[[Hand], int]  # gives our move


class Mirror:
    """Makes hands of a game whose `rules` go by position, from the button's left."""

    def __init__(self, rules: Rules) -> None:
        self._blanks, players = [], rules.num_players
        for position in range(players):
            stacks = rules.stacks[position:] + rules.stacks[:position]
            by_seat = rules if isinstance(rules.stack, int) else dataclasses.replace(rules, stack=stacks)
            blank = Hand(by_seat, button=players - 1 - position, seed=0)
            blank.record["hole"] = blank.record["board"] = UNKNOWN
            self._blanks.append(blank)

    def deal(self, position: int) -> Hand:
        """A new hand in which we have that position, and no card is known yet."""
        if not 0 <= position < len(self._blanks):
            raise InputError(f"The game has no position {position}.")
        return self._blanks[position].copy()


def turn_up(hand: Hand, place: int, cards: Sequence[int]) -> None:
    """Adds to the known cards of a seat, or of the `BOARD`. A seat that is hidden has none to add."""
    fault = _add_cards(hand.record, place, np.array(cards, np.int8))
    if fault == _WRONG_COUNT:
        raise InputError(f"The number of cards is not that of {hand.rules.shape.title}.")
    if fault == _OTHER_CARD:
        raise InputError("A card is not the one that was dealt before.")
    if fault == _CARD_TWICE:
        holes, board = hand.record["hole"][0, : hand.rules.num_players], hand.record["board"][0]
        check_distinct([*holes.ravel().tolist(), *board.tolist()])


def check_cards(hand: Hand) -> None:
    """Refuses a hand in which we would have to move without the cards that we may see."""
    missing = _missing_cards(hand.record)
    if missing == _OUR_CARDS:
        raise InputError("Our hole cards are missing.")
    if missing == _BOARD_CARDS and not hand.is_over:
        raise InputError(f"The board of the {hand.street} is missing.")


def lacks_showdown_cards(hand: Hand) -> bool:
    """Whether a hand that is over went to a showdown of which some card is not known."""
    return hand.record["players_in"].item() > 1 and _missing_cards(hand.record) != _NO_FAULT


@kernel
def _add_cards(tables: np.ndarray, place: int, cards: np.ndarray) -> int:
    table, count = tables[0], len(cards)
    fits = count <= whole_board_size(table) if place == BOARD else count == shape_of(table).hole_cards
    if count and not fits:
        return _WRONG_COUNT
    for slot in range(count):
        known = table.board[slot] if place == BOARD else table.hole[place, slot]
        if known != UNKNOWN and known != cards[slot]:
            return _OTHER_CARD
        if place == BOARD:
            table.board[slot] = cards[slot]
        else:
            table.hole[place, slot] = cards[slot]
    for slot in range(count):
        if cards[slot] != UNKNOWN and _copies_of(table, cards[slot]) > 1:
            return _CARD_TWICE
    return _NO_FAULT


@inline_kernel
def _copies_of(table: Table, card: int) -> int:
    copies = 0
    for slot in range(5):
        copies += table.board[slot] == card
    for seat in range(table.num_players):
        for slot in range(2):
            copies += table.hole[seat, slot] == card
    return copies


@kernel
def _missing_cards(tables: np.ndarray) -> int:
    """The first kind of card that we should know, and do not."""
    table = tables[0]
    if not is_whole_hole(table, table.hole[OUR_SEAT, 0], table.hole[OUR_SEAT, 1]):
        return _OUR_CARDS
    for slot in range(board_size(table)):
        if table.board[slot] == UNKNOWN:
            return _BOARD_CARDS
    for seat in range(table.num_players):
        if table.shown[seat] and not is_whole_hole(table, table.hole[seat, 0], table.hole[seat, 1]):
            return _SHOWN_CARDS
    return _NO_FAULT
