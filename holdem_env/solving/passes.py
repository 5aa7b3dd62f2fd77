"""The kernels of a pass, which works out one player's value for each holding at each line and board.

A value is counterfactual: chips, times the opponent's chance of being there. A strategy is a weight for each
move and holding. Its positive part gives the probabilities, so regrets, averages and probabilities all serve.
"""

from typing import NamedTuple

import numpy as np

from holdem_env.core.table import Record, record_type
from holdem_env.solving.schedule import COLLECT, ENTER, EVEN_OUT, JOIN, LEAVE, SETTLE, SPLIT
from holdem_env.support.counters import count_up, wait_for
from holdem_env.support.jit import inline_kernel, kernel
from holdem_env.support.lanes import LANES, Lanes, if_above, load, places, store, transpose, zeros_for

(
    FOLLOW,  # The player keeps to the strategy.
    BEST,  # It takes the best move.
    RESPOND,  # It does so, and writes its choices.
    LEARN,  # It keeps to the strategy and updates it, as regrets. The opponent's average is written.
) = range(4)

PASS = record_type(
    [
        ("player", "i8"),
        ("mode", "i8"),
        # To learn: the shares that are kept of earlier positive regrets, negative ones, and the average.
        ("keeps_gains", "f8"),
        ("keeps_losses", "f8"),
        ("keeps_average", "f8"),
        ("value", "f8"),  # the result: the sum over the player's range
    ]
)

# Boards add their values up as whole numbers, so that their order, and thus the threads, change nothing.
_FIXED_POINT = 2.0**46
_TINY = 1e-30  # Less counts as 0, since the processor is very slow with the smallest floats.

# Counters that threads share, a cache line apart.
_TAKEN, _OPENED, _DONE, _CLOSED, COUNTERS = range(0, 40, 8)


class Work(NamedTuple):
    """All that the kernels read and write. `Boards` and `Schedule` explain their tables."""

    boards: np.ndarray
    held: np.ndarray
    ties: np.ndarray
    spans: np.ndarray
    steps: np.ndarray
    child_rows: np.ndarray
    ending_rows: np.ndarray
    ending_chips: np.ndarray
    starts: np.ndarray  # (boards, 2): where each player's weights begin
    strategy: np.ndarray
    written: np.ndarray  # laid out as the strategy
    rows: np.ndarray  # the first board's, then each thread's for the later boards
    sums: np.ndarray  # (threads, deals * width)
    scratch: np.ndarray  # for each thread: lanes by card, by the opponent's place, and by the player's
    width: int  # of a row
    thread_rows: int  # the numbers in each thread's share of `rows`


def new_pass(player: int, mode: int, keeps: tuple[float, float, float] = (0, 0, 0)) -> tuple[float, ...]:
    """The fields of a `PASS` record."""
    return player, mode, *keeps, 0


def scratch_size(width: int) -> int:
    """The numbers in each thread's share of `Work.scratch`."""
    return (52 + width + 1 + width) * LANES


@inline_kernel
def _padded(board: Record, player: int) -> int:
    return (board.count[player] + LANES - 1) & -LANES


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
    source, first = base + step.reach[task.player] * work.width, start + step.slot * width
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
def _take_best(work: Work, task: Record, step: Record, base: int, start: int, width: int) -> None:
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
def _decide(work: Work, task: Record, step: Record, board: Record, base: int, start: int, moves: int) -> None:
    if step.kind == SPLIT:
        _split(work, task, step, base, start, _padded(board, step.player), moves)
    elif step.player != task.player:
        _add_up(work, step, base, _padded(board, task.player), moves)
    else:
        _follow(work, task, step, base, start, _padded(board, step.player), moves)


@inline_kernel
def _count_in(work: Work, held: int, cards: int, reach: int, start: int, end: int, total: Lanes) -> Lanes:
    """Adds the reach of some of the opponent's holdings to the total, and to their cards' sums."""
    for place in range(start, end):
        holding, lanes = work.held[np.uint64(held + place)], load(work.scratch, reach + place * LANES)
        high, low = cards + holding.high * LANES, cards + holding.low * LANES
        store(work.scratch, high, load(work.scratch, high) + lanes)
        store(work.scratch, low, load(work.scratch, low) + lanes)
        total = total + lanes
    return total


