"""The part of a flat observation that is not cards: street, seats, the price of a call and the raises."""

import numpy as np

from holdem_env.core.table import (
    ACTIVE,
    FOLDED,
    GONE_ALL_IN,
    MAX_SEATS,
    OUT,
    SHOWDOWN,
    STATUSES,
    Table,
    clockwise_from,
    effective_stack,
    first_kept_move,
    kept_raises,
    move_at,
    seat_at,
    seat_index,
    seats_from,
    seats_in_hand,
)
from holdem_env.encoding.scales import amounts, chip_unit, flag, layout, place_of, raise_size
from holdem_env.support.instructions import bit_count, lowest_bit, pick
from holdem_env.support.jit import inline_kernel

SEAT_WIDTH = 8
RAISE_SLOTS = 5
RAISE_WIDTH = 3
WIDTHS = dict(street=4, spot=12, seats=MAX_SEATS * SEAT_WIDTH, raises=4 * RAISE_SLOTS * RAISE_WIDTH)
_STREET, _SPOT, _SEATS, _RAISES = (part.start for part in layout(**WIDTHS).values())

# Where `amounts` are written; all else is from 0 to 1.
AMOUNTS = [_SPOT + i for i in range(4)] + [
    _SEATS + SEAT_WIDTH * place + i for place in range(MAX_SEATS) for i in (3, 4, 5)
]

_TENTH = np.float32(0.1)
# By status: 0, dealt in, in the hand, all-in.
_STATUS_FLAGS = np.array(
    [(0, s != OUT, s >= ACTIVE, s == GONE_ALL_IN) for s in range(len(STATUSES))], np.float32
)
# By place: whether a raiser is the observer, and else how near.
_RAISER = np.array(
    [(p == 0, (p > 0) * (np.float32(1.1) - np.float32(p) * _TENTH)) for p in range(MAX_SEATS)], np.float32
)


@inline_kernel
def _write_seats(table: Table, observer: int, unit: np.float32, out: np.ndarray) -> int:
    """Returns `seat_places`."""
    seats = clockwise_from(observer, seats_from(table, FOLDED)) | 1  # Those dealt in, and the observer.
    opponents = clockwise_from(observer, seats_in_hand(table)) & ~1
    places = place = 0
    while seats:
        seat, at = seat_at(observer, lowest_bit(seats)), _SEATS + SEAT_WIDTH * seat_index(place)
        chips = table.stack[seat], table.bet[seat], table.paid[seat], 0
        status = np.uint8(table.status[seat])
        for index in range(4):  # Four take one instruction. The first leaves the 0 before this seat.
            out[at - 1 + index] = _STATUS_FLAGS[status, index]
        out[at + 3], out[at + 4], out[at + 5], out[at + 6] = amounts(chips, unit)
        places |= place << 4 * seat
        seats, place = seats & seats - 1, place + 1
    up_to_button = (2 << seat_index(table.button - observer)) - 1
    behind = bit_count(opponents & up_to_button)
    out[_SEATS + SEAT_WIDTH * place_of(places, table.button) + 6] = 1
    out[_SPOT + 6] = np.float32(table.players_in) * _TENTH
    out[_SPOT + 7] = np.float32(behind) * _TENTH
    out[_SPOT + 8] = flag(behind == 0)
    return places


@inline_kernel
def _write_raises(table: Table, places: int, out: np.ndarray) -> None:
    first, raises = first_kept_move(table), kept_raises(table)
    counts, aggressor, any_raise = 0, 0, raises != 0  # Eight bits of count for each street.
    while raises:
        move = move_at(table, first + lowest_bit(raises))
        raises &= raises - np.uint64(1)
        street, aggressor = int(move.street) & 3, place_of(places, move.seat)
        at = _RAISES + RAISE_WIDTH * (RAISE_SLOTS * street + min(counts >> 8 * street & 255, RAISE_SLOTS - 1))
        out[at], out[at + 1] = _RAISER[aggressor, 0], _RAISER[aggressor, 1]
        out[at + 2] = raise_size(move.pot_fraction)
        counts += 1 << 8 * street
    out[_SEATS + SEAT_WIDTH * aggressor + 7] = flag(any_raise)


@inline_kernel
def write_situation(table: Table, observer: int, out: np.ndarray) -> int:
    """Writes from `out[0]` on, which must be 0, and returns `seat_places`."""
    unit, observer = chip_unit(table), seat_index(observer)
    due = table.actor == observer
    places = _write_seats(table, observer, unit, out)
    to_call = pick(due, table.to_call, 0)
    at_stake = max(effective_stack(table, observer) - table.bet[observer], 0)
    out[_STREET + (table.street & 3)] = 1
    chips = table.pot, to_call, pick(due, table.min_raise_to, 0), at_stake
    out[_SPOT], out[_SPOT + 1], out[_SPOT + 2], out[_SPOT + 3] = amounts(chips, unit)
    out[_SPOT + 4] = np.float32(to_call) / np.float32(max(table.pot + to_call, 1))
    out[_SPOT + 5] = np.float32(table.pot) / np.float32(max(table.pot + at_stake, 1))
    out[_SPOT + 9] = flag(to_call > 0)
    out[_SPOT + 10] = flag(due)
    out[_SPOT + 11] = flag(table.phase == SHOWDOWN)
    _write_raises(table, places, out)
    return places
