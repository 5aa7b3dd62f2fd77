"""The "planes" encoding, for convolutional networks: 13 planes of 4 by 13."""

import numpy as np

from holdem_env.core import moves
from holdem_env.core.table import OUT, SHOWDOWN, Table, board_size, first_kept_move, move_at
from holdem_env.encoding.scales import (
    LARGEST_AMOUNT,
    Number,
    amount,
    chip_unit,
    layout,
    place_of,
    raise_size,
    seat_places,
)
from holdem_env.encoding.vector import own_cards
from holdem_env.support.jit import inline_kernel, kernel

VERSION = 1
SLICES = layout(hole=1, flop=1, turn=1, river=1, board=1, all=1, shown=1, moves=4, seats=1, spot=1)
_HOLE, _FLOP, _, _, _BOARD, _ALL, _SHOWN, _MOVES, _SEATS, _SPOT = (part.start for part in SLICES.values())
_PLANES, _ROWS, _COLUMNS = _SPOT + 1, 4, 13
HIGH = np.ones((_PLANES, _ROWS, _COLUMNS), np.float32)
HIGH[_SEATS, 1:] = HIGH[_SPOT, 0] = LARGEST_AMOUNT


@inline_kernel
def _put(out: np.ndarray, plane: int, row: int, column: int, value: Number) -> None:
    out[(plane * _ROWS + row) * _COLUMNS + column] = value


@inline_kernel
def _put_card(out: np.ndarray, plane: int, card: int, value: Number) -> None:
    if card >= 0:
        _put(out, plane, int(card) & 3, int(card) >> 2, value)


@inline_kernel
def _write_moves(table: Table, places: int, out: np.ndarray) -> None:
    """Each street's latest moves, the newest in column 0."""
    street, column = -1, 0
    for number in range(table.move_count - 1, first_kept_move(table) - 1, -1):
        move = move_at(table, number)
        column = column + 1 if move.street == street else 0
        street = int(move.street)
        if column < _COLUMNS:
            gives_up = move.kind == moves.FOLD or move.kind == moves.MUCK
            effort = 1.0 if move.kind == moves.RAISE else 0.75 if move.kind == moves.CALL else 0.5
            _put(out, _MOVES + street, 0, column, (place_of(places, move.seat) + 1) / 10)
            _put(out, _MOVES + street, 1, column, 0.25 if gives_up else effort)
            _put(out, _MOVES + street, 2, column, raise_size(move.pot_fraction))
            _put(out, _MOVES + street, 3, column, 1.0 if move.all_in else 0.0)


@inline_kernel
def _write_planes(table: Table, observer: int, high: int, low: int, out: np.ndarray) -> None:
    for i in range(_PLANES * _ROWS * _COLUMNS):
        out[i] = 0
    places, unit, due = seat_places(table, observer), chip_unit(table), table.actor == observer
    for plane in (_HOLE, _ALL):
        _put_card(out, plane, high, 1.0)
        _put_card(out, plane, low, 1.0)
    for slot in range(board_size(table)):
        for plane in (_FLOP + max(slot - 2, 0), _BOARD, _ALL):
            _put_card(out, plane, table.board[slot], 1.0)
    for seat in range(table.num_players):
        if table.status[seat] != OUT:
            place = place_of(places, seat)
            _put(out, _SEATS, 0, place, table.status[seat] / 4)
            _put(out, _SEATS, 1, place, amount(table.stack[seat], unit))
            _put(out, _SEATS, 2, place, amount(table.bet[seat], unit))
            _put(out, _SEATS, 3, place, amount(table.paid[seat], unit))
            if table.shown[seat] and seat != observer:
                _put_card(out, _SHOWN, table.hole[seat, 0], place / 10)
                _put_card(out, _SHOWN, table.hole[seat, 1], place / 10)
    _put(out, _SPOT, 0, 0, amount(table.pot, unit))
    _put(out, _SPOT, 0, 1, amount(table.to_call * due, unit))
    _put(out, _SPOT, 0, 2, amount(table.min_raise_to * due, unit))
    _put(out, _SPOT, 1, table.street, 1.0)
    _put(out, _SPOT, 2, place_of(places, table.button), 1.0)
    _put(out, _SPOT, 3, 0, 1.0 if due else 0.0)
    _put(out, _SPOT, 3, 1, 1.0 if table.phase == SHOWDOWN else 0.0)
    _write_moves(table, places, out)


@kernel
def write(tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(rows)):
        table = tables[rows[i]]
        high, low = own_cards(table, seats[i], hole, i)
        _write_planes(table, seats[i], high, low, out[i])
