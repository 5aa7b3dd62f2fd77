"""Gymnasium's vector environment: one seat at many tables, with the opponents batched."""

import copy
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from holdem_env.core.hand import Hand
from holdem_env.envs.base import RENDER_METADATA
from holdem_env.envs.single_seat import LEARNER, SingleSeat, first_seed
from holdem_env.sim.simulator import warn_caller
from holdem_env.sim.step import EPISODE_OVER, ILLEGAL, NEW_EPISODE, PLAY_DEFAULT, TERMINATED, TRUNCATED
from holdem_env.support.errors import InputError, one_of, quote

_MODES = {"NextStep": AutoresetMode.NEXT_STEP, "SameStep": AutoresetMode.SAME_STEP}
Info = dict[str, Any]


class SeatAtManyTables(SingleSeat):
    """The steps of a vector environment, whichever library's it is."""

    _done: np.ndarray  # by table: whether the end of its episode has been reported

    def _reset(self, seed: Any, options: Any, rows: np.ndarray | None = None) -> None:
        simulator = self._simulator
        if rows is not None:
            self._check_ready()
        task = simulator.prepare(seed, options, simulator.rows if rows is None else rows)
        if rows is None:
            self._done, rows = np.zeros(simulator.size, bool), simulator.rows
        self._begin(rows, task)

    def _begin(self, rows: np.ndarray, task: int = NEW_EPISODE) -> None:
        if len(rows):
            self._done = self._done.copy()  # Once unpickled, it may be read-only.
            self._is_ready = self._done[rows] = False
            self._deal(rows, task)
            self._play_on()

    def _deal(self, rows: np.ndarray, task: int) -> None:
        self._opponents.take_seats(rows)
        self._simulator.step(task, rows)
        self._opponents.draw_members(rows)

    def _step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, Info]:
        """Returns rewards, endings and the actions' marks. An action counts only where a turn is left.

        Tables whose end has been reported start anew. What happens there is left to the next step to report.
        """
        self._check_ready()
        simulator, marks = self._simulator, self._no_marks()
        rows, waiting = np.flatnonzero(simulator.flags & EPISODE_OVER == 0), np.flatnonzero(self._done)
        if self._is_late(actions):
            task, choices = PLAY_DEFAULT, simulator.rows
            marks["timed_out"][rows] = True
        else:
            task, choices = simulator.choices_of(actions)
        self._is_ready = False
        raised = simulator.step(task, rows, choices[rows])
        if raised & ILLEGAL:
            marks["illegal"][rows] = simulator.flags[rows] & ILLEGAL
        if len(waiting):  # Dealt now, they share the opponents' rounds with the other tables.
            self._deal(waiting, NEW_EPISODE)
        self._play_on()
        rewards, endings = simulator.rewards[:, self.seat].copy(), np.where(self._done, 0, simulator.flags)
        unreported = simulator.rewards.take(waiting, axis=0)
        simulator.rewards.fill(0)
        rewards[waiting], simulator.rewards[waiting] = 0, unreported
        self._done = endings & EPISODE_OVER != 0
        simulator.warn_if_illegal(raised, "info['illegal']")
        return rewards, endings & TERMINATED != 0, endings & TRUNCATED != 0, marks

    def _observe(self, rows: np.ndarray | None = None) -> np.ndarray:
        simulator = self._simulator
        return self.game.encoder.observe(simulator.seen(simulator.rows if rows is None else rows, self.seat))

    def _no_marks(self) -> Info:
        names = ("illegal",) if self._timer is None else ("illegal", "timed_out")
        return {name: np.zeros(self._simulator.size, bool) for name in names}

    def _info(self, marks: Info | None = None) -> Info:
        """Each key of `info`, with a row per table."""
        masks = {"action_mask": self.action_masks()} if self.game.actions.is_discrete else {}
        forced = (self._simulator.flags & EPISODE_OVER != 0) & ~self._done
        return {**masks, "forced": forced, **(marks or self._no_marks()), **self._episode_info()}

    def _episode_info(self) -> Info:
        return self._simulator.episode_info() | self._opponents.info()

    def action_masks(self) -> np.ndarray:
        """The masks, under the name that MaskablePPO asks for.

        Returns:
            An int8 array of shape (tables, actions) with 1 for each legal action. Where the action is
            ignored, action 1 is open.

        Raises:
            OutOfOrderError: There has been no `reset`.
        """
        self._check_ready()
        return self._simulator.masks.copy()

    def hand(self, row: int) -> Hand:
        """Looks at one table.

        Args:
            row: The table.

        Returns:
            A copy of its hand, with every card.

        Raises:
            InputError: There is no such table.
            OutOfOrderError: There has been no `reset`.
        """
        return self._simulator.hand(row)


