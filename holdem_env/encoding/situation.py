"""The part of a flat observation that is not cards: street, seats, the price of a call and the raises."""

import numpy as np

from holdem_env.core.jit import inline_kernel
from holdem_env.core.table import (
    ACTIVE,
    ALL_IN,
    MAX_SEATS,
    OUT,
    SHOWDOWN,
    Table,
    first_kept_move,
    move_at,
    next_seat,
)
from holdem_env.encoding.scales import amount, chip_unit, layout, place_of, raise_size

SEAT_WIDTH = 8
RAISE_SLOTS = 5
RAISE_WIDTH = 3
WIDTHS = dict(street=4, spot=12, seats=MAX_SEATS * SEAT_WIDTH, raises=4 * RAISE_SLOTS * RAISE_WIDTH)
_STREET, _SPOT, _SEATS, _RAISES = (part.start for part in layout(**WIDTHS).values())

# Where `amount` is written; all else is from 0 to 1.
AMOUNTS = [_SPOT + i for i in range(4)] + [
    _SEATS + SEAT_WIDTH * place + i for place in range(MAX_SEATS) for i in (3, 4, 5)
]

_TENTH = np.float32(0.1)


@inline_kernel
def _write_seats(table: Table, observer: int, unit: np.float32, out: np.ndarray) -> tuple[int, int]:
    """Returns `seat_places`, and the most that an opponent in the hand has for this round."""
    places, place, seat, deepest, behind, past_button = 0, 0, observer, 0, 0, False
    for _ in range(table.num_players):
        status = table.status[seat]
        if status != OUT or seat == observer:
            at = _SEATS + SEAT_WIDTH * place
            out[at] = status != OUT
            out[at + 1] = status >= ACTIVE
            out[at + 2] = status == ALL_IN
            out[at + 3] = amount(table.stack[seat], unit)
            out[at + 4] = amount(table.bet[seat], unit)
            out[at + 5] = amount(table.paid[seat], unit)
            out[at + 6] = seat == table.button
            opponent = (status >= ACTIVE) & (seat != observer)
            deepest = max(deepest, (table.stack[seat] + table.bet[seat]) * opponent)
            behind += int(opponent & (not past_button))
            places |= place << 4 * seat
            place += 1
        past_button |= seat == table.button
        seat = next_seat(table, seat)
    out[_SPOT + 6] = np.float32(table.players_in) * _TENTH
    out[_SPOT + 7] = np.float32(behind) * _TENTH
    out[_SPOT + 8] = behind == 0
    return places, deepest


@inline_kernel
def _write_raises(table: Table, observer: int, places: int, out: np.ndarray) -> None:
    counts, aggressor = 0, -1  # Eight bits of count for each street.
    for number in range(first_kept_move(table), table.move_count):
        move = move_at(table, number)
        if move.kind > 0:
            street = int(move.street)
            at = _RAISES + RAISE_WIDTH * (
                RAISE_SLOTS * street + min(counts >> 8 * street & 255, RAISE_SLOTS - 1)
            )
            aggressor = place_of(places, move.seat)
            out[at] = move.seat == observer
            out[at + 1] = (aggressor > 0) * (np.float32(1.1) - np.float32(aggressor) * _TENTH)
            out[at + 2] = raise_size(move.pot_fraction)
            counts += 1 << 8 * street
    out[_SEATS + SEAT_WIDTH * max(aggressor, 0) + 7] = aggressor >= 0


@inline_kernel
def write_situation(table: Table, observer: int, out: np.ndarray) -> int:
    """Writes from `out[0]` on, which must be 0, and returns `seat_places`."""
    unit = chip_unit(table)
    due = table.actor == observer
    places, deepest = _write_seats(table, observer, unit, out)
    to_call = table.to_call * due
    at_stake = max(min(table.stack[observer], deepest - table.bet[observer]), 0)
    out[_STREET + table.street] = 1
    out[_SPOT] = amount(table.pot, unit)
    out[_SPOT + 1] = amount(to_call, unit)
    out[_SPOT + 2] = amount(table.min_raise_to * due, unit)
    out[_SPOT + 3] = amount(at_stake, unit)
    out[_SPOT + 4] = np.float32(to_call) / np.float32(max(table.pot + to_call, 1))
    out[_SPOT + 5] = np.float32(table.pot) / np.float32(max(table.pot + at_stake, 1))
    out[_SPOT + 9] = to_call > 0
    out[_SPOT + 10] = due
    out[_SPOT + 11] = table.phase == SHOWDOWN
    _write_raises(table, observer, places, out)
    return places
