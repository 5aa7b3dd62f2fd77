"""The kernels behind the PettingZoo environments and the single-seat ones."""

import numpy as np

from holdem_env.core.betting import default_move, play
from holdem_env.core.dealer import post_blinds
from holdem_env.core.deck import ACTIONS, CARDS, deal_cards, draw, place_cards, table_stream
from holdem_env.core.moves import NO_MOVE
from holdem_env.core.table import KEPT_MOVES, NO_SEAT, OVER, Record, Table, payoff
from holdem_env.encoding.menu import ERROR, move_of, stand_in, write_mask, write_waiting_mask
from holdem_env.envs.notes import take_notes
from holdem_env.sim.episodes import deal_next, is_terminated, is_truncated, seat_episode
from holdem_env.support.jit import inline_kernel, kernel

# What `advance` is asked to do.
ACTION, MOVE, DEFAULT_MOVE, NEW_EPISODE, NEXT_HAND, NOTHING = range(6)

# Its news. The lowest bits hold the seat that is due, and those from `UNMOVED` up the seats that have not
# moved in the episode.
SEAT = 15
ILLEGAL, REFUSED, RING_FULL, HAND_OVER, TERMINATED, TRUNCATED = (16 << bit for bit in range(6))
UNMOVED = 10


@inline_kernel
def _ending(table: Table, game: Record) -> int:
    return TERMINATED if is_terminated(table, game) else TRUNCATED if is_truncated(table, game) else 0


@kernel
def advance(
    tables: np.ndarray,
    games: np.ndarray,
    notes: np.ndarray,
    mask: np.ndarray,
    rewards: np.ndarray,
    task: int,
    choice: int,
) -> int:
    """Moves one table on and overwrites `mask`, and `rewards` if the hand ends.

    `choice` is an action within the space, or a move in its plainest form.
    """
    table, game, news = tables[0], games[0], 0
    if task <= DEFAULT_MOVE:
        move = choice if task == MOVE else default_move(table)
        if task == ACTION:
            move = move_of(table, game.actions, choice)
            if move == NO_MOVE:
                if game.on_illegal == ERROR:
                    return REFUSED
                move, news = stand_in(table, game.actions, choice, game.on_illegal), ILLEGAL
        play(table, move)
        if table.move_count % KEPT_MOVES == 0:
            news |= RING_FULL
    elif task != NOTHING:
        deal_next(table, game, task == NEW_EPISODE)

    if table.phase != OVER:
        write_mask(table, game.actions, mask, 0)
        return news | table.actor
    write_waiting_mask(mask, 0, True)
    for seat in range(table.num_players):
        rewards[seat] = payoff(table, seat) / table.big_blind
    if game.match:
        take_notes(table, notes[0])
    unmoved = (1 << table.num_players) - 1 - table.moved
    return news | HAND_OVER | _ending(table, game) | unmoved << UNMOVED


@kernel
def choose_moves(
    tables: np.ndarray,
    games: np.ndarray,
    rows: np.ndarray,
    actions: np.ndarray,
    moves: np.ndarray,
    illegal: np.ndarray,
) -> None:
    """Fills `moves[i]` for `rows[i]`: the default move if `actions` is empty. `illegal` is by table."""
    game = games[0]
    for i in range(len(rows)):
        table = tables[rows[i]]
        moves[i] = move_of(table, game.actions, actions[rows[i]]) if len(actions) else default_move(table)
        if moves[i] == NO_MOVE:
            illegal[rows[i]] = True
            moves[i] = stand_in(table, game.actions, actions[rows[i]], game.on_illegal)


@kernel
def settle(
    tables: np.ndarray,
    games: np.ndarray,
    notes: np.ndarray,
    rows: np.ndarray,
    seat: int,
    rewards: np.ndarray,
    endings: np.ndarray,
) -> None:
    """For hands that are over, fills `rewards[i]` of `seat`, and how its episode ends in `endings[row]`."""
    game = games[0]
    for i in range(len(rows)):
        table = tables[rows[i]]
        rewards[i] = payoff(table, seat) / table.big_blind
        endings[rows[i]] = TERMINATED if table.stack[seat] == 0 else _ending(table, game)
        if game.match:
            take_notes(table, notes[rows[i]])


@kernel
def draw_uniforms(tables: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    """A number from [0, 1) for each turn, which depends only on the deal's key and the move's number."""
    for i in range(len(rows)):
        table = tables[rows[i]]
        stream = table_stream(table, ACTIONS) + np.uint64(table.move_count) * np.uint64(0xA0761D6478BD642F)
        out[i] = draw(stream, 2**53)[1] / 2**53


@kernel
def deal_spots(
    tables: np.ndarray,
    games: np.ndarray,
    rows: np.ndarray,
    button: int,
    stacks: np.ndarray,
    hole: np.ndarray,
    board: np.ndarray,
) -> None:
    """Starts episodes with what is chosen. `NO_SEAT` leaves the button, and an empty array the stacks."""
    for row in rows:
        table = tables[row]
        seat_episode(table, games[0])
        for seat in range(len(stacks)):
            table.stack[seat] = table.episode_stack[seat] = stacks[seat]
        if button != NO_SEAT:
            table.button = button
        deal_cards(table, table_stream(table, CARDS))
        place_cards(table, hole, board)
        post_blinds(table, games[0].rules)
