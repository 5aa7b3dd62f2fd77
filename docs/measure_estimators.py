"""Rewrites the table of estimators in docs/evaluation.md: python docs/measure_estimators.py"""

import re
from pathlib import Path

import numpy as np

from holdem_env.evaluation.arena.duplicate import Arena
from holdem_env.evaluation.arena.players import load_players
from holdem_env.evaluation.luck.estimators import ESTIMATORS, Scores
from holdem_env.sim.game import Game

# The agents, the seats, and the blocks of about 4,096 hands.
GAMES = [
    (["heads-up-v1", "heads-up-v1"], 2, 6),
    (["heads-up-v1", "tight-aggressive"], 2, 4),
    (["six-max-v1", "six-max-v1"], 6, 4),
    (["tight-aggressive", "loose-passive"], 2, 8),
]


def line(names: list[str], seats: int, blocks: int) -> str:
    game = Game(num_players=seats)
    arena = Arena(game, load_players(names, game), seed=0, duplicate=True)
    scores, found = Scores(arena, ESTIMATORS), []
    for _ in range(blocks):
        for rows in arena.play(arena.max_groups, scores.watchers):
            found.append([chips[arena.seating == 0] for chips in scores.chips(rows).values()])
    won = np.concatenate(found, axis=1) / game.rules.big_blind
    alone, grouped = won.std(axis=1), won.reshape(len(won), -1, seats).sum(axis=2).std(axis=1) / seats**0.5
    cuts = [
        f"{1 - one / alone[0]:.0%} ({1 - both / alone[0]:.0%})"
        for one, both in zip(alone, grouped, strict=True)
    ]
    return f"| `{names[0]}`, `{names[1]}` | {won.shape[1]:,} | {alone[0]:.1f} | {' | '.join(cuts)} |\n"


if __name__ == "__main__":
    table = f"| agents | hands | SD | {' | '.join(f'`{name}`' for name in ESTIMATORS)} |\n"
    table += "|---" * (3 + len(ESTIMATORS)) + "|\n" + "".join(line(*game) for game in GAMES)
    print(table)
    page = Path(__file__).with_name("evaluation.md")
    page.write_text(re.sub(r"\| agents \| hands \| SD (.+\n)+", table, page.read_text("utf-8")), "utf-8")
