"""The "tokens" encoding, for transformers: up to 100 rows of 6 numbers, padded with rows of 0."""

import numpy as np

from holdem_env.core import moves
from holdem_env.core.table import (
    KEPT_MOVES,
    MAX_SEATS,
    OUT,
    RIVER,
    SHOWDOWN,
    Table,
    board_size,
    first_kept_move,
    move_at,
    next_seat,
)
from holdem_env.encoding.scales import (
    LARGEST_AMOUNT,
    Number,
    amount,
    chip_unit,
    place_of,
    raise_size,
    seat_places,
)
from holdem_env.encoding.vector import board_card, own_cards
from holdem_env.support.jit import inline_kernel, kernel

VERSION = 1
KINDS = ("padding", "spot", "seat", "hole", "board", "raise", "fold", "call", "check", "show", "muck")
_SPOT, _SEAT, _HOLE, _BOARD, _RAISE = range(1, 6)
# By a logged move's kind, with its sign turned. A raise comes first, and no logged move is "all-in".
_MOVE_KINDS = np.array(
    [KINDS.index(name) if name in KINDS else _RAISE for name in ("raise", *moves.NAMES.values())]
)

SLICES = {name: slice(i, i + 1) for i, name in enumerate(("kind", "place", "label", "a", "b", "c"))}
_WIDTH = len(SLICES)
_ROWS = 1 + 3 * MAX_SEATS + 5 + KEPT_MOVES
HIGH = np.tile(np.array([len(KINDS) - 1, MAX_SEATS - 1, 51, *[LARGEST_AMOUNT] * 3], np.float32), (_ROWS, 1))


@inline_kernel
def _put(out: np.ndarray, at: int, kind: int, place: int, label: int, a: Number, b: Number, c: Number) -> int:
    out[at], out[at + 1], out[at + 2], out[at + 3], out[at + 4], out[at + 5] = kind, place, label, a, b, c
    return at + _WIDTH


@inline_kernel
def _put_card(out: np.ndarray, at: int, kind: int, place: int, card: int) -> int:
    if card < 0:
        return at
    return _put(out, at, kind, place, card, ((card >> 2) + 1) / 13, 0.0, 0.0)


@inline_kernel
def _write_tokens(table: Table, observer: int, high: int, low: int, out: np.ndarray) -> None:
    for i in range(_ROWS * _WIDTH):
        out[i] = 0
    places, unit, due = seat_places(table, observer), chip_unit(table), table.actor == observer
    stage = RIVER + 1 if table.phase == SHOWDOWN else table.street
    pot, to_call = amount(table.pot, unit), amount(table.to_call * due, unit)
    at = _put(
        out,
        0,
        _SPOT,
        place_of(places, table.button),
        stage,
        pot,
        to_call,
        amount(table.min_raise_to * due, unit),
    )
    at = _put_card(out, at, _HOLE, 0, high)
    at = _put_card(out, at, _HOLE, 0, low)
    seat = observer
    for _ in range(table.num_players):
        if table.status[seat] != OUT:
            place, stack = place_of(places, seat), amount(table.stack[seat], unit)
            bet, paid = amount(table.bet[seat], unit), amount(table.paid[seat], unit)
            at = _put(out, at, _SEAT, place, table.status[seat], stack, bet, paid)
            if table.shown[seat] and seat != observer:
                one, other = int(table.hole[seat, 0]), int(table.hole[seat, 1])
                at = _put_card(out, at, _HOLE, place, max(one, other))
                at = _put_card(out, at, _HOLE, place, min(one, other))
        seat = next_seat(table, seat)
    for slot in range(board_size(table)):
        at = _put_card(out, at, _BOARD, max(slot - 1, 1), board_card(table, slot))
    for number in range(first_kept_move(table), table.move_count):
        move = move_at(table, number)
        kind, place = _MOVE_KINDS[max(-int(move.kind), 0)], place_of(places, move.seat)
        total, size = amount(move.amount, unit), raise_size(move.pot_fraction)
        at = _put(out, at, kind, place, move.street, total, size, 1.0 if move.all_in else 0.0)


@kernel
def write(tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(rows)):
        table = tables[rows[i]]
        high, low = own_cards(table, seats[i], hole, i)
        _write_tokens(table, seats[i], high, low, out[i])
