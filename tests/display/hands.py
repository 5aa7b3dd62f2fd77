"""Hands that are hard to draw."""

import numpy as np

from holdem_env import Hand, Rules

LONG_NAMES = [f"runs/WWWWWWWWWWWWWWWW-a-very-long-experiment/seed-{seat}" for seat in range(10)]


def played(hand, *moves):
    for move in moves:
        hand.play(move)
    return hand


def side_pots(players):
    """Each state of a hand in which all go all-in with huge, different stacks."""
    stacks = [10**12 - seat * 10**10 - seat for seat in range(players)]
    forced = dict(
        small_blind=10**11, big_blind=2 * 10**11, straddle=4 * 10**11, ante=10**9, big_blind_ante=10**9
    )
    hand = Hand(Rules(players, stacks, **forced), button=players - 1, seed=players)
    yield hand
    while not hand.is_over:
        hand.play("all-in" if hand.is_legal("all-in") else "call")
        yield hand


def random_states(seed, players, **settings):
    """Each state of a hand of random moves, most of them calls so that it often reaches a showdown."""
    rng = np.random.default_rng(seed)
    stacks = rng.integers(15, 400, players).tolist()
    hand = Hand(Rules(players, stacks, **settings), button=int(rng.integers(players)), seed=seed)
    yield hand
    while not hand.is_over:
        hand.play("call" if not hand.at_showdown and rng.random() < 0.6 else rng.choice(hand.legal_moves()))
        yield hand
