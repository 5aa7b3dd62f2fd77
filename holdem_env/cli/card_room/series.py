"""Hands that each start from the same stacks, dealt in the way of a `Match`."""

import numpy as np

from holdem_env.core.deck import checked_seed
from holdem_env.core.hand import Hand
from holdem_env.core.table import copy_tables, new_tables
from holdem_env.sim.episodes import deal_next
from holdem_env.sim.game import Game
from holdem_env.support.jit import kernel


class Series:
    """The hands of a game whose episode is "series", up to `max_hands` or without end."""

    def __init__(self, game: Game, seed: int, max_hands: int | None) -> None:
        self.max_hands, self.hands_dealt = max_hands, 0
        self._game, self._latest = game, new_tables(1)
        self._latest["seed"], self._latest["hand_number"] = checked_seed(seed), -1

    @property
    def is_over(self) -> bool:
        return self.hands_dealt == self.max_hands

    def deal(self) -> Hand:
        self._latest = copy_tables(self._latest)
        _deal(self._latest, self._game.record, self.hands_dealt == 0)
        self.hands_dealt += 1
        return Hand.from_record(self._game.rules, self._latest)


@kernel
def _deal(tables: np.ndarray, games: np.ndarray, is_first: bool) -> None:
    deal_next(tables[0], games[0], is_first)
