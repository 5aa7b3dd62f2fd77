"""Frames a second in "rgb_array" mode, beside PettingZoo's own no-limit game with as many pixels.

Both play random legal moves and draw after each one, so no frame is a repeat of the last.
"""

import math
from collections.abc import Callable

import numpy as np
import pettingzoo

import holdem_env
from benchmarks.harness import Row, rates


def _frames(env: pettingzoo.AECEnv) -> Callable[[], float]:
    rng = np.random.default_rng(0)
    env.reset(seed=0)

    def draw_a_move() -> float:
        observation, _, terminated, truncated, _ = env.last()
        if terminated or truncated:
            env.reset()
        else:
            env.step(int(rng.choice(np.flatnonzero(observation["action_mask"]))))
        env.render()
        return 1

    return draw_a_move


def _pixels(env: pettingzoo.AECEnv) -> int:
    env.reset(seed=0)
    return math.prod(env.render().shape[:2])


def _peer(players: int, pixels: int) -> pettingzoo.AECEnv:
    """Its width follows from its height, so the height is chosen to give `pixels`, or just under."""

    def make(height: int) -> pettingzoo.AECEnv:
        name = "classic/texas_holdem_no_limit-v6"
        return pettingzoo.make(
            "aec", name, num_players=players, render_mode="rgb_array", screen_height=height
        )

    return make(int(1000 * math.sqrt(pixels / _pixels(make(1000)))))


def measure() -> list[Row]:
    rows = []
    for players in (2, 6):
        ours = holdem_env.env(num_players=players, render_mode="rgb_array")
        speeds = rates(_frames(ours), _frames(_peer(players, _pixels(ours))))
        what = f"rgb_array, {players} players, 1280 x 720"
        rows.append(Row(what, "PettingZoo no-limit, as many pixels", "frames/s", *speeds, at_least=1))
    return rows
