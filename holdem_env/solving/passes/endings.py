"""The step that values folds and showdowns."""

import numpy as np

from holdem_env.core.table import Record
from holdem_env.solving.passes.work import WHOLES, Work, padded, scratch_of, wide
from holdem_env.support.jit import inline_kernel, kernel
from holdem_env.support.lanes import LANES, Lanes, fetch_soon, load, spaced, store, transpose, zeros_for

_HALVES = WHOLES / 2


@inline_kernel
def _count_in(work: Work, sweep: tuple[int, int, int, int], start: int, end: int, total: Lanes) -> Lanes:
    """Adds the reach of some of the opponent's places to the total, and to their cards' sums."""
    first, cards, reach, upcoming = sweep
    for index in range(start, end):
        place, lanes = work.places[np.uint64(first + index)], load(work.scratch, reach + index * LANES)
        for slot in range(2):
            at = cards + wide(place.cards[slot]) * LANES
            store(work.scratch, at, load(work.scratch, at) + lanes * _HALVES[place.halves[slot]])
        total = total + lanes * WHOLES[place.twins]
        fetch_soon(work.strategy, upcoming + index * LANES)
        fetch_soon(work.written, upcoming + index * LANES)
    return total


@inline_kernel
def _upcoming(work: Work, step: Record, number: int, player: int) -> int:
    """Where the weights start that follow a sweep. It fetches them while it computes."""
    return work.starts[number, player] + step.by_player[player] * padded(work.boards[number], player)


@inline_kernel
def _unblocked(work: Work, index: int, cards: int, total: Lanes) -> Lanes:
    """The reach so far that has no card of a place. That of the same two cards is taken out twice."""
    place = work.places[np.uint64(index)]
    one, other = wide(place.cards[0]), wide(place.cards[1])
    return total - load(work.scratch, cards + one * LANES) - load(work.scratch, cards + other * LANES)


@kernel
def settle(work: Work, step: Record, number: int, player: int, base: int, thread: int) -> None:
    """One sweep from the weakest holding up values 16 endings, each in a lane.

    The reach that a holding beats, less that which beats it, is beaten + (beaten or tied) - all.
    """
    board, block, scratch = work.boards[number], wide(step.slot), work.scratch
    own = board.first_place[player]
    cards, reach, values = scratch_of(work, thread)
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
        end, beaten, or_tied = wide(tie.end), wide(tie.beaten), wide(tie.beaten_or_tied)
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
