"""The one step that every environment takes: apply a choice, settle a hand that ends, offer the next turn."""

from typing import Any

import numpy as np

from holdem_env.core.betting import default_move, legal_move, play
from holdem_env.core.moves import NO_MOVE
from holdem_env.core.table import BUSY_BYTES, OVER, Record, Table, payoff, record_type, ring_is_full
from holdem_env.encoding.menu import ERROR, intended_move, stand_in, write_mask, write_waiting_mask
from holdem_env.sim.episodes import GAME, deal_next, end_hand
from holdem_env.sim.tallies import clear_tallies, tally_hand
from holdem_env.support.instructions import prefetch
from holdem_env.support.jit import atomic_kernel, inline_kernel, kernel

# A step's task. The first three play a turn. `OFFER` only takes up a hand that was dealt elsewhere.
PLAY_ACTION, PLAY_MOVE, PLAY_DEFAULT, NEW_EPISODE, NEXT_HAND, OFFER = range(6)

# A step's flags. Below them are the bits of the seat that is due. With `NO_TURN`, the hand that was dealt is
# already over, as when the blinds put everybody all-in, and the next step settles it.
SEAT = 15
HAND_OVER, TERMINATED, TRUNCATED, NO_TURN, ILLEGAL, RING_FULL = 16, 32, 64, 128, 256, 512
EPISODE_OVER = TERMINATED | TRUNCATED
UNMOVED = 10  # From this bit up, `step_one` gives the seats that ended the episode without a move.

SETUP = record_type(
    [
        ("stops_at", "i8"),  # the flags after which a table waits, where it would otherwise deal on
        ("learner", "i8"),  # the seat whose going bust ends the episode, or NO_SEAT
        ("pays", "i8"),  # 0 where a reward rule pays instead
        ("game", GAME),
    ]
)


@inline_kernel
def _apply(table: Table, game: Record, task: int, choice: int, masks: np.ndarray, row: int) -> int:
    flags = 0
    if task != PLAY_ACTION:
        move = legal_move(table, choice) if task == PLAY_MOVE else NO_MOVE
        move = default_move(table) if move == NO_MOVE else move
    elif masks[row, np.uint64(choice)]:
        move = intended_move(table, game.actions, choice)
    elif game.on_illegal == ERROR:
        return ILLEGAL
    else:
        move, flags = stand_in(table, game.actions, choice, game.on_illegal), ILLEGAL
    play(table, move)
    return flags | (RING_FULL if ring_is_full(table) else 0)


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
def _step(
    table: Table,
    setup: Record,
    finished: np.ndarray,
    tallies: np.ndarray,
    masks: np.ndarray,
    rewards: np.ndarray,
    row: int,
    task: int,
    choice: int,
) -> int:
    """Returns the flags. `choice` is an action within the space, or a move.

    It adds to `rewards` and `tallies`, and overwrites `finished` and `masks`. An empty array is not kept.
    """
    game, flags = setup.game, 0
    if task <= PLAY_DEFAULT:
        if table.phase != OVER:
            flags = _apply(table, game, task, choice, masks, row)
        if table.phase == OVER:
            flags |= _settle(table, setup, rewards, tallies, row)
            if len(finished):
                finished[row] = table
            if not flags & setup.stops_at:
                task = NEW_EPISODE if flags & EPISODE_OVER else NEXT_HAND
    elif task != NEXT_HAND:
        for seat in range(rewards.shape[1]):
            rewards[row, seat] = 0
        if len(tallies) and (task == NEW_EPISODE or table.episode_hands == 0):
            clear_tallies(tallies[row])
    if task == NEW_EPISODE or task == NEXT_HAND:
        deal_next(table, game, task == NEW_EPISODE)
    if task > PLAY_DEFAULT and table.phase == OVER:
        flags |= NO_TURN
    return flags | _offer(table, game, masks, row)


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
    """Steps the first table, and returns its flags."""
    table = tables[0]
    flags[0] = _step(table, setups[0], finished, tallies, masks, rewards, 0, task, choice)
    unmoved = (1 << table.num_players) - 1 - table.moved if flags[0] & EPISODE_OVER else 0
    return flags[0] | unmoved << UNMOVED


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
    """Steps `rows[start:stop]`, each with its entry of `choices`, and returns the flags that any raised."""
    setup, raised = setups[0], 0
    for index in range(np.uint64(start), np.uint64(stop)):  # An unsigned index needs no check of its sign.
        row: Any = np.uint64(rows[index])
        prefetch(tables, np.int64(row) + 2, BUSY_BYTES)
        flags[row] = _step(tables[row], setup, finished, tallies, masks, rewards, row, task, choices[index])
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
