"""The kernels of a pass, which works out one player's value for each holding at each line and board.

A value is counterfactual: chips, times the opponent's chance of being there. A strategy is a weight for each
move and holding. Its positive part gives the probabilities, so regrets, averages and probabilities all serve.
"""

from typing import Any, NamedTuple

import numpy as np

from holdem_env.core.table import Record, record_type
from holdem_env.solving.schedule import COLLECT, ENTER, HAND_DOWN, JOIN, LEAVE, SETTLE, SPLIT
from holdem_env.support.counters import count_up, wait_for
from holdem_env.support.jit import inline_kernel, kernel
from holdem_env.support.lanes import (
    LANES,
    Lanes,
    add_whole,
    fetch_soon,
    if_above,
    load,
    spaced,
    store,
    transpose,
    zeros_for,
)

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

# Looking these up is quicker than converting a count.
_WHOLES = np.arange(49, dtype=np.float32)
_HALVES = _WHOLES / 2

# Counters that threads share, a cache line apart.
_TAKEN, _OPENED, _DONE, _CLOSED, _FROM_FRONT, _FROM_BACK, COUNTERS = range(0, 56, 8)


class Work(NamedTuple):
    """All that the kernels read and write. `Places` and `Schedule` explain their tables."""

    boards: np.ndarray
    places: np.ndarray
    before: np.ndarray
    lumps: np.ndarray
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
    root_row: int
    width: int  # of a row
    thread_rows: int  # the numbers in each thread's share of `rows`


def new_pass(player: int, mode: int, keeps: tuple[float, float, float] = (0, 0, 0)) -> tuple[float, ...]:
    """The fields of a `PASS` record."""
    return player, mode, *keeps, 0


def scratch_size(width: int) -> int:
    """The numbers in each thread's share of `Work.scratch`."""
    return (52 + width + 1 + width) * LANES


@inline_kernel
def _wide(field: int) -> Any:
    """A record's narrow number as an int64, which lanes take as an index, and which cannot overflow."""
    return np.int64(field)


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
def _count_in(work: Work, sweep: tuple[int, int, int, int], start: int, end: int, total: Lanes) -> Lanes:
    """Adds the reach of some of the opponent's places to the total, and to their cards' sums."""
    first, cards, reach, upcoming = sweep
    for index in range(start, end):
        place, lanes = work.places[np.uint64(first + index)], load(work.scratch, reach + index * LANES)
        for slot in range(2):
            at = cards + _wide(place.cards[slot]) * LANES
            store(work.scratch, at, load(work.scratch, at) + lanes * _HALVES[place.halves[slot]])
        total = total + lanes * _WHOLES[place.twins]
        fetch_soon(work.strategy, upcoming + index * LANES)
        fetch_soon(work.written, upcoming + index * LANES)
    return total


@inline_kernel
def _upcoming(work: Work, step: Record, number: int, player: int) -> int:
    """Where the weights start that follow a sweep. It fetches them while it computes."""
    return work.starts[number, player] + step.by_player[player] * _padded(work.boards[number], player)


@inline_kernel
def _unblocked(work: Work, index: int, cards: int, total: Lanes) -> Lanes:
    """The reach so far that has no card of a place. That of the same two cards is taken out twice."""
    place = work.places[np.uint64(index)]
    one, other = _wide(place.cards[0]), _wide(place.cards[1])
    return total - load(work.scratch, cards + one * LANES) - load(work.scratch, cards + other * LANES)


