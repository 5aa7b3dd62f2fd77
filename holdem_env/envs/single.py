"""Gymnasium's environment: one seat against agents."""

import copy
from typing import Any

import gymnasium
import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.envs.base import RENDER_METADATA, one_action
from holdem_env.envs.single_seat import LEARNER, SingleSeat, first_seed
from holdem_env.sim.step import EPISODE_OVER, ILLEGAL, PLAY_ACTION, PLAY_DEFAULT, TERMINATED, TRUNCATED
from holdem_env.support.errors import OutOfOrderError, quote


class HoldemEnv(SingleSeat, gymnasium.Env):
    """Texas Hold'em, or another `variant`, from one seat, registered as "Holdem-v0".

    Actions: 0 folds, 1 checks or calls, 2 to 7 raise by the `bet_sizes`, and 8 is all-in. In a limit
    game there are three, of which 2 raises. The mask of the legal ones is `info["action_mask"]`, and
    `action_masks()`.

    Observation: what the seat sees, by default the 320 floats of the "vector" encoding.

    Reward: big blinds won, in the step that ends the hand.

    Episode: one hand. With `episode="match"` it terminates when the learner is bust or has every chip, and
    is truncated after `max_hands`. If an episode would end without a turn for the learner, it gets one step
    with `info["forced"]` set, whose action is ignored.

    Args:
        opponents: One agent or population, or one for each other seat in order.
        seat: The learner's seat, which it keeps while the button rotates.
        render_mode: "ansi", "rgb_array", "human" or None.
        render_seat: Whose cards `render` shows, with None for all.
        **settings: The settings that every environment takes.

    Raises:
        InputError: A setting is unknown or out of bounds, or an opponent cannot be loaded.

    >>> env = gymnasium.make("holdem_env:Holdem-v0", opponents="always-call")
    >>> observation, info = env.reset(options={"button": 0, "hole": ["AsAh", "KdKc"], "board": "2c7d9hJs3s"})
    >>> observation, reward, terminated, truncated, info = env.step(8)
    >>> reward, terminated
    (50.0, True)
    """

    metadata = RENDER_METADATA

    def __init__(
        self,
        *,
        opponents: Any = "random",
        seat: int = 0,
        render_mode: str | None = None,
        render_seat: int | str | None = LEARNER,
        **settings: Any,
    ) -> None:
        self._sit_down(1, opponents, seat, render_mode, render_seat, settings)
        self.observation_space = copy.deepcopy(self.game.encoder.space)
        self.action_space = self.game.actions.space()
        self._is_done = self._is_forced = False  # The episode's end has been reported; it is yet to be.

    @property
    def hand(self) -> Hand:
        """The hand in play, with every card. It follows the table; to try moves, take its `copy()`."""
        return self._simulator.lend()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Starts an episode, and plays to the learner's first turn.

        Args:
            seed: Starts the series of deals anew. Without one, the deals go on from the last.
            options: A spot to start from, with any of `button`, `stacks`, `hole`, `board` and `moves`.

        Returns:
            The observation and `info`.

        Raises:
            InputError: The seed or an option is wrong. Nothing has changed.
        """
        simulator = self._simulator
        with simulator.lock:
            deals = first_seed(self) if seed is None and not simulator.is_dealt else seed
            task = simulator.prepare(deals, options, simulator.rows)
            if seed is not None:
                super().reset(seed=int(seed[0] if isinstance(seed, list | tuple) else seed))
            self._is_ready = self._is_done = False
            self._opponents.take_seats(simulator.rows)
            simulator.step_first(task, 0)
            self._opponents.draw_members(simulator.rows)
            self._play_on()
            self._is_forced = simulator.flags.item() & EPISODE_OVER != 0
            self._show()
            return self._observe(), self._info(0, False)

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """Takes the learner's action, and plays on to its next turn.

        Args:
            action: One of `action_space`. On a move clock, None stands for a move that came too late.

        Returns:
            The observation, the reward, whether the episode has terminated or been truncated, and `info`.

        Raises:
            InputError: The action is outside the space, or is masked and `on_illegal` is "error".
            OutOfOrderError: No episode is in play.
            AgentError: An opponent failed.
        """
        simulator = self._simulator
        with simulator.lock:
            if self._is_done:
                raise OutOfOrderError(
                    f"Cannot take the action {quote(action)}: the episode is over. Call reset()."
                )
            self._check_ready()
            is_late = self._is_late(action)
            task, choice = (
                (PLAY_DEFAULT, 0) if is_late and action is None else self._choice_of(action, is_late)
            )
            is_late, own_flags = is_late and not self._is_forced, 0
            with simulator.undone_on_error(self):
                if not self._is_forced:
                    self._is_ready = False
                    own_flags = simulator.step_first(task, choice)
                    self._play_on()
                observation = self._observe()
            flags, reward = simulator.flags.item(), simulator.rewards.item(self.seat)
            simulator.rewards[0, self.seat] = 0
            self._is_done, self._is_forced = flags & EPISODE_OVER != 0, False
            self._show()
            simulator.warn_if_illegal(own_flags, "info['illegal']")
            return (
                observation,
                reward,
                flags & TERMINATED != 0,
                flags & TRUNCATED != 0,
                self._info(own_flags, is_late),
            )

    def _choice_of(self, action: Any, is_late: bool) -> tuple[int, int]:
        action = one_action(self.game.actions, action)
        if is_late:
            return PLAY_DEFAULT, 0
        if type(action) is int and self.game.on_illegal != "error":
            return PLAY_ACTION, action
        task, choices = self._simulator.choices_of([action])
        return task, choices.item()

    def _observe(self) -> np.ndarray:
        encode, observation, _ = self._simulator.first_table
        encode[self.seat]()
        return observation.copy()

    def _info(self, flags: int, is_late: bool) -> dict[str, Any]:
        simulator = self._simulator
        info: dict[str, Any] = (
            {"action_mask": simulator.first_table.mask.copy()} if self.game.actions.is_discrete else {}
        )
        info["forced"], info["illegal"] = self._is_forced, flags & ILLEGAL != 0
        if self._timer is not None:
            info["timed_out"] = is_late
        if len(simulator.tallies):
            info |= simulator.first_episode_info()
        if self._opponents.populations:
            info |= {key: rows[0] for key, rows in self._opponents.info().items()}
        return info

    def action_masks(self) -> np.ndarray:
        """The mask, under the name that MaskablePPO asks for.

        Returns:
            1 for each legal action, as int8. Where the action is ignored, action 1 is open.

        Raises:
            OutOfOrderError: There has been no `reset`.
        """
        self._check_ready()
        return self._simulator.first_table.mask.copy()

    def render(self) -> Any:
        """Draws the table.

        Returns:
            Text or a picture, by `render_mode`, and None for a window.
        """
        return self._frames()[0]

    def close(self) -> None:
        """Closes the window, and ends any opponent that is an outside program."""
        self._opponents.close()
        self._rendering.close()
