"""Seats the players, deals, and plays a block of groups to the end.

A group is one deal, or one match, played once for each rotation of the players round the table.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from holdem_env.encoding.views import Views
from holdem_env.envs.batch import Batch
from holdem_env.evaluation.arena.players import Player
from holdem_env.sim.game import Game

MAX_TABLES = 4096  # in play at once


class Decisions(NamedTuple):
    """One player's turns at several tables, each the move of the same number in its hand."""

    number: int
    player: Player
    rows: np.ndarray
    views: Views
    moves: np.ndarray  # (rows, k), all legal
    probabilities: np.ndarray
    chosen: np.ndarray


class Watcher:
    def dealt(self, rows: np.ndarray) -> None:
        """Hears of hands whose blinds have been posted."""

    def watch(self, decisions: Decisions) -> None:
        """Hears of moves before they are made."""


class Arena:
    """`seating[row, seat]` is the index of a player. The last player fills any seats that are left."""

    def __init__(self, game: Game, players: Sequence[Player], seed: int, duplicate: bool) -> None:
        self.game, self.players, self.seed, self.duplicate = game, players, seed, duplicate
        self.seats = seats = game.num_players
        self.max_groups = max(min(MAX_TABLES, *(player.batch_size for player in players)) // seats, 1)
        self.batch = Batch(game, self.max_groups * seats)
        self.records = self.batch.records
        self.seating = np.zeros((0, seats), np.int64)
        self.deals = np.zeros(0, np.int64)  # by row: the number that fixes its cards
        self.groups_played = 0
        self._rng = np.random.default_rng(seed)
        self._line_up = np.minimum(np.arange(seats), len(players) - 1)

    def play(self, groups: int, watchers: Sequence[Watcher]) -> Iterator[np.ndarray]:
        """Plays more groups. After each hand at every table still in play, yields those tables' rows."""
        rows = self._seat(groups)
        for hand in range(self.game.max_hands):
            self.batch.deal(rows, new_episode=hand == 0)
            self.records["table_id"][rows] = rows
            for watcher in watchers:
                watcher.dealt(rows)
            self._play_hand(rows, watchers)
            yield rows
            if hand + 1 < self.game.max_hands:
                rows = rows[np.count_nonzero(self.records["stack"][rows], axis=1) > 1]
                if not len(rows):
                    break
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
        line_ups = np.tile(self._line_up, (groups, 1))
        if len(self.players) > 2:  # Rotation alone would give each player the same neighbours for ever.
            line_ups = self._rng.permuted(line_ups, axis=1)
        rotations = (np.arange(seats) + np.arange(seats)[:, None]) % seats
        self.seating = line_ups[:, rotations].reshape(len(rows), seats)
        # The button is the deal's number modulo the seats, and must be the same throughout a group.
        self.deals = self.groups_played + rows // seats
        if not self.duplicate:
            self.deals += (rows % seats * seats) << 48
        self.batch.seed(self.seed, np.resize(self.deals, len(self.records)))
        return rows

    def _play_hand(self, rows: np.ndarray, watchers: Sequence[Watcher]) -> None:
        number = 0
        while True:
            actors = self.batch.actors(rows)
            rows, actors = rows[actors >= 0], actors[actors >= 0]
            if not len(rows):
                return
            due = self.seating[rows, actors]
            for index, player in enumerate(self.players):
                own = np.flatnonzero(due == index)
                if len(own):
                    views = self.batch.views(rows[own], actors[own])
                    decisions = Decisions(number, player, rows[own], views, *player.decide(views, self._rng))
                    for watcher in watchers:
                        watcher.watch(decisions)
                    self.batch.play(decisions.rows, decisions.chosen)
            number += 1
