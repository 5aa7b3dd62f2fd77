"""A walk through a random part of a deal's betting tree, with every seat's range at every spot.

A line is followed with a chance that falls with the root of its frequency and rises with its pot. What a
line adds beyond the check-down value is divided by that chance, so the values have no bias.
"""

from typing import Any

import numpy as np

from holdem_env.core.betting import play
from holdem_env.core.moves import NO_MOVE
from holdem_env.core.table import BETTING, OVER, WAIT, Record, Table, in_hand, payoff
from holdem_env.learning.towers.deals import SAMPLE, write_cards, write_showdowns
from holdem_env.learning.towers.frames import (
    Frame,
    add_rough_share,
    add_showdown,
    face_range,
    narrow,
    write_checkdown,
    write_equity,
)
from holdem_env.learning.towers.last_bets import is_last_bet, meet_exploiters
from holdem_env.learning.towers.spots import (
    CALLS,
    FIRST_RAISE,
    FOLDS,
    Batch,
    add_gradient,
    finish_action_values,
    nudged,
    uniform,
    write_policy,
)
from holdem_env.support.jit import inline_kernel, kernel, vector_kernel

_RAREST = 1e-3  # An action is followed as if it had at least this frequency.


@inline_kernel
def _offer(frame: Frame, table: Table, walk: Record, action: int, frequency: float, chance: float) -> None:
    """Decides whether to follow an action, which stands for some of that `frequency` and had `chance`."""
    move, pot = frame.moves[action], table.pot + table.to_call
    growth = 1 + 2 * max(move - table.current_bet, 0) / pot
    kept = min(walk.breadth * np.sqrt(frequency + _RAREST) * growth**walk.pot_power, 1.0)
    effort = frame.effort * kept
    ends_hand = table.players_in == 2 and (
        action == FOLDS or (action == CALLS and table.to_call == table.stack[table.actor])
    )
    likelihood = 1.0 if ends_hand else min(effort, 1.0)
    if uniform(walk) < likelihood:
        frame.chance[action], frame.efforts[action] = chance * likelihood, max(effort, 1.0)


@kernel
def _choose_lines(frame: Frame, table: Table, walk: Record) -> None:
    """Folding, calling and the largest raise may each be followed, and one size for all the others."""
    last, sized, roots = walk.actions.count - 1, 0.0, 0.0
    for action in range(last + 1):
        frame.chance[action] = 0
        if frame.moves[action] != NO_MOVE:
            if action < FIRST_RAISE or action == last:
                _offer(frame, table, walk, action, frame.frequency[action], 1.0)
            else:
                sized += frame.frequency[action]
    for action in range(FIRST_RAISE, last):
        is_open = frame.moves[action] != NO_MOVE
        walk.by_action[action] = np.sqrt(frame.frequency[action] / sized + 5 * _RAREST) if is_open else 0
        roots += walk.by_action[action]
    mark = uniform(walk) * roots
    for action in range(FIRST_RAISE, last):
        mark -= walk.by_action[action]
        if mark < 0:
            _offer(frame, table, walk, action, sized, walk.by_action[action] / roots)
            return


@vector_kernel
def _inherit(parent: Frame, child: Frame, table: Table) -> None:
    """Gives the child the ranges after the parent's action, and values of 0."""
    for seat in range(table.num_players):
        if in_hand(table, seat):
            for place in range(SAMPLE):
                child.range[seat, place] = parent.range[seat, place]
                child.unblocked[seat, place] = parent.unblocked[seat, place]
                child.equity[seat, place] = parent.equity[seat, place]
                child.value[seat, place] = 0
    narrow(child.range[table.actor], parent, parent.action)


@kernel
def _deal_street(frame: Frame, table: Table, shares: np.ndarray, scratch: Any) -> None:
    """Turns to a new street's equities, and takes the luck of its cards out of the values."""
    for seat in range(table.num_players):
        if in_hand(table, seat):
            add_rough_share(frame, table, seat, float(table.pot), frame.value[seat])
    for seat in range(table.num_players):
        if in_hand(table, seat):
            write_equity(frame, seat, shares, scratch)
    for seat in range(table.num_players):
        if in_hand(table, seat):
            add_rough_share(frame, table, seat, -float(table.pot), frame.value[seat])


@vector_kernel
def _settle(frame: Frame, table: Table) -> None:
    for seat in range(table.num_players):
        if in_hand(table, seat):
            value, chips = frame.value[seat], np.float32(payoff(table, seat))
            for place in range(SAMPLE):
                value[place] += chips
            if table.phase != OVER:
                add_showdown(frame, table, seat)


