"""The kernels that run `Towers` on observations. `room` is three rows that they overwrite."""

from typing import Any

import numpy as np

from holdem_env.agents.dominated import fold_is_dominated
from holdem_env.core.table import STREETS
from holdem_env.encoding.tower_inputs import CARD_INPUTS, SPOT_INPUTS
from holdem_env.encoding.vector import own_cards
from holdem_env.support.jit import inline_kernel, kernel, vector_kernel
from holdem_env.support.layers import run_layers

_STREETS = len(STREETS)


@inline_kernel
def _street_of(observation: np.ndarray) -> int:
    street = 0
    for later in range(1, _STREETS):
        street = later if observation[later] > 0 else street
    return street


@inline_kernel
def _climb(
    observation: np.ndarray,
    inputs: np.ndarray,
    weights: np.ndarray,
    widths: np.ndarray,
    out: np.ndarray,
    room: np.ndarray,
    scratch: Any,
) -> None:
    for place in range(len(inputs)):
        room[0, place] = observation[np.uint64(inputs[place])]
    run_layers(room[0], weights, widths, out, scratch)


@vector_kernel
def _logit(weights: np.ndarray, action: int, features: np.ndarray) -> np.float32:
    own, total = weights[action * len(features) :], np.float32(0)
    for feature in range(len(features)):
        total += own[feature] * features[feature]
    return total


@kernel
def write_products(
    weights: np.ndarray, spots: np.ndarray, features: np.ndarray, cards: np.ndarray, logits: np.ndarray
) -> None:
    for pair in range(len(spots)):
        for action in range(len(logits)):
            logits[action, pair] = _logit(weights[spots[pair]], action, features[cards[pair]])


@kernel
def run_both(
    observations: np.ndarray,
    spot_weights: np.ndarray,
    spot_widths: np.ndarray,
    card_weights: np.ndarray,
    card_widths: np.ndarray,
    logits: np.ndarray,
    room: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Writes the logits of the first observation, which is all that a single table has."""
    seen, street = observations[0], _street_of(observations[0])
    _climb(seen, SPOT_INPUTS, spot_weights[street], spot_widths, room[1], room, scratch[0])
    _climb(seen, CARD_INPUTS, card_weights[street], card_widths, room[2], room, scratch[0])
    for action in range(logits.shape[1]):
        logits[0, action] = _logit(room[1], action, room[2][: card_widths[-1]])


@kernel
def rule_out_folds(
    tables: np.ndarray, rows: np.ndarray, seats: np.ndarray, hole: np.ndarray, logits: np.ndarray
) -> None:
    """Takes each dominated fold out of the logits."""
    for i in range(len(rows)):
        table = tables[rows[i]]
        high, low = own_cards(table, seats[i], hole, i)
        if fold_is_dominated(table, high, low):
            logits[i, 0] = -np.inf
