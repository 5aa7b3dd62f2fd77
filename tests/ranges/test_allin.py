import itertools
import math
import random

import numpy as np
import pytest

from holdem_env import Hand, InputError, Rules
from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.ranges.all_in import expected_payoffs
from tests.core.playing import random_hand, random_move, random_rules


def played(rules, moves, **cards):
    hand = Hand(rules, **cards)
    for move in filter(None, moves.split(", ")):
        hand.play(move)
    return hand


def expected(hand, samples=10_000):
    out = np.full((1, hand.rules.num_players), np.nan)
    expected_payoffs(hand.record, out, samples)
    return out[0].tolist()


def every_board(start, hole):
    deck = sorted(set(range(52)) - set(parse_cards(start + "".join(hole))))
    return [start + format_cards(rest) for rest in itertools.combinations(deck, 5 - len(start) // 2)]


def test_an_all_in_before_the_flop_pays_its_equity():
    hand = played(Rules(), "all-in, call", hole=["AsAh", "KdKc"], board="Ks7d2c3h9s")
    edge = 1000 * (1_388_072 - 317_694) / math.comb(48, 5)
    assert hand.payoffs == [-1000, 1000]
    assert expected(hand, samples=math.comb(48, 5)) == pytest.approx([edge, -edge])


@pytest.mark.parametrize("showdown", ["show", "muck_losers"])
def test_side_pots_odd_chips_and_folded_cards_match_the_mean_of_real_hands(showdown):
    rules = Rules(num_players=4, stack=[101, 300, 500, 500], big_blind_ante=3, showdown=showdown)
    hole = ["AsKs", "AdKh", "AhKd", "QsJs"]
    moves = "call, call, call, check, all-in, call, fold, call"
    hands = [played(rules, moves, hole=hole, board=board) for board in every_board("2s7s9d", hole)]
    mean = np.mean([hand.payoffs for hand in hands], axis=0)
    assert len(hands[0].pots) == 2
    for hand in hands[::40]:
        assert expected(hand) == pytest.approx(mean, abs=1e-9)


def test_random_all_ins_on_the_turn_match_the_mean_over_their_rivers():
    rng, checked = random.Random(0), 0
    while checked < 40:
        hand = random_hand(rng, random_rules(rng, showdown=rng.choice(["show", "muck_losers"])))
        while not hand.is_over:
            hand.play(random_move(rng, hand))
        assert abs(sum(expected(hand, samples=20))) <= 1e-12 * hand.pot
        if hand.street == "river" and hand.history and hand.history[-1].street == "turn":
            moves, spot = ", ".join(map(str, hand.history)), {"button": hand.button, "hole": hand.hole}
            rivers = [
                played(hand.rules, moves, board=board, **spot)
                for board in every_board(hand.board[:8], hand.hole)
            ]
            mean = np.mean([river.payoffs for river in rivers], axis=0)
            assert expected(hand) == pytest.approx(mean, abs=1e-12 * hand.pot)
            checked += 1


def test_mucking_by_choice_leaves_the_mean_unchanged():
    hole, hands = ["AsKs", "QhQd"], []
    for board in every_board("2s7s9dJc", hole):
        hand = played(
            Rules(showdown="choose"), "call, check, check, check, all-in, call, show", hole=hole, board=board
        )
        # It keeps only flushes, and so throws away some winning pairs.
        hand.play("show" if board[-1] == "s" else "muck")
        hands.append(hand)
    mean = np.mean([hand.payoffs for hand in hands], axis=0)
    assert np.mean([expected(hand) for hand in hands], axis=0) == pytest.approx(mean)


def test_samples_are_unbiased_repeatable_and_sum_to_zero():
    hands = [played(Rules(), "all-in, call", hole=["AsKs", "QhQd"], seed=seed) for seed in range(1000)]
    results = np.array([expected(hand, samples=200) for hand in hands])
    truth = 1000 * (787_966 - 917_606) / math.comb(48, 5)
    assert abs(results[:, 0].mean() - truth) < 4 * 1000 / math.sqrt(200 * 1000)
    assert results[:, 0].std() == pytest.approx(1000 / math.sqrt(200), rel=0.1)
    assert np.abs(results.sum(axis=1)).max() < 1e-9
    assert expected(hands[0], samples=200) == results[0].tolist()


@pytest.mark.parametrize(
    "moves", ["", "all-in, fold", "call, check, raise 50, fold", "call" + ", check" * 5 + ", all-in, call"]
)
def test_a_hand_without_a_run_out_keeps_its_payoffs(moves):
    hand = played(Rules(), moves, seed=1)
    assert expected(hand) == hand.payoffs


@pytest.mark.parametrize(
    ("out", "samples"),
    [(np.zeros((1, 1)), 1), (np.zeros((2, 2)), 1), (np.zeros((1, 2), np.float32), 1), (np.zeros((1, 2)), 0)],
)
def test_bad_arguments_reach_no_kernel(out, samples):
    with pytest.raises(InputError):
        expected_payoffs(Hand().record, out, samples)
