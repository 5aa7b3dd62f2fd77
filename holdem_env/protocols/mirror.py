"""Our copy of a hand that is dealt elsewhere."""

import dataclasses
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
    shape, known_board, known_holes = hand.rules.shape, hand.record["board"][0], hand.record["hole"][0]
    if len(board) > shape.board_sizes[-1] or {*map(len, holes)} - {0, shape.hole_cards}:
        raise InputError(f"The number of cards is not that of {shape.title}.")
    for slots, cards in (known_board, board), *zip(known_holes, holes, strict=False):
        if cards and cards != (known := slots[: len(cards)].tolist()):
            if any(old not in (UNKNOWN, new) for old, new in zip(known, cards, strict=True)):
                raise InputError("A card is not the one that was dealt before.")
            slots[: len(cards)] = cards
    check_distinct(known_holes[: len(holes)].ravel().tolist() + known_board.tolist())


def check_cards(hand: Hand) -> None:
    """Refuses a hand in which we would have to move without the cards that we may see."""
    if UNKNOWN in hand.record["hole"][0, OUR_SEAT, : hand.rules.shape.hole_cards].tolist():
        raise InputError("Our hole cards are missing.")
    if "?" in hand.board and not hand.is_over:
        raise InputError(f"The board of the {hand.street} is missing.")


def lacks_showdown_cards(hand: Hand) -> bool:
    """Whether a hand that is over went to a showdown of which some card is not known."""
    if hand.record["players_in"].item() == 1:
        return False
    return "?" in hand.board or any(
        "?" in str(hole) for hole, up in zip(hand.hole, hand.shown, strict=True) if up
    )
