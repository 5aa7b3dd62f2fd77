"""Levels, places, prizes and the Independent Chip Model."""

import itertools
import pickle
import random

import numpy as np
import pytest

from holdem_env import InputError, Match, Rules, icm
from holdem_env.core.places import equity_changes
from tests.core.playing import random_move
from tests.core.test_reference import play_both

LEVELS = [(10, 20, 0), (20, 40, 5), (50, 100, 10)]


def all_in(match, hole, board="2c7d9hJs3s"):
    """Everybody goes all-in, on cards with spaces between the seats."""
    hand = match.deal(hole.split(), board)
    while not hand.is_over:
        hand.play("all-in" if hand.is_legal("all-in") else "call")


def places_by_the_book(history, stacks):
    """From each seat's last hand and its stack before it, and the stacks at the end."""
    scores = [(stacks[seat], *((0, 0) if stacks[seat] else history[seat])) for seat in range(len(stacks))]
    return [1 + sum(other > score for other in scores) for score in scores]


@pytest.mark.parametrize("players", range(2, 11))
def test_random_tournaments_pay_exactly_the_prizes(players):
    rng = random.Random(players)
    for seed in range(8):
        payouts = sorted((rng.randint(1, 100) for _ in range(rng.randint(1, players))), reverse=True)
        rules = Rules(players, rng.choice([60, 200]), variant=rng.choice(["no-limit", "limit", "flop"]))
        limit = rng.choice([None, None, 4])
        match = Match(rules, seed, limit, blind_levels=LEVELS, hands_per_level=2, payouts=payouts)
        last_hands, equities = {}, icm(match.stacks, payouts)
        while not match.is_over:
            hand = match.deal()
            level = min((match.hands_dealt - 1) // 2, 2)
            assert (hand.rules.small_blind, hand.rules.big_blind, hand.rules.ante) == LEVELS[level]
            list(play_both(hand, lambda hand: random_move(rng, hand)))
            last_hands |= {
                s: (match.hands_dealt, chips) for s, chips in enumerate(hand.starting_stacks) if chips
            }
            equities += equity_changes(match._placed(), payouts)[0]
            assert equities.sum() == pytest.approx(sum(payouts))
        assert match.places == places_by_the_book(last_hands, match.stacks)
        assert sum(match.prizes) == pytest.approx(sum(payouts), rel=1e-12)
        assert equities == pytest.approx(match.prizes)


def test_the_levels_rise_on_time_and_stay_on_the_last():
    match, seen = Match(Rules(stack=10_000), 0, blind_levels=LEVELS, hands_per_level=2), []
    for _ in range(7):
        hand = match.deal()
        seen.append((match.level, match.hands_to_next_level, hand.pot))
        hand.play("fold")
        match = pickle.loads(pickle.dumps(match))
    assert seen == [(0, 2, 30), (0, 1, 30), (1, 2, 70), (1, 1, 70), *[(2, None, 170)] * 3]


def test_the_antes_of_a_game_without_blinds_can_rise():
    match = Match(Rules(variant="leduc"), 0, blind_levels=[(0, 0, 1), (0, 0, 3)], hands_per_level=1)
    match.deal().play("fold")
    assert match.deal().pot == 6


def test_those_who_go_bust_together_are_placed_by_their_stacks_before():
    match = Match(Rules(4, [500, 100, 200, 100]), 0, payouts=[50, 30, 20])
    assert match.places == [None] * 4
    assert match.prizes == [0] * 4
    all_in(match, "AsAh KdKc QdQc 5d4c")
    assert match.places == [1, 3, 2, 3]
    assert match.prizes == [50, 10, 30, 10]


def test_places_wait_for_the_hand_and_outlast_it():
    match = Match(Rules(3, [500, 500, 100]), 0, payouts=[50, 30, 20])
    all_in(match, "AsAh AdAc 5d4c")
    assert match.places == [None, None, 3]
    match.deal().play("all-in")
    assert match.places == [None, None, 3]
    assert match.prizes == [0, 0, 20]


def test_cashing_out_wins_no_place():
    match = Match(Rules(3), 0)
    match.cash_out(1)
    all_in(match, "AsAh KdKc 5d4c")
    assert match.places == [1, None, 2]
    with pytest.raises(InputError, match="cannot cash out"):
        Match(payouts=[1]).cash_out(0)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"blind_levels": [(20, 40, 0), (10, 20, 0)]}, r"must not fall, but \(10, 20, 0\) follows"),
        ({"blind_levels": [(30, 20, 0)]}, r"level \(30, 20, 0\).*must not be more than"),
        ({"blind_levels": [(10, 20)]}, "small blind, big blind, ante"),
        ({"blind_levels": []}, "1 to 100 levels"),
        ({"blind_levels": LEVELS, "hands_per_level": 0}, "hands_per_level"),
        ({"hands_per_level": 5}, "belongs to blind_levels"),
        ({"payouts": [50, 30, 20]}, "3 payouts but only 2 players"),
        *[({"payouts": bad}, "payouts") for bad in ([], [0], [50, -1], [np.nan], [np.inf], "50", 50)],
    ],
)
def test_bad_tournaments(settings, words):
    with pytest.raises(InputError, match=words):
        Match(**settings)


def icm_by_every_order(stacks, payouts):
    equities = np.zeros(len(stacks))
    for order in itertools.permutations(range(len(stacks))):
        chance = np.prod([stacks[seat] / sum(stacks[s] for s in order[i:]) for i, seat in enumerate(order)])
        equities[list(order[: len(payouts)])] += chance * np.array(payouts)
    return equities


def test_icm_gives_the_published_figures():
    assert icm([5000, 3000, 2000], payouts=[50, 30, 20]) == pytest.approx([38.3929, 32.75, 28.8571], abs=5e-5)


def test_icm_agrees_with_counting_every_order_and_takes_batches():
    rng = np.random.default_rng(0)
    for players, paid in [(2, 1), (4, 4), (5, 2), (6, 3)]:
        stacks, payouts = rng.integers(1, 1000, (3, players)), rng.random(paid)
        assert icm(stacks, payouts) == pytest.approx(
            np.array([icm_by_every_order(s, payouts) for s in stacks])
        )


def test_icm_shares_the_last_places_among_the_bust():
    assert icm([0, 300, 0, 100], [40, 30, 20, 6]) == pytest.approx([13, 37.5, 13, 32.5])
    assert icm([7] * 10, range(10, 0, -1)) == pytest.approx([5.5] * 10)


@pytest.mark.parametrize(
    ("stacks", "payouts", "words"),
    [
        *[
            (bad, [1], "stacks must be")
            for bad in (5, "55", ["5", "5"], [5, -1], [5, np.nan], [[1], [1, 2]], None)
        ],
        ([0, 0], [1], "must have chips"),
        ([], [1], "must have chips"),
        ([1] * 21, [1], "at most 20"),
        ([5, 5], [3, 2, 1], "3 payouts but only 2"),
        ([5, 5], None, "payouts"),
    ],
)
def test_bad_icm(stacks, payouts, words):
    with pytest.raises(InputError, match=words):
        icm(stacks, payouts)