@inline_kernel
def _scratch_of(work: Work, thread: int) -> tuple[int, int, int]:
    """Where a thread's lanes start: by card, by the opponent's place, and by the player's."""
    cards = thread * (len(work.scratch) // len(work.sums))
    return cards, cards + 52 * LANES, cards + (52 + work.width + 1) * LANES


@kernel
def _settle(work: Work, step: Record, number: int, player: int, base: int, thread: int) -> None:
    """One sweep from the weakest holding up values 16 endings, each in a lane.

    The reach that a holding beats, less that which beats it, is beaten + (beaten or tied) - all.
    """
    board, block, scratch = work.boards[number], _wide(step.slot), work.scratch
    own = board.first_place[player]
    cards, reach, values = _scratch_of(work, thread)
    for index in range(0, board.count[1 - player], LANES):
        rows = spaced(base + index, work.width, work.ending_rows, (3 * block + player) * LANES)
        transpose(work.rows, rows, scratch, spaced(reach + index * LANES, LANES))

    total = zeros_for(scratch)
    for card in range(52):
        store(scratch, cards + card * LANES, total)
    sweep = board.first_place[1 - player], cards, reach, _upcoming(work, step, number, 1 - player)
    start = counted = 0
    for index in range(board.first_tie[player], board.end_tie[player]):
        tie = work.ties[np.uint64(index)]
        end, beaten, or_tied = _wide(tie.end), _wide(tie.beaten), _wide(tie.beaten_or_tied)
        total = _count_in(work, sweep, counted, beaten, total)
        for place in range(start, end):
            store(scratch, values + place * LANES, _unblocked(work, own + place, cards, total))
        total = _count_in(work, sweep, beaten, or_tied, total)
        for place in range(start, end):
            at = values + place * LANES
            store(scratch, at, load(scratch, at) + _unblocked(work, own + place, cards, total))
        start, counted = end, or_tied
    total = _count_in(work, sweep, counted, board.count[1 - player], total)

    upcoming = _upcoming(work, step, number, player)
    stake = load(work.ending_chips, 2 * block * LANES)
    sure = load(work.ending_chips, (2 * block + 1) * LANES) * (1 - 2 * player)
    for place in range(board.count[player]):
        at, rest = values + place * LANES, _unblocked(work, own + place, cards, total)
        same = load(scratch, reach + work.places[np.uint64(own + place)].opponents_place * LANES)
        store(scratch, at, stake * (load(scratch, at) - rest) + sure * (rest + same))
        fetch_soon(work.strategy, upcoming + place * LANES)
    for index in range(0, board.count[player], LANES):
        rows = spaced(base + index, work.width, work.ending_rows, (3 * block + 2) * LANES)
        transpose(scratch, spaced(values + index * LANES, LANES), work.rows, rows)


@inline_kernel
def _offer(work: Work, board: Record, step: Record, player: int, base: int) -> None:
    source = base + step.by_player[player] * work.width
    table = base + step.row * work.width + step.slot % LANES
    for place in range(board.count[1 - player]):
        work.rows[np.uint64(table + place * LANES)] = work.rows[np.uint64(source + place)]


@inline_kernel
def _enter(work: Work, board: Record, step: Record, player: int, base: int) -> None:
    table = (base if board.depth > 1 else 0) + step.row * work.width
    for index in range(0, board.count[1 - player], LANES):
        before = spaced(table, LANES, work.before, board.first_place[1 - player] + index)
        roots = spaced(base + index, work.width, work.child_rows, _wide(step.first_child))
        transpose(work.rows, before, work.rows, roots)


@inline_kernel
def _leave(work: Work, board: Record, step: Record, player: int, base: int, thread: int) -> None:
    """A listed board stands for its likes, so that the sums of a place are those of all its twins."""
    first, sums, square = board.first_place[player], step.slot * work.width, _scratch_of(work, thread)[0]
    scale = zeros_for(work.rows) + board.chance * _FIXED_POINT
    for index in range(0, board.count[player], LANES):
        rows = spaced(base + index, work.width, work.child_rows, _wide(step.first_child))
        transpose(work.rows, rows, work.scratch, spaced(square, LANES))
        for place in range(index, min(index + LANES, board.count[player])):
            lanes = load(work.scratch, square + (place - index) * LANES) * scale
            at = sums + work.before[np.uint64(first + place)] * LANES
            add_whole(work.sums[thread], at, lanes * _WHOLES[work.places[np.uint64(first + place)].twins])


@inline_kernel
def _has_lumps(work: Work, number: int) -> bool:
    return len(work.lumps) > 0 and work.boards[number].end == number + 1


@kernel
def _enter_lumps(work: Work, step: Record, number: int, base: int, thread: int) -> None:
    """`_enter`, where a place gets the mean reach of the holdings that are lumped in it."""
    board, sums = work.boards[number], _scratch_of(work, thread)[2]
    table = (base if board.depth > 1 else 0) + step.row * work.width
    for place in range(_padded(board, 0)):
        store(work.scratch, sums + place * LANES, zeros_for(work.scratch))
    for before in range(work.boards[board.parent].count[0]):
        if work.lumps[number, before] >= 0:
            at = sums + _wide(work.lumps[number, before]) * LANES
            store(work.scratch, at, load(work.scratch, at) + load(work.rows, table + before * LANES))
    for place in range(board.count[0]):
        at, twins = sums + place * LANES, work.places[np.uint64(board.first_place[0] + place)].twins
        store(work.scratch, at, load(work.scratch, at) / _WHOLES[twins])
    for index in range(0, board.count[0], LANES):
        roots = spaced(base + index, work.width, work.child_rows, _wide(step.first_child))
        transpose(work.scratch, spaced(sums + index * LANES, LANES), work.rows, roots)


@kernel
def _leave_lumps(work: Work, step: Record, number: int, base: int, thread: int) -> None:
    """`_leave`, where each holding gets the value of its lump."""
    board, values, sums = work.boards[number], _scratch_of(work, thread)[2], work.sums[thread]
    for index in range(0, board.count[0], LANES):
        roots = spaced(base + index, work.width, work.child_rows, _wide(step.first_child))
        transpose(work.rows, roots, work.scratch, spaced(values + index * LANES, LANES))
    scale = zeros_for(work.rows) + board.chance * _FIXED_POINT
    for before in range(work.boards[board.parent].count[0]):
        if work.lumps[number, before] >= 0:
            lanes = load(work.scratch, values + _wide(work.lumps[number, before]) * LANES)
            add_whole(sums, step.slot * work.width + before * LANES, lanes * scale)


@inline_kernel
def _collect(work: Work, board: Record, step: Record, player: int, base: int, thread: int) -> None:
    lane = step.slot % LANES
    sums, row = (step.slot - lane) * work.width + lane, base + step.row * work.width
    first, end = (0, len(work.sums)) if board.depth == 0 else (thread, thread + 1)
    for place in range(board.count[player]):
        at, total = np.uint64(sums + place * LANES), 0
        for other in range(first, end):
            total += work.sums[np.uint64(other), at]
            work.sums[np.uint64(other), at] = 0
        twins = work.places[np.uint64(board.first_place[player] + place)].twins
        work.rows[np.uint64(row + place)] = total / (_FIXED_POINT * twins)


@kernel
def walk_board(work: Work, task: Record, number: int, thread: int, after_deal: int) -> None:
    """Takes a board's steps before the next deal (0), or after the boards that follow it are done (1)."""
    board, player = work.boards[number], task.player
    base = thread * work.thread_rows if board.depth > 0 else 0
    for index in range(work.spans[board.depth, after_deal], work.spans[board.depth, after_deal + 1]):
        step = work.steps[index]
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
                _decide(work, task, step, board, base, start, _wide(step.moves))
        elif step.kind == SETTLE:
            _settle(work, step, number, player, base, thread)
        elif step.kind == ENTER and _has_lumps(work, number):
            _enter_lumps(work, step, number, base, thread)
        elif step.kind == LEAVE and _has_lumps(work, number):
            _leave_lumps(work, step, number, base, thread)
        elif step.kind == ENTER:
            _enter(work, board, step, player, base)
        elif step.kind == LEAVE:
            _leave(work, board, step, player, base, thread)
        elif step.kind == HAND_DOWN:
            _offer(work, board, step, player, base)
        elif step.kind == COLLECT:
            _collect(work, board, step, player, base, thread)


@kernel
def walk(work: Work, task: Record, top: int, thread: int) -> None:
    """Takes all steps of a board and of those that follow it."""
    for number in range(top, work.boards[top].end):
        walk_board(work, task, number, thread, 0)
        ended = number
        while work.boards[ended].end == number + 1:
            walk_board(work, task, ended, thread, 1)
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
            walk_board(work, task, 0, thread, 0)
            counters[_FROM_FRONT] = counters[_FROM_BACK] = 0
            count_up(counters, _OPENED, 1)
        wait_for(counters, _OPENED, number + 1)
        if len(tops):
            # Taken from opposite ends, a board mostly stays with the core that has it in its cache.
            taken = count_up(counters, _FROM_BACK if thread % 2 else _FROM_FRONT, 1) % parts
            walk(work, task, tops[parts - 1 - taken if thread % 2 else taken], thread)
        if count_up(counters, _DONE, 1) + 1 == (number + 1) * parts:
            walk_board(work, task, 0, thread, 1)
            add_up_range(work, task)
            count_up(counters, _CLOSED, 1)


@kernel
def add_up_range(work: Work, task: Record) -> None:
    """Sets the result of a pass that is complete."""
    weights, values = task.player * work.width, work.root_row * work.width
    task.value = 0.0
    for place in range(work.boards[0].count[task.player]):
        twins = work.places[work.boards[0].first_place[task.player] + place].twins
        task.value += np.float64(work.rows[weights + place]) * work.rows[values + place] * twins
