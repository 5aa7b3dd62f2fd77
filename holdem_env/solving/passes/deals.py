"""The steps at a deal: reach goes down to each board that can come, and the values come back."""

import numpy as np

from holdem_env.core.table import Record
from holdem_env.solving.passes.work import WHOLES, Work, padded, scratch_of, wide
from holdem_env.support.jit import inline_kernel, kernel
from holdem_env.support.lanes import LANES, add_whole, load, spaced, store, transpose, zeros_for

# Boards add their values up as whole numbers, so that their order, and thus the threads, change nothing.
_FIXED_POINT = 2.0**46


@inline_kernel
def hand_down(work: Work, board: Record, step: Record, player: int, base: int) -> None:
    source = base + step.by_player[player] * work.width
    table = base + step.row * work.width + step.slot % LANES
    for place in range(board.count[1 - player]):
        work.rows[np.uint64(table + place * LANES)] = work.rows[np.uint64(source + place)]


@inline_kernel
def enter(work: Work, board: Record, step: Record, player: int, base: int) -> None:
    table = (base if board.depth > 1 else 0) + step.row * work.width
    for index in range(0, board.count[1 - player], LANES):
        before = spaced(table, LANES, work.before, board.first_place[1 - player] + index)
        roots = spaced(base + index, work.width, work.child_rows, wide(step.first_child))
        transpose(work.rows, before, work.rows, roots)


@inline_kernel
def leave(work: Work, board: Record, step: Record, player: int, base: int, thread: int) -> None:
    """A listed board stands for its likes, so that the sums of a place are those of all its twins."""
    first, sums, square = board.first_place[player], step.slot * work.width, scratch_of(work, thread)[0]
    scale = zeros_for(work.rows) + board.chance * _FIXED_POINT
    for index in range(0, board.count[player], LANES):
        rows = spaced(base + index, work.width, work.child_rows, wide(step.first_child))
        transpose(work.rows, rows, work.scratch, spaced(square, LANES))
        for place in range(index, min(index + LANES, board.count[player])):
            lanes = load(work.scratch, square + (place - index) * LANES) * scale
            at = sums + work.before[np.uint64(first + place)] * LANES
            add_whole(work.sums[thread], at, lanes * WHOLES[work.places[np.uint64(first + place)].twins])


@inline_kernel
def has_lumps(work: Work, number: int) -> bool:
    return len(work.lumps) > 0 and work.boards[number].end == number + 1


@kernel
def enter_lumps(work: Work, step: Record, number: int, base: int, thread: int) -> None:
    """`enter`, where a place gets the mean reach of the holdings that are lumped in it."""
    board, sums = work.boards[number], scratch_of(work, thread)[2]
    table = (base if board.depth > 1 else 0) + step.row * work.width
    for place in range(padded(board, 0)):
        store(work.scratch, sums + place * LANES, zeros_for(work.scratch))
    for before in range(work.boards[board.parent].count[0]):
        if work.lumps[number, before] >= 0:
            at = sums + wide(work.lumps[number, before]) * LANES
            store(work.scratch, at, load(work.scratch, at) + load(work.rows, table + before * LANES))
    for place in range(board.count[0]):
        at, twins = sums + place * LANES, work.places[np.uint64(board.first_place[0] + place)].twins
        store(work.scratch, at, load(work.scratch, at) / WHOLES[twins])
    for index in range(0, board.count[0], LANES):
        roots = spaced(base + index, work.width, work.child_rows, wide(step.first_child))
        transpose(work.scratch, spaced(sums + index * LANES, LANES), work.rows, roots)


@kernel
def leave_lumps(work: Work, step: Record, number: int, base: int, thread: int) -> None:
    """`leave`, where each holding gets the value of its lump."""
    board, values, sums = work.boards[number], scratch_of(work, thread)[2], work.sums[thread]
    for index in range(0, board.count[0], LANES):
        roots = spaced(base + index, work.width, work.child_rows, wide(step.first_child))
        transpose(work.rows, roots, work.scratch, spaced(values + index * LANES, LANES))
    scale = zeros_for(work.rows) + board.chance * _FIXED_POINT
    for before in range(work.boards[board.parent].count[0]):
        if work.lumps[number, before] >= 0:
            lanes = load(work.scratch, values + wide(work.lumps[number, before]) * LANES)
            add_whole(sums, step.slot * work.width + before * LANES, lanes * scale)


@inline_kernel
def collect(work: Work, board: Record, step: Record, player: int, base: int, thread: int) -> None:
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
