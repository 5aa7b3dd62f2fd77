"""Inputs on which a network is tried before it plays, and on which its export is compared with it."""

import contextlib
import copy

import numpy as np

from holdem_env.agents.models import Inputs, ModelAgent
from holdem_env.core.hand import Hand
from holdem_env.core.moves import CALL
from holdem_env.core.rules import Rules
from holdem_env.core.variants import VARIANTS
from holdem_env.encoding.views import Views

_ROWS = 24


def ordinary_inputs(agent: ModelAgent) -> Inputs:
    """Turns of short heads-up hands, which any network for the variant can read."""
    with contextlib.suppress(Exception):
        return _played(agent, players=2, raise_chance=0.3)
    # An encoder of the user's own may be for one table only, and then its space is all that is known.
    space = copy.deepcopy(agent.encoder.space)
    space.seed(0)
    return _starts(agent, np.stack([space.sample() for _ in range(_ROWS)]))


def large_inputs(agent: ModelAgent) -> list[Inputs]:
    """Turns of very long hands and of full tables, as far as the encoder takes them."""
    found = []
    for players in sorted({2, VARIANTS[agent.variant].max_players}):
        with contextlib.suppress(Exception):
            found.append(_played(agent, players, raise_chance=0.9))
    return found


def fullest_inputs(agent: ModelAgent) -> Inputs:
    """One row with no padding in it."""
    space = agent.encoder.space
    return _starts(agent, np.clip(1, space.low, space.high).astype(space.dtype)[None])


def _played(agent: ModelAgent, players: int, raise_chance: float) -> Inputs:
    rules, rng = Rules(variant=agent.variant, num_players=players), np.random.default_rng(0)  # type: ignore[arg-type]
    turns: list[Hand] = []
    while len(turns) < 4 * _ROWS:
        hand = Hand(rules, seed=len(turns))
        while hand.actor is not None:
            turns.append(hand.copy())
            raises = rng.random() < raise_chance
            hand.play("show" if hand.at_showdown else (raises and hand.min_raise_to) or CALL)
    views = Views.of([turns[turn] for turn in np.linspace(0, len(turns) - 1, _ROWS, dtype=int)])
    inputs = _starts(agent, agent.encoder.encode(views))
    return inputs._replace(action_mask=agent.actions.masks(views).astype(bool))


def _starts(agent: ModelAgent, observations: np.ndarray) -> Inputs:
    count = len(observations)
    masks, states = (
        np.ones((count, agent.actions.count), bool),
        np.zeros((count, agent.state_size), np.float32),
    )
    return Inputs(observations, masks, states, np.ones(count, bool))
