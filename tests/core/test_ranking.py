import random

import numpy as np
import pytest

from holdem_env.core.hand_names import value_of
from holdem_env.core.ranking import category, hand_value
from holdem_env.ranges.runouts import FULL_DECK, count_runouts, first_runout, next_runout
from holdem_env.support.jit import kernel
from tests.reference import strength

SLOTS = 65_521


@kernel
def count_values(size, table):
    """Fills a hash table with a row per value: the value, how many hands have it, and one of them."""
    cards = first_runout(FULL_DECK, size)
    for _ in range(count_runouts(52, size)):
        value = hand_value(cards)
        slot = value % SLOTS
        while table[slot, 1] and table[slot, 0] != value:
            slot = (slot + 1) % SLOTS
        table[slot, 0], table[slot, 2] = value, cards
        table[slot, 1] += 1
        cards = next_runout(FULL_DECK, cards)


def every_value(size):
    table = np.zeros((SLOTS, 3), np.int64)
    count_values(size, table)
    return sorted(table[table[:, 1] > 0].tolist())


@pytest.mark.parametrize(
    ("size", "distinct", "by_category"),
    [
        (5, 7462, [1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5_108, 3_744, 624, 40]),
        (
            7,
            4824,
            [23_294_460, 58_627_800, 31_433_400, 6_461_620, 6_180_020, 4_047_644, 3_473_184, 224_848, 41_584],
        ),
    ],
)
def test_every_hand(size, distinct, by_category):
    rows, counts = every_value(size), [0] * 9
    for value, hands, _ in rows:
        counts[category(value)] += hands
    assert (len(rows), counts) == (distinct, by_category)

    examples = [[4 * (bit % 16) + bit // 16 for bit in range(64) if cards >> bit & 1] for *_, cards in rows]
    strengths = list(map(strength, examples))
    assert all(map(tuple.__lt__, strengths, strengths[1:]))


def test_six_or_seven_cards_order_as_their_best_five_do():
    rng = random.Random(0)
    decks = [range(52), range(32, 52), range(0, 52, 2)]
    hands = [rng.sample(rng.choice(decks), rng.choice([6, 7])) for _ in range(2000)]
    assert sorted(hands, key=value_of) == sorted(hands, key=strength)
