"""Exploitability descent (Lockhart and others, 2019) on the rivers that the policy comes to.

Self-play finds the network that does best against itself, and its errors are then free for an exploiter to
take. Here it learns against a best response to each river, which finds the network that gives away least.
"""

from typing import Any

import numpy as np

from holdem_env.core.betting import play
from holdem_env.core.moves import NO_MOVE
from holdem_env.core.table import BETTING, RIVER, WAIT, Record, Table
from holdem_env.learning.towers.deals import SAMPLE, write_cards, write_river_showdown
from holdem_env.learning.towers.frames import Frame, narrow
from holdem_env.learning.towers.river_trees import descend, grow, respond
from holdem_env.learning.towers.spots import FOLDS, Batch, nudged, uniform, write_policy
from holdem_env.support.jit import kernel

_FLATTENING = 0.8  # Lines are drawn by their frequencies to this power, so that rare ones are learned too.
_ANY_TWO = 0.15  # of the exploiter's range, since it need not have played as the policy does


@kernel
def _draw_action(frame: Frame, table: Table, walk: Record) -> int:
    """An action after which there may still be a river to play, or -1."""
    total, everything = 0.0, table.bet[table.actor] + table.stack[table.actor]
    for action in range(walk.actions.count):
        move = frame.moves[action]
        if move != NO_MOVE and move < everything and action != FOLDS:
            total += frame.frequency[action] ** _FLATTENING
        walk.by_action[action] = total
    mark = uniform(walk) * total
    for action in range(walk.actions.count):
        if mark < walk.by_action[action]:
            return action
    return -1


@kernel
def _play_to_river(
    frame: Frame, table: Table, walk: Record, batch: Batch, deal: int, dealt: np.ndarray, scratch: Any
) -> bool:
    """Plays one line, and leaves its ranges in `frame`. Returns whether there is a river to play."""
    table.showdown, frame.row = WAIT, 0
    for seat in range(table.num_players):
        for place in range(SAMPLE):
            frame.range[seat, place] = dealt[place]
    while table.phase == BETTING and table.street < RIVER:
        write_policy(frame, table, walk, batch, deal, scratch)
        action = _draw_action(frame, table, walk)
        if action < 0:
            return False
        narrow(frame.range[table.actor], frame, action)
        play(table, nudged(frame, table, walk, action))
    return table.phase == BETTING


@kernel
def descend_rivers(
    roots: np.ndarray,
    holdings: np.ndarray,
    dealt: np.ndarray,
    preflop: np.ndarray,
    batch: Batch,
    walks: np.ndarray,
    frames: np.ndarray,
    tables: np.ndarray,
    showdowns: np.ndarray,
    scratches: np.ndarray,
    nodes: np.ndarray,
) -> None:
    """As `walk_deals`, but only the river's towers get gradients."""
    walk, scratch, shares, table = walks[0], scratches[0], showdowns[0].shares[RIVER], tables[0]
    line, spots, root = frames[0], frames[1:], nodes[0]
    for deal in range(len(roots)):
        write_river_showdown(roots[deal], holdings[deal], preflop, showdowns[0])
        write_cards(holdings[deal], walk.cards)
        for _ in range(walk.rivers):
            tables[0] = roots[deal]
            if not _play_to_river(line, table, walk, batch, deal, dealt[deal], scratch):
                continue
            for seat in range(2):
                own, theirs = line.range[seat], line.range[1 - seat]
                for place in range(SAMPLE):
                    root.own[place] = own[place]
                    root.theirs[place] = (1 - _ANY_TWO) * theirs[place] + _ANY_TWO * dealt[deal, place]
                size = grow(nodes, tables, spots, seat, walk, batch, deal, scratch)
                respond(nodes, tables, size, seat, shares, walk, scratch)
                descend(nodes, tables, spots, size, seat, shares, walk, batch, deal, scratch)
