"""Other rewards than big blinds won.

Each function changes the environment that it is given, of whatever kind, and returns it. So the type stays
the same, and a step costs nothing more until a hand ends.
"""

import dataclasses
from typing import Any, TypeVar

import numpy as np

from holdem_env.core.places import equity_changes
from holdem_env.ranges.all_in import expected_payoffs
from holdem_env.sim.game import Game
from holdem_env.support.errors import InputError, quote, whole_number

Env = TypeVar("Env")

_BIG_BLINDS, _CHIPS, _STACK_SHARE, _MATCH_WIN = "", "reward_chips", "reward_stack_share", "reward_match_win"
_ICM = "reward_icm"


@dataclasses.dataclass(frozen=True)
class _Rule:
    """Gives the rewards of hands that are over, in an array of shape (hands, players)."""

    game: Game
    unit: str = _BIG_BLINDS
    samples: int = 0  # run-outs that an all-in is averaged over; 0 pays the real one

    def __call__(self, tables: np.ndarray) -> np.ndarray:
        players = self.game.num_players
        if self.unit == _ICM:
            return equity_changes(tables, self.game.keywords.payouts or ())
        before, after = (tables[name][:, :players] for name in ("starting_stack", "stack"))
        if self.unit == _MATCH_WIN:
            won = (after > 0) & (np.count_nonzero(after, axis=1) == 1)[:, None]
            return won - ((before > 0) & (after == 0)) / (players - 1)
        chips = (after - before).astype(np.float64)
        if self.samples:
            expected_payoffs(tables, chips, self.samples)
        if self.unit == _STACK_SHARE:
            return chips / tables["episode_stack"][:, :players]
        return chips if self.unit == _CHIPS else chips / self.game.rules.unit


def reward_chips(env: Env) -> Env:
    """Pays chips won.

    Args:
        env: One of this package's environments, wrapped or not.

    Returns:
        The same environment.

    Raises:
        InputError: The environment is not of this package, or already has a reward that contradicts
            this one.

    >>> import gymnasium
    >>> env = reward_chips(gymnasium.make("holdem_env:Holdem-v0"))
    >>> _ = env.reset(options={"button": 0})
    >>> env.step(0)[1]  # The small blind folds.
    -10.0
    """
    return _changed(env, unit=_CHIPS)


def reward_stack_share(env: Env) -> Env:
    """Pays chips won over the seat's stack at the start of the episode, so that losing it all is -1.

    Args:
        env: One of this package's environments, wrapped or not.

    Returns:
        The same environment.

    Raises:
        InputError: The environment is not of this package, or already has a reward that contradicts
            this one.
    """
    return _changed(env, unit=_STACK_SHARE)


def reward_match_win(env: Env) -> Env:
    """Pays 1 for taking the last chips of a match, and -1 / (players - 1) for going bust, and no more.

    Args:
        env: One of this package's environments, wrapped or not.

    Returns:
        The same environment.

    Raises:
        InputError: The environment is not of this package, or already has a reward that contradicts
            this one.
    """
    return _changed(env, unit=_MATCH_WIN)


def reward_icm(env: Env) -> Env:
    """Pays the change in a seat's share of the prizes, as `holdem_env.icm` values its stack.

    A seat that has its place is worth its prize. So the rewards of a tournament add up to the prize, less the
    value of the starting stack.

    Args:
        env: One of this package's environments, with `episode="match"` and `payouts`.

    Returns:
        The same environment.

    Raises:
        InputError: The environment has no payouts, or already has a reward that contradicts this one.
    """
    return _changed(env, unit=_ICM)


def reward_all_in_ev(env: Env, samples: int = 1000) -> Env:
    """Pays an all-in before the river by its expected value, and not by the cards that came.

    The mean reward is the same and its variance is less. The value is exact where there are no more than
    `samples` run-outs, and otherwise their mean over that many. It combines with chips and stack shares.

    Args:
        env: One of this package's environments, wrapped or not.
        samples: The most run-outs to average over.

    Returns:
        The same environment.

    Raises:
        InputError: The environment is not of this package, or already has a reward that contradicts
            this one.
    """
    return _changed(env, samples=whole_number("samples", samples, 1, 10**7))


def _changed(env: Env, **change: Any) -> Env:
    inner: Any = getattr(env, "unwrapped", None)
    if not hasattr(inner, "reward_rule"):
        raise InputError(
            f"{quote(env)} is not one of this package's environments. In a vector environment of separate "
            "workers, change the reward of each worker's own."
        )
    rule = inner.reward_rule or _Rule(inner.game)
    unit = change.get("unit", rule.unit)
    if rule.unit not in (_BIG_BLINDS, unit):
        raise InputError(f"{unit} contradicts {rule.unit}, which this environment has. Use one of the two.")
    rule = dataclasses.replace(rule, **change)
    if unit == _MATCH_WIN and inner.game.episode != "match":
        raise InputError("reward_match_win needs episode='match', in which a player can win every chip.")
    if unit == _ICM and not inner.game.keywords.payouts:
        raise InputError("reward_icm needs a tournament with prizes. Give episode='match' and payouts.")
    if unit in (_MATCH_WIN, _ICM) and rule.samples:
        raise InputError(f"{unit} contradicts reward_all_in_ev: real cards decide a match. Use one.")
    inner.reward_rule = rule
    return env
