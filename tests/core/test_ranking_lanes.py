import itertools

import numpy as np
import pytest

from holdem_env.core.ranking import flush_value, hand_value, unsuited_value
from holdem_env.core.ranking_lanes import flush_values, hand_values, unsuited_values
from holdem_env.support.jit import kernel
from holdem_env.support.lanes import LANES, load, store


@kernel
def _rank_both_ways(multiples, size, is_flush, together, alone):
    for at in range(0, len(alone), LANES):
        a, b, c, d = (
            load(multiples[0], at),
            load(multiples[1], at),
            load(multiples[2], at),
            load(multiples[3], at),
        )
        store(together, at, flush_values(a) if is_flush else unsuited_values(a, b, c, d, size))
    for i in range(len(alone)):
        a, b, c, d = int(multiples[0, i]), int(multiples[1, i]), int(multiples[2, i]), int(multiples[3, i])
        alone[i] = flush_value(a) if is_flush else unsuited_value(a, b, c, d)


@pytest.mark.parametrize("size", [5, 6, 7])
@pytest.mark.parametrize("is_flush", [False, True])
def test_lanes_give_every_set_of_ranks_the_value_that_it_has_alone(size, is_flush):
    ranks = np.array(list(itertools.combinations_with_replacement(range(13), size)))
    counts = (ranks[:, :, None] == np.arange(13)).sum(axis=1)
    counts = counts[counts.max(axis=1) <= (1 if is_flush else 4)]
    counts = np.concatenate([counts, counts[: -len(counts) % LANES]])
    multiples = np.array([(counts > held) @ (1 << np.arange(13)) for held in range(4)], np.int32)
    together, alone = np.empty((2, len(counts)), np.int32)
    _rank_both_ways(multiples, size, is_flush, together, alone)
    assert (together == alone).all()


@kernel
def _rank_cards(suits, size, values):
    for at in range(0, len(values), LANES):
        c, d, h, s = load(suits[0], at), load(suits[1], at), load(suits[2], at), load(suits[3], at)
        store(values, at, hand_values(c, d, h, s, size))


@pytest.mark.parametrize("size", range(1, 8))
@pytest.mark.parametrize("suits", [2, 4])
def test_lanes_give_cards_the_value_that_they_have_alone(size, suits):
    bits = [1 << 16 * suit + rank for suit in range(4 - suits, 4) for rank in range(13)]
    masks = np.random.default_rng(0).permuted(np.tile(bits, (3200, 1)), axis=1)[:, :size].sum(axis=1)
    values = np.empty(len(masks), np.int32)
    _rank_cards(np.array([masks >> 16 * suit & 0xFFFF for suit in range(4)], np.int32), size, values)
    assert values.tolist() == [hand_value(mask) for mask in masks.tolist()]
