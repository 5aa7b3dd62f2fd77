"""The steps at a decision: reach is split among its moves, and their values are joined."""

import numpy as np

from holdem_env.core.table import Record
from holdem_env.solving.passes.work import LEARN, RESPOND, Work, padded
from holdem_env.solving.schedule import SPLIT
from holdem_env.support.jit import inline_kernel
from holdem_env.support.lanes import LANES, Lanes, if_above, load, store, zeros_for

_TINY = 1e-30  # Less counts as 0, since the processor is very slow with the smallest floats.


@inline_kernel
def _positive(weights: Lanes) -> Lanes:
    return if_above(weights, 0, weights, 0)


@inline_kernel
def _normaliser(strategy: np.ndarray, first: int, width: int, moves: int) -> tuple[Lanes, Lanes]:
    """What to add to each positive part, so that no weight at all means an even choice, and their sum."""
    total = _positive(load(strategy, first))
    for move in range(1, moves):
        total = total + _positive(load(strategy, first + move * width))
    return if_above(total, _TINY, 0, 1), if_above(total, _TINY, total, moves)


@inline_kernel
def _child(work: Work, step: Record, base: int, move: int) -> int:
    return base + work.child_rows[np.uint64(step.first_child + move)] * work.width


@inline_kernel
def _split(work: Work, task: Record, step: Record, base: int, start: int, width: int, moves: int) -> None:
    source, first = base + step.by_player[task.player] * work.width, start + step.slot * width
    learns, keeps = task.mode == LEARN, task.keeps_average
    for place in range(0, width, LANES):
        even, total = _normaliser(work.strategy, first + place, width, moves)
        scale = load(work.rows, source + place) / total
        for move in range(moves):
            at = first + move * width + place
            reach = (_positive(load(work.strategy, at)) + even) * scale
            store(work.rows, _child(work, step, base, move) + place, reach)
            if learns:
                store(work.written, at, load(work.written, at) * keeps + reach)


@inline_kernel
def _add_up(work: Work, step: Record, base: int, width: int, moves: int) -> None:
    target = base + step.row * work.width
    for place in range(0, width, LANES):
        value = load(work.rows, _child(work, step, base, 0) + place)
        for move in range(1, moves):
            value = value + load(work.rows, _child(work, step, base, move) + place)
        store(work.rows, target + place, value)


@inline_kernel
def _follow(work: Work, task: Record, step: Record, base: int, start: int, width: int, moves: int) -> None:
    target, first = base + step.row * work.width, start + step.slot * width
    learns, gains, losses = task.mode == LEARN, task.keeps_gains, task.keeps_losses
    for place in range(0, width, LANES):
        even, total = _normaliser(work.strategy, first + place, width, moves)
        value = zeros_for(work.rows)
        for move in range(moves):
            weight = _positive(load(work.strategy, first + move * width + place)) + even
            value = value + weight * load(work.rows, _child(work, step, base, move) + place)
        value = value / total
        store(work.rows, target + place, value)
        if learns:
            for move in range(moves):
                at = first + move * width + place
                regret = load(work.strategy, at)
                regret = regret * if_above(regret, 0, gains, if_above(regret, -_TINY, 0, losses))
                gain = load(work.rows, _child(work, step, base, move) + place) - value
                store(work.strategy, at, regret + gain)


@inline_kernel
def take_best(work: Work, task: Record, step: Record, base: int, start: int, width: int) -> None:
    target, first = base + step.row * work.width, start + step.slot * width
    for place in range(0, width, LANES):
        best = load(work.rows, _child(work, step, base, 0) + place)
        for move in range(1, step.moves):
            value = load(work.rows, _child(work, step, base, move) + place)
            best = if_above(value, best, value, best)
        store(work.rows, target + place, best)
        if task.mode == RESPOND:
            left = zeros_for(work.rows) + 1
            for move in range(step.moves):
                chosen = if_above(best, load(work.rows, _child(work, step, base, move) + place), 0, left)
                store(work.written, first + move * width + place, chosen)
                left = left - chosen


@inline_kernel
def decide(work: Work, task: Record, step: Record, board: Record, base: int, start: int, moves: int) -> None:
    if step.kind == SPLIT:
        _split(work, task, step, base, start, padded(board, step.player), moves)
    elif step.player != task.player:
        _add_up(work, step, base, padded(board, task.player), moves)
    else:
        _follow(work, task, step, base, start, padded(board, step.player), moves)
