"""What the agent would do with each holding, asked for no more often than it must be."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from holdem_env.agents.matchups import HOLDINGS
from holdem_env.core.hand import Hand
from holdem_env.encoding.views import Views
from holdem_env.evaluation.targets import Target

_KEPT_BYTES = 2**24


class Strategy(NamedTuple):
    """The agent's policy in one spot, with a row for each holding. Rows that were not `asked` hold 0."""

    moves: np.ndarray  # as they would be made
    probabilities: np.ndarray
    replaced: np.ndarray  # whether the move stands in for an illegal one
    asked: np.ndarray


class Strategies:
    """Remembers answers until the hand ends, and those from before the flop for later hands too."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self._kept: dict[Hashable, Strategy] = {}
        self._of_this_hand: dict[Hashable, Strategy] = {}
        self._room = _KEPT_BYTES

    def end_hand(self) -> None:
        self._of_this_hand.clear()

    def at(self, hand: Hand, wanted: np.ndarray) -> Strategy:
        """The strategy of the seat that is due, for at least the holdings that `wanted` marks."""
        key = hand.button, *hand.starting_stacks, *hand.history
        known = self._kept.get(key) or self._of_this_hand.get(key)
        missing = np.flatnonzero(wanted if known is None else wanted & ~known.asked)
        if known is not None and not len(missing):
            return known

        asked_about = Views.of(hand).with_hole(HOLDINGS.take(missing, axis=0))
        moves, probabilities, replaced = self.target.answer(asked_about)
        width = moves.shape[1]
        if known is None or width > known.moves.shape[1]:
            known = _widened(known, width)
        known.moves[missing, :width] = moves
        known.probabilities[missing, :width] = probabilities
        known.replaced[missing, :width] = replaced
        known.asked[missing] = True

        size = sum(part.nbytes for part in known)
        if key in self._kept:
            self._kept[key] = known
        elif hand.street == "preflop" and size <= self._room:
            self._kept[key] = known
            self._room -= size
        else:
            self._of_this_hand[key] = known
        return known


def _widened(known: Strategy | None, width: int) -> Strategy:
    """A strategy with room for `width` moves, holding whatever is `known`."""
    shape = len(HOLDINGS), width
    wide = Strategy(
        np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape, bool), np.zeros(shape[0], bool)
    )
    if known is not None:
        for whole, part in zip(wide, known, strict=True):
            whole[..., : part.shape[-1]] = part
    return wide
