"""A river's whole betting tree between the policy and an exploiter, and the exploiter's best response."""

from typing import Any

import numpy as np

from holdem_env.core.betting import play
from holdem_env.core.moves import CALL, FOLD, NO_MOVE
from holdem_env.core.pots import chips_up_to
from holdem_env.core.table import BETTING, OVER, RIVER, Record, Table, may_raise, payoff
from holdem_env.encoding.menu import pot_raise
from holdem_env.learning.towers.deals import SAMPLE
from holdem_env.learning.towers.frames import Frame, write_unblocked
from holdem_env.learning.towers.games import MOST_ACTIONS
from holdem_env.learning.towers.spots import Batch, pass_back, uniform, write_logit_gradient, write_policy
from holdem_env.support.jit import inline_kernel, kernel, vector_kernel
from holdem_env.support.layers import add_rows

Node = Any

MOST_NODES = 1024
NODE = np.dtype(
    (
        np.record,
        [
            ("own", "f4", (SAMPLE,)),  # the policy's range, times its chance to come here
            ("theirs", "f4", (SAMPLE,)),  # the same for the exploiter
            ("value", "f4", (SAMPLE,)),  # a holding's chips, summed over the other's weights
            ("first", "i8"),  # child
            ("end", "i8"),  # of the children
            ("frame", "i8"),  # or -1 unless the policy is due
            ("action", "i8"),  # of the policy, that led here
            ("padding", "i8", (4,)),
        ],
    )
)
_TINY = np.float32(1e-9)
_BET_COUNT = 3
_BETS, _RAISES = (0.2, 4.0), (0.3, 1.8)  # in pots: the exploiter's sizes are drawn between these
_RARE, _SELDOM = 0.01, 0.04  # On lines with these chances it never raises, and only goes all-in.
_CLOSE = 0.005  # It mixes moves whose values are about this many pots apart, which smooths the gradient.
_TREMBLE = np.float32(0.002)  # Its chance of a bad move, so that the policy keeps an answer to each.


@kernel
def _add_child(nodes: np.ndarray, tables: np.ndarray, parent: int, move: int) -> int:
    child = nodes[parent].end
    nodes[parent].end += 1
    tables[child] = tables[parent]
    play(tables[child], move)
    return child


@vector_kernel
def _write_product(first: np.ndarray, second: np.ndarray, out: np.ndarray) -> None:
    for place in range(SAMPLE):
        out[place] = first[place] * second[place]


@vector_kernel
def _copy(source: np.ndarray, out: np.ndarray) -> None:
    for place in range(SAMPLE):
        out[place] = source[place]


@vector_kernel
def _total(weights: np.ndarray) -> np.float32:
    total = np.float32(0)
    for place in range(SAMPLE):
        total += weights[place]
    return total


@kernel
def _add_exploiters_moves(nodes: np.ndarray, tables: np.ndarray, at: int, walk: Record) -> None:
    """Beside all-in it has three bets or one raise, drawn anew each time so that it stands for any menu."""
    table, chance = tables[at], _total(nodes[at].own)
    if table.to_call:
        _add_child(nodes, tables, at, FOLD)
    _add_child(nodes, tables, at, CALL)
    if may_raise(table) and chance > _RARE:
        sizes = int(table.raises == 1 and chance > _SELDOM) if table.to_call else _BET_COUNT
        low, high = _RAISES if table.to_call else _BETS
        for size in range(sizes):
            fraction = low * (high / low) ** ((size + uniform(walk)) / sizes)
            move = max(pot_raise(table, fraction), table.min_raise_to)
            if move < table.max_raise_to:
                _add_child(nodes, tables, at, move)
        _add_child(nodes, tables, at, table.max_raise_to)
    for child in range(nodes[at].first, nodes[at].end):
        _copy(nodes[at].own, nodes[child].own)


@kernel
def grow(
    nodes: np.ndarray,
    tables: np.ndarray,
    frames: np.ndarray,
    seat: int,
    walk: Record,
    batch: Batch,
    deal: int,
    scratch: Any,
) -> int:
    """Grows the tree from its first node, with the policy in `seat`. Returns its size, or 0 without room."""
    at, size, used = 0, 1, 0
    while at < size:
        node, table = nodes[at], tables[at]
        node.first, node.end, node.frame = size, size, -1
        if table.phase == BETTING:
            row, is_full = walk.spots[RIVER] + used, size + MOST_ACTIONS > len(nodes) or used == len(frames)
            if is_full or row == batch.spot_inputs.shape[1]:
                return 0
            if table.actor == seat:
                frame, node.frame = frames[used], used
                frame.row, used = row, used + 1
                _copy(node.own, frame.range[seat])
                write_policy(frame, table, walk, batch, deal, scratch)
                for action in range(walk.actions.count):
                    if frame.moves[action] != NO_MOVE:
                        child = nodes[_add_child(nodes, tables, at, frame.moves[action])]
                        child.action = action
                        _write_product(node.own, frame.policy[action], child.own)
            else:
                _add_exploiters_moves(nodes, tables, at, walk)
        at, size = at + 1, node.end
    walk.spots[RIVER] += used
    return size


