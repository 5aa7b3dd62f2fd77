"""A ReLU network arranged for many holdings at each spot.

The first layer is linear, so its sums are a part for the spot plus a part for the cards, and each is worked
out once. Later layers skip the inputs that are 0, which in the shipped networks are over three in four.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from holdem_env.encoding.encoders import AnyEncoder
from holdem_env.encoding.views import Views
from holdem_env.support.instructions import lowest_bit
from holdem_env.support.jit import inline_kernel, kernel, vector_kernel
from holdem_env.support.lanes import LANES, Lanes, aligned_zeros, if_above, load, store

Layers = Sequence[tuple[np.ndarray, np.ndarray]]

_Block = tuple[Lanes, Lanes, Lanes, Lanes]

_BLOCK = 4 * LANES  # the inputs that are tested at a time, and the outputs that are summed in registers
_ROWS = 4  # Neighbouring holdings use much the same inputs, so these many share each load of weights.
_MOST_WEIGHTS = 2**18  # More would leave the processor's cache, and then plain matrix products are faster.


def can_split(layers: Layers, activation: str, encoder: AnyEncoder) -> bool:
    """Whether a network can run as a `SplitNetwork`. The encodings named put all cards after all else."""
    is_small = sum(weight.size for weight, _ in layers[1:]) <= _MOST_WEIGHTS
    return encoder.name in ("vector", "strength") and activation == "relu" and len(layers) > 1 and is_small


class Split(Protocol):
    """A network in two parts, one for the spot and one for the cards, and what joins their outputs."""

    def spot_sums(self, views: Views) -> np.ndarray: ...

    def card_sums(self, views: Views) -> np.ndarray: ...

    def logits(
        self, spot_sums: np.ndarray, spots: np.ndarray, card_sums: np.ndarray, cards: np.ndarray
    ) -> np.ndarray: ...


class SplitNetwork:
    """A copy of a network's weights, for which `can_split` holds. It serves one thread."""

    def __init__(self, layers: Layers, encoder: AnyEncoder) -> None:
        self._encoder, self._first_card = encoder, getattr(encoder, "slices", {})["hole"].start
        (weight, bias), self._actions = layers[0], len(layers[-1][1])
        # A layer is a row of biases and then a row for each input, all padded with 0.
        self._widths = np.array([_padded(len(bias)) for _, bias in layers])
        self._of_spot = _packed([(weight[:, : self._first_card], bias)])
        self._of_cards = _packed([(weight[:, self._first_card :], bias * 0)])
        self._later = _packed(layers[1:])
        room = max(_padded(weight.shape[1]), *self._widths)
        self._scratch = aligned_zeros(2 * _ROWS * room, np.float32).reshape(2, _ROWS, room)

    def spot_sums(self, views: Views) -> np.ndarray:
        """The part of the first layer's sums that no card changes, with a row for each view."""
        return self._sums(views, 0, self._first_card, self._of_spot)

    def card_sums(self, views: Views) -> np.ndarray:
        """The rest of those sums. While there is betting, they depend on the board and the holding alone."""
        return self._sums(views, self._first_card, self._encoder.space.shape[0], self._of_cards)

    def logits(
        self, spot_sums: np.ndarray, spots: np.ndarray, card_sums: np.ndarray, cards: np.ndarray
    ) -> np.ndarray:
        """(pairs, actions): the logits for each pair of rows that `spots` and `cards` name."""
        logits = np.empty((self._actions, len(spots)), np.float32)
        _finish(spot_sums, spots, card_sums, cards, self._later, self._widths, self._scratch, logits)
        return logits.T

    def _sums(self, views: Views, start: int, end: int, layer: np.ndarray) -> np.ndarray:
        sums = np.empty((len(views), self._widths[0]), np.float32)
        _apply_to_rows(self._encoder.encode(views), start, end, layer, self._scratch, sums)
        return sums


