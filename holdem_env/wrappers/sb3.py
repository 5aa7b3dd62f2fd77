"""Stable-Baselines3's own kind of vector environment."""

import copy
from typing import Any

import numpy as np

from holdem_env.envs.base import RENDER_METADATA
from holdem_env.envs.single_seat import LEARNER
from holdem_env.envs.vector import SeatAtManyTables
from holdem_env.support.errors import InputError, OutOfOrderError

try:
    from stable_baselines3.common.vec_env import VecEnv
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f'HoldemVecEnv needs {error.name}. In the project\'s folder, run: pip install ".[train]"',
        name=error.name,
    ) from error


class HoldemVecEnv(SeatAtManyTables, VecEnv):
    """`HoldemEnv` at `num_envs` tables, with the same actions, observation, reward and arguments.

    A new episode starts in the step that ends the last. That step's `info` holds `terminal_observation`, and
    `TimeLimit.truncated` is set only for a match cut off at `max_hands`. `action_mask` and `forced` always
    belong to the observation that comes with them. Wrap it in `VecMonitor` to log episode returns.

    Args:
        num_envs: The number of tables.
        opponents: One agent or population, or one for each other seat in order.
        seat: The learner's seat.
        render_mode: "ansi", "rgb_array", "human" or None.
        render_seat: Whose cards `render` shows, with None for all.
        **settings: The settings that every environment takes.

    Raises:
        InputError: A setting is unknown or out of bounds, or an opponent cannot be loaded.

    >>> venv = HoldemVecEnv(8, opponents="always-call", num_players=3)
    >>> observations = venv.reset()
    >>> observations, rewards, dones, infos = venv.step(np.ones(8, int))
    >>> observations.shape, venv.action_masks().shape
    ((8, 320), (8, 9))
    """

    def __init__(
        self,
        num_envs: int,
        opponents: Any = "random",
        *,
        seat: int = 0,
        render_mode: str | None = None,
        render_seat: int | str | None = LEARNER,
        **settings: Any,
    ) -> None:
        self._sit_down(num_envs, opponents, seat, render_mode, render_seat, settings)
        self._actions: list[Any] = []  # Holds those of a step that is under way.
        space = copy.deepcopy(self.game.encoder.space)
        VecEnv.__init__(self, self._simulator.size, space, self.game.actions.space())
        self.metadata = dict(RENDER_METADATA)

    def reset(self) -> np.ndarray:
        """Starts an episode at every table, with what `seed` and `set_options` were last given.

        Returns:
            The observations. Their infos are in `reset_infos`.
        """
        # `seed(s)` stores s + i for table i. The tables need only s, as each has its own series of deals.
        first = self._options[0]
        shared = all(options is first or not (options or first) for options in self._options)
        with self._simulator.lock:
            self._reset(self._seeds[0], (first or None) if shared else self._options)
            self._reset_seeds()
            self._reset_options()
            self._actions.clear()
            self.reset_infos = _by_table(self._info())
            self._show()
            return self._observe()

    def step_async(self, actions: np.ndarray) -> None:
        """Keeps the actions for `step_wait`.

        Args:
            actions: One for each table.
        """
        self._actions = [actions]

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        """Takes the actions, and plays on to the next turns.

        Returns:
            The observations, the rewards, which episodes have ended, and an info for each table.

        Raises:
            InputError: An action is outside the space, or is masked and `on_illegal` is "error".
            OutOfOrderError: There has been no `reset`, or no `step_async`.
        """
        if not self._actions:
            raise OutOfOrderError("step_wait() needs actions. Call step_async(actions) first.")
        with self._simulator.lock, self._simulator.undone_on_error(self, self._opponents):
            rewards, terminated, truncated, marks = self._step(self._actions.pop())
            dones = terminated | truncated
            rows = np.flatnonzero(dones)
            last_observations, last_info = (
                (self._observe(rows), self._episode_info()) if len(rows) else ((), {})
            )
            self._begin(rows)
            observations, infos = (
                self._observe(),
                _by_table(self._info(marks) | {"TimeLimit.truncated": truncated}),
            )
        for row, observation in zip(rows.tolist(), last_observations, strict=True):
            self.reset_infos[row] = infos[row]
            infos[row] = infos[row] | {"terminal_observation": observation}
            for key, by_table in last_info.items():
                infos[row][key] = by_table[row]
        self._show()
        return observations, rewards.astype(np.float32), dones, infos

    def has_attr(self, attr_name: str) -> bool:
        """Looks for an attribute.

        Args:
            attr_name: Its name.

        Returns:
            Whether the tables have it.
        """
        return hasattr(self, attr_name)

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        """Reads an attribute.

        Args:
            attr_name: Its name. Only "hand" differs by table.
            indices: The tables, with None for all.

        Returns:
            Its value for each table.
        """
        if attr_name == "hand":
            return [self.hand(row) for row in self._get_indices(indices)]
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Sets an attribute, which all tables share.

        Args:
            attr_name: Its name.
            value: Its new value.
            indices: The tables, with None for all.

        Raises:
            InputError: `indices` leaves out a table.
        """
        self._check_all_tables(attr_name, indices)
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        """Calls a method.

        Args:
            method_name: Its name. Only "action_masks", "render" and "set_opponents" work for some tables
                alone.
            *args: Its arguments.
            indices: The tables, with None for all.
            **kwargs: Its keywords.

        Returns:
            Its result for each table.
        """
        if method_name == "action_masks":
            masks = self.action_masks()
            return masks if indices is None else masks[list(self._get_indices(indices))]
        rows = list(self._get_indices(indices))
        if method_name == "render":
            frames = self._frames()
            return [frames[row % len(frames)] for row in rows]
        if method_name == "set_opponents" and indices is not None:
            kwargs["tables"] = rows
        else:
            self._check_all_tables(method_name, indices)
        return [getattr(self, method_name)(*args, **kwargs)] * len(rows)

    def _check_all_tables(self, name: str, indices: Any) -> None:
        if len(set(self._get_indices(indices))) != self.num_envs:
            raise InputError(f"{name!r} is shared by all {self.num_envs} tables. Leave out indices.")

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """Says that no table has a Gymnasium wrapper.

        Args:
            wrapper_class: The kind of wrapper.
            indices: The tables, with None for all.

        Returns:
            False for each table.
        """
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        """Draws the tables.

        Returns:
            A picture for each, or None for each unless `render_mode` is "rgb_array".
        """
        return self._frames() if self.render_mode == "rgb_array" else [None] * self.num_envs

    def close(self) -> None:
        """Closes the window, and ends any opponent that is an outside program."""
        self._opponents.close()
        self._rendering.close()


def _by_table(info: dict[str, np.ndarray]) -> list[dict[str, Any]]:
    infos: list[dict[str, Any]] = [{} for _ in info["forced"]]
    for key, rows in info.items():
        for one, value in zip(infos, rows.tolist() if rows.ndim == 1 else rows, strict=True):
            one[key] = value
    return infos
