"""Takes the steps of a pass in order, board by board, on one thread or several."""

import numpy as np

from holdem_env.core.table import Record
from holdem_env.solving.passes.deals import (
    collect,
    enter,
    enter_lumps,
    hand_down,
    has_lumps,
    leave,
    leave_lumps,
)
from holdem_env.solving.passes.decisions import decide, take_best
from holdem_env.solving.passes.endings import settle
from holdem_env.solving.passes.work import BEST, RESPOND, Work, padded, wide
from holdem_env.solving.schedule import COLLECT, ENTER, HAND_DOWN, JOIN, LEAVE, SETTLE, SPLIT
from holdem_env.support.counters import count_up, wait_for
from holdem_env.support.jit import kernel

# Counters that threads share, a cache line apart.
_TAKEN, _OPENED, _DONE, _CLOSED, _FROM_FRONT, _FROM_BACK, COUNTERS = range(0, 56, 8)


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
                take_best(work, task, step, base, start, padded(board, player))
            elif step.moves == 2:  # With a constant count, the loops over moves are unrolled.
                decide(work, task, step, board, base, start, 2)
            elif step.moves == 3:
                decide(work, task, step, board, base, start, 3)
            else:
                decide(work, task, step, board, base, start, wide(step.moves))
        elif step.kind == SETTLE:
            settle(work, step, number, player, base, thread)
        elif step.kind == ENTER and has_lumps(work, number):
            enter_lumps(work, step, number, base, thread)
        elif step.kind == LEAVE and has_lumps(work, number):
            leave_lumps(work, step, number, base, thread)
        elif step.kind == ENTER:
            enter(work, board, step, player, base)
        elif step.kind == LEAVE:
            leave(work, board, step, player, base, thread)
        elif step.kind == HAND_DOWN:
            hand_down(work, board, step, player, base)
        elif step.kind == COLLECT:
            collect(work, board, step, player, base, thread)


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
