"""A batch of observers as the kernels take it, and the check of one that comes from a user."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from holdem_env.core.soundness import check_records
from holdem_env.encoding.context import Context
from holdem_env.support.errors import InputError, quote


class Seen(NamedTuple):
    """A batch of observers as the kernels take it: observer `i` sits at `seats[i]` of `tables[rows[i]]`."""

    tables: np.ndarray
    rows: np.ndarray
    seats: np.ndarray


class TrustedSeen(Seen):
    """One whose arrays no user has held, so that kernels may take it unchecked."""

    context_at: Callable[[np.ndarray], Context] | None = None  # Gives the context of some rows of `tables`.


def checked_seen(tables: np.ndarray, rows: np.ndarray, seats: np.ndarray) -> TrustedSeen:
    rows, seats = np.array(rows), np.array(seats)
    if rows.ndim != 1 or rows.shape != seats.shape or (len(rows) and (rows + seats).dtype.kind not in "iu"):
        raise InputError(
            f"Expected as many rows as seats, in whole numbers, not {quote(rows)} and {quote(seats)}."
        )
    rows, seats = rows.astype(np.int64), seats.astype(np.int64)
    check_records(tables, rows)
    players = tables["num_players"][rows]
    is_wrong = (seats < 0) | (seats >= players)
    if is_wrong.any():
        index = is_wrong.argmax()
        raise InputError(f"There is no seat {seats[index]}: seats run from 0 to {players[index] - 1}.")
    return TrustedSeen(tables, rows, seats)
