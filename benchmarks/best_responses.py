"""Asking a network about whole ranges, and the exact best responses that rest on it."""

import itertools
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Row, rates
from holdem_env import Hand, Views, agents
from holdem_env.agents.menus import masked_softmax, open_actions
from holdem_env.ranges.holdings import HOLDINGS

HOLDINGS_ON_A_RIVER = 1081


def _rivers() -> Iterator[Views]:
    """Spots that each have a board of their own."""
    spots = []
    for seed in range(500):
        hand = Hand(seed=seed)
        for move in ["raise 50", "call", "check", "raise 60", "call", "check", "check", "raise 110"][
            : 7 + seed % 2
        ]:
            hand.play(move)
        spots.append(Views.of(hand))
    return itertools.cycle(spots)


def _as_released(network: agents.Network, spot: Views) -> int:
    """A view for each holding, each encoded and run through the whole network, as release 0.1.0 asked."""
    views = spot.with_hole(HOLDINGS[~np.isin(HOLDINGS, spot.board).any(axis=1)])
    masked_softmax(network.logits(network.encoder.encode(views)), open_actions(network.actions.moves(views)))
    return len(views)


def whole_ranges() -> Row:
    from holdem_env.agents.whole_ranges import RangeAsker

    network, rivers, everything = agents.load("heads-up"), _rivers(), np.ones((1, len(HOLDINGS)), bool)
    asker = RangeAsker(network)

    def ours() -> int:
        questions, answer = asker.ask(next(rivers), everything)
        questions.by_holding(answer.moves, answer.probabilities)
        return HOLDINGS_ON_A_RIVER

    figures = rates(ours, lambda: _as_released(network, next(rivers)))
    return Row("heads-up's range on a fresh river", "the released way", "holdings/s", *figures, at_least=4)


def measure() -> list[Row]:
    return [whole_ranges()]
