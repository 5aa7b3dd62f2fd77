"""Gymnasium's vector environment: one seat at many tables, with the opponents batched."""

import copy
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from holdem_env.core.hand import Hand
from holdem_env.envs.driver import LEARNER, SingleSeat
from holdem_env.envs.hooks import RENDER_METADATA
from holdem_env.support.errors import InputError, one_of, quote

_MODES = {"NextStep": AutoresetMode.NEXT_STEP, "SameStep": AutoresetMode.SAME_STEP}


class HoldemVectorEnv(SingleSeat, VectorEnv):
    """`HoldemEnv` at `num_envs` tables, with the same actions, observation, reward and arguments.

    `autoreset_mode` is Gymnasium's: with "NextStep", the step after an episode's end ignores its action and
    starts the next; with "SameStep", the next starts at once, and `info` holds `final_obs` and `final_info`.
    Episodes are short, so "SameStep" makes far more decisions in as many steps.

    Table `i` deals by the seed and `i` alone. The options of `reset` choose the first spot at every table.

    >>> import gymnasium
    >>> envs = gymnasium.make_vec("holdem_env:Holdem-v0", num_envs=64, autoreset_mode="SameStep")
    >>> observations, info = envs.reset(seed=0)
    >>> observations, rewards, terminated, truncated, info = envs.step(np.ones(64, int))
    >>> observations.shape, info["action_mask"].shape
    ((64, 320), (64, 9))
    """

    metadata = RENDER_METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        opponents: Any = "random",
        seat: int = 0,
        render_mode: str | None = None,
        render_seat: int | str | None = LEARNER,
        **settings: Any,
    ) -> None:
        name = autoreset_mode.value if isinstance(autoreset_mode, AutoresetMode) else autoreset_mode
        self.autoreset_mode = _MODES[one_of("autoreset_mode", name, _MODES)]
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._sit_down(num_envs, opponents, seat, render_mode, render_seat, settings, ("autoreset_mode",))
        self.num_envs = len(self._driver.rows)
        self.single_observation_space = copy.deepcopy(self.game.encoder.space)
        self.single_action_space = self.game.actions.space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        """`seed` and `options` may be lists by table. The option `reset_mask` resets some tables only."""
        rows = None
        if isinstance(options, dict) and "reset_mask" in options:
            mask = np.asarray(options["reset_mask"])
            if mask.dtype != bool or mask.shape != (self.num_envs,):
                raise InputError(f"reset_mask must be {self.num_envs} booleans, not {quote(mask)}.")
            if seed is not None:
                raise InputError("A seed starts every table anew. Give either it or reset_mask.")
            rows = np.flatnonzero(mask)
        self._driver.reset(seed, options, rows)
        if seed is not None and not isinstance(seed, list | tuple):
            super().reset(seed=int(seed))
        self._show()
        return self._driver.observe(), _marked(self._driver.info(), np.ones(self.num_envs, bool))

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        with self._driver.undone_on_error():
            result = self._step(actions)
        self._show()
        return result

    def _step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        driver = self._driver
        waiting = np.flatnonzero(driver.done)
        rewards, terminated, truncated, flags = driver.step(actions)
        final: dict[str, Any] = {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and driver.done.any():
            done, waiting = driver.done.copy(), np.flatnonzero(driver.done)
            observations = np.full(self.num_envs, None, object)
            observations[waiting] = np.fromiter(driver.observe(waiting), object, len(waiting))
            final_info = _marked(driver.info(copy.deepcopy(flags)), done)
            final = _marked({"final_obs": observations, "final_info": final_info}, done)
        driver.restart(waiting)
        info = _marked(driver.info(flags), np.ones(self.num_envs, bool)) | final
        return driver.observe(), rewards, terminated, truncated, info

    def action_masks(self) -> np.ndarray:
        """(tables, actions) int8: 1 for each legal action."""
        return self._driver.masks()

    def hand(self, row: int) -> Hand:
        """A copy of the hand in play at one table."""
        return self._driver.hand(row)

    def render(self) -> tuple[Any, ...] | None:
        frames = self._frames()
        return None if frames[0] is None else tuple(frames)

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "_screen"):  # Gymnasium also closes an environment whose constructor failed.
            self._screen.close()


def _marked(info: dict[str, Any], tables: np.ndarray) -> dict[str, Any]:
    """`info` with Gymnasium's `_key` arrays, which say at which tables each key holds."""
    return info | {f"_{key}": tables.copy() for key in info}
