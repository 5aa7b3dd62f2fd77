"""A network in two parts, so that many holdings at a spot share the work on the spot.

The first layer of a perceptron is linear, so its sums are a part for the spot plus a part for the cards.
"""

from typing import Protocol

import numpy as np

from holdem_env.core.table import PREFLOP
from holdem_env.encoding.alike import card_keys
from holdem_env.encoding.encoders import AnyEncoder
from holdem_env.encoding.tower_inputs import SPOT_INPUTS
from holdem_env.encoding.views import Views
from holdem_env.support.distinct import distinct, first_alike
from holdem_env.support.lanes import padded
from holdem_env.support.tiled_layers import Layers, TiledLayers

_AT_ONCE = 1024  # questions, so that their observations and sums stay in the cache


class Split(Protocol):
    """A network in two parts, one for the spot and one for the cards, and what joins their outputs."""

    def spot_sums(self, views: Views) -> np.ndarray:
        """A row for each view, which is the same for any hole cards. The views must have some."""

    def card_sums(self, views: Views) -> np.ndarray:
        """A row for each view. While there is betting, it depends on the board and the holding alone."""

    def logits(
        self, spot_sums: np.ndarray, spots: np.ndarray, card_sums: np.ndarray, cards: np.ndarray
    ) -> np.ndarray:
        """(pairs, actions): the logits for each pair of rows that `spots` and `cards` name."""


def can_split(layers: Layers, encoder: AnyEncoder) -> bool:
    """Whether tiled layers can run as a `SplitNetwork`. The encodings named put all cards after all else."""
    return encoder.name in ("vector", "strength") and len(layers) > 1


class SplitNetwork:
    """The `Split` of a copy of a perceptron's layers."""

    def __init__(self, layers: Layers, encoder: AnyEncoder) -> None:
        (weight, bias), self._encoder, self._actions = layers[0], encoder, len(layers[-1][1])
        first_card = getattr(encoder, "slices", {})["hole"].start
        of_spot = SPOT_INPUTS if encoder.name == "strength" else np.arange(first_card)
        self._spot_layer = TiledLayers([(weight, bias)], of_spot)
        self._card_layer = TiledLayers(
            [(weight, bias * 0)], np.setdiff1d(np.arange(weight.shape[1]), of_spot)
        )
        (second, second_bias), *others = layers[1:]  # It reads the first layer's sums with their padding.
        second = np.pad(second, ((0, 0), (0, padded(len(bias)) - len(bias))))
        self._later = TiledLayers([(second, second_bias), *others])

    def spot_sums(self, views: Views) -> np.ndarray:
        return self._spot_layer.run(self._encoder.encode(views))

    def card_sums(self, views: Views) -> np.ndarray:
        return self._card_layer.run(self._encoder.encode(views))

    def logits(
        self, spot_sums: np.ndarray, spots: np.ndarray, card_sums: np.ndarray, cards: np.ndarray
    ) -> np.ndarray:
        logits = self._later.run_on_sums(spot_sums, spots, card_sums, cards)[:, : self._actions]
        return np.asfortranarray(logits)  # NumPy is slow along short rows.


def shared_logits(
    split: Split, encoder: AnyEncoder, views: Views, spots: Views, of_spot: np.ndarray, menus: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Runs each distinct question among `views` once. Each view is at one of `spots`, which have `menus`.

    Returns a view of each question, its logits, and the question of each view.
    """
    spot_sums, alike = split.spot_sums(spots), np.arange(len(spots))
    early = np.flatnonzero(spots.street == PREFLOP)  # Here many tables are in the same spot.
    alike[early] = early[first_alike(np.hstack([spot_sums[early].view(np.int64), menus[early]]))]
    keys, parts = card_keys(encoder, views), []
    firsts, questions = distinct(keys * len(spots) + alike.take(of_spot))
    for start in range(0, len(firsts), _AT_ONCE):
        some = firsts[start : start + _AT_ONCE]
        first_cards, cards = distinct(keys.take(some))
        card_sums = split.card_sums(views[some.take(first_cards)])
        parts.append(split.logits(spot_sums, of_spot.take(some), card_sums, cards))
    return firsts, np.concatenate(parts), questions
