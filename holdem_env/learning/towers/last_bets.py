"""Both sides of a bet that can end the hand also learn against an opponent who has seen this very board.

Plain self-play circles around the right rates of bluffs and calls, and gets them right only on average over
boards. Yet against a bet of twelve pots, calling one point too seldom gives every bluff 13% of the pot. So
the caller also meets the bluffs that would exploit it here, and the bettor the calls that would.
"""

from typing import Any

import numpy as np

from holdem_env.core.table import RIVER, Record, Table, payoff
from holdem_env.learning.towers.deals import SAMPLE
from holdem_env.learning.towers.frames import Frame, write_unblocked
from holdem_env.learning.towers.spots import CALLS, FOLDS
from holdem_env.support.jit import inline_kernel, vector_kernel
from holdem_env.support.layers import add_rows

_NONE, _ALL = np.float32(0), np.float32(1)
_CLEAR_BET = np.float32(0.15)  # An exploiter always bets a holding that gains this many pots by it,
_CLEAR_CALL = np.float32(1 / 15)  # and always calls with this much equity to spare.
_BLUFF = np.float32(0.2)  # Only below this equity is it known what a holding gives up by betting.
_DEFENCE = np.float32(3)  # The weight of the exploiter's bets, beside the opponent's own.


@inline_kernel
def is_last_bet(before: Table, table: Table) -> bool:
    """Whether the move from `before` was a raise between two players, and a call would end the betting."""
    is_all_in = table.to_call == table.stack[table.actor] or table.stack[before.actor] == 0
    is_raise = table.current_bet > before.current_bet
    return before.players_in == 2 and is_raise and (is_all_in or table.street == RIVER)


@inline_kernel
def _ramp(number: np.float32) -> np.float32:
    return min(max(number, _NONE), _ALL)


@vector_kernel
def _face(walk: Record, shares: np.ndarray, scratch: Any) -> None:
    """Against the weights in `rows[0]`: the pots that each holding takes, and the weight that it meets."""
    for place in range(SAMPLE):
        walk.rows[1, place] = 0
    add_rows(walk.rows[0], shares, 0, walk.rows[1], scratch)
    write_unblocked(walk.rows[0], walk.cards, walk.by_card, walk.rows[2])


@vector_kernel
def meet_exploiters(
    parent: Frame, frame: Frame, before: Table, table: Table, walk: Record, shares: np.ndarray, scratch: Any
) -> None:
    """Adjusts the caller's `pull` and the bettor's `value`. `frame` and `table` are the caller's spot."""
    bettor, caller, strength = before.actor, table.actor, np.float32(walk.exploiters)
    pot, whole = np.float32(before.pot + before.to_call), np.float32(table.pot + table.to_call)
    odds, overbet = np.float32(table.to_call) / whole, _ramp(_ALL - np.float32(3) * pot / whole)
    added, won, met = walk.rows[0], walk.rows[1], walk.rows[2]

    values, rough, held = frame.value[bettor], parent.checkdown[bettor], parent.range[bettor]
    equity, bets, folded = (
        parent.equity[caller],
        parent.policy[parent.action],
        np.float32(payoff(before, bettor)),
    )
    for place in range(SAMPLE):
        gain = (values[place] - max(rough[place], folded)) / (_CLEAR_BET * pot)
        bluffs = _ramp(np.float32(2) * (_ALL - equity[place] / _BLUFF))
        more = _ramp(gain) * (overbet + bluffs * np.float32(0.5)) - _ramp(-gain) * bluffs * bets[place]
        added[place] = held[place] * more
    _face(walk, shares, scratch)
    pull = frame.pull[CALLS]
    for place in range(SAMPLE):
        pull[place] += strength * _DEFENCE * (won[place] - met[place] * odds)

    held, equity, calls, folds = (
        frame.range[caller],
        frame.equity[bettor],
        frame.policy[CALLS],
        frame.policy[FOLDS],
    )
    for place in range(SAMPLE):
        gain = (equity[place] - odds) / _CLEAR_CALL
        added[place] = held[place] * (folds[place] * _ramp(gain) - calls[place] * _ramp(-gain))
    _face(walk, shares, scratch)
    unblocked = frame.unblocked[caller]
    for place in range(SAMPLE):
        values[place] += strength * whole * (won[place] - met[place] * (_ALL - odds)) / unblocked[place]
