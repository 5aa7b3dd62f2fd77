import itertools

import numpy as np
import pytest

from holdem_env.support.distinct import distinct, first_alike
from holdem_env.support.tiled_layers import TiledLayers

RNG = np.random.default_rng(0)


def random_layers(widths):
    return [
        (RNG.normal(size=(outputs, inputs)) / inputs**0.5, RNG.normal(size=outputs))
        for inputs, outputs in itertools.pairwise(widths)
    ]


def products(layers, hidden):
    for weight, bias in layers[:-1]:
        hidden = np.maximum(hidden @ weight.T + bias, 0)
    return hidden @ layers[-1][0].T + layers[-1][1]


@pytest.mark.parametrize(
    "widths", [(16, 1), (17, 3, 65), (40, 16, 64), (276, 256, 128, 9), (1024, 1024, 1024)]
)
def test_tiles_give_what_matrix_products_give(widths):
    layers, inputs = random_layers(widths), RNG.normal(size=(70, widths[0])).astype(np.float32)
    used, rows = (RNG.random(widths[0]) < 0.3).astype(np.float32), RNG.integers(70, size=33)
    tiled, exact = TiledLayers(layers), lambda given: pytest.approx(products(layers, given), abs=1e-4)
    assert tiled.run(inputs)[:, : widths[-1]] == exact(inputs)
    used[[widths[0] // 18, -1]] = 1
    assert TiledLayers(layers, np.flatnonzero(used)).run(inputs, rows)[:, : widths[-1]] == exact(
        inputs[rows] * used
    )
    sums = tiled.run_on_sums(inputs, rows, inputs, rows[::-1].copy())
    assert sums[:, : widths[-1]] == exact(np.maximum(inputs[rows] + inputs[rows[::-1]], 0))


def test_a_nan_reaches_the_output_of_its_own_row_only():
    inputs = np.ones((40, 20), np.float32)
    inputs[3, 19] = np.nan
    sums = TiledLayers(random_layers((20, 8, 2))).run(inputs)
    assert np.flatnonzero(np.isnan(sums).any(axis=1)).tolist() == [3]


@pytest.mark.parametrize("count", [0, 1, 1000])
def test_distinct_keys_are_numbered_as_they_come(count):
    keys = RNG.integers(-200, 200, count) << 20
    firsts, numbers = distinct(keys)
    assert keys[firsts].tolist() == list(dict.fromkeys(keys.tolist()))
    assert (keys[firsts][numbers] == keys).all()


@pytest.mark.parametrize("count", [0, 1, 300])
def test_each_row_finds_the_first_that_equals_it(count):
    rows = RNG.integers(-1, 2, (count, 4)) << 40
    assert first_alike(rows).tolist() == [rows.tolist().index(row) for row in rows.tolist()]


def test_rows_whose_hashes_clash_stay_apart(monkeypatch):
    monkeypatch.setattr("holdem_env.support.distinct.distinct", lambda keys: distinct(keys * 0))
    assert first_alike(np.array([[1, 2], [3, 4], [1, 2]])).tolist() == [0, 1, 0]
