"""ReLU layers for a batch of rows. Inputs that are 0, as over three in four are, cost nothing.

A layer is cut into tiles of outputs. A tile's sums stay in registers while a row's inputs are added to them,
and its weights stay in the first cache while a block of rows goes by.
"""

import itertools
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from holdem_env.support.instructions import bit_count
from holdem_env.support.jit import inline_kernel, kernel
from holdem_env.support.lanes import (
    LANES,
    Lanes,
    aligned_zeros,
    if_above,
    load,
    nonzero_bits,
    padded,
    store,
    zeros_for,
)
from holdem_env.support.layers import WIDEST, new_records

Layers = Sequence[tuple[np.ndarray, np.ndarray]]

_TILE = 4 * LANES
_BLOCK = 32  # rows
_NO_ROWS = np.zeros(0, np.int64)

# By byte: the places of the bits that are set come first. A last row lets whole lanes be loaded.
_BITS = np.arange(257)[:, None] >> np.arange(8) & 1
_PLACES = np.argsort(-_BITS, stable=True).astype(np.uint16).ravel()

_WORK = np.dtype(
    (
        np.record,
        [
            ("values", "f4", (2, _BLOCK * WIDEST)),  # a layer's inputs and its outputs, row after row
            ("places", "u2", (_BLOCK * WIDEST + LANES,)),  # of the inputs that are not 0, row after row
            ("starts", "u8", (_BLOCK + 1,)),  # of each row among those places
        ],
    )
)


class _OfThisThread(threading.local):
    def __init__(self) -> None:
        self.work = new_records(1, _WORK)


_THREAD = _OfThisThread()


def can_tile(layers: Layers) -> bool:
    """Whether `TiledLayers` takes these layers."""
    return layers[0][0].shape[1] >= LANES and all(max(weight.shape) <= WIDEST for weight, _ in layers)