@vector_kernel
def _write_ending(
    table: Table,
    seat: int,
    weights: np.ndarray,
    shares: np.ndarray,
    walk: Record,
    out: np.ndarray,
    scratch: Any,
) -> None:
    """What `seat`'s holdings win against the other's weights, at the end of a hand."""
    met, sure, pot = walk.rows[0], np.float32(payoff(table, seat)), np.float32(0)
    write_unblocked(weights, walk.cards, walk.by_card, met)
    for place in range(SAMPLE):
        out[place] = 0
    if table.phase != OVER:
        matched = min(table.paid[seat], table.paid[1 - seat])
        sure, pot = sure + np.float32(table.paid[seat] - matched), np.float32(chips_up_to(table, matched))
        add_rows(weights, shares, 0, out, scratch)
    for place in range(SAMPLE):
        out[place] = pot * out[place] + sure * met[place]


@vector_kernel
def _add_up(nodes: np.ndarray, node: Node) -> None:
    for place in range(SAMPLE):
        node.value[place] = 0
    for child in range(node.first, node.end):
        value = nodes[child].value
        for place in range(SAMPLE):
            node.value[place] += value[place]


@inline_kernel
def _soft(gap: np.float32) -> np.float32:
    """Much like `exp(-gap)`, with a longer tail."""
    near = np.float32(1) / (np.float32(1) + gap * np.float32(0.25))
    return near * near * near * near


@vector_kernel
def _choose(nodes: np.ndarray, node: Node, pot: int, walk: Record) -> None:
    """Leaves the exploiter's chance of each move in the child's `theirs`."""
    best, total = walk.rows[0], walk.rows[1]
    sharpness = np.float32(1 / (_CLOSE * pot * (_total(node.own) + _TINY)))
    for place in range(SAMPLE):
        best[place], total[place], node.value[place] = -1e30, 0, 0
    for child in range(node.first, node.end):
        value = nodes[child].value
        for place in range(SAMPLE):
            best[place] = max(best[place], value[place])
    for child in range(node.first, node.end):
        value, chance = nodes[child].value, nodes[child].theirs
        for place in range(SAMPLE):
            chance[place] = _soft((best[place] - value[place]) * sharpness) + _TREMBLE
            total[place] += chance[place]
    for child in range(node.first, node.end):
        chance = nodes[child].theirs
        for place in range(SAMPLE):
            chance[place] /= total[place]
    _copy(best, node.value)


@kernel
def respond(
    nodes: np.ndarray,
    tables: np.ndarray,
    size: int,
    seat: int,
    shares: np.ndarray,
    walk: Record,
    scratch: Any,
) -> None:
    """Fills `theirs` below the first node, and leaves the values of the exploiter."""
    for at in range(size - 1, -1, -1):
        node, table = nodes[at], tables[at]
        if table.phase != BETTING:
            _write_ending(table, 1 - seat, node.own, shares, walk, node.value, scratch)
        elif node.frame >= 0:
            _add_up(nodes, node)
        else:
            _choose(nodes, node, tables[0].pot, walk)
    for at in range(size):
        node = nodes[at]
        for child in range(node.first, node.end):
            if node.frame >= 0:
                _copy(node.theirs, nodes[child].theirs)
            else:
                _write_product(node.theirs, nodes[child].theirs, nodes[child].theirs)


@vector_kernel
def _take_values(nodes: np.ndarray, node: Node, frame: Frame, pot: int) -> None:
    """Adds each action's value to the frame's `pull`, in pots, and gives the node their mean."""
    per_pot, met = np.float32(1 / pot), _total(node.theirs)
    for place in range(SAMPLE):
        node.value[place] = 0
    for child in range(node.first, node.end):
        action, value = nodes[child].action, nodes[child].value
        gain, policy = frame.pull[action], frame.policy[action]
        for place in range(SAMPLE):
            node.value[place] += policy[place] * value[place]
            gain[place] = gain[place] * met + value[place] * per_pot


@kernel
def descend(
    nodes: np.ndarray,
    tables: np.ndarray,
    frames: np.ndarray,
    size: int,
    seat: int,
    shares: np.ndarray,
    walk: Record,
    batch: Batch,
    deal: int,
    scratch: Any,
) -> None:
    """Gives the towers the gradient of what the exploiter wins."""
    for at in range(size - 1, -1, -1):
        node, table = nodes[at], tables[at]
        if table.phase != BETTING:
            _write_ending(table, seat, node.theirs, shares, walk, node.value, scratch)
        elif node.frame >= 0:
            frame, floor = frames[node.frame], walk.entropy * walk.floor * _total(node.theirs)
            _take_values(nodes, node, frame, tables[0].pot)
            write_logit_gradient(frame, node.own, floor, walk)
            pass_back(frame, table, walk, batch, deal, scratch)
        else:
            _add_up(nodes, node)
