"""Tables that move one by one and wait when a hand ends: the ground under every driver but `Tables`."""

import numpy as np

from holdem_env.core.betting import legal_move, play
from holdem_env.core.hand import Hand
from holdem_env.core.moves import NO_MOVE, format_move
from holdem_env.core.table import KEPT_MOVES, new_tables
from holdem_env.encoding.views import Views
from holdem_env.envs.logs import HandLogs
from holdem_env.sim.episodes import deal_rows, seed_tables
from holdem_env.sim.game import Game
from holdem_env.support.errors import IllegalMoveError
from holdem_env.support.jit import kernel


class Batch:
    """`rows` are always int64 arrays of distinct tables, which the caller has checked."""

    def __init__(self, game: Game, size: int) -> None:
        self.game = game
        self.records = new_tables(size)
        self.logs = HandLogs(game.rules)

    def seed(self, seed: int, table_ids: np.ndarray) -> None:
        """Starts each table's series of deals anew. Tables with the same id get the same deals."""
        seed_tables(self.records, seed, table_ids)
        self.logs.clear()

    def deal(self, rows: np.ndarray, new_episode: bool) -> None:
        deal_rows(self.records, self.game.record, rows, new_episode)

    def play(self, rows: np.ndarray, moves: np.ndarray) -> None:
        """Makes a move at each of `rows`. If one is illegal, none is made."""
        outcome = _play(self.records, rows, moves)
        if outcome >= 0:
            raise IllegalMoveError(
                f"{format_move(int(moves[outcome]))!r} is not legal at table {rows[outcome]}."
            )
        if outcome == _SOME_RING_FULL:
            self.logs.save_full_rings(self.records, rows)

    def actors(self, rows: np.ndarray) -> np.ndarray:
        """The seat that is due at each of `rows`, or -1 where the hand is over."""
        return self.records["actor"][rows]

    def views(self, rows: np.ndarray, seats: np.ndarray) -> Views:
        return Views.from_records(self.records, rows, seats)

    def hand(self, row: int) -> Hand:
        return self.logs.hand(self.records, row)


_PLAYED, _SOME_RING_FULL = -1, -2


@kernel
def _play(tables: np.ndarray, rows: np.ndarray, moves: np.ndarray) -> int:
    """Returns the index of the first illegal move, or how the moves went."""
    for i in range(len(rows)):
        if legal_move(tables[rows[i]], moves[i]) == NO_MOVE:
            return i
    outcome = _PLAYED
    for i in range(len(rows)):
        table = tables[rows[i]]
        play(table, legal_move(table, moves[i]))
        if table.move_count % KEPT_MOVES == 0:
            outcome = _SOME_RING_FULL
    return outcome
