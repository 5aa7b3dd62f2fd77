"""Checks what a user chooses for a hand before it starts: its rules, its first street and its cards."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from holdem_env.core.cards import UNKNOWN, check_distinct, parse_cards
from holdem_env.core.rules import MAX_CHIPS, Rules
from holdem_env.core.variants import VARIANTS
from holdem_env.support.errors import InputError, one_of, quote, whole_number

_BOARD_WORDS = {0: "no cards", 1: "one card", 3: "at most three cards", 5: "at most five cards"}


def checked_rules(rules: Rules | None) -> Rules:
    if rules is not None and not isinstance(rules, Rules):
        raise InputError(f"rules must be a Rules, such as Rules(num_players=6), not {quote(rules)}.")
    return rules or Rules()


def street_rules(rules: Rules, street: str, pot: int, stack: int) -> Rules:
    """The rules of a hand that starts on `street`, for `start_on_street`. Their stacks hold half the pot."""
    if rules.num_players != 2:
        raise InputError(f"Only two players can start in the middle of a hand, not {rules.num_players}.")
    if len(rules.shape.streets) == 1:
        raise InputError(f"A hand of {rules.variant} has one round, so it cannot start in the middle.")
    one_of(f"later street of {rules.variant}", street, rules.shape.streets[1:])
    half, odd = divmod(whole_number("pot", pot, 2, MAX_CHIPS), 2)
    if odd:
        raise InputError(f"Each player paid half of the pot, so pot must be even, not {quote(pot)}.")
    return dataclasses.replace(rules, stack=whole_number("stack", stack, 1, MAX_CHIPS - half) + half)


def chosen_cards(
    num_players: int, hole: Sequence[str | None] | None, board: str | None, variant: str = "no-limit"
) -> tuple[np.ndarray, np.ndarray]:
    """Checked hole cards and board as `place_cards` takes them."""
    shape = VARIANTS[variant]
    hole_cards = np.full((num_players, 2), UNKNOWN, np.int8)
    board_cards = np.full(5, UNKNOWN, np.int8)
    if hole is not None:
        needed = "two hole cards" if shape.hole_cards == 2 else "one hole card"
        if isinstance(hole, str) or not isinstance(hole, Sequence) or len(hole) != num_players:
            raise InputError(
                f"hole must list {num_players} seats, each with {needed} or None, not {quote(hole)}."
            )
        for seat, text in enumerate(hole):
            if text is not None:
                cards = parse_cards(text, allow_unknown=True)
                if len(cards) != shape.hole_cards:
                    raise InputError(f"Seat {seat} needs {needed} or None, not {quote(text)}.")
                hole_cards[seat, : len(cards)] = cards
    if board is not None:
        cards = parse_cards(board, allow_unknown=True)
        if len(cards) > shape.board_sizes[-1]:
            raise InputError(
                f"The board of {variant} holds {_BOARD_WORDS[shape.board_sizes[-1]]}, not {quote(board)}."
            )
        board_cards[: len(cards)] = cards
    chosen = [*hole_cards.ravel().tolist(), *board_cards.tolist()]
    check_distinct(chosen)
    shape.check_in_deck(chosen)
    return hole_cards, board_cards
