"""The arrays that `Tables` hands out, and the one kernel that fills them, on one thread or several.

It steps and observes a block of tables at a time, so that each record comes from memory once. A step streams
megabytes through the cache, so the Python around it runs cold and slow, and all that can be is prepared once.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.deck import RANDOM_PLAY, draw, new_stream
from holdem_env.encoding.encoders import CARDS_ON_TABLE, BuiltInEncoder
from holdem_env.sim.simulator import Simulator
from holdem_env.sim.step import BLOCK, HAND_OVER, SEAT, step_many
from holdem_env.support.binding import Bound
from holdem_env.support.calls import NOWHERE, address_of, call
from holdem_env.support.copying import copy_out
from holdem_env.support.jit import bind, inline_kernel, kernel, vector_kernel
from holdem_env.support.lanes import LANES, aligned_zeros, padded
from holdem_env.support.threads import (
    CALLER,
    Threads,
    finish_part,
    gather_parts,
    open_job,
    orders_of,
    take_part,
)

_MARKS = 5  # The step's flags from `HAND_OVER` up, in the order of `Turn`.
_CACHED_BYTES = 2**22  # More observations than this would only push the records out of the cache.
_NO_DRAW = 0, 0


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


class _Observing(NamedTuple):
    """A built-in encoding writes straight to `out`, or to a thread's stage and from there to `flat`."""

    write: Any = NOWHERE  # the address of its kernel
    hole: np.ndarray = CARDS_ON_TABLE
    out: np.ndarray = np.empty((0, 0), np.float32)  # by table
    stages: np.ndarray = np.empty((0, 0, 0), np.float32)  # by thread, for a block, which fills whole lanes
    flat: np.ndarray = np.empty(0, np.float32)
    past_cache: bool = False


class _HandedOut(NamedTuple):
    own_seats: np.ndarray
    seats: np.ndarray
    own_masks: np.ndarray  # flat, as are the next two
    masks: np.ndarray
    rewards: np.ndarray
    marks: np.ndarray


class _Sampling(NamedTuple):
    sample: Any  # the address of `_sample_legal`
    scratch: np.ndarray  # by thread
    out: np.ndarray
    first_table: int


class TurnBuffers(Bound):
    """No kernel reads what `turn` holds, so a user who writes to it cannot spoil a table."""

    def __init__(self, simulator: Simulator, dtype: Any, threads: int, first_table: int) -> None:
        size = simulator.size
        self._simulator, self._first_table, self._thread_count = simulator, first_table, threads
        self._flat = aligned_zeros(padded(size * simulator.game.encoder.space.low.size), dtype)
        self._masks, self._marks = np.zeros_like(simulator.masks), np.zeros((_MARKS, size), bool)
        self._seats, self._own_seats, self._samples = (np.zeros(size, np.int64) for _ in range(3))
        self._sampled: tuple[int, int] | None = None  # the seed and draw that `_samples` holds
        self._samples_ahead = False  # Whoever sampled before this step will likely sample after it.

    @functools.cached_property
    def turn(self) -> Turn:
        masks, seats, marks = self._masks.view(), self._seats.view(), self._marks.view()
        masks.flags.writeable = seats.flags.writeable = marks.flags.writeable = False
        return Turn(self._observations(), masks, seats, self._simulator.rewards.view(), *marks)

    def fill(self, task: int, choices: np.ndarray, next_draw: tuple[int, int]) -> int:
        """Steps every table, and returns the flags that any raised. `sample` would next take `next_draw`."""
        simulator = self._simulator
        if isinstance(simulator.game.encoder, BuiltInEncoder):
            return self._step(task, choices, next_draw)
        with simulator.undone_on_error(self):
            flags = self._step(task, choices, next_draw)
            seen = simulator.seen(simulator.rows, self._own_seats)
            simulator.game.encoder.observe(seen, self._observations())
        return flags

    def sample(self, draw: tuple[int, int]) -> np.ndarray:
        if draw != self._sampled:
            listed = np.empty(self._masks.shape[1] + 1, np.int64)
            _sample_legal(self._simulator.masks, listed, self._samples, self._first_table, *draw)
        self._sampled, self._samples_ahead = draw, True
        return self._samples.copy()

    def _step(self, task: int, choices: np.ndarray, next_draw: tuple[int, int]) -> int:
        fill, threads, finished = self._bound
        if finished is not self._simulator.finished:
            del self._bound
            fill, threads, _ = self._bound
        if threads.count > 1:
            threads.wake(fill, self._simulator.choices, task, *_NO_DRAW)
        self._sampled, draw = None, next_draw if self._samples_ahead else _NO_DRAW
        flags = fill(CALLER, choices, task, *draw)
        self._sampled, self._samples_ahead = draw, False
        return flags

    def _observations(self) -> np.ndarray:
        shape = self._simulator.size, *self._simulator.game.encoder.space.shape
        return self._flat[: math.prod(shape)].reshape(shape)

    @functools.cached_property
    def _bound(self) -> tuple[Callable[..., int], Threads, np.ndarray]:
        """`_fill` with its arrays, its threads, and the one array that the simulator may yet replace."""
        simulator, masks = self._simulator, self._simulator.masks
        arrays = *simulator.arrays, simulator.rows, simulator.choices
        step = address_of(step_many, *arrays, 0, 0, 0)
        flat = masks.ravel(), self._masks.ravel(), simulator.rewards.ravel()
        handed_out = _HandedOut(self._own_seats, self._seats, *flat, self._marks)
        threads = Threads(self._thread_count, simulator.size)
        scratch = np.zeros((threads.count, masks.shape[1] + LANES), np.int64)
        sample = address_of(_sample_legal, masks, scratch[0], self._samples, 0, 0, 0)
        sampling = _Sampling(sample, scratch, self._samples, self._first_table)
        arguments = step, arrays, self._observing(threads.count), handed_out, sampling, threads.job
        return (
            bind(_fill, *arguments, later=(CALLER, simulator.choices), integers=3),
            threads,
            simulator.finished,
        )

    def _observing(self, threads: int) -> _Observing:
        simulator, encoder, unused = self._simulator, self._simulator.game.encoder, _Observing()
        if not isinstance(encoder, BuiltInEncoder):
            return unused
        seen = simulator.records, simulator.rows, self._own_seats
        write = address_of(encoder.kernel, *seen, unused.hole, unused.out)
        width, past_cache = encoder.space.low.size, self._flat.nbytes > _CACHED_BYTES
        if self._flat.dtype == np.float32 and not past_cache:
            return _Observing(write, out=self._observations().reshape(-1, width))
        shape = threads, BLOCK, width
        stages = aligned_zeros(math.prod(shape), np.float32).reshape(shape)
        flat = self._flat.view(np.uint16) if self._flat.dtype == np.float16 else self._flat
        return _Observing(write, stages=stages, flat=flat, past_cache=past_cache)


