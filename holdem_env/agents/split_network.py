"""A ReLU network arranged for many holdings at each spot.

The first layer is linear, so its sums are a part for the spot plus a part for the cards, and each is worked
out once. Later layers skip the inputs that are 0, which in the shipped networks are over three in four.
"""

from collections.abc import Sequence

import numpy as np

from holdem_env.encoding.encoders import AnyEncoder
from holdem_env.encoding.views import Views
from holdem_env.support.instructions import lowest_bit
from holdem_env.support.jit import kernel, vector_kernel
from holdem_env.support.lanes import LANES, aligned_zeros, load, store

Layers = Sequence[tuple[np.ndarray, np.ndarray]]

_WORD = 64  # inputs that are tested at a time
_BLOCK = 8 * LANES  # outputs that are summed at a time, in registers
_MOST_WEIGHTS = 2**18  # More would leave the processor's cache, and then plain matrix products are faster.


def can_split(layers: Layers, activation: str, encoder: AnyEncoder) -> bool:
    """Whether a network can run as a `SplitNetwork`. The encodings named put all cards after all else."""
    is_small = sum(weight.size for weight, _ in layers[1:]) <= _MOST_WEIGHTS
    return encoder.name in ("vector", "strength") and activation == "relu" and len(layers) > 1 and is_small


class SplitNetwork:
    """A copy of a network's weights, for which `can_split` holds."""

    def __init__(self, layers: Layers, encoder: AnyEncoder) -> None:
        self._encoder, self._first_card = encoder, getattr(encoder, "slices", {})["hole"].start
        (weight, bias), self._actions = layers[0], len(layers[-1][1])
        # A layer is a row of biases and then a row for each input, all padded with 0.
        self._widths = np.array([_padded(len(bias)) for _, bias in layers])
        self._of_spot = _packed([(weight[:, : self._first_card], bias)])
        self._of_cards = _packed([(weight[:, self._first_card :], bias * 0)])
        self._later = _packed(layers[1:])

    def spot_sums(self, views: Views) -> np.ndarray:
        """The part of the first layer's sums that no card changes, with a row for each view."""
        return self._sums(self._encoder.encode(views)[:, : self._first_card], self._of_spot)

    def card_sums(self, views: Views) -> np.ndarray:
        """The rest of those sums. While there is betting, they depend on the board and the holding alone."""
        return self._sums(self._encoder.encode(views)[:, self._first_card :], self._of_cards)

    def logits(
        self, spot_sums: np.ndarray, spots: np.ndarray, card_sums: np.ndarray, cards: np.ndarray
    ) -> np.ndarray:
        """(pairs, actions): the logits for each pair of rows that `spots` and `cards` name."""
        logits = np.empty((self._actions, len(spots)), np.float32)
        scratch = aligned_zeros(2 * self._widths.max(), np.float32).reshape(2, -1)
        _finish(spot_sums, spots, card_sums, cards, self._later, self._widths, scratch, logits)
        return logits.T

    def _sums(self, inputs: np.ndarray, layer: np.ndarray) -> np.ndarray:
        padded = np.zeros((len(inputs), _padded(inputs.shape[1])), np.float32)
        padded[:, : inputs.shape[1]] = inputs
        sums = np.empty((len(inputs), self._widths[0]), np.float32)
        _apply_to_rows(padded, layer, sums)
        return sums


def _padded(count: int) -> int:
    return LANES if count <= LANES else -(-count // _BLOCK) * _BLOCK


def _packed(layers: Layers) -> np.ndarray:
    shapes = [(1 + _padded(weight.shape[1]), _padded(len(bias))) for weight, bias in layers]
    packed, start = aligned_zeros(sum(rows * width for rows, width in shapes), np.float32), 0
    for (weight, bias), (rows, width) in zip(layers, shapes, strict=True):
        layer = packed[start : start + rows * width].reshape(rows, width)
        layer[0, : len(bias)], layer[1 : 1 + weight.shape[1], : len(bias)] = bias, weight.T
        start += layer.size
    return packed


@vector_kernel
def _positive_bits(inputs: np.ndarray, first: int, count: int) -> int:
    bits = 0
    for place in range(min(count - first, _WORD)):
        bits |= int(inputs[np.uint64(first + place)] > 0) << place
    return bits


@vector_kernel
def _apply(
    inputs: np.ndarray, count: int, layers: np.ndarray, start: int, width: int, out: np.ndarray
) -> None:
    """Writes a layer's sums. Only positive inputs count, which is the ReLU; no observation is negative."""
    for column in range(0, width, _BLOCK):
        at = start + column
        a = b = c = d = e = f = g = h = load(layers, at)
        if width > LANES:
            b, c, d = load(layers, at + LANES), load(layers, at + 2 * LANES), load(layers, at + 3 * LANES)
            e, f = load(layers, at + 4 * LANES), load(layers, at + 5 * LANES)
            g, h = load(layers, at + 6 * LANES), load(layers, at + 7 * LANES)
        for first in range(0, count, _WORD):
            bits = _positive_bits(inputs, first, count)
            while bits:
                place = first + lowest_bit(bits)
                bits &= bits - 1
                value, row = inputs[np.uint64(place)], at + (1 + place) * width
                a = a + load(layers, row) * value
                if width > LANES:
                    b = b + load(layers, row + LANES) * value
                    c = c + load(layers, row + 2 * LANES) * value
                    d = d + load(layers, row + 3 * LANES) * value
                    e = e + load(layers, row + 4 * LANES) * value
                    f = f + load(layers, row + 5 * LANES) * value
                    g = g + load(layers, row + 6 * LANES) * value
                    h = h + load(layers, row + 7 * LANES) * value
        for number, sums in enumerate((a, b, c, d, e, f, g, h)):
            if number * LANES < width:
                store(out, column + number * LANES, sums)


@kernel
def _apply_to_rows(inputs: np.ndarray, layer: np.ndarray, sums: np.ndarray) -> None:
    for row in range(len(inputs)):
        _apply(inputs[row], inputs.shape[1], layer, 0, sums.shape[1], sums[row])


@kernel
def _finish(
    spot_sums: np.ndarray,
    spots: np.ndarray,
    card_sums: np.ndarray,
    cards: np.ndarray,
    layers: np.ndarray,
    widths: np.ndarray,
    scratch: np.ndarray,
    logits: np.ndarray,
) -> None:
    for i in range(len(spots)):
        inputs, outputs, start = scratch[0], scratch[1], 0
        for at in range(0, widths[0], LANES):
            store(inputs, at, load(spot_sums[spots[i]], at) + load(card_sums[cards[i]], at))
        for layer in range(1, len(widths)):
            _apply(inputs, widths[layer - 1], layers, start, widths[layer], outputs)
            start += (1 + widths[layer - 1]) * widths[layer]
            inputs, outputs = outputs, inputs
        for action in range(len(logits)):
            logits[action, i] = inputs[action]
