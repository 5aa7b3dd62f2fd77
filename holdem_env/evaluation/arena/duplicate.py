"""Seats the players, deals, and plays a block of groups to the end.

A group is one deal, match or series, played once for each rotation of the players round the table.
"""

import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.cards import UNKNOWN
from holdem_env.core.hand_names import mask_of
from holdem_env.encoding.views import Views
from holdem_env.evaluation.arena.players import Player
from holdem_env.sim.game import Game
from holdem_env.sim.members import draw_members, populations_among
from holdem_env.sim.seating import Seating
from holdem_env.sim.simulator import Simulator
from holdem_env.sim.spots import Spot
from holdem_env.sim.step import EPISODE_OVER, HAND_OVER, NEW_EPISODE, NEXT_HAND, OFFER, PLAY_MOVE

TABLES_AT_ONCE = 4096


class PlayedTurns(NamedTuple):
    """One player's turns at several tables."""

    numbers: np.ndarray  # of each move in its hand
    player: Player
    rows: np.ndarray
    views: Views
    moves: np.ndarray  # (rows, k), all legal
    probabilities: np.ndarray
    chosen: np.ndarray


class Watcher:
    def dealt(self, rows: np.ndarray) -> None:
        """Hears of hands whose blinds have been posted, and whose chosen moves have been made."""

    def watch(self, turns: PlayedTurns) -> None:
        """Hears of moves before they are made."""


class Arena:
    """`seating[row, seat]` is the index of a player. The last player fills any seats that are left.

    Every episode starts from the spot that `options` choose. `spot` is that of the hands in play.
    """

    def __init__(
        self,
        game: Game,
        players: Sequence[Player],
        seed: int,
        duplicate: bool,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.game, self.players, self.seed, self.duplicate = game, players, seed, duplicate
        self.seats = seats = game.num_players
        self.max_groups = max(min(TABLES_AT_ONCE, *(p.tables_at_once for p in players)) // seats, 1)
        self.simulator = Simulator(game, self.max_groups * seats, HAND_OVER, takes_actions=False)
        self.records = self.simulator.records
        self._seating = Seating(self.simulator)
        self._seating.tell_ends_to(dict(enumerate(players)))
        self.seating = np.zeros((0, seats), np.int64)
        self.deals = np.zeros(0, np.int64)  # by row: the number that fixes its cards
        self.groups_played = 0
        self.rows_in_play = self.deals[:0]  # those whose hands `play` has yet to yield
        self._rng = np.random.default_rng(seed)
        self._id_rng = np.random.default_rng([seed, 1])
        self._line_up = np.minimum(np.arange(seats), len(players) - 1)
        self._rotations = (np.arange(seats) + np.arange(seats)[:, None]) % seats
        # An outside program sits at so few tables that a question to an agent costs more than its answers.
        self._in_step = not any(player.is_program for player in players)
        self._populations = populations_among(dict(enumerate(players)))
        self._free = self.spot = Spot(game, {})
        self._opening = Spot(game, options) if options else self._free

    @property
    def chosen_board(self) -> int:
        """A mask of the board cards that are not left to chance in the hands in play."""
        _, board = self.spot.cards
        return mask_of(board[board != UNKNOWN].tolist())

    def play(self, groups: int, watchers: Sequence[Watcher]) -> Iterator[np.ndarray]:
        """Plays more groups. After each hand at every table still in play, yields those tables' rows."""
        rows = self._seat(groups)
        task, self.spot = NEW_EPISODE, self._opening
        if self.spot is not self._free:
            self.spot.deal(self.records, self.simulator.logs, rows)
            task = OFFER
        while len(rows):
            self.simulator.step(task, rows)
            if self._populations and task != NEXT_HAND:
                draw_members(self.records, rows, self._seating, self._populations)
            for watcher in watchers:
                watcher.dealt(rows)
            self.rows_in_play = rows
            self._seating.play(functools.partial(self._move, watchers), self._in_step)
            self.rows_in_play = rows[:0]
            yield rows
            rows, task = rows[self.simulator.flags[rows] & EPISODE_OVER == 0], NEXT_HAND
            self.spot = self._free
        self.groups_played += groups

    def by_group(self, rows: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """Sums `amounts` of shape (rows, seats) into an array of shape (groups, players)."""
        shape = len(self.seating) // self.seats, len(self.players)
        cells = (rows // self.seats * shape[1])[:, None] + self.seating[rows]
        return np.bincount(cells.ravel(), amounts.ravel(), shape[0] * shape[1]).reshape(shape)

    def names_at(self, row: int) -> list[str]:
        """The players of one table, by seat."""
        return [self.players[index].name for index in self.seating[row]]

    def _seat(self, groups: int) -> np.ndarray:
        seats, rows = self.seats, np.arange(groups * self.seats)
        line_ups = self._line_up[None].repeat(groups, axis=0)
        if len(self.players) > 2:  # Rotation alone would give each player the same neighbours for ever.
            line_ups = self._rng.permuted(line_ups, axis=1)
        self.seating = line_ups[:, self._rotations].reshape(len(rows), seats)
        # The button is the deal's number modulo the seats, and must be the same throughout a group.
        self.deals = self.groups_played + rows // seats
        if not self.duplicate:
            self.deals += (rows % seats * seats) << 48
        self.simulator.seed(self.seed, self.deals, rows)
        self._seating.agents[rows] = self.seating
        # Every seat has a memory of its own, under a key that does not tell which tables are duplicates.
        self._seating.table_ids[rows] = self._id_rng.permutation(self.seating.size).reshape(-1, seats)
        return rows

    def _move(self, watchers: Sequence[Watcher], index: int, rows: np.ndarray) -> None:
        player, views = self.players[index], self._seating.views(rows)
        turns = PlayedTurns(
            self.records["move_count"][rows], player, rows.copy(), views, *player.decide(views, self._rng)
        )
        for watcher in watchers:
            watcher.watch(turns)
        self.simulator.step(PLAY_MOVE, rows, turns.chosen)
