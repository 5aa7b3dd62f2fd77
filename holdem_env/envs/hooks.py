"""Small parts that the environments share, and the places where wrappers plug into them."""

import warnings
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from holdem_env.agents.base import Agent
from holdem_env.core.hand import Hand
from holdem_env.display import RENDER_FPS, RENDER_MODES, Renderer
from holdem_env.encoding.actions import Actions
from holdem_env.support.errors import InputError, OutOfOrderError, quote, whole_number

RENDER_METADATA = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}


class Timer(Protocol):
    def start(self) -> None:
        """A turn has been offered."""

    def is_late(self) -> bool: ...

    def guard(self, agent: Agent) -> Agent:
        """The same opponent, held to the time."""


class LiveHand:
    """The `Hand` that a caller was given. It follows the table until it is over, and never moves it."""

    def __init__(self) -> None:
        self.hand: Hand | None = None

    def lend(self, now: Hand) -> Hand:
        hand = self.hand = self.hand or now
        self.follow(now)
        return hand

    def follow(self, now: Hand) -> None:
        if self.hand is not None:
            for part in Hand.__slots__:
                setattr(self.hand, part, getattr(now, part))
            if now.is_over:
                self.hand = None


class Screen:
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


def not_started() -> OutOfOrderError:
    return OutOfOrderError("No episode is in play. Call reset() first.")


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
