"""`evaluate`: plays block after block until the result is as precise as asked."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from holdem_env.core.deck import checked_seed
from holdem_env.core.errors import InputError, one_of, whole_number
from holdem_env.core.progress import progress_bar
from holdem_env.envs.game import Game
from holdem_env.evaluation.arena import Arena
from holdem_env.evaluation.estimators import ESTIMATORS, make_estimator
from holdem_env.evaluation.intervals import MIN_GROUPS, Rate
from holdem_env.evaluation.players import Player, listed, load_agents
from holdem_env.evaluation.results import AgentResult, Evaluation


def evaluate(
    agents: Iterable[Any],
    *,
    hands: int = 20_000,
    seed: int | None = None,
    estimator: str = "auto",
    duplicate: bool | None = None,
    progress: bool = False,
    **settings: Any,
) -> Evaluation:
    """Each agent's win rate against the others, with a 95% interval."""
    sources = listed(agents)
    if "rules" not in settings:
        settings.setdefault("num_players", len(sources))
    game = Game(**settings)
    if len(sources) > game.num_players:
        raise InputError(f"{len(sources)} agents do not fit in {game.num_players} seats.")
    groups = -(-whole_number("hands", hands, MIN_GROUPS * game.num_players) // game.num_players)
    estimator = "all-in" if estimator == "auto" else one_of("estimator", estimator, ESTIMATORS)
    players = [Player(*pair, game) for pair in zip(*load_agents(sources, game), strict=True)]
    if duplicate is None:
        duplicate = not any(player.remembers_deals for player in players)
    arena = Arena(game, players, checked_seed(seed), duplicate)
    scorers = {name: make_estimator(name, arena) for name in ("raw", estimator)}
    rates: dict[str, Rate] = {}
    with progress_bar("Playing", progress) as report:
        while arena.groups_played < groups:
            for rows in arena.play(min(arena.max_groups, groups - arena.groups_played), [*scorers.values()]):
                counts = arena.by_group(rows, np.ones((len(rows), arena.seats)))
                for name, scorer in scorers.items():
                    rate = Rate.of(
                        arena.by_group(rows, scorer.score(rows)) * 100 / game.rules.big_blind, counts
                    )
                    rates[name] = rates[name] + rate if name in rates else rate
            report(arena.groups_played / groups)
    best, raw = rates[estimator], rates["raw"]
    results = [
        AgentResult(
            player.name,
            *(round(float(x[i]), 6) for x in (best.mean, best.ci95, raw.mean, raw.ci95)),
            estimator,
            int((arena.seating[0] == i).sum()),
            player.decisions,
            player.illegal_moves,
        )
        for i, player in enumerate(players)
    ]
    return Evaluation(
        groups * arena.seats, results, estimator, duplicate, groups, arena.seed, game.settings()
    )
