import itertools
import json
import pickle

import numpy as np
import pytest

from holdem_env import InputError, equity
from holdem_env.core.cards import parse_cards
from holdem_env.core.hand_names import mask_of
from holdem_env.ranges import showdowns as tallies
from holdem_env.ranges.notation import parse_range
from holdem_env.ranges.runouts import FULL_DECK
from tests.reference import strength


def brute_force(hands, board, dead=""):
    board, gone = parse_cards(board), parse_cards(board + dead)
    shares = np.zeros(len(hands))
    for deal in itertools.product(*(parse_range(text).items() for text in hands)):
        holes, weights = zip(*deal, strict=True)
        used = [*gone, *itertools.chain(*holes)]
        if len(set(used)) == len(used):
            for rest in itertools.combinations(set(range(52)) - set(used), 5 - len(board)):
                values = [strength([*hole, *board, *rest]) for hole in holes]
                won = np.array([value == max(values) for value in values])
                shares += np.prod(weights) * won / won.sum()
    return shares / shares.sum()


@pytest.mark.parametrize(
    ("hands", "wins", "ties", "losses"),
    [
        (["AsAh", "KdKc"], 1_388_072, 6_538, 317_694),
        (["AsAh", "KsKh"], 1_410_336, 9_308, 292_660),
        (["AsKs", "QhQd"], 787_966, 6_732, 917_606),
    ],
)
def test_known_match_ups(hands, wins, ties, losses):
    shares = equity(hands)
    assert (shares.wins, shares.ties, shares.showdowns) == ([wins, losses], [ties, ties], 1_712_304)
    assert shares == pytest.approx([(wins + ties / 2) / 1_712_304, (losses + ties / 2) / 1_712_304])
    assert shares.exact
    assert shares.standard_errors == [0, 0]


def test_the_result_is_a_plain_list_too():
    shares = equity(["AsAh", "KdKc"], board="2c7d9hJsKs")
    assert shares == json.loads(json.dumps(shares)) == [0.0, 1.0]
    assert all(type(share) is float for share in shares)
    assert vars(pickle.loads(pickle.dumps(shares))) == vars(shares)


@pytest.mark.parametrize("players", range(2, 11))
def test_the_pre_flop_shortcut_counts_what_walking_every_board_does(players):
    rng = np.random.default_rng(players)
    for dead in (0, 12, 20, 47 - 2 * players):
        cards = rng.permutation(52).tolist()
        deals = np.array([[mask_of(cards[2 * p : 2 * p + 2]) for p in range(players)]])
        deck = FULL_DECK ^ mask_of(cards[52 - dead :])
        quick, slow = np.zeros((2, 1 << players))
        tallies.tally_preflop(deals, np.ones(1), deck, quick)
        tallies.tally_runouts(deals, np.ones(1), 0, deck, slow)
        assert quick.sum() > 0
        assert quick.tolist() == slow.tolist()


@pytest.mark.parametrize(
    ("hands", "board", "dead"),
    [
        (["AsKs", "QhQd"], "2s7s9d", "3s4s"),
        (["AKs,QQ:0.25", "AsKd", "KsKh,Ts8s:0.5"], "2s7s9dQc", ""),
        (["random", "AhAd"], "2s7s9dQcTs", "Kd"),
    ],
)
def test_exact_and_sampled_agree_with_brute_force(hands, board, dead):
    truth = brute_force(hands, board, dead)
    assert equity(hands, board, dead) == pytest.approx(truth)
    sampled = equity(hands, board, dead, exact=False, samples=100_000, seed=1)
    assert not sampled.exact
    assert (abs(sampled - truth) <= 4 * np.array(sampled.standard_errors)).all()


def test_standard_errors_are_honest_when_ranges_block_each_other():
    hands, board = ["AA,KK:0.1,AK", "AA,KK,72s:0.01", "AK,QQ:0.2"], "2s7h9dTc"
    truth = equity(hands, board)
    runs = [equity(hands, board, exact=False, samples=2000, seed=seed) for seed in range(300)]
    scores = np.array([(np.array(run) - truth) / run.standard_errors for run in runs])
    assert np.abs(scores.mean(axis=0)).max() < 0.25
    assert scores.std(axis=0) == pytest.approx([1, 1, 1], abs=0.15)


def test_wide_ranges_are_sampled_repeatably():
    shares = equity(["AsAh"] + ["random"] * 9, samples=20_000, seed=1)
    assert (shares.exact, shares.showdowns) == (False, 20_000)
    assert sum(shares) == pytest.approx(1)
    assert shares == equity(["AsAh"] + ["random"] * 9, samples=20_000, seed=1)
    assert shares != equity(["AsAh"] + ["random"] * 9, samples=20_000, seed=2)


def test_ranges_that_can_barely_be_dealt_together():
    assert equity(["TT+"] * 10, samples=20_000, seed=1) == pytest.approx([0.1] * 10, abs=0.015)


@pytest.mark.parametrize(
    ("hands", "options", "words"),
    [
        (["AsAh"], {}, "2 to 10"),
        (["random"] * 11, {}, "2 to 10"),
        ("AsAh", {}, "2 to 10"),
        (["AsAh", None], {}, "must be text"),
        (["AsAh", "AsKd"], {}, "As appears twice"),
        (["AsAh", "KK"], {"board": "Ah2c3c"}, "Ah appears twice"),
        (["AsAh", "KK"], {"board": "2c3c4c", "dead": "2c"}, "2c appears twice"),
        (["AsAh", "KK"], {"board": "2c3c4c5c6c7c"}, "at most five"),
        (["AsAh", "KK"], {"board": "KsKhKd"}, "Every hand in 'KK'"),
        (["AA", "AA", "AA"], {}, "no way to deal"),
        (["JJ+"] * 9, {"samples": 1000}, "no way to deal"),
        (["random"] * 3, {"exact": True}, "too many"),
        (["AA", "KK"], {"exact": "yes"}, "exact must be"),
        (["AA", "KK"], {"samples": 0}, "samples must be"),
        (["random"] * 10, {"dead": "".join(r + s for r in "2345678" for s in "cdhs")}, "At most 27"),
    ],
)
def test_bad_input(hands, options, words):
    with pytest.raises(InputError, match=words):
        equity(hands, **options)
