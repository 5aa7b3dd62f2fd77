"""The render modes of every environment."""

import importlib
import os
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np

from holdem_env.core.hand import Hand
from holdem_env.display.scene import scene_of
from holdem_env.display.text import table_lines
from holdem_env.support.errors import HoldemError, one_of

RENDER_MODES = ("ansi", "rgb_array", "human")
RENDER_FPS = 2  # A frame is a move, and people need time to read it.

_INSTALL = '`pip install ".[render]"` in the project\'s folder'


class MissingExtraError(HoldemError, ImportError):
    """Pictures were asked for, and pygame-ce is not installed."""


class Renderer:
    """Draws hands: "ansi" gives text, "rgb_array" a 720 by 1280 picture, and "human" shows it in a window.

    >>> hand = Hand(hole=["AsAh", "KdKc"], board="2c7d9h")
    >>> for move in ["raise 60", "call", "raise 80"]:
    ...     hand.play(move)
    >>> print(Renderer("ansi").render(hand, seat=0, names=["Ada", "Bo"]))
    Flop  [2c] [7d] [9h] [  ] [  ]                           Blinds 10/20
    ---------------------------------------------------------------------
                       Stack  Bet
    > Ada  D  [As Ah]    940       to act
      Bo      [## ##]    860   80  bet
    ---------------------------------------------------------------------
    Pot 200

    Args:
        mode: "ansi", "rgb_array" or "human".

    Raises:
        InputError: The mode is unknown.
    """

    def __init__(self, mode: str) -> None:
        self.mode = one_of("render_mode", mode, RENDER_MODES)
        self._window: Any = None

    def render(
        self, hand: Hand, seat: int | None = None, names: Sequence[str] | None = None
    ) -> str | np.ndarray | None:
        """Draws a hand as it stands.

        Args:
            hand: The hand, which is not changed.
            seat: Whose view it is. None shows every card.
            names: A name for each seat. The default is "player_0" and so on.

        Returns:
            Text in "ansi", a new (720, 1280, 3) array of bytes in "rgb_array", and None in "human".

        Raises:
            InputError: `hand` is not a `Hand`, or `seat` or `names` do not fit its table.
            MissingExtraError: A picture needs pygame-ce, which the `render` extra installs.
        """
        scene = scene_of(hand, seat, names)
        if self.mode == "ansi":
            return "\n".join(line.plain for line in table_lines(scene))
        picture = _with_pygame("picture").draw_table(scene)
        if self.mode == "rgb_array":
            return picture
        if self._window is None:
            self._window = _with_pygame("window").Window(RENDER_FPS)
        self._window.show(picture)
        return None

    def close(self) -> None:
        """Closes the window, if there is one. The next `render` opens another."""
        if self._window is not None:
            self._window.close()
            self._window = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self.mode,)  # A copy opens a window of its own.


def _with_pygame(name: str) -> ModuleType:
    """One of this package's modules that import pygame."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    try:
        is_community_edition = getattr(importlib.import_module("pygame"), "IS_CE", False)
    except ImportError as error:
        raise MissingExtraError(
            f'Pictures need pygame-ce: run {_INSTALL}, or use render_mode="ansi".'
        ) from error
    if not is_community_edition:
        raise MissingExtraError(
            "Pictures need pygame-ce, and pygame is installed in its place: run "
            f"`pip uninstall pygame pygame-ce`, then {_INSTALL}."
        )
    return importlib.import_module(f"{__package__}.{name}")