@kernel
def _follow(
    parent: Frame, child: Frame, before: Table, table: Table, walk: Record, shares: np.ndarray, scratch: Any
) -> None:
    """Makes the parent's action on `table`, which is a copy of `before`."""
    play(table, nudged(parent, before, walk, parent.action))
    _inherit(parent, child, before)
    child.effort = parent.efforts[parent.action]
    face_range(child, before.actor, walk.cards, walk.by_card)
    if table.phase != OVER:
        if in_hand(table, before.actor):
            write_equity(child, before.actor, shares[before.street], scratch)
        # The shares of any street already hold the showdown of two.
        if table.street != before.street and (table.phase == BETTING or table.players_in > 2):
            _deal_street(child, table, shares[table.street], scratch)
    if table.phase != BETTING:
        _settle(child, table)


@vector_kernel
def _open(frame: Frame, table: Table) -> None:
    for seat in range(table.num_players):
        if in_hand(table, seat):
            write_checkdown(frame, table, seat)
            if seat != table.actor:
                value, rough = frame.value[seat], frame.checkdown[seat]
                for place in range(SAMPLE):
                    value[place] += rough[place]


@vector_kernel
def _hand_back(parent: Frame, child: Frame, table: Table) -> None:
    """Adds the values of the line that was followed to those of the spot before it."""
    action, actor = parent.action, table.actor
    factor = parent.frequency[action] / parent.chance[action]
    after, before = child.unblocked[actor], parent.unblocked[actor]
    for seat in range(table.num_players):
        found = child.value[seat]
        if seat == actor:
            values = parent.action_value[action]
            for place in range(SAMPLE):
                values[place] = found[place]
        elif in_hand(table, seat):
            values, rough = parent.value[seat], parent.checkdown[seat]
            for place in range(SAMPLE):
                chance = min(factor * after[place] / before[place], np.float32(1) / parent.chance[action])
                values[place] += chance * (found[place] - rough[place])


@kernel
def _start(
    frame: Frame, table: Table, walk: Record, dealt: np.ndarray, shares: np.ndarray, scratch: Any
) -> None:
    table.showdown, frame.effort = WAIT, walk.effort
    for seat in range(table.num_players):
        for place in range(SAMPLE):
            frame.range[seat, place], frame.value[seat, place] = dealt[place], 0
        face_range(frame, seat, walk.cards, walk.by_card)
        write_equity(frame, seat, shares[table.street], scratch)


@kernel
def walk_deals(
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
) -> None:
    """Walks from each of `roots`, and leaves the gradients in `batch`. The last three arrays are its room."""
    walk, scratch, shares = walks[0], scratches[0], showdowns[0].shares
    for deal in range(len(roots)):
        walk.stream = write_showdowns(roots[deal], holdings[deal], preflop, walk.stream, showdowns[0])
        write_cards(holdings[deal], walk.cards)
        tables[0] = roots[deal]
        _start(frames[0], tables[0], walk, dealt[deal], shares, scratch)
        depth, is_new = 0, True
        while depth >= 0:
            frame, table = frames[depth], tables[depth]
            is_open = table.phase == BETTING
            if is_open and is_new:
                _open(frame, table)
                frame.row, frame.action = walk.spots[table.street], -1
                is_open = frame.row < batch.spot_inputs.shape[1] and depth + 1 < len(frames)
                if is_open:
                    walk.spots[table.street] += 1
                    write_policy(frame, table, walk, batch, deal, scratch)
                    _choose_lines(frame, table, walk)
                else:  # With no room to go on, the rough values must do.
                    for place in range(SAMPLE):
                        frame.value[table.actor, place] += frame.checkdown[table.actor, place]
            if is_open:
                frame.action += 1
                while frame.action < walk.actions.count and not frame.chance[frame.action]:
                    frame.action += 1
                if frame.action < walk.actions.count:
                    depth, is_new = depth + 1, True
                    tables[depth] = table
                    _follow(frame, frames[depth], table, tables[depth], walk, shares, scratch)
                    continue
                finish_action_values(frame, table, walk.actions.count, walk.rows[0])
                if depth and is_last_bet(tables[depth - 1], table):
                    meet_exploiters(
                        frames[depth - 1],
                        frame,
                        tables[depth - 1],
                        table,
                        walk,
                        shares[table.street],
                        scratch,
                    )
                add_gradient(frame, table, walk, batch, deal, dealt[deal], scratch)
            depth, is_new = depth - 1, False
            if depth >= 0:
                _hand_back(frames[depth], frame, tables[depth])