@inline_kernel
def _unblocked(work: Work, holding: Record, cards: int, total: Lanes) -> Lanes:
    """The reach so far without a card of the holding. The same two cards are taken out twice."""
    high, low = cards + holding.high * LANES, cards + holding.low * LANES
    return total - load(work.scratch, high) - load(work.scratch, low)


@kernel
def _settle(work: Work, board: Record, player: int, block: int, base: int, thread: int) -> None:
    """One sweep from the weakest holding up values 16 endings, each in a lane.

    The reach that a holding beats, less that which beats it, is beaten + (beaten or tied) - all.
    """
    scratch, own, other = work.scratch, board.first_held[player], board.first_held[1 - player]
    cards = thread * (len(scratch) // len(work.sums))
    reach = cards + 52 * LANES
    values = reach + (work.width + 1) * LANES
    for place in range(0, board.count[1 - player], LANES):
        rows = places(base + place, work.width, work.ending_rows, (3 * block + player) * LANES)
        transpose(work.rows, rows, scratch, places(reach + place * LANES, LANES))

    total = zeros_for(scratch)
    for card in range(52):
        store(scratch, cards + card * LANES, total)
    start = counted = 0
    for number in range(board.first_tie[player], board.end_tie[player]):
        tie = work.ties[np.uint64(number)]
        end, beaten, or_tied = np.int64(tie.end), np.int64(tie.beaten), np.int64(tie.beaten_or_tied)
        total = _count_in(work, other, cards, reach, counted, beaten, total)
        for place in range(start, end):
            store(
                scratch,
                values + place * LANES,
                _unblocked(work, work.held[np.uint64(own + place)], cards, total),
            )
        total = _count_in(work, other, cards, reach, beaten, or_tied, total)
        for place in range(start, end):
            lanes = _unblocked(work, work.held[np.uint64(own + place)], cards, total)
            store(scratch, values + place * LANES, load(scratch, values + place * LANES) + lanes)
        start, counted = end, or_tied
    total = _count_in(work, other, cards, reach, counted, board.count[1 - player], total)

    stake = load(work.ending_chips, 2 * block * LANES)
    sure = load(work.ending_chips, (2 * block + 1) * LANES) * (1 - 2 * player)
    for place in range(board.count[player]):
        holding, at = work.held[np.uint64(own + place)], values + place * LANES
        rest = _unblocked(work, holding, cards, total)
        same = load(scratch, reach + holding.opponents_place * LANES)
        store(scratch, at, stake * (load(scratch, at) - rest) + sure * (rest + same))
    for place in range(0, board.count[player], LANES):
        rows = places(base + place, work.width, work.ending_rows, (3 * block + 2) * LANES)
        transpose(scratch, places(values + place * LANES, LANES), work.rows, rows)


@inline_kernel
def _enter(work: Work, board: Record, player: int, source: int, target: int) -> None:
    first = board.first_held[player]
    for place in range(board.count[player]):
        before = work.held[np.uint64(first + place)].place_before
        work.rows[np.uint64(target + place)] = work.rows[np.uint64(source + before)]
    for place in range(board.count[player], _padded(board, player)):
        work.rows[np.uint64(target + place)] = 0


@inline_kernel
def _leave(work: Work, board: Record, player: int, source: int, thread: int, target: int) -> None:
    first, scale = board.first_held[player], board.chance * _FIXED_POINT
    for place in range(board.count[player]):
        at = np.uint64(target + work.held[np.uint64(first + place)].place_before)
        work.sums[np.uint64(thread), at] += np.int64(work.rows[np.uint64(source + place)] * scale)


@inline_kernel
def _collect(work: Work, board: Record, player: int, source: int, thread: int, target: int) -> None:
    first, end = (0, len(work.sums)) if board.depth == 0 else (thread, thread + 1)
    for place in range(board.count[player]):
        total = 0
        for other in range(first, end):
            total += work.sums[np.uint64(other), np.uint64(source + place)]
            work.sums[np.uint64(other), np.uint64(source + place)] = 0
        work.rows[np.uint64(target + place)] = total / _FIXED_POINT


@inline_kernel
def _even_out(work: Work, board: Record, player: int, row: int) -> None:
    """Each listed board stands for its likes, on which a holding fares as its twins do on the listed one."""
    first = board.first_held[player]
    for place in range(board.count[player]):
        twin = work.held[first + place].first_twin
        if twin != place:
            work.rows[row + twin] += work.rows[row + place]
    for place in range(board.count[player] - 1, -1, -1):
        holding = work.held[first + place]
        work.rows[row + place] = work.rows[row + holding.first_twin] / holding.twins


@kernel
def take_steps(work: Work, task: Record, number: int, thread: int, after_deal: int) -> None:
    """Takes a board's steps before the next deal (0), or after the boards that follow it are done (1)."""
    board, player = work.boards[number], task.player
    base = thread * work.thread_rows if board.depth > 0 else 0
    for index in range(work.spans[board.depth, after_deal], work.spans[board.depth, after_deal + 1]):
        step = work.steps[index]
        row = base + step.row * work.width
        if step.kind == SPLIT and step.player == player:
            continue
        if step.kind == SPLIT or step.kind == JOIN:
            start = work.starts[number, step.player]
            if step.player == player and (task.mode == BEST or task.mode == RESPOND):
                _take_best(work, task, step, base, start, _padded(board, player))
            elif step.moves == 2:  # With a constant count, the loops over moves are unrolled.
                _decide(work, task, step, board, base, start, 2)
            elif step.moves == 3:
                _decide(work, task, step, board, base, start, 3)
            else:
                _decide(work, task, step, board, base, start, np.int64(step.moves))
        elif step.kind == SETTLE:
            _settle(work, board, player, np.int64(step.slot), base, thread)
        elif step.kind == ENTER:
            _enter(
                work,
                board,
                1 - player,
                (base if board.depth > 1 else 0) + step.reach[player] * work.width,
                row,
            )
        elif step.kind == LEAVE:
            _leave(work, board, player, row, thread, step.slot * work.width)
        elif step.kind == COLLECT:
            _collect(work, board, player, step.slot * work.width, thread, row)
        elif step.kind == EVEN_OUT and board.has_twins:
            _even_out(work, board, player, row)


@kernel
def walk(work: Work, task: Record, top: int, thread: int) -> None:
    """Takes all steps of a board and of those that follow it."""
    for number in range(top, work.boards[top].end):
        take_steps(work, task, number, thread, 0)
        ended = number
        while work.boards[ended].end == number + 1:
            take_steps(work, task, ended, thread, 1)
            if ended == top:
                break
            ended = work.boards[ended].parent


@kernel
def run_passes(work: Work, tasks: np.ndarray, tops: np.ndarray, counters: np.ndarray, thread: int) -> None:
    """Makes passes one after another. Any number of threads may call it with the same counters, all 0.

    They share out `tops`, the boards of the first deal. Whoever takes the first one opens the pass, and
    whoever finishes last closes it, so that nobody waits for a thread that has no work in hand.
    """
    parts = max(len(tops), 1)
    while True:
        number, part = divmod(count_up(counters, _TAKEN, 1), parts)
        if number >= len(tasks):
            return
        task = tasks[number]
        if part == 0:
            wait_for(counters, _CLOSED, number)
            take_steps(work, task, 0, thread, 0)
            count_up(counters, _OPENED, 1)
        wait_for(counters, _OPENED, number + 1)
        if len(tops):
            walk(work, task, tops[part], thread)
        if count_up(counters, _DONE, 1) + 1 == (number + 1) * parts:
            take_steps(work, task, 0, thread, 1)
            add_up_range(work, task)
            count_up(counters, _CLOSED, 1)


@kernel
def add_up_range(work: Work, task: Record) -> None:
    """Sets the result of a pass that is complete."""
    weights, values = task.player * work.width, work.steps[0].row * work.width
    task.value = 0.0
    for place in range(work.boards[0].count[task.player]):
        task.value += np.float64(work.rows[weights + place]) * work.rows[values + place]
