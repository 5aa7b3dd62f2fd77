"""Seeded play through `Tables`, summed by each encoding's slices.

`python -m tests.encoding.playthrough` prints tests/samples/encodings.json.
"""

import json
import sys

import numpy as np

from holdem_env import Tables
from holdem_env.agents import load
from holdem_env.agents.turns import ask
from holdem_env.encoding import get_encoder
from holdem_env.encoding.encoders import ENCODINGS

GAMES = [
    {"num_players": 2},
    {"num_players": 3, "episode": "match", "stack": 200, "ante": 2, "showdown": "muck_losers"},
    {"num_players": 10, "stack_range": (10, 900), "straddle": 40, "showdown": "choose"},
]


def _weighted_sum(values):
    """Changes if any value does, or if two change places."""
    weights = 1 + np.arange(values.size) * 0.6180339887 % 1
    return round(float(values.ravel().astype(np.float64) @ weights), 3)


def sums():
    batches, found = [], {}
    for settings in GAMES:
        tables = Tables(3, keep_finished=True, **settings)
        tables.reset(seed=7)
        for step in range(45):
            batches.append(tables.views())
            tables.step(tables.sample_actions() if step % 4 == 3 else np.ones(3, np.int64))
            batches.append(tables.finished_views(0))
    for name in ENCODINGS:
        encoder = get_encoder(name)
        observations = np.concatenate([encoder.encode(views) for views in batches])
        found[f"{name} {encoder.version}"] = {
            part: _weighted_sum(observations[..., at] if name == "tokens" else observations[:, at])
            for part, at in encoder.slices.items()
        }
    found["agents"] = {
        name: _weighted_sum(np.concatenate([ask(load(name), views).moves for views in batches[::2]]))
        for name in ("random", "tight-aggressive", "loose-passive")
    }
    return found


if __name__ == "__main__":
    json.dump(sums(), sys.stdout, indent=1)
    print()
