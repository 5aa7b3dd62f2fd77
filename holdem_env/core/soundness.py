"""Checks a record that has been in a user's hands, since kernels index by its fields without looking."""

import numpy as np

from holdem_env.core.table import (
    BETTING,
    MAX_SEATS,
    NO_SEAT,
    OUT,
    OVER,
    PREFLOP,
    RIVER,
    SHAPES,
    SHOWDOWN,
    STATUSES,
    TABLE,
    Table,
    first_kept_move,
    in_hand,
    move_at,
    shape_of,
)
from holdem_env.support.errors import InputError, quote
from holdem_env.support.jit import inline_kernel, inner_kernel, kernel

_STATUSES = len(STATUSES)


def check_records(tables: np.ndarray, rows: np.ndarray) -> None:
    """Raises an `InputError` unless each of `rows` is a table that holds a possible hand."""
    if not isinstance(tables, np.ndarray) or tables.dtype != TABLE or tables.ndim != 1:
        raise InputError(f"Expected records such as Hand.record or Tables.records, not {quote(tables)}.")
    if (index := _first_unsound(tables, rows)) < 0:
        return
    if not 0 <= rows[index] < len(tables):
        raise InputError(f"There is no row {rows[index]}: rows run from 0 to {len(tables) - 1}.")
    raise InputError(
        f"The record at row {rows[index]} holds no possible hand. Its layout is private, so do not write to "
        "it. To choose a spot, use the options of reset."
    )


@inline_kernel
def _has_sound_seats(table: Table) -> bool:
    dealt_in = still_in = paid = 0
    sound = True
    for seat in range(table.num_players):
        sound &= 0 <= table.status[seat] < _STATUSES
        sound &= min(table.stack[seat], table.bet[seat], table.paid[seat]) >= 0
        sound &= 0 <= table.place[seat] <= table.num_players
        paid += table.paid[seat]
        dealt_in += table.status[seat] != OUT
        still_in += in_hand(table, seat)
    for seat in (table.button, table.small_blind_seat, table.big_blind_seat):
        sound &= 0 <= seat < table.num_players
    return sound and dealt_in >= 2 and table.players_in == still_in and table.pot == paid + table.dead_money


@inline_kernel
def _has_sound_turn(table: Table) -> bool:
    # A replayed hand waits at its showdown, with nobody due, until the file has turned the cards up.
    if table.phase == OVER or (table.phase == SHOWDOWN and table.actor == NO_SEAT):
        return table.actor == NO_SEAT
    if not (0 <= table.actor < table.num_players and in_hand(table, table.actor)):
        return False
    stack, bet = table.stack[table.actor], table.bet[table.actor]
    return 0 <= table.to_call <= stack and 0 <= table.min_raise_to <= table.max_raise_to <= stack + bet


@inline_kernel
def _has_sound_cards(table: Table) -> bool:
    sound = True
    for slot in range(5):
        sound &= -1 <= table.board[slot] < 52
    for seat in range(table.num_players):
        sound &= -1 <= table.hole[seat, 0] < 52 and -1 <= table.hole[seat, 1] < 52
    return sound


@inner_kernel
def is_sound(table: Table) -> bool:
    if not 0 <= table.variant < len(SHAPES):
        return False
    sound = 2 <= table.num_players <= MAX_SEATS and BETTING <= table.phase <= OVER
    sound &= PREFLOP <= table.last_betting_street <= table.street <= shape_of(table).last_street
    sound &= table.big_blind > 0 and min(table.pot, table.move_count, table.episode_hands) >= 0
    sound &= PREFLOP <= table.first_street <= table.street
    if not (sound and _has_sound_seats(table) and _has_sound_turn(table) and _has_sound_cards(table)):
        return False
    for number in range(first_kept_move(table), table.move_count):
        move = move_at(table, number)
        sound &= 0 <= move.seat < table.num_players and PREFLOP <= move.street <= RIVER
    return sound


@kernel
def _first_unsound(tables: np.ndarray, rows: np.ndarray) -> int:
    for index in range(len(rows)):
        if not (0 <= rows[index] < len(tables) and is_sound(tables[rows[index]])):
            return index
    return -1
