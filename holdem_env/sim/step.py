"""The one step that every environment takes: apply a choice, settle a hand that ends, offer the next turn."""

from typing import Any

import numpy as np

from holdem_env.core.betting import continue_hand, default_move, legal_move, make_move
from holdem_env.core.moves import NO_MOVE
from holdem_env.core.table import (
    BETWEEN_HANDS,
    BUSY_BYTES,
    OVER,
    Record,
    Table,
    payoff,
    record_type,
    ring_is_full,
)
from holdem_env.encoding.menu import ERROR, intended_move, stand_in, write_mask, write_waiting_mask
from holdem_env.sim.episodes import GAME, OPENINGS, deal_as_copy, deal_next, end_hand
from holdem_env.sim.tallies import clear_tallies, tally_hand
from holdem_env.support.instructions import CACHE_LINE, lowest_bit, prefetch
from holdem_env.support.jit import atomic_kernel, inline_kernel, kernel

# A step's task. The first three play a turn. `OFFER` only takes up a hand that was dealt elsewhere.
PLAY_ACTION, PLAY_MOVE, PLAY_DEFAULT, NEW_EPISODE, NEXT_HAND, OFFER = range(6)

# A step's flags. Below them are the bits of the seat that is due. With `NO_TURN`, the hand that was dealt is
# already over, as when the blinds put everybody all-in, and the next step settles it.
SEAT = 15
HAND_OVER, TERMINATED, TRUNCATED, NO_TURN, ILLEGAL, RING_FULL = 16, 32, 64, 128, 256, 512
EPISODE_OVER = TERMINATED | TRUNCATED
UNMOVED = 10  # From this bit up, `step_one` gives the seats that ended the episode without a move.

