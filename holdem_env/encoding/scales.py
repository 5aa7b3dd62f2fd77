"""What the encodings share: their layouts, how they scale numbers, and how they name seats."""

import math

import numpy as np

from holdem_env.core.rules import MAX_CHIPS
from holdem_env.core.table import MAX_SEATS, OUT, Table, next_seat
from holdem_env.support.instructions import Four, scaled_roots
from holdem_env.support.jit import inline_kernel

Number = float | np.float32

LARGEST_AMOUNT = math.sqrt(2 * MAX_SEATS * MAX_CHIPS) / 10  # No result of `amount` is above this.
_FLAGS = np.array([0, 1], np.float32)
_SHARES = np.minimum(np.arange(16) / np.maximum(np.arange(17), 1)[:, None], 1).astype(np.float32)


def layout(**widths: int) -> dict[str, slice]:
    """Named slices, one after another."""
    ends = np.cumsum(list(widths.values())).tolist()
    return {name: slice(end - width, end) for (name, width), end in zip(widths.items(), ends, strict=True)}


@inline_kernel
def flag(condition: bool) -> np.float32:
    """1 or 0, for a condition that the processor could not predict: a conversion would branch."""
    return _FLAGS[int(condition)]


@inline_kernel
def share(count: int, whole: int) -> np.float32:
    """`min(count / whole, 1)` for a count below 16 and a whole of up to 16. Looking it up is quicker."""
    return _SHARES[np.uint64(whole), np.uint64(count)]


@inline_kernel
def chip_unit(table: Table) -> np.float32:
    return np.float32(0.01) / np.float32(table.big_blind)


@inline_kernel
def amount(chips: int, unit: np.float32) -> np.float32:
    """The root of an amount in hundreds of big blinds: 0.1 for one big blind, 1 for a hundred."""
    return np.sqrt(np.float32(chips) * unit)


@inline_kernel
def amounts(chips: tuple[int, int, int, int], unit: np.float32) -> Four:
    """`amount` of four at once."""
    return scaled_roots(chips, unit)


@inline_kernel
def raise_size(pot_fraction: np.float32) -> np.float32:
    """A raise on a scale from 0 to 1, where a raise of the pot is 0.5."""
    return pot_fraction / (np.float32(1) + pot_fraction)


@inline_kernel
def seat_places(table: Table, observer: int) -> int:
    """Each seat's place clockwise from the observer, four bits a seat. Empty seats take no place."""
    places, place, seat = 0, 1, observer
    for _ in range(table.num_players - 1):
        seat = next_seat(table, seat)
        places |= place << 4 * seat
        place += 1 if table.status[seat] != OUT else 0
    return places


@inline_kernel
def place_of(places: int, seat: int) -> int:
    return places >> 4 * int(seat) & 15
