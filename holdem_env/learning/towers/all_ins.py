"""Both sides of a large all-in learn against an opponent who has seen this very board.

Self-play only gets the rate of calls right on average over boards. But against a bet of twelve pots, a rate
that is one point too low gives every bluff 13% of the pot, while one too high costs little. So the caller
also meets the range that would exploit it here, and the bettor the calls that would exploit its range.
"""

from typing import Any

import numpy as np

from holdem_env.core.table import Record, Table, payoff
from holdem_env.learning.towers.deals import SAMPLE
from holdem_env.learning.towers.frames import Frame, write_unblocked
from holdem_env.learning.towers.spots import CALLS, FOLDS
from holdem_env.support.jit import inline_kernel, vector_kernel
from holdem_env.support.layers import add_rows


@inline_kernel
def _ramp(number: np.float32) -> np.float32:
    return min(max(number, np.float32(0)), np.float32(1))


@vector_kernel
def _against(weights: np.ndarray, walk: Record, shares: np.ndarray, scratch: Any) -> None:
    """Leaves in `rows[1]` the pots that each holding takes from `weights`, and in `rows[2]` their sum."""
    for place in range(SAMPLE):
        walk.rows[1, place] = 0
    add_rows(weights, shares, 0, walk.rows[1], scratch)
    write_unblocked(weights, walk.cards, walk.by_card, walk.rows[2])


@vector_kernel
def meet_exploiters(
    parent: Frame, frame: Frame, before: Table, table: Table, walk: Record, shares: np.ndarray, scratch: Any
) -> None:
    """Adjusts the caller's `pull` and the bettor's `value`. `frame` and `table` are the caller's spot."""
    bettor, caller = before.actor, table.actor
    pot, price = np.float32(before.pot + before.to_call), np.float32(table.to_call)
    whole = np.float32(table.pot + table.to_call)
    strength = max(np.float32(1) - np.float32(3) * pot / whole, np.float32(0))  # It is 0 for a bet of the pot.
    weights, won, met = walk.rows[0], walk.rows[1], walk.rows[2]

    values, rough, earlier = frame.value[bettor], parent.checkdown[bettor], parent.range[bettor]
    ahead, bets, sized = parent.equity[caller], parent.policy[parent.action], np.float32(walk.sized)
    folding, per_gain = np.float32(payoff(before, bettor)), np.float32(1 / walk.gain) / pot
    for place in range(SAMPLE):
        gain = (values[place] - max(rough[place], folding)) * per_gain
        is_bluff = _ramp((np.float32(0.2) - ahead[place]) * np.float32(10))
        change = strength * _ramp(gain) + sized * is_bluff * (_ramp(gain) * np.float32(0.5) - bets[place] * _ramp(-gain))
        weights[place] = earlier[place] * change
    _against(weights, walk, shares, scratch)
    pull, factor = frame.pull[CALLS], np.float32(walk.defence)
    for place in range(SAMPLE):
        pull[place] += factor * (won[place] - met[place] * price / whole)

    own, equity = frame.range[caller], frame.equity[bettor]
    calls, folds, factor = frame.policy[CALLS], frame.policy[FOLDS], np.float32(walk.sharpen) * max(strength, np.float32(walk.sized2))
    for place in range(SAMPLE):
        gain = (equity[place] - price / whole) * np.float32(walk.slope)
        weights[place] = factor * own[place] * (folds[place] * _ramp(gain) - calls[place] * _ramp(-gain))
    _against(weights, walk, shares, scratch)
    unblocked = frame.unblocked[caller]
    for place in range(SAMPLE):
        values[place] += (won[place] * whole - met[place] * (whole - price)) / unblocked[place]
