"""Our copy of a hand that is dealt elsewhere."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence

from holdem_env.core.cards import UNKNOWN, check_distinct
from holdem_env.core.hand import Hand
from holdem_env.core.rules import Rules
from holdem_env.support.errors import InputError

OUR_SEAT = 0  # It stays the same while the button goes round, as an agent with memory expects.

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


def turn_up(hand: Hand, holes: Sequence[list[int]], board: list[int]) -> None:
    """Adds cards to those that are known. `holes` runs by seat, and has no cards for one that is hidden."""
    shape, board_slots, hole_slots = hand.rules.shape, hand.record["board"], hand.record["hole"]
    if len(board) > shape.board_sizes[-1] or {*map(len, holes)} - {0, shape.hole_cards}:
        raise InputError(f"The number of cards is not that of {shape.title}.")
    [known_board], known_holes = board_slots.tolist(), hole_slots[0, : len(holes)].tolist()
    if _add_cards(known_board, board):
        board_slots[0] = known_board
    for seat, cards in enumerate(holes):
        if _add_cards(known_holes[seat], cards):
            hole_slots[0, seat] = known_holes[seat]
    check_distinct(itertools.chain(*known_holes, known_board))


def _add_cards(known: list[int], cards: list[int]) -> bool:
    """Puts `cards` at the start of `known`, and returns whether any is new."""
    if cards == known[: len(cards)]:
        return False
    for slot, card in enumerate(cards):
        if known[slot] not in (UNKNOWN, card):
            raise InputError("A card is not the one that was dealt before.")
        known[slot] = card
    return True


def check_cards(hand: Hand) -> None:
    """Refuses a hand in which we would have to move without the cards that we may see."""
    if UNKNOWN in hand.record["hole"][0, OUR_SEAT, : hand.rules.shape.hole_cards].tolist():
        raise InputError("Our hole cards are missing.")
    if _lacks_board_cards(hand) and not hand.is_over:
        raise InputError(f"The board of the {hand.street} is missing.")


def lacks_showdown_cards(hand: Hand) -> bool:
    """Whether a hand that is over went to a showdown of which some card is not known."""
    if hand.record["players_in"].item() == 1:
        return False
    shown = itertools.compress(hand.record["hole"][0].tolist(), hand.record["shown"][0].tolist())
    return _lacks_board_cards(hand) or any(UNKNOWN in hole[: hand.rules.shape.hole_cards] for hole in shown)


def _lacks_board_cards(hand: Hand) -> bool:
    face_up = hand.rules.shape.board_sizes[hand.record["street"].item()]
    return UNKNOWN in hand.record["board"][0, :face_up].tolist()
