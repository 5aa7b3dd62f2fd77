"""Gymnasium's environment: one seat against agents."""

import copy
from typing import Any

import gymnasium
import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.envs.driver import LEARNER, SingleSeat
from holdem_env.envs.hooks import RENDER_METADATA, LiveHand, one_action
from holdem_env.support.errors import InputError, OutOfOrderError, quote


class HoldemEnv(SingleSeat, gymnasium.Env):
    """No-limit Texas Hold'em from one seat, registered as "Holdem-v0".

    Actions: 0 folds, 1 checks or calls, 2 to 7 raise by the `bet_sizes`, and 8 is all-in. The mask of the
    legal ones is `info["action_mask"]`, and `action_masks()`.

    Observation: what the seat sees, by default the 320 floats of the "vector" encoding.

    Reward: big blinds won, in the step that ends the hand.

    Episode: one hand. With `episode="match"` it terminates when the learner is bust or has every chip, and
    is truncated after `max_hands`. If an episode would end without a turn for the learner, it gets one step
    with `info["forced"]` set, whose action is ignored.

    Arguments: `opponents` is one agent, or one for each other seat in order. The learner keeps `seat` while
    the button rotates. `render_seat` is whose cards `render` shows, with None for all. The rest are the
    settings of `Rules`, and `episode`, `max_hands`, `stack_range`, `actions`, `bet_sizes`, `observation` and
    `on_illegal`. The options of `reset` choose a spot: `button`, `stacks`, `hole`, `board` and `moves`.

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
        self._live = LiveHand()
        self.on_hand_over(self._live.follow)

    @property
    def hand(self) -> Hand:
        """The hand in play, with every card. It follows the table; to try moves, take its `copy()`."""
        return self._live.lend(self._driver.hand(0))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        lent, self._live.hand = self._live.hand, None
        try:
            self._driver.reset(seed, options)
        except InputError:
            self._live.hand = lent
            raise
        super().reset(seed=None if seed is None else int(seed))
        self._show()
        return self._driver.observe()[0], self._info(None)

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self._driver.done[0]:
            raise OutOfOrderError(
                f"Cannot take the action {quote(action)}: the episode is over. Call reset()."
            )
        self._driver.check_ready()
        timed_out = action is None and self._driver.timer is not None
        with self._driver.undone_on_error():
            outcome = self._driver.step(None if timed_out else [one_action(self.game.actions, action)])
            observation = self._driver.observe()[0]
        if self._live.hand is not None:
            self._live.follow(self._driver.hand(0))
        self._show()
        reward, terminated, truncated = (part.item() for part in outcome[:3])
        return observation, reward, terminated, truncated, self._info(outcome.flags)

    def _info(self, flags: dict[str, np.ndarray] | None) -> dict[str, Any]:
        info = self._driver.info(flags)
        return {key: rows.item() if rows.ndim == 1 else rows[0] for key, rows in info.items()}

    def action_masks(self) -> np.ndarray:
        """1 for each legal action, as int8."""
        return self._driver.masks()[0]

    def render(self) -> Any:
        return self._frames()[0]

    def close(self) -> None:
        self._screen.close()
