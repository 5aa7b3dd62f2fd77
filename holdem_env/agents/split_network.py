"""A network in two parts, so that many holdings at a spot share the work on the spot.

The first layer of a perceptron is linear, so its sums are a part for the spot plus a part for the cards.
"""

from typing import Protocol

import numpy as np

from holdem_env.encoding.alike import card_keys
from holdem_env.encoding.encoders import AnyEncoder
from holdem_env.encoding.tower_inputs import SPOT_INPUTS
from holdem_env.encoding.views import Views
from holdem_env.support.distinct import distinct
from holdem_env.support.tiled_layers import Layers, TiledLayers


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
        of_spot = np.zeros(weight.shape[1], np.float32)
        of_spot[SPOT_INPUTS if encoder.name == "strength" else slice(first_card)] = 1
        self._spot_inputs, self._spot_layer = of_spot, TiledLayers([(weight, bias)])
        self._card_inputs, self._card_layer = 1 - of_spot, TiledLayers([(weight, bias * 0)])
        self._later = TiledLayers(layers[1:])

    def spot_sums(self, views: Views) -> np.ndarray:
        return self._spot_layer.run(self._encoder.encode(views), self._spot_inputs)

    def card_sums(self, views: Views) -> np.ndarray:
        return self._card_layer.run(self._encoder.encode(views), self._card_inputs)

    def logits(
        self, spot_sums: np.ndarray, spots: np.ndarray, card_sums: np.ndarray, cards: np.ndarray
    ) -> np.ndarray:
        return self._later.run_on_sums(spot_sums, spots, card_sums, cards)[:, : self._actions]


def shared_logits(
    split: Split, encoder: AnyEncoder, views: Views, spots: Views, of_spot: np.ndarray
) -> np.ndarray:
    """The logits of `views`, each at one of `spots`. What several have in common is worked out once."""
    spot_sums, met = split.spot_sums(spots), dict[bytes, int]()
    # Before the flop, many tables are in the very same spot.
    alike = np.array([met.setdefault(sums.tobytes(), spot) for spot, sums in enumerate(spot_sums)])[of_spot]
    first_cards, cards = distinct(card_keys(encoder, views))
    first_pairs, pairs = distinct(alike * len(first_cards) + cards)
    card_sums = split.card_sums(views[first_cards])
    return split.logits(spot_sums, alike[first_pairs], card_sums, cards[first_pairs]).take(pairs, axis=0)