def _tiled_width(outputs: int) -> int:
    """Whole tiles, or one narrow tile for as few outputs as a menu has."""
    return LANES if outputs <= LANES else -(-outputs // _TILE) * _TILE


class TiledLayers:
    """A copy of layers, as PyTorch keeps them, with a ReLU between each two.

    The first layer has a weight for each column of the inputs, but reads only `columns` if they are given.
    Those must span at least `LANES`.
    Results are float32, with a row for each row asked for. Columns of 0 pad them to whole lanes.
    """

    def __init__(self, layers: Layers, columns: np.ndarray | None = None) -> None:
        (weight, bias), *later = layers
        columns = np.arange(weight.shape[1]) if columns is None else columns
        span = np.arange(columns.min(), columns.max() + 1)
        self._first_column, self._used = int(span[0]), np.isin(span, columns).astype(np.float32)
        layers = [(weight[:, span], bias), *later]
        widths = [padded(layers[0][0].shape[1]), *(_tiled_width(len(bias)) for _, bias in layers)]
        tiles = []
        for (weight, bias), (inputs, outputs) in zip(layers, itertools.pairwise(widths), strict=True):
            rows = np.zeros((1 + inputs, outputs), np.float32)  # the biases, and then one for each input
            rows[0, : len(bias)], rows[1 : 1 + weight.shape[1], : len(bias)] = bias, weight.T
            tiles += [tile.ravel() for tile in np.hsplit(rows, max(outputs // _TILE, 1))]
        self._weights = aligned_zeros(sum(tile.size for tile in tiles), np.float32)
        np.concatenate(tiles, out=self._weights)
        self._widths, self._outputs = np.array(widths), padded(len(layers[-1][1]))

    def run(self, inputs: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """The last layer's sums for some `rows` of `inputs`, or for all."""
        return self._sums(inputs, np.arange(len(inputs)) if rows is None else rows, inputs, _NO_ROWS)

    def run_on_sums(
        self, one: np.ndarray, rows: np.ndarray, other: np.ndarray, other_rows: np.ndarray
    ) -> np.ndarray:
        """`run` on the ReLU of `one[rows] + other[other_rows]`, which are two parts of the layer before."""
        return self._sums(one, rows, other, other_rows)

    def _sums(
        self, one: np.ndarray, rows: np.ndarray, other: np.ndarray, other_rows: np.ndarray
    ) -> np.ndarray:
        out, inputs = np.empty((len(rows), self._outputs), np.float32), (self._first_column, self._used)
        layers = self._weights, self._widths
        _run(one, rows, other, other_rows, *inputs, *layers, _THREAD.work, out.ravel())
        return out


@inline_kernel
def _at_least(lanes: Lanes, floor: Lanes) -> Lanes:
    return if_above(floor, lanes, floor, lanes)  # A NaN stays one.


@inline_kernel
def _list_nonzero(inputs: np.ndarray, rows: int, width: int, work: Any) -> None:
    count = 0
    for row in range(rows):
        passed = zeros_for(_PLACES)
        for at in range(row * width, (row + 1) * width, LANES):
            bits = nonzero_bits(load(inputs, at))
            for half in range(2):
                byte = bits >> 8 * half & 255
                store(work.places, count, load(_PLACES, 8 * byte) + passed)
                count, passed = count + bit_count(byte), passed + 8
        work.starts[row + 1] = count


@inline_kernel
def _tile_sums(
    inputs: np.ndarray, width: int, row: int, tile: np.ndarray, work: Any
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    a, b, c, d = load(tile, 0), load(tile, LANES), load(tile, 2 * LANES), load(tile, 3 * LANES)
    first = np.uint64(row * width)  # An unsigned index needs no check of its sign.
    for index in range(work.starts[row], work.starts[row + 1]):
        value, at = inputs[first + work.places[index]], _TILE * (1 + int(work.places[index]))
        a, b = a + load(tile, at) * value, b + load(tile, at + LANES) * value
        c, d = c + load(tile, at + 2 * LANES) * value, d + load(tile, at + 3 * LANES) * value
    return a, b, c, d


@inline_kernel
def _narrow_sums(inputs: np.ndarray, width: int, row: int, tile: np.ndarray, work: Any) -> Lanes:
    sums, first = load(tile, 0), np.uint64(row * width)
    for index in range(work.starts[row], work.starts[row + 1]):
        sums = sums + load(tile, LANES * (1 + int(work.places[index]))) * inputs[first + work.places[index]]
    return sums


@inline_kernel
def _store_tile(out: np.ndarray, at: int, sums: tuple[Lanes, Lanes, Lanes, Lanes], floor: Lanes) -> None:
    store(out, at, _at_least(sums[0], floor))
    store(out, at + LANES, _at_least(sums[1], floor))
    store(out, at + 2 * LANES, _at_least(sums[2], floor))
    store(out, at + 3 * LANES, _at_least(sums[3], floor))


@kernel
def _run(
    one: np.ndarray,
    rows: np.ndarray,
    other: np.ndarray,
    other_rows: np.ndarray,
    first_column: int,
    used: np.ndarray,  # 1 or 0 for each column from that one on
    weights: np.ndarray,
    widths: np.ndarray,
    works: np.ndarray,
    out: np.ndarray,  # row after row
) -> None:
    work, zeros, kept = works[0], zeros_for(used), len(out) // max(len(rows), 1)
    for first in range(0, len(rows), _BLOCK):
        inputs, outputs, count, start = work.values[0], work.values[1], min(_BLOCK, len(rows) - first), 0
        for row in range(count):
            given, row_start = one[rows[first + row]], row * widths[0]
            added = other[other_rows[first + row]] if len(other_rows) else given
            store(inputs, row_start + widths[0] - LANES, zeros)
            for column in range(0, len(used), LANES):
                at = min(column, len(used) - LANES)  # The last lanes may overlap those before.
                lanes = load(given, first_column + at) * load(used, at)
                if len(other_rows):
                    lanes = _at_least(lanes + load(added, at), zeros)
                store(inputs, row_start + at, lanes)
        for layer in range(1, len(widths)):
            before, width, is_last = widths[layer - 1], widths[layer], layer + 1 == len(widths)
            floor = zeros - (np.inf if is_last else 0.0)
            if is_last and width == kept:
                outputs = out[first * kept :]
            _list_nonzero(inputs, count, before, work)
            for column in range(0, width, _TILE):
                tile = weights[start : start + (1 + before) * min(width, _TILE)]
                for row in range(count):
                    at = row * width + column
                    if width == LANES:
                        store(outputs, at, _at_least(_narrow_sums(inputs, before, row, tile, work), floor))
                    else:
                        _store_tile(outputs, at, _tile_sums(inputs, before, row, tile, work), floor)
                start += len(tile)
            inputs, outputs = outputs, inputs
        if widths[-1] != kept:  # The last tile's padding is left out.
            for row in range(count):
                for at in range(0, kept, LANES):
                    store(out, (first + row) * kept + at, load(inputs, row * widths[-1] + at))
