"""The kernels behind `Tables`. Each works on the tables from `start` up to `stop`."""

import numpy as np

from holdem_env.core.betting import legal_move, play
from holdem_env.core.deck import ACTIONS, draw, new_stream
from holdem_env.core.moves import NO_MOVE
from holdem_env.core.table import BUSY_BYTES, KEPT_MOVES, OVER, Record, Table, payoff
from holdem_env.encoding.menu import intended_move, move_of, stand_in, write_mask, write_waiting_mask
from holdem_env.sim.episodes import deal_next, is_terminated, is_truncated
from holdem_env.support.instructions import prefetch
from holdem_env.support.jit import inline_kernel, kernel

# The rows of a step's flags.
HAND_OVER, TERMINATED, TRUNCATED, FORCED, ILLEGAL = range(5)
FLAGS = 5

# What a step can ask its caller to see to, as bits.
SOME_ILLEGAL, SOME_RING_FULL = 1, 2

# What `advance` is given for each table.
ACTIONS_GIVEN, MOVES_GIVEN, NOTHING_GIVEN = range(3)


@inline_kernel
def _clear(array: np.ndarray, start: int, stop: int) -> None:
    for index in range(np.uint64(start), np.uint64(stop)):
        array[index] = 0


@inline_kernel
def _offer(
    table: Table, game: Record, row: int, seats: np.ndarray, masks: np.ndarray, flags: np.ndarray
) -> None:
    """Says who is due. Where the blinds left nobody a turn, the big blind gets a forced step."""
    if table.phase == OVER:
        flags[FORCED, row] = True
        seats[row] = table.big_blind_seat
        write_waiting_mask(masks, row, True)
    else:
        seats[row] = table.actor
        write_mask(table, game.actions, masks, row)


@kernel
def advance(
    tables: np.ndarray,
    finished: np.ndarray,
    games: np.ndarray,
    choices: np.ndarray,
    seats: np.ndarray,
    masks: np.ndarray,
    rewards: np.ndarray,
    flags: np.ndarray,
    start: int,
    stop: int,
    given: int,
) -> int:
    """Plays a choice at each table, pays and redeals where a hand ends, and offers the next turn.

    Moves must be legal and actions within the space. A hand that ends is copied to `finished`, unless that
    is empty. The arrays from `seats` on are overwritten, and `masks` must be as the last step left it.
    """
    game, news = games[0], 0
    for flag in range(FLAGS):
        _clear(flags[flag], start, stop)
    _clear(rewards.reshape(rewards.size), start * rewards.shape[1], stop * rewards.shape[1])
    for row in range(np.uint64(start), np.uint64(stop)):  # An unsigned index needs no check of its sign.
        prefetch(tables, np.int64(row) + 2, BUSY_BYTES)
        table = tables[row]
        if given == NOTHING_GIVEN:
            deal_next(table, game, True)
        elif table.phase != OVER:
            if given == MOVES_GIVEN:
                move = legal_move(table, choices[row])
            elif masks[row, np.uint64(choices[row])]:
                move = intended_move(table, game.actions, choices[row])
            else:
                move = stand_in(table, game.actions, choices[row], game.on_illegal)
                flags[ILLEGAL, row] = True
                news |= SOME_ILLEGAL
            play(table, move)
            news |= SOME_RING_FULL * (table.move_count % KEPT_MOVES == 0)

        if table.phase == OVER and given != NOTHING_GIVEN:
            for seat in range(table.num_players):
                rewards[row, seat] = payoff(table, seat) / table.big_blind
            terminated, truncated = is_terminated(table, game), is_truncated(table, game)
            flags[HAND_OVER, row], flags[TERMINATED, row], flags[TRUNCATED, row] = True, terminated, truncated
            if len(finished):
                finished[row] = table
            deal_next(table, game, terminated or truncated)
        _offer(table, game, row, seats, masks, flags)
    return news


@kernel
def first_illegal(tables: np.ndarray, games: np.ndarray, given: int, choices: np.ndarray) -> int:
    """The first table whose choice is illegal, or -1. A forced step ignores its choice."""
    for row in range(len(tables)):
        table, choice = tables[row], choices[row]
        if table.phase != OVER:
            move = (
                legal_move(table, choice)
                if given == MOVES_GIVEN
                else move_of(table, games[0].actions, choice)
            )
            if move == NO_MOVE:
                return row
    return -1


@kernel
def sample_legal(
    masks: np.ndarray, listed: np.ndarray, out: np.ndarray, first_table: int, seed: int, draws: int
) -> None:
    """Picks evenly among each mask's actions. A pick depends on the table, not on the size of the batch."""
    origin = new_stream(np.uint64(seed), 0, draws, ACTIONS)
    for row in range(len(masks)):
        stream = origin + np.uint64(first_table + row) * np.uint64(0xD1B54A32D192ED03)
        legal = np.uint64(0)
        for action in range(masks.shape[1]):
            listed[legal] = action
            legal += np.uint64(masks[row, action] & 1)
        out[row] = listed[np.uint64(draw(stream, int(legal))[1])]
