"""The part of a flat observation that is not cards: street, seats, the price of a call and the raises."""

import numpy as np

from holdem_env.core.table import (
    ACTIVE,
    GONE_ALL_IN,
    MAX_SEATS,
    OUT,
    SHOWDOWN,
    STATUSES,
    Table,
    first_kept_move,
    kept_raises,
    move_at,
    seat_index,
)
from holdem_env.encoding.scales import amounts, chip_unit, layout, place_of, raise_size
from holdem_env.support.instructions import lowest_bit, pick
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
# By status: dealt in, in the hand, all-in. By place: whether a raiser is the observer, and else how near.
_STATUS_FLAGS = np.array(
    [(s != OUT, s >= ACTIVE, s == GONE_ALL_IN, 0) for s in range(len(STATUSES))], np.float32
)
_RAISER = np.array(
    [(p == 0, (p > 0) * (np.float32(1.1) - np.float32(p) * _TENTH)) for p in range(MAX_SEATS)], np.float32
)


@inline_kernel
def _write_seats(table: Table, observer: int, unit: np.float32, out: np.ndarray) -> tuple[int, int]:
    """Returns `seat_places`, and the most that an opponent in the hand has for this round."""
    count, button = table.num_players, table.button
    places, place, seat, deepest, behind, before_button = 0, 0, observer, 0, 0, True
    for _ in range(count):
        status, stack, bet, paid = table.status[seat], table.stack[seat], table.bet[seat], table.paid[seat]
        if (status != OUT) | (seat == observer):
            at = _SEATS + SEAT_WIDTH * seat_index(place)
            for flag in range(3):
                out[at + flag] = _STATUS_FLAGS[status & 7, flag]
            out[at + 3], out[at + 4], out[at + 5], out[at + 6] = amounts((stack, bet, paid, 0), unit)
            opponent = (status >= ACTIVE) & (place > 0)
            deepest = max(deepest, pick(opponent, stack + bet, 0))
            behind += int(opponent & before_button)
            places |= place << 4 * seat
            place += 1
        before_button &= seat != button
        seat = seat_index(pick(seat + 1 < count, seat + 1, 0))
    out[_SEATS + SEAT_WIDTH * place_of(places, button) + 6] = 1
    out[_SPOT + 6] = np.float32(table.players_in) * _TENTH
    out[_SPOT + 7] = np.float32(behind) * _TENTH
    out[_SPOT + 8] = behind == 0
    return places, deepest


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
    out[_SEATS + SEAT_WIDTH * aggressor + 7] = any_raise


@inline_kernel
def write_situation(table: Table, observer: int, out: np.ndarray) -> int:
    """Writes from `out[0]` on, which must be 0, and returns `seat_places`."""
    unit, observer = chip_unit(table), seat_index(observer)
    due = table.actor == observer
    places, deepest = _write_seats(table, observer, unit, out)
    to_call = pick(due, table.to_call, 0)
    at_stake = max(min(table.stack[observer], deepest - table.bet[observer]), 0)
    out[_STREET + (table.street & 3)] = 1
    chips = table.pot, to_call, pick(due, table.min_raise_to, 0), at_stake
    out[_SPOT], out[_SPOT + 1], out[_SPOT + 2], out[_SPOT + 3] = amounts(chips, unit)
    out[_SPOT + 4] = np.float32(to_call) / np.float32(max(table.pot + to_call, 1))
    out[_SPOT + 5] = np.float32(table.pot) / np.float32(max(table.pot + at_stake, 1))
    out[_SPOT + 9] = to_call > 0
    out[_SPOT + 10] = due
    out[_SPOT + 11] = table.phase == SHOWDOWN
    _write_raises(table, places, out)
    return places
