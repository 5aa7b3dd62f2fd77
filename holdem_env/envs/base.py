"""What the environments share, and the places where wrappers plug into them."""

import warnings
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from holdem_env.agents.base import Agent
from holdem_env.core.hand import Hand
from holdem_env.display import RENDER_FPS, RENDER_MODES, Renderer
from holdem_env.encoding.actions import Actions
from holdem_env.sim.simulator import Listener, RewardRule, Simulator
from holdem_env.support.errors import InputError, quote, whole_number

RENDER_METADATA: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}


class Environment:
    """The part of every environment that `record_hands` and the reward wrappers use."""

    _simulator: Simulator

    def on_hand_over(self, listener: Listener) -> None:
        """Follows the hands that end from now on.

        Args:
            listener: It is called with a copy of each `Hand` that is over, within the step that ended it.
        """
        self._simulator.keep_finished()
        self._simulator.listeners.append(listener)

    @property
    def reward_rule(self) -> RewardRule | None:
        """Internal. The reward wrappers set it."""
        return self._simulator.reward_rule

    @reward_rule.setter
    def reward_rule(self, rule: RewardRule | None) -> None:
        self._simulator.keep_finished()
        self._simulator.reward_rule, self._simulator.setup["pays"] = rule, rule is None


class Timer(Protocol):
    def start(self) -> None:
        """A turn has been offered."""

    def is_late(self) -> bool: ...

    def guard(self, agent: Agent) -> Agent:
        """The same opponent, held to the time."""


class Rendering:
    """An environment's `render_mode` and `render_seat`."""

    def __init__(self, mode: str | None, seat: Any, num_players: int) -> None:
        self.seat = None if seat is None else whole_number("render_seat", seat, 0, num_players - 1)
        self._renderer = None if mode is None else Renderer(mode)

    def render(self, hand: Callable[[], Hand]) -> Any:
        if self._renderer is None:
            warnings.warn(f"render() needs a render_mode: one of {', '.join(RENDER_MODES)}.", stacklevel=3)
            return None
        return self._renderer.render(hand(), self.seat)

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()


def one_action(actions: Actions, action: Any) -> Any:
    """A single action within the space: an int, or an array of two numbers."""
    if actions.is_discrete and isinstance(action, np.integer):
        action = int(action)
    if actions.is_discrete and type(action) is int and 0 <= action < actions.count:
        return action
    try:
        checked = actions.checked([action], 1)[0]
    except InputError:
        allowed = (
            f"one whole number from 0 to {actions.count - 1}"
            if actions.is_discrete
            else "two numbers from -1 to 1, with no NaN"
        )
        raise InputError(f"The action {quote(action)} is outside the space: it must be {allowed}.") from None
    return int(checked) if actions.is_discrete else checked
