"""Who sits where, and under what name."""

from collections.abc import Sequence

from holdem_env import agents

PERSON = 0  # the seat of whoever is at the keyboard


def shipped_agent(players: int) -> str:
    return "heads-up" if players == 2 else "six-max"


def seat_players(
    name: str, opponents: Sequence[str], num_players: int
) -> tuple[list[str], dict[int, agents.Agent]]:
    """A name for every seat, and an agent for each but the person's."""
    sources = list(opponents) or [shipped_agent(num_players)]
    if len(sources) == 1:
        sources *= num_players - 1
    names = [name.strip() or "You", *sources]
    numbered = [
        f"{name} {seat}" if seat != PERSON and names.count(name) > 1 else name
        for seat, name in enumerate(names)
    ]
    # Each seat gets an agent of its own, since an agent may have a memory.
    return numbered, {seat: agents.load(source) for seat, source in enumerate(sources, 1)}
