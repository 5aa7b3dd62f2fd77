"""A table as text and as a picture."""

from holdem_env.display.renderer import RENDER_FPS, RENDER_MODES, Renderer

__all__ = ["RENDER_FPS", "RENDER_MODES", "Renderer"]