@kernel
def _fill(
    step: Any,
    arrays: Any,
    observing: _Observing,
    out: _HandedOut,
    sampling: _Sampling,
    job: np.ndarray,
    thread: int,
    choices: np.ndarray,
    task: int,
    seed: int,
    draws: int,
) -> int:
    """Takes parts of `job` until none is left. `arrays` are those of `step_many`, whose address is `step`.

    Only the caller's thread reads `choices` and what follows it, and passes them on to the helpers.
    """
    tables, _, _, _, masks, rewards, flags, rows, own_choices = arrays
    if thread == CALLER:
        _copy(choices, own_choices)
        open_job(job, (task, seed, draws))
    while True:
        share, first, last = take_part(job, thread)
        if first == last:
            return gather_parts(job) if thread == CALLER else 0
        task, seed, draws = orders_of(job, thread)
        raised, players = 0, rewards.shape[1]
        for start in range(first, last, BLOCK):
            stop = min(start + BLOCK, last)
            out.rewards[start * players : stop * players] = 0
            raised |= call(step, arrays + (task, start, stop))  # noqa: RUF005
            _write_seats(flags[start:stop], out.own_seats[start:stop])
            _observe(observing, thread, tables, rows[start:stop], out.own_seats[start:stop], start)
        _hand_out(out, flags[first:last], masks.shape[1], first)
        if draws:
            listed, picks = sampling.scratch[thread], sampling.out[first:last]
            call(
                sampling.sample, (masks[first:last], listed, picks, sampling.first_table + first, seed, draws)
            )
        finish_part(job, thread, share, last - first, raised)


@inline_kernel
def _observe(
    observing: _Observing, thread: int, tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, start: int
) -> None:
    write, hole, out, stages, flat, past_cache = observing
    if len(out):
        call(write, (tables, rows, seats, hole, out[start : start + len(rows)]))
    elif len(stages):
        stage, width = stages[thread], stages.shape[2]
        call(write, (tables, rows, seats, hole, stage))
        copy_out(stage, flat[start * width : (start + BLOCK) * width], past_cache)


@inline_kernel
def _write_seats(flags: np.ndarray, seats: np.ndarray) -> None:
    for row in range(len(flags)):
        seats[row] = flags[row] & SEAT


@vector_kernel
def _hand_out(out: _HandedOut, flags: np.ndarray, actions: int, first: int) -> None:
    _write_seats(flags, out.seats[first:])
    for mark in range(_MARKS):
        marked = out.marks[mark, first:]
        for row in range(len(flags)):
            marked[row] = flags[row] & HAND_OVER << mark != 0
    _copy(out.own_masks[first * actions : (first + len(flags)) * actions], out.masks[first * actions :])


@vector_kernel
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@vector_kernel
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
