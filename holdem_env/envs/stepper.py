"""The buffers of `Tables`, and the kernels bound to them.

A step streams megabytes through the cache, so the Python around it runs cold and slow. All that can be is
therefore prepared once.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.table import new_tables
from holdem_env.encoding.encoders import CARDS_ON_TABLE, BuiltInEncoder
from holdem_env.encoding.views import Seen
from holdem_env.envs import stepping
from holdem_env.envs.threads import Threads
from holdem_env.sim.game import Game
from holdem_env.support.jit import bind


class Turn(NamedTuple):
    """Arrays with a row per table. The next step overwrites them: copy what you keep."""

    observation: np.ndarray  # of the seat now due
    action_mask: np.ndarray
    seat: np.ndarray
    rewards: np.ndarray  # (tables, players): big blinds won in the step just made
    hand_over: np.ndarray  # the step ended a hand, and the next is already dealt
    terminated: np.ndarray  # it ended an episode, too
    truncated: np.ndarray  # it was the last hand of a match that ran to `max_hands`
    forced: np.ndarray  # the blinds left nobody a turn; the next action here is ignored
    illegal: np.ndarray  # the action was masked, and `on_illegal` replaced it


class _Part(NamedTuple):
    """The kernels for one part of the tables."""

    advance: Callable[[int], int]
    encode: Callable[[], None] | None
    sample: Callable[[int, int], None]


class Stepper:
    def __init__(self, game: Game, count: int, threads: int, first_table: int) -> None:
        self.game, self.first_table = game, first_table
        self.records, self.finished = new_tables(count), new_tables(0)
        self.rows = np.arange(count)
        self.observations = np.zeros((count, *game.encoder.space.shape), game.encoder.space.dtype)
        self.masks = np.zeros((count, game.actions.count), np.int8)
        self.seats, self.choices, self.samples = (np.zeros(count, np.int64) for _ in range(3))
        self.rewards = np.zeros((count, game.num_players))
        self.flags = np.zeros((stepping.FLAGS, count), bool)
        self._threads = Threads(threads, count)
        self._sampled: tuple[int, int] | None = None  # the seed and draw that `samples` holds
        self._connect()

    def _connect(self) -> None:
        # The kernels read these back, so a caller must not be able to spoil them.
        masks, seats, flags = self.masks.view(), self.seats.view(), self.flags.view()
        masks.flags.writeable = seats.flags.writeable = flags.flags.writeable = False
        self.turn = Turn(self.observations, masks, seats, self.rewards, *flags)
        self._parts = [self._bound(part) for part in self._threads.parts]

    def _bound(self, part: slice) -> _Part:
        encoder, encode = self.game.encoder, None
        inputs = self.records, self.finished, self.game.record, self.choices
        outputs = self.seats, self.masks, self.rewards, self.flags
        if isinstance(encoder, BuiltInEncoder):
            flat = self.observations.reshape(len(self.rows), -1)[part]
            encode = bind(
                encoder.kernel, self.records, self.rows[part], self.seats[part], CARDS_ON_TABLE, flat
            )
        scratch, first = np.zeros(self.masks.shape[1], np.int64), self.first_table + part.start
        return _Part(
            bind(stepping.advance, *inputs, *outputs, part.start, part.stop, integers=1),
            encode,
            bind(stepping.sample_legal, self.masks[part], scratch, self.samples[part], first, integers=2),
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("turn", "_parts")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._connect()

    def keep_finished(self) -> None:
        if not len(self.finished):
            self.finished = new_tables(len(self.rows))
            self._connect()

    @property
    def due(self) -> Seen:
        return Seen(self.records, self.rows, self.seats)

    def advance(self, given: int, choices: np.ndarray, next_draw: tuple[int, int] | None) -> int:
        """`stepping.advance`, and the observations. Threads also sample `next_draw` while they run."""
        self.choices[:] = choices
        self._sampled = next_draw if len(self._parts) > 1 else None
        if self._parts[0].encode is not None:
            return self._threads.run(self._advance_part, given)
        # A user's encoder can fail, and only once the moves have been made, so they are then taken back.
        changing = self.records, self.finished, self.seats, self.masks, self.rewards, self.flags
        saved = [(array.view(np.uint8), array.view(np.uint8).copy()) for array in changing]
        news = self._threads.run(self._advance_part, given)
        try:
            self.game.encoder.observe(self.due, self.observations)
        except Exception:
            for array, before in saved if given != stepping.NOTHING_GIVEN else ():
                array[...] = before
            self._sampled = None
            raise
        return news

    def _advance_part(self, index: int, given: int) -> int:
        advance, encode, sample = self._parts[index]
        news = advance(given)
        if encode is not None:
            encode()
        if self._sampled is not None:
            sample(*self._sampled)
        return news

    def sample(self, draw: tuple[int, int]) -> np.ndarray:
        if draw != self._sampled:
            for part in self._parts:
                part.sample(*draw)
            self._sampled = draw
        return self.samples.copy()
