"""The Independent Chip Model: what a stack is worth in prizes."""

from typing import Any

import numpy as np

from holdem_env.core.tournament import Tournament, check_payouts
from holdem_env.support.errors import InputError, quote
from holdem_env.support.jit import inner_kernel, kernel

MAX_PLAYERS = 20  # The work doubles with each one.


def icm(stacks: Any, payouts: Any) -> np.ndarray:
    """Values the stacks of a tournament by the Malmuth-Harville model.

    Each player comes first with a chance in proportion to their chips, and the later places go in the same
    way among the rest. Players without chips share the last places. The result is exact.

    >>> icm([5000, 3000, 2000], payouts=[50, 30, 20]).round(2).tolist()
    [38.39, 32.75, 28.86]

    Args:
        stacks: The chips of each of up to 20 players, or a row of them for each of many tournaments.
        payouts: The prize of each place that is paid, from the first on.

    Returns:
        Each player's expected prize, in an array of the shape of `stacks`.

    Raises:
        InputError: A stack or a payout is not a number of at least 0, nobody has chips, or there are more
            payouts than players.
    """
    chips = _checked_stacks(stacks)
    players = chips.shape[-1]
    paid = Tournament(payouts=[] if payouts is None else payouts).payouts or ()
    check_payouts(paid, players)
    rows = chips.reshape(-1, players)
    equities = np.zeros_like(rows)
    _write_equities(rows, np.array(paid), np.empty(1 << players), equities)
    return equities.reshape(chips.shape)


def _checked_stacks(stacks: Any) -> np.ndarray:
    try:
        chips = np.asarray(stacks).astype(float, order="C", casting="same_kind")
    except (TypeError, ValueError):
        chips = np.array(np.nan)
    if chips.ndim == 0 or not (np.isfinite(chips) & (chips >= 0)).all():
        raise InputError(f"stacks must be a list of numbers of at least 0, not {quote(stacks)}.")
    if chips.shape[-1] > MAX_PLAYERS:
        raise InputError(f"icm takes at most {MAX_PLAYERS} players, not {chips.shape[-1]}.")
    if not chips.any(axis=-1).all():
        raise InputError(f"Some player must have chips, and in {quote(stacks)} none has.")
    return chips


@inner_kernel
def _add_equities(stacks: np.ndarray, payouts: np.ndarray, chances: np.ndarray, out: np.ndarray) -> None:
    """`chances` gets, for each set of players as a bit for each, the chance that they take the top places."""
    players = len(stacks)
    for placed in range(len(chances)):
        chances[placed] = 1.0 if placed == 0 else 0.0
    for placed in range(len(chances)):
        if chances[placed] == 0:
            continue
        place, chips_left = 0, 0.0
        for player in range(players):
            if placed >> player & 1:
                place += 1
            else:
                chips_left += stacks[player]
        if place >= len(payouts):
            continue
        for player in range(players):
            if not placed >> player & 1:
                share = stacks[player] / chips_left if chips_left else 1 / (players - place)
                out[player] += chances[placed] * share * payouts[place]
                chances[placed | 1 << player] += chances[placed] * share


@kernel
def _write_equities(stacks: np.ndarray, payouts: np.ndarray, chances: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(stacks)):
        _add_equities(stacks[row], payouts, chances, out[row])
