"""One table with every seat open to the caller: its buffers, and the quickest calls to its kernels."""

import functools
from typing import Any

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.encoding.encoders import CARDS_ON_TABLE, BuiltInEncoder
from holdem_env.encoding.views import Seen
from holdem_env.envs import playing
from holdem_env.envs.batch import Batch
from holdem_env.envs.hooks import not_started
from holdem_env.envs.notes import NOTES
from holdem_env.sim.game import Game
from holdem_env.support.jit import bind


class OneTable:
    """`advance(task, choice)` is `playing.advance`, and `encode[seat]()` overwrites `observation`."""

    def __init__(self, game: Game) -> None:
        self.batch = Batch(game, 1)
        self.notes = np.zeros(1, NOTES)
        self.rewards = np.zeros(game.num_players)
        self._masks = np.zeros((1, game.actions.count), np.int8)
        self._connect()

    def _connect(self) -> None:
        game, records = self.batch.game, self.batch.records
        encoder, seats = game.encoder, range(game.num_players)
        self.rows = np.zeros(1, np.int64)
        self.mask = self._masks[0]  # Of the seat that is due; once the hand is over, that of a forced step.
        self.advance = bind(
            playing.advance, records, game.record, self.notes, self._masks, self.rewards, integers=2
        )
        out = np.zeros((1, *encoder.space.shape), encoder.space.dtype)
        self.observation = out[0, ...]
        self.encode = [
            bind(encoder.kernel, *self.seen(seat), CARDS_ON_TABLE, out.reshape(1, -1))
            if isinstance(encoder, BuiltInEncoder)
            else functools.partial(encoder.observe, self.seen(seat), out)
            for seat in seats
        ]

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("batch", "notes", "rewards", "_masks")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._connect()

    def seen(self, *seats: int) -> Seen:
        return Seen(self.batch.records, np.zeros(len(seats), np.int64), np.array(seats, np.int64))

    def check_dealt(self) -> None:
        if not self.batch.records["num_players"][0]:
            raise not_started()

    def hand(self) -> Hand:
        self.check_dealt()
        return self.batch.hand(0)
