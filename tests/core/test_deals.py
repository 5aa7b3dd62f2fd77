"""Chi-squared tests of the deal. Each score is close to standard normal if the deal is fair."""

import itertools

import numpy as np
import pytest

from holdem_env import Hand, Rules
from holdem_env.core.cards import parse_cards
from holdem_env.core.deck import CARDS, deal_cards, table_stream
from holdem_env.core.table import new_tables
from holdem_env.support.jit import kernel

DEALS, SLOTS = 60_000, 25
LIMIT = 5  # A fair deal passes some thousands of scores at this limit 999 times in 1,000.

# How the seed, the table and the hand number change from one deal to the next.
STEPS = {
    "seeds": (1, 0, 0),
    "tables": (0, 1, 0),
    "hands": (0, 0, 1),
    "seed for table": (1, -1, 0),
    "table for hand": (0, 1, -1),
}


@kernel
def deal_many(tables, keys, out):
    table = tables[0]
    table.num_players = 10
    for row in range(len(keys)):
        table.seed, table.table_number, table.hand_number = keys[row, 0], keys[row, 1], keys[row, 2]
        deal_cards(table, table_stream(table, CARDS))
        for slot in range(SLOTS):
            out[row, slot] = table.board[slot] if slot < 5 else table.hole[(slot - 5) // 2, (slot - 5) % 2]


def deals(step, count=DEALS):
    keys = np.outer(np.arange(count), step)
    out = np.empty((count, SLOTS), np.int64)
    deal_many(new_tables(1), keys - keys.min(axis=0), out)
    return out.T.copy()


def score(counts):
    """How far counts are from equal, by the Wilson-Hilferty approximation."""
    freedom = counts.size - 1
    chi_squared = ((counts - counts.mean()) ** 2).sum() / counts.mean()
    return ((chi_squared / freedom) ** (1 / 3) - 1 + 2 / (9 * freedom)) / (2 / (9 * freedom)) ** 0.5


def pair_counts(first, second):
    return np.bincount(52 * first + second, minlength=52 * 52).reshape(52, 52)


@pytest.mark.parametrize("step", STEPS)
def test_each_slot_and_pair_of_slots_is_uniform(step):
    cards = deals(STEPS[step])
    assert np.diff(np.sort(cards, axis=0), axis=0).all()
    scores = [score(np.bincount(slot, minlength=52)) for slot in cards]
    scores += [score(pair_counts(*two)[~np.eye(52, dtype=bool)]) for two in itertools.combinations(cards, 2)]
    assert np.abs(scores).max() < LIMIT


@pytest.mark.parametrize("step", STEPS)
def test_neighbouring_deals_are_independent(step):
    cards = deals(STEPS[step])
    scores = [score(pair_counts(one[::2], other[1::2])) for one, other in itertools.product(cards, cards)]
    assert np.abs(scores).max() < LIMIT


def test_the_score_notices_a_deal_that_repeats_one_time_in_twenty():
    cards = deals(STEPS["seeds"])[0]
    cards[1::40] = cards[::40]
    assert score(pair_counts(cards[::2], cards[1::2])) > LIMIT


def test_a_hand_gets_those_cards_at_any_table_size():
    cards = deals(STEPS["seeds"], count=9).T.tolist()
    for seed, players in enumerate(range(2, 11)):
        hole = Hand(Rules(num_players=players), seed=seed).hole
        assert parse_cards("".join(hole)) == cards[seed][5 : 5 + 2 * players]


def test_cards_that_are_not_chosen_stay_uniform():
    hands = [Hand(seed=seed, hole=[None, "AsAh"], board="AdAc") for seed in range(4000)]
    counts = np.bincount([card for hand in hands for card in parse_cards(hand.hole[0])])
    assert len(counts) == 48
    assert abs(score(counts)) < LIMIT
