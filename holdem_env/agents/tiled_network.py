"""A perceptron's weights, arranged for batches of views."""

import functools

import numpy as np

from holdem_env.agents.split_network import SplitNetwork, can_split
from holdem_env.encoding.encoders import AnyEncoder
from holdem_env.support.tiled_layers import Layers, TiledLayers, can_tile

FEWEST_TO_TILE = 16  # Fewer rows take matrix products, which need no kernel compiled.
_MOST_WEIGHTS = 2**18  # More would leave the processor's cache, and then matrix products are faster.


class TiledNetwork:
    """A copy of ReLU layers for which `gains_from_tiles` holds."""

    def __init__(self, layers: Layers, encoder: AnyEncoder) -> None:
        self._layers = [(np.array(weight), np.array(bias)) for weight, bias in layers]
        self._encoder, self._whole = encoder, TiledLayers(layers)
        self._bytes = [bytearray(array.tobytes()) for layer in layers for array in layer]

    def is_copy_of(self, layers: Layers) -> bool:
        """Whether these are still its weights."""
        # A bytearray compares itself with an array's memory, several times as fast as NumPy would.
        return self._bytes == [np.ascontiguousarray(array).data for layer in layers for array in layer]

    def run(self, observations: np.ndarray) -> np.ndarray:
        """The logits of some observations, of the shape (observations, actions)."""
        return self._whole.run(as_rows(observations))[:, : len(self._layers[-1][1])]

    @functools.cached_property
    def split(self) -> SplitNetwork | None:
        """The same network in two parts, if its encoding allows that."""
        return SplitNetwork(self._layers, self._encoder) if can_split(self._layers, self._encoder) else None


def as_rows(observations: np.ndarray) -> np.ndarray:
    """One or more observations as `TiledLayers` takes them."""
    rows = np.ascontiguousarray(observations.reshape(len(observations), -1), np.float32)
    return rows if rows.flags.writeable else rows.copy()  # Numba would compile once more for it.


def gains_from_tiles(layers: Layers) -> bool:
    return can_tile(layers) and sum(weight.size for weight, _ in layers[1:]) <= _MOST_WEIGHTS
