"""Who sits where, and under what name."""

from collections.abc import Sequence

import numpy as np

from holdem_env import agents
from holdem_env.agents.loading import load_opponent
from holdem_env.agents.shipped import with_version
from holdem_env.agents.user_code import without_keys
from holdem_env.sim.game import Game

PERSON = 0  # the seat of whoever is at the keyboard


def house_agent(variant: str, players: int) -> str:
    """The default opponent. The trained ones play only no-limit."""
    if variant != "no-limit":
        return "tight-aggressive"
    return "heads-up" if players == 2 else "six-max"


def name_players(
    name: str, opponents: Sequence[str], game: Game, seed: int
) -> tuple[list[str], dict[int, agents.Agent]]:
    """A name for every seat, and an agent for each but the person's."""
    sources = list(opponents) or [house_agent(game.rules.variant, game.num_players)]
    if len(sources) == 1:
        sources *= game.num_players - 1
    names = [name.strip() or "You", *(without_keys(with_version(source)) for source in sources)]
    numbered = [
        f"{name} {seat}" if seat != PERSON and names.count(name) > 1 else name
        for seat, name in enumerate(names)
    ]
    # Each seat gets an agent of its own, since an agent may have a memory.
    seated = {seat: load_opponent(source, game) for seat, source in enumerate(sources, 1)}
    rng = np.random.default_rng([seed, len(seated)])
    for seat, agent in seated.items():
        if isinstance(agent, agents.Population):  # One member plays the sitting, and is not named.
            seated[seat] = agent[int(rng.integers(len(agent)))]
    return numbered, seated