BLOCK = 16  # How many tables take each stage of a step together.
_THIRD = (BUSY_BYTES // CACHE_LINE // 3 + 1) * CACHE_LINE  # of the bytes that are fetched ahead

SETUP = record_type(
    [
        ("stops_at", "i8"),  # the flags after which a table waits, where it would otherwise deal on
        ("learner", "i8"),  # the seat whose going bust ends the episode, or NO_SEAT
        ("pays", "i8"),  # 0 where a reward rule pays instead
        ("game", GAME),
        ("openings", OPENINGS),
    ]
)


@inline_kernel
def _apply(table: Table, game: Record, task: int, choice: int, masks: np.ndarray, row: int) -> int:
    """Makes the move. `choice` is an action within the space, or a move."""
    flags = 0
    if task > PLAY_DEFAULT or table.phase == OVER:
        return flags
    if task != PLAY_ACTION:
        move = legal_move(table, choice) if task == PLAY_MOVE else NO_MOVE
        move = default_move(table) if move == NO_MOVE else move
    elif masks[row, np.uint64(choice)]:
        move = intended_move(table, game.actions, choice)
    elif game.on_illegal == ERROR:
        return ILLEGAL
    else:
        move, flags = stand_in(table, game.actions, choice, game.on_illegal), ILLEGAL
    make_move(table, move)
    return flags | (RING_FULL if ring_is_full(table) else 0)


@inline_kernel
def _follow_up(table: Table, game: Record, task: int, flags: int) -> bool:
    """Plays on from the move, if one was made, and says whether the table is between hands."""
    if task > PLAY_DEFAULT:
        return True
    if flags & ILLEGAL and game.on_illegal == ERROR:
        return False
    if table.phase != OVER:
        continue_hand(table)
    return table.phase == OVER


@inline_kernel
def _settle(table: Table, setup: Record, rewards: np.ndarray, tallies: np.ndarray, row: int) -> int:
    if setup.pays:
        for seat in range(table.num_players):
            rewards[row, seat] += payoff(table, seat) / setup.game.rules.big_blind
    if len(tallies):
        tally_hand(table, tallies[row])
    terminates, is_last = end_hand(table, setup.game, setup.learner)
    return HAND_OVER | (TERMINATED if terminates else TRUNCATED if is_last else 0)


@inline_kernel
def _offer(table: Table, game: Record, masks: np.ndarray, row: int) -> int:
    if len(masks):
        if table.phase == OVER:
            write_waiting_mask(masks, row, True)
        else:
            write_mask(table, game.actions, masks, row)
    return table.big_blind_seat if table.phase == OVER else table.actor


@inline_kernel
def _change_hands(
    table: Table,
    setup: Record,
    finished: np.ndarray,
    tallies: np.ndarray,
    rewards: np.ndarray,
    row: int,
    task: int,
) -> int:
    """Settles the hand that a turn has ended, and deals the next unless the table is to wait."""
    flags = 0
    if task <= PLAY_DEFAULT:
        flags = _settle(table, setup, rewards, tallies, row)
        if len(finished):
            finished[row] = table
        if flags & setup.stops_at:
            return flags
        task = NEW_EPISODE if flags & EPISODE_OVER else NEXT_HAND
    elif task != NEXT_HAND:
        for seat in range(rewards.shape[1]):
            rewards[row, seat] = 0
        if len(tallies) and (task == NEW_EPISODE or table.episode_hands == 0):
            clear_tallies(tallies[row])
    if task == NEW_EPISODE and setup.openings.buttons:
        deal_as_copy(table, setup.openings)
    elif task != OFFER:
        deal_next(table, setup.game, task == NEW_EPISODE)
    return flags | (NO_TURN if table.phase == OVER else 0)


@atomic_kernel
def step_one(
    tables: np.ndarray,
    setups: np.ndarray,
    finished: np.ndarray,
    tallies: np.ndarray,
    masks: np.ndarray,
    rewards: np.ndarray,
    flags: np.ndarray,
    task: int,
    choice: int,
) -> int:
    """Steps the first table, and returns its flags.

    It adds to `rewards` and `tallies`, and overwrites `finished` and `masks`. An empty array is not kept.
    """
    table, setup = tables[0], setups[0]
    flags[0] = _apply(table, setup.game, task, choice, masks, 0)
    if _follow_up(table, setup.game, task, flags[0]):
        flags[0] |= _change_hands(table, setup, finished, tallies, rewards, 0, task)
    flags[0] |= _offer(table, setup.game, masks, 0)
    unmoved = (1 << table.num_players) - 1 - table.moved if flags[0] & EPISODE_OVER else 0
    return flags[0] | unmoved << UNMOVED


@inline_kernel
def _visit(tables: np.ndarray, rows: np.ndarray, index: int, start: int, stop: int) -> Any:
    """`rows[index]`. It starts to fetch some bytes of the table that lies a block further on."""
    row = np.uint64(rows[index])
    prefetch(tables, np.int64(row) + BLOCK, start, stop)
    return row


@kernel
def step_many(
    tables: np.ndarray,
    setups: np.ndarray,
    finished: np.ndarray,
    tallies: np.ndarray,
    masks: np.ndarray,
    rewards: np.ndarray,
    flags: np.ndarray,
    rows: np.ndarray,
    choices: np.ndarray,
    task: int,
    start: int,
    stop: int,
) -> int:
    """`step_one` for `rows[start:stop]`, each with its entry of `choices`. Returns the flags that any raised.

    A block of tables takes each stage together, so that the processor works on several at once. Meanwhile the
    next block is fetched from memory, a little at a time.
    """
    row: Any
    setup, game, raised = setups[0], setups[0].game, 0
    for first in range(start, stop, BLOCK):
        # An unsigned index needs no check of its sign.
        block = range(np.uint64(first), np.uint64(min(first + BLOCK, stop)))
        for index in block:
            row = _visit(tables, rows, index, 0, _THIRD)
            flags[row] = _apply(tables[row], game, task, choices[index], masks, row)
        between_hands = 0  # A bit for each table of the block.
        for index in block:
            row = _visit(tables, rows, index, _THIRD, 2 * _THIRD)
            if _follow_up(tables[row], game, task, flags[row]):
                between_hands |= 1 << int(np.int64(index)) - first
                prefetch(tables, row, *BETWEEN_HANDS)
        while between_hands:
            row = np.uint64(rows[np.uint64(first + lowest_bit(between_hands))])
            between_hands &= between_hands - 1
            flags[row] |= _change_hands(tables[row], setup, finished, tallies, rewards, row, task)
        for index in block:
            row = _visit(tables, rows, index, 2 * _THIRD, BUSY_BYTES)
            flags[row] |= _offer(tables[row], game, masks, row)
            raised |= flags[row]
    return raised


@kernel
def first_illegal(tables: np.ndarray, masks: np.ndarray, task: int, choices: np.ndarray) -> int:
    """The first table whose choice is illegal, or -1. A table with no turn ignores its choice."""
    for row in range(len(tables)):
        table, choice = tables[row], choices[row]
        if table.phase != OVER and not (
            legal_move(table, choice) if task == PLAY_MOVE else masks[row, choice]
        ):
            return row
    return -1
