"""Hands in every kind of spot, for the tests of views, menus and encodings."""

import functools

import numpy as np

from holdem_env import Hand, Rules


def played(moves, rules=None, **deal):
    hand = Hand(rules, **{"seed": 0} | deal)
    for move in moves:
        hand.play(move)
    return hand


def raising_war(raises, rules=None):
    return played([f"raise {20 * (number + 2)}" for number in range(raises)], rules or Rules(stack=10_000))


@functools.cache
def random_spots(hands=120):
    """Every state of random hands, the last included. They are shared: copy one before playing on."""
    rng, spots = np.random.default_rng(0), []
    for seed in range(hands):
        players, scale = int(rng.choice([2, 2, 3, 6, 10])), int(rng.choice([1, 1, 1, 10**8]))
        rules = Rules(
            num_players=players,
            stack=(scale * rng.choice([7, 25, 45, 130, 1000, 1003, 5000], players)).tolist(),
            small_blind=scale * int(rng.choice([10, 10, 7, 20])),
            big_blind=scale * 20,
            ante=scale * int(rng.choice([0, 0, 3])),
            big_blind_ante=scale * int(rng.choice([0, 0, 20])),
            straddle=scale * int(rng.choice([0, 0, 40])),
            min_raise=str(rng.choice(["previous", "big_blind"])),
            max_raises=[None, None, 2][rng.integers(3)],
            showdown=str(rng.choice(["show", "muck_losers", "choose"])),
        )
        hand = Hand(rules, int(rng.integers(players)), seed)
        spots.append(hand.copy())
        while not hand.is_over:
            moves = hand.legal_moves()
            hand.play("call" if rng.random() < 0.55 and not hand.at_showdown else str(rng.choice(moves)))
            spots.append(hand.copy())
    return spots