class HoldemVectorEnv(SeatAtManyTables, VectorEnv):
    """`HoldemEnv` at `num_envs` tables, with the same actions, observation, reward and arguments.

    `autoreset_mode` is Gymnasium's: with "NextStep", the step after an episode's end ignores its action and
    starts the next; with "SameStep", the next starts at once, and `info` holds `final_obs` and `final_info`.
    Episodes are short, so "SameStep" makes far more decisions in as many steps.

    Table `i` deals by the seed and `i` alone. The options of `reset` choose the first spot at every table.

    Args:
        num_envs: The number of tables.
        autoreset_mode: "NextStep" or "SameStep".
        opponents: One agent or population, or one for each other seat in order.
        seat: The learner's seat.
        render_mode: "ansi", "rgb_array", "human" or None.
        render_seat: Whose cards `render` shows, with None for all.
        **settings: The settings that every environment takes.

    Raises:
        InputError: A setting is unknown or out of bounds, or an opponent cannot be loaded.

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
        if name == "SameStep" and tuple(map(int, gymnasium.__version__.split(".")[:2])) < (1, 4):
            warn_caller(
                f"In Gymnasium {gymnasium.__version__}, RecordEpisodeStatistics and other vector wrappers "
                "assume the 'NextStep' mode, and lose rewards under 'SameStep'. Upgrade to Gymnasium 1.4, or "
                "add up the rewards yourself."
            )
        self.num_envs = self._simulator.size
        self.single_observation_space = copy.deepcopy(self.game.encoder.space)
        self.single_action_space = self.game.actions.space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        """Starts an episode at every table, and plays to the learner's first turns.

        Args:
            seed: Starts the series of deals anew. It may be a list by table, where None lets a table go on.
            options: A spot as for `HoldemEnv`, or a list of them by table. The option `reset_mask` resets
                some tables only.

        Returns:
            The observations and `info`.

        Raises:
            InputError: The seed or an option is wrong. Nothing has changed.
        """
        rows = None
        if isinstance(options, dict) and "reset_mask" in options:
            mask = np.asarray(options["reset_mask"])
            if mask.dtype != bool or mask.shape != (self.num_envs,):
                raise InputError(f"reset_mask must be {self.num_envs} booleans, not {quote(mask)}.")
            if seed is not None:
                raise InputError("A seed starts every table anew. Give either it or reset_mask.")
            rows = np.flatnonzero(mask)
        with self._simulator.lock:
            self._reset(
                first_seed(self) if seed is None and not self._simulator.is_dealt else seed, options, rows
            )
            if seed is not None and not isinstance(seed, list | tuple):
                super().reset(seed=int(seed))
            self._show()
            return self._observe(), _marked(self._info(), np.ones(self.num_envs, bool))

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        """Takes the learner's action at every table, and plays on to its next turns.

        Args:
            actions: One of `action_space`.

        Returns:
            The observations, the rewards, which episodes have terminated or been truncated, and `info`.

        Raises:
            InputError: An action is outside the space, or is masked and `on_illegal` is "error".
            OutOfOrderError: There has been no `reset`.
            AgentError: An opponent failed.
        """
        with self._simulator.lock, self._simulator.undone_on_error(self, self._opponents):
            final = {}
            rewards, terminated, truncated, marks = self._step(actions)
            if self.autoreset_mode == AutoresetMode.SAME_STEP and self._done.any():
                waiting = np.flatnonzero(self._done)
                observations = np.full(self.num_envs, None, object)
                observations[waiting] = np.fromiter(self._observe(waiting), object, len(waiting))
                final_info = _marked(self._info(copy.deepcopy(marks)), self._done)
                final = _marked({"final_obs": observations, "final_info": final_info}, self._done)
                self._begin(waiting)
            observations, info = self._observe(), _marked(self._info(marks), np.ones(self.num_envs, bool))
        self._show()
        return observations, rewards, terminated, truncated, info | final

    def render(self) -> tuple[Any, ...] | None:
        """Draws the tables.

        Returns:
            Text or a picture for each table, by `render_mode`, and None for a window.
        """
        frames = self._frames()
        return None if frames[0] is None else tuple(frames)

    def close_extras(self, **_: Any) -> None:
        """Closes the window, and ends any opponent that is an outside program.

        Args:
            **_: Ignored.
        """
        if hasattr(self, "_rendering"):  # Gymnasium also closes an environment whose constructor failed.
            self._opponents.close()
            self._rendering.close()


def _marked(info: dict[str, Any], tables: np.ndarray) -> dict[str, Any]:
    """`info` with Gymnasium's `_key` arrays, which say at which tables each key holds."""
    return info | {f"_{key}": tables.copy() for key in info}
