"""Moves as integers and as text. A positive move raises to that many chips."""

import re
from typing import NamedTuple

import numpy as np

from holdem_env.support.errors import IllegalMoveError, quote

FOLD = -1
CALL = -2  # checks when nothing is owed
CHECK = -3
ALL_IN = -4
SHOW = -5
MUCK = -6
NO_MOVE = 0  # pads a row of moves, and is never legal
RAISE = 1  # the kind of a logged raise, whose amount is kept beside it

NAMES = {FOLD: "fold", CALL: "call", CHECK: "check", ALL_IN: "all-in", SHOW: "show", MUCK: "muck"}
_BY_NAME = {name: move for move, name in NAMES.items()} | {"all in": ALL_IN, "allin": ALL_IN}
_INTEGERS = (int, np.integer)
_RAISE = re.compile(r"(?:raise|bet)(?: to)? ([0-9]{1,18}|[0-9]{1,3}(?:,[0-9]{3}){1,5})")


class Move(NamedTuple):
    """A move that was made.

    Attributes:
        seat: Who made it.
        street: "preflop", "flop", "turn" or "river".
        kind: "fold", "check", "call", "raise", "show" or "muck".
        amount: The seat's total for the round after it.
        all_in: Whether it left the seat without chips.
    """

    seat: int
    street: str
    kind: str
    amount: int
    all_in: bool

    def __str__(self) -> str:
        """The move as `Hand.play` takes it."""
        return f"raise {self.amount}" if self.kind == "raise" else self.kind


def is_bare_raise(move: object) -> bool:
    """Whether a move is a raise with no amount, which only a limit game can fill in."""
    return str(move).lower().strip() in ("raise", "bet")


def parse_move(move: str | int) -> int:
    """A move's integer. Whether it is legal is for the hand to say."""
    if isinstance(move, str):
        if move in _BY_NAME:
            return _BY_NAME[move]
        text = " ".join(move.lower().split())
        if text in _BY_NAME:
            return _BY_NAME[text]
        if match := _RAISE.fullmatch(text):
            return int(match[1].replace(",", ""))
    elif isinstance(move, _INTEGERS) and not isinstance(move, bool) and (move in NAMES or 0 < move < 2**62):
        return int(move)
    raise IllegalMoveError(
        f"Unknown move {quote(move)}. The moves are {', '.join(map(repr, NAMES.values()))} "
        "and 'raise N', where N is a whole number of chips."
    )


def format_move(move: int) -> str:
    return NAMES.get(move) or f"raise {move}"
