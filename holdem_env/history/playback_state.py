"""What the replay kernels read and report.

They read actions as ASCII in the form that `plain_actions` gives them, each ended by a line break.
"""

import numpy as np

from holdem_env.core.cards import RANKS, SUITS, UNKNOWN
from holdem_env.core.rules import MAX_CHIPS
from holdem_env.core.table import MAX_SEATS, Record, new_tables, record_type
from holdem_env.support.jit import inline_kernel, inner_kernel, kernel

MAX_AMOUNT = MAX_SEATS * MAX_CHIPS  # chips: all that a table of ours can hold
MAX_PLACES = 8
UNKNOWN_STACK = 100 * MAX_AMOUNT  # chips: more than can be bet in four rounds

# An action's verb.
NOTHING, DEAL_HOLE, DEAL_BOARD, FOLDS, CALLS, RAISES, MUCKS, SHOWS = range(8)

# A playback's outcome. The hand is settled, or may go on...
SETTLED, GOING = 0, 1
# ...or its result cannot be known...
STOPS_EARLY, BOARD_UNKNOWN, ALL_UNKNOWN, NOT_SHOWN, PARTLY_SHOWN = range(2, 7)
# ...or it cannot be replayed.
BAD_AMOUNTS, NO_SUCH_PLAYER, OUT_OF_TURN, CARD_TWICE, EXTRA_HOLE_CARD, LONG_BOARD, OTHER_CARDS = range(7, 14)
RAISE_TOO_SMALL, RAISE_TOO_LARGE, OVER_THE_LIMIT, NOT_IN_DECK, BEFORE_THE_START = range(14, 19)

# Warnings.
SHORT_RAISE, CLOSED_RAISE, ALL_IN_CALL, NEEDLESS_MOVE, EARLY_SHOW, NEW_SHOW = range(6)
UNEQUAL_ANTES, BIG_BLIND_FIRST, CARDS_SPEAK = range(6, 9)
WARNING_KINDS = 9

# The numbers that a hand starts from. Each round has a cap on raises. Amounts are in the file's units, and
# the antes are followed by the blinds and the stacks. Outside fixed-limit hold'em, BIG_BET is MIN_BET.
PLAYERS, TRIMMED_ANTE, LEAST_SCALE, CASH_DROP, FIXED_RAISE, SHOWS_ARE_MOVES, VARIANT, FIRST_STREET = range(8)
MAX_RAISES = 8
MIN_BET, BIG_BET, ANTES = range(MAX_RAISES + 4, MAX_RAISES + 7)

# Sets of seats and of cards have a bit for each. Python reads the first three fields as one slice.
PLAYBACK = record_type(
    [
        ("outcome", "i8"),
        ("warnings", "i8"),  # a bit for each kind
        ("scale", "i8"),  # chips to one of the file's units
        ("done", "i8"),  # actions replayed
        ("position", "i8"),  # in the text, of the next action
        # The action last read.
        ("verb", "i8"),
        ("seat", "i8"),
        ("card_count", "i8"),
        ("cards", "i8", (5,)),
        ("amount", "f8"),  # in the file's units
        # What the file has told so far, which the table has no place for.
        ("board_count", "i8"),
        ("holes_due", "i8"),  # hole cards yet to be dealt
        ("cards_seen", "i8"),
        ("cards_shown", "i8"),
        ("dealt_face_up", "i8"),  # seats with a card named in the deal
        ("moved_this_street", "i8"),  # seats
        ("spoke", "i8"),  # seats that showed, or declined to, since the board of the latest to do so
        ("ever_spoke", "i8"),  # seats that did so on any street
        ("spoke_at", "i8"),  # that board's size
        ("shows_are_moves", "i8"),
        ("big_bet", "i8"),  # chips: the smallest bet on the turn and the river
        ("raise_base", "i8"),  # chips: the bet, less what all-ins below the minimum bet have added
        ("hole_count", "i8", (MAX_SEATS,)),
        ("wagered", "i8", (MAX_SEATS,)),  # chips: `table.paid`, before an uncalled bet goes back
        ("dead", "i8", (MAX_SEATS,)),  # chips paid as dead money
        ("warned_at", "i8", (WARNING_KINDS,)),  # the first action to earn each warning
        # Of pots that were split.
        ("sharers", "i8"),
        ("odd_chips", "i8"),
    ]
)

