"""The arrays that `Tables` hands out, and the kernels that fill them on one thread or several.

A step streams megabytes through the cache, so the Python around it runs cold and slow. All that can be is
therefore prepared once.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from holdem_env.core.deck import RANDOM_PLAY, draw, new_stream
from holdem_env.encoding.encoders import BuiltInEncoder
from holdem_env.encoding.views import TrustedSeen
from holdem_env.sim.simulator import Simulator
from holdem_env.sim.step import HAND_OVER, SEAT
from holdem_env.support.binding import Bound
from holdem_env.support.jit import bind, kernel, vector_kernel
from holdem_env.support.threads import Threads

_MARKS = 5  # The step's flags from `HAND_OVER` up, in the order of `Turn`.


class Turn(NamedTuple):
    """Arrays with a row per table. The next step overwrites them: copy what you keep.

    Attributes:
        observation: What the seat that is now due sees.
        action_mask: 1 for each of its legal actions.
        seat: That seat.
        rewards: Of shape (tables, players): the big blinds won in the step just made.
        hand_over: The step ended a hand, and the next is already dealt.
        terminated: It ended an episode too.
        truncated: It ended the last hand of an episode that ran to `max_hands`.
        forced: The blinds left nobody a turn, so the next action here is ignored.
        illegal: The action was masked, and `on_illegal` replaced it.
    """

    observation: np.ndarray
    action_mask: np.ndarray
    seat: np.ndarray
    rewards: np.ndarray
    hand_over: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    forced: np.ndarray
    illegal: np.ndarray


class _Part(NamedTuple):
    """The kernels for one part of the tables."""

    start: int
    stop: int
    hand_out: Callable[[], None]
    encode: Callable[[], object] | None
    sample: Callable[[int, int], None]


class TurnBuffers(Bound):
    """No kernel reads what `turn` holds, so a user who writes to it cannot spoil a table."""

    def __init__(self, simulator: Simulator, threads: int, first_table: int) -> None:
        size, space = simulator.size, simulator.game.encoder.space
        self._simulator, self._first_table, self._threads = simulator, first_table, Threads(threads, size)
        self._observations = np.zeros((size, *space.shape), space.dtype)
        self._masks, self._marks = np.zeros_like(simulator.masks), np.zeros((_MARKS, size), bool)
        self._seats, self._own_seats, self._samples = (np.zeros(size, np.int64) for _ in range(3))
        self._sampled: tuple[int, int] | None = None  # the seed and draw that `_samples` holds

    @functools.cached_property
    def turn(self) -> Turn:
        masks, seats, marks = self._masks.view(), self._seats.view(), self._marks.view()
        masks.flags.writeable = seats.flags.writeable = marks.flags.writeable = False
        return Turn(self._observations.view(), masks, seats, self._simulator.rewards.view(), *marks)

    @functools.cached_property
    def _parts(self) -> list[_Part]:
        return [self._bind(part) for part in self._threads.parts]

    def _bind(self, part: slice) -> _Part:
        simulator, encode = self._simulator, None
        encoder, masks, seats = simulator.game.encoder, simulator.masks[part], self._own_seats[part]
        if isinstance(encoder, BuiltInEncoder):
            encode = encoder._bind(
                TrustedSeen(simulator.records, simulator.rows[part], seats), self._observations[part]
            )
        outputs = seats, self._seats[part], self._masks[part].ravel(), self._marks, part.start
        hand_out = bind(_hand_out, simulator.flags[part], masks.ravel(), *outputs)
        scratch, first = np.zeros(masks.shape[1], np.int64), self._first_table + part.start
        sample = bind(_sample_legal, masks, scratch, self._samples[part], first, integers=2)
        return _Part(part.start, part.stop, hand_out, encode, sample)

    def fill(self, task: int, choices: np.ndarray, next_draw: tuple[int, int] | None) -> int:
        """Steps every table, and returns the flags that any raised. It also samples `next_draw`, if given."""
        simulator = self._simulator
        if isinstance(simulator.game.encoder, BuiltInEncoder):
            return self._step(task, choices, next_draw)
        with simulator.undone_on_error(self):
            flags = self._step(task, choices, next_draw)
            seen = simulator.seen(simulator.rows, self._own_seats)
            simulator.game.encoder.observe(seen, self._observations)
        return flags

    def _step(self, task: int, choices: np.ndarray, next_draw: tuple[int, int] | None) -> int:
        self._simulator.choices[:], self._sampled = choices, next_draw
        self._simulator.rewards.fill(0)
        return self._threads.run(self._step_part, task)

    def _step_part(self, index: int, task: int) -> int:
        start, stop, hand_out, encode, sample = self._parts[index]
        flags = self._simulator.step_range(task, start, stop)
        hand_out()
        if encode is not None:
            encode()
        if self._sampled is not None:
            sample(*self._sampled)
        return flags

    def sample(self, draw: tuple[int, int]) -> np.ndarray:
        if draw != self._sampled:
            for part in self._parts:
                part.sample(*draw)
            self._sampled = draw
        return self._samples.copy()


@vector_kernel
def _hand_out(
    flags: np.ndarray,
    masks: np.ndarray,
    own_seats: np.ndarray,
    seats: np.ndarray,
    masks_out: np.ndarray,
    marks: np.ndarray,
    start: int,
) -> None:
    for row in range(len(flags)):
        own_seats[row] = seats[row] = flags[row] & SEAT
    for mark in range(_MARKS):
        marked = marks[mark, start:]
        for row in range(len(flags)):
            marked[row] = flags[row] & HAND_OVER << mark != 0
    for index in range(len(masks)):
        masks_out[index] = masks[index]


@kernel
def _sample_legal(
    masks: np.ndarray, listed: np.ndarray, out: np.ndarray, first_table: int, seed: int, draws: int
) -> None:
    """Picks evenly among each mask's actions. A pick depends on the table, not on the size of the batch."""
    origin = new_stream(np.uint64(seed), 0, draws, RANDOM_PLAY)
    for row in range(len(masks)):
        stream = origin + np.uint64(first_table + row) * np.uint64(0xD1B54A32D192ED03)
        legal = np.uint64(0)
        for action in range(masks.shape[1]):
            listed[legal] = action
            legal += np.uint64(masks[row, action] & 1)
        out[row] = listed[np.uint64(draw(stream, int(legal))[1])]
