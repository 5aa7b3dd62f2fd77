"""Draws docs/images/table.png. Run it with the `render` extra: python docs/make_table_picture.py"""

from pathlib import Path

import numpy as np
import pygame

from holdem_env import Hand, Rules
from holdem_env.display import Renderer

NAMES = ["You", "six-max", "loose-passive", "tight-aggressive", "random", "runs/my-agent"]


def table_picture() -> np.ndarray:
    """Seat 0's view of a turn with a side pot, holding a royal flush draw."""
    rules = Rules(num_players=6, stack=[1240, 985, 260, 1410, 730, 1375])
    hand = Hand(rules, button=0, seed=0, hole=["AsKs", None, None, None, None, None], board="QsTs4d7h")
    preflop = ["raise 60", "fold", "call", "call", "fold", "call"]
    flop = ["all-in", "call", "call", "call"]
    for move in [*preflop, *flop, "raise 320", "call"]:
        hand.play(move)
    return Renderer("rgb_array").render(hand, seat=0, names=NAMES)


if __name__ == "__main__":
    path = Path(__file__).parent / "images" / "table.png"
    pygame.image.save(pygame.surfarray.make_surface(table_picture().swapaxes(0, 1)), path)