def _padded(count: int) -> int:
    return -(-count // _BLOCK) * _BLOCK


def _packed(layers: Layers) -> np.ndarray:
    shapes = [(1 + _padded(weight.shape[1]), _padded(len(bias))) for weight, bias in layers]
    packed, start = aligned_zeros(sum(rows * width for rows, width in shapes), np.float32), 0
    for (weight, bias), (rows, width) in zip(layers, shapes, strict=True):
        layer = packed[start : start + rows * width].reshape(rows, width)
        layer[0, : len(bias)], layer[1 : 1 + weight.shape[1], : len(bias)] = bias, weight.T
        start += layer.size
    return packed


@vector_kernel
def _positive_bits(inputs: np.ndarray, first: int) -> int:
    """A bit for each input of a block that is positive in any row."""
    bits = 0
    for place in range(_BLOCK):
        at = np.uint64(first + place)
        is_used = (inputs[0, at] > 0) | (inputs[1, at] > 0) | (inputs[2, at] > 0) | (inputs[3, at] > 0)
        bits |= int(is_used) << place
    return bits


@inline_kernel
def _load_block(array: np.ndarray, at: int) -> _Block:
    return load(array, at), load(array, at + LANES), load(array, at + 2 * LANES), load(array, at + 3 * LANES)


@inline_kernel
def _store_block(array: np.ndarray, at: int, block: _Block) -> None:
    store(array, at, block[0])
    store(array, at + LANES, block[1])
    store(array, at + 2 * LANES, block[2])
    store(array, at + 3 * LANES, block[3])


@vector_kernel
def _add_input(sums: _Block, weights: _Block, value: np.float32) -> _Block:
    (a, b, c, d), (w, x, y, z) = sums, weights
    return a + w * value, b + x * value, c + y * value, d + z * value


@kernel
def _apply(
    inputs: np.ndarray, count: int, layers: np.ndarray, start: int, width: int, out: np.ndarray
) -> None:
    """Writes a layer's sums for `_ROWS` rows. No input may be negative."""
    for column in range(0, width, _BLOCK):
        a = b = c = d = _load_block(layers, start + column)
        for first in range(0, count, _BLOCK):
            bits = _positive_bits(inputs, first)
            while bits:
                place = first + lowest_bit(bits)
                bits &= bits - 1
                weights, at = _load_block(layers, start + (1 + place) * width + column), np.uint64(place)
                a, b = _add_input(a, weights, inputs[0, at]), _add_input(b, weights, inputs[1, at])
                c, d = _add_input(c, weights, inputs[2, at]), _add_input(d, weights, inputs[3, at])
        _store_block(out[0], column, a)
        _store_block(out[1], column, b)
        _store_block(out[2], column, c)
        _store_block(out[3], column, d)


@vector_kernel
def _apply_to_rows(
    observations: np.ndarray, start: int, end: int, layer: np.ndarray, scratch: np.ndarray, sums: np.ndarray
) -> None:
    inputs, outputs = scratch[0], scratch[1]
    for row in range(_ROWS):
        for at in range(end - start, inputs.shape[1]):
            inputs[row, at] = 0
    for first in range(0, len(sums), _ROWS):
        rows = range(min(_ROWS, len(sums) - first))
        for row in rows:
            given = observations[first + row][start:end]
            for at in range(len(given)):
                inputs[row, at] = given[at]
        _apply(inputs, end - start, layer, 0, sums.shape[1], outputs)
        for row in rows:
            for at in range(0, sums.shape[1], LANES):
                store(sums[first + row], at, load(outputs[row], at))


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
    for first in range(0, len(spots), _ROWS):
        inputs, outputs, start = scratch[0], scratch[1], 0
        for row in range(_ROWS):
            i = min(first + row, len(spots) - 1)
            for at in range(0, widths[0], LANES):
                store(inputs[row], at, load(spot_sums[spots[i]], at) + load(card_sums[cards[i]], at))
        for layer in range(1, len(widths)):
            for row in range(_ROWS):
                for at in range(0, widths[layer - 1], LANES):
                    sums = load(inputs[row], at)
                    store(inputs[row], at, if_above(sums, 0, sums, 0))
            _apply(inputs, widths[layer - 1], layers, start, widths[layer], outputs)
            start += (1 + widths[layer - 1]) * widths[layer]
            inputs, outputs = outputs, inputs
        for row in range(min(_ROWS, len(spots) - first)):
            for action in range(len(logits)):
                logits[action, first + row] = inputs[row, action]
