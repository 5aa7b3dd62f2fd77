"""A window that shows pictures at a pace people can follow."""

import os
import time
import warnings

import numpy as np
import pygame

from holdem_env.support.errors import HoldemError

_NO_SCREEN = (
    'render_mode="human" found no screen. Use "ansi" for text, or "rgb_array" for pictures that '
    "gymnasium.wrappers.RecordVideo can save; or set DISPLAY to a screen."
)


class Window:
    """Opens at the first picture. Once a person closes it, the game goes on unseen and at full speed."""

    def __init__(self, frames_per_second: float) -> None:
        # SDL would otherwise turn SIGTERM into an event, and the process would ignore it.
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
        try:
            pygame.display.init()
        except pygame.error as error:
            raise HoldemError(f"{_NO_SCREEN} ({error})") from error
        has_screen = pygame.display.get_driver() not in ("dummy", "offscreen")
        if not has_screen and not os.environ.get("SDL_VIDEODRIVER"):
            # Not an error, since PettingZoo's render_test asks for this mode on servers too.
            warnings.warn(_NO_SCREEN, RuntimeWarning, stacklevel=3)
        self._frame_seconds = 1 / frames_per_second if has_screen else 0
        self._next_frame = 0.0
        self._window: pygame.Window | None = None
        self._dismissed = False

    def show(self, picture: np.ndarray) -> None:
        if self._dismissed:
            return
        size = picture.shape[1], picture.shape[0]
        if not pygame.display.get_init():  # Another user of pygame has quit it, and every window with it.
            pygame.display.init()
            self._window = None
        if self._window is None:
            self._window = pygame.Window("No-limit Texas Hold'em", size, resizable=True)
        time.sleep(max(0, self._next_frame - time.monotonic()))
        self._next_frame = time.monotonic() + self._frame_seconds
        if self._close_was_clicked():
            self.close()
            return
        screen = self._window.get_surface()
        image = pygame.image.frombuffer(picture.data, size, "RGB")
        place = image.get_rect().fit(screen.get_rect())
        screen.fill(picture[0, 0].tolist())
        screen.blit(image if place.size == size else pygame.transform.smoothscale(image, place.size), place)
        self._window.flip()

    def _close_was_clicked(self) -> bool:
        clicked = False
        for event in pygame.event.get():
            if event.type == pygame.WINDOWCLOSE and event.window is self._window:
                clicked = True
            elif event.type == pygame.WINDOWCLOSE and event.window is not None:
                pygame.event.post(event)  # It is another table's.
        return clicked

    def close(self) -> None:
        if self._window is not None and pygame.display.get_init():
            self._window.destroy()
        self._window, self._dismissed = None, True
