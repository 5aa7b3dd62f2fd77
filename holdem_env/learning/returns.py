"""Each seat's return after each decision, with the luck that can be measured taken out."""

import numpy as np

from holdem_env.support.jit import kernel


@kernel
def trace_returns(
    players: np.ndarray,
    seats: np.ndarray,
    streets: np.ndarray,
    hand_over: np.ndarray,
    rewards: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    expected: np.ndarray,
    taken: np.ndarray,
    traces: np.ndarray,
    returns: np.ndarray,
) -> None:
    """Expected SARSA(lambda), which takes out the luck of each later action, less that of each board card.

    Arrays are (steps, tables), or (steps, tables, seats) with seats counted from the actor; only `rewards`
    go by seat number. `before` and `after` are what a showdown would pay, just before and after an action.
    `expected` is the critic's value under the actor's policy, and `taken` that of the action made. The last
    step serves only to close the hands that are cut off, and its `returns` must be its `taken`.
    """
    steps, count = seats.shape
    for step in range(steps - 2, -1, -1):
        for row in range(count):
            for place in range(players[row]):
                seat = (seats[step, row] + place) % players[row]
                if hand_over[step, row]:
                    returns[step, row, place] = rewards[step, row, seat]
                    continue
                later = step + 1, row, (seat - seats[step + 1, row] + players[row]) % players[row]
                value = expected[later] + traces[step + 1, row] * (returns[later] - taken[later])
                if streets[step + 1, row] != streets[step, row]:
                    value -= before[later] - after[step, row, place]
                returns[step, row, place] = value