_END, _SPACE, _POINT, _ZERO, _DASH, _HIDDEN, _B, _C, _D, _F = b"\n .0-?bcdf"
_RANK_OR_SUIT = np.zeros(256, np.int64)
_RANK_OR_SUIT[list(RANKS.encode())] = 4 * np.arange(13)
_RANK_OR_SUIT[list(SUITS.encode())] = np.arange(4)


def new_scratch() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The three arrays that `play_back` works in."""
    return new_tables(1), np.zeros(1, PLAYBACK), np.zeros(ANTES + 3 * MAX_SEATS)


@inline_kernel
def warn(playback: Record, kind: int) -> None:
    if not playback.warnings >> kind & 1:
        playback.warnings |= 1 << kind
        playback.warned_at[kind] = playback.done


@inline_kernel
def _read_seat(playback: Record, text: bytes, at: int) -> int:
    """Reads "p3 " or "p10 ", and returns the place after it."""
    one_digit = text[at + 2] == _SPACE
    playback.seat = text[at + 1] - _ZERO - 1 if one_digit else 9
    return at + 3 if one_digit else at + 4


@inline_kernel
def _read_amount(playback: Record, text: bytes, at: int) -> int:
    digits, divisor = 0.0, 0.0
    while text[at] != _END:
        if text[at] == _POINT:
            divisor = 1.0
        else:
            digits, divisor = 10 * digits + (text[at] - _ZERO), 10 * divisor
        at += 1
    playback.amount = digits / max(divisor, 1.0)
    return at


@inner_kernel
def read_action(playback: Record, text: bytes) -> None:
    """Reads the next action into the playback's fields."""
    at = playback.position
    playback.card_count = playback.seat = 0
    if text[at] == _END:
        playback.verb = NOTHING
    elif text[at] == _D and text[at + 3] == _B:
        playback.verb, at = DEAL_BOARD, at + 5
    elif text[at] == _D:
        playback.verb, at = DEAL_HOLE, _read_seat(playback, text, at + 5)
    else:
        at = _read_seat(playback, text, at)
        if text[at] == _F:
            playback.verb, at = FOLDS, at + 1
        elif text[at + 1] == _C:
            playback.verb, at = CALLS, at + 2
        elif text[at + 1] == _B:
            playback.verb, at = RAISES, _read_amount(playback, text, at + 4)
        elif text[at + 2] == _END:
            playback.verb, at = MUCKS, at + 2
        else:
            playback.verb, at = SHOWS, at + 4 if text[at + 3] == _DASH else at + 3
    while text[at] != _END:
        card = UNKNOWN if text[at] == _HIDDEN else _RANK_OR_SUIT[text[at]] + _RANK_OR_SUIT[text[at + 1]]
        playback.cards[playback.card_count] = card
        playback.card_count += 1
        at += 2
    playback.position = at + 1


@inline_kernel
def in_chips(amount: float, scale: int) -> int:
    return int(min(abs(amount) * scale, UNKNOWN_STACK) + 0.5)


@kernel
def finer_scale(amount: float, scale: int) -> int:
    """The least scale from `scale` up (1, 100, 1,000, ...) at which an amount is whole; 0 if there is none.

    An amount has at most 14 digits, so the float nearest to it names it exactly.
    """
    while 0 < scale <= 10**MAX_PLACES:
        chips = abs(amount) * scale
        if chips > MAX_AMOUNT or abs(chips - in_chips(amount, scale)) <= min(1e-13 * chips, 0.004):
            return scale
        scale = max(10 * scale, 100)
    return 0
