import copy
import dataclasses
import pickle
import random

import numpy as np
import pytest

from holdem_env import Hand, IllegalMoveError, InputError, Match, Rules
from holdem_env.core.cards import parse_cards
from holdem_env.core.table import TABLE
from tests.core.playing import played, random_hand, random_move, random_rules

COPIERS = {
    "copy": Hand.copy,
    "copy.copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda hand: pickle.loads(pickle.dumps(hand)),
}
LONG_WAR = ", ".join(f"raise {amount}" for amount in range(40, 1440, 20))


def finished(hand):
    while not hand.is_over:
        hand.play("show" if hand.at_showdown else "call")
    return hand


def test_a_table_is_under_two_kilobytes():
    assert TABLE.itemsize < 2000


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize("moves", ["raise 60", LONG_WAR], ids=["short", "long"])
def test_a_copy_is_apart_and_carries_on_identically(copier, moves):
    hand = played([5000] * 3, moves)
    before, twin = (hand.record.tobytes(), hand.history), COPIERS[copier](hand)
    finished(twin)
    assert (hand.record.tobytes(), hand.history) == before
    finished(hand)
    assert (hand.board, hand.payoffs, hand.history) == (twin.board, twin.payoffs, twin.history)


def test_resampling_keeps_all_that_the_seat_can_see():
    rng = random.Random(0)
    for seed in range(300):
        hand = random_hand(rng, random_rules(rng))
        for _ in range(rng.randrange(20)):
            if not hand.is_over:
                hand.play(random_move(rng, hand))
        seat, before = rng.randrange(hand.rules.num_players), hand.record.tobytes()
        other = hand.resample(seat, seed)
        assert hand.record.tobytes() == before
        assert (other.key(seat), other.hole_seen_by(seat)) == (hand.key(seat), hand.hole_seen_by(seat))
        assert (other.board, other.stacks, other.legal_moves()) == (
            hand.board,
            hand.stacks,
            hand.legal_moves(),
        )
        assert other.pots == hand.pots
        cards = parse_cards("".join(finished(other).hole) + other.board)  # It refuses a repeated card.
        assert len(cards) >= 2 * hand.rules.num_players


def test_resampling_deals_the_rest_evenly_and_leaks_nothing():
    hand = played([500] * 3, "fold, call, check", "7c7d AsAh KdKc", "2c3c4cJdJh")
    twin = played([500] * 3, "fold, call, check", "8c8d AsAh QdQc", "2c3c4c9d9h", seed=5)
    counts = np.zeros((6, 52))
    for seed in range(2350):
        other = finished(hand.resample(1, seed))
        counts[range(6), parse_cards(other.hole[0] + other.hole[2] + other.board[6:])] += 1
    assert other.record.tobytes() == finished(twin.resample(1, seed)).record.tobytes()
    unseen = np.delete(counts, parse_cards("AsAh2c3c4c"), axis=1)
    assert unseen.sum() == counts.sum()
    assert 20 < unseen.min() <= unseen.max() < 85


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ({"hole": "AhAs KdKc"}, True),
        ({"hole": "AsAh 7d2d"}, True),
        ({"board": "4c2c3c9d"}, True),
        ({"board": "2c3c4c9dKh"}, True),
        ({"seed": 7}, True),
        ({"hole": "AsAd KdKc"}, False),
        ({"board": "2c3c9d4c"}, False),
        ({"moves": "raise 61, call, check, check"}, False),
        ({"moves": "call, raise 60, call, check, check"}, False),
        ({"button": 1}, False),
        ({"stacks": [500, 501]}, False),
    ],
)
def test_keys_differ_exactly_when_the_seat_can_tell(change, same):
    spot = {
        "stacks": [500, 500],
        "moves": "raise 60, call, check, check",
        "hole": "AsAh KdKc",
        "board": "2c3c4c9d",
    }
    assert len({played(**spot).key(0), played(**spot | change).key(0)}) == (1 if same else 2)


def test_the_key_of_a_seat_that_is_not_dealt_in_holds_no_cards():
    def without_seat_1(hole):
        match = Match(Rules(num_players=3), seed=0)
        match.cash_out(1)
        return match.deal(hole=[hole, None, None], board="2c3c4c9dTd")

    one, other = without_seat_1("AsAh"), without_seat_1("KsKh")
    other.record["hole"][0, 1] = [20, 21]
    assert one.key(1) == other.key(1)
    assert one.key(0) != other.key(0)


def test_keys_remember_moves_that_the_record_has_dropped():
    later = ", ".join(f"raise {amount}" for amount in range(100, 4000, 60))
    one, other = (played([5000] * 2, f"raise {first}, {later}") for first in (40, 41))
    assert len(one.history) > 64
    assert one.key() != other.key()


def test_legal_moves():
    assert played([500, 500]).legal_moves() == ["fold", "call", "raise 40", "raise 500"]
    assert played([500, 500], "call").legal_moves(raises=[39, 70, 501]) == ["check", "raise 70"]
    assert played([500, 500], "all-in, call", showdown="choose").legal_moves() == ["muck", "show"]
    assert played([500, 500], "fold").legal_moves() == []


def test_legal_moves_can_be_played_whatever_numbers_are_offered():
    hand = played([500, 500])
    assert hand.legal_moves(raises=[60.0, np.int64(70)])[2:] == ["raise 60", "raise 70"]
    with pytest.raises(InputError, match=r"60\.5"):
        hand.legal_moves(raises=[60.5])


@pytest.mark.parametrize(
    ("moves", "default"), [("", "fold"), ("call", "check"), ("all-in, call", "show"), ("fold", None)]
)
def test_the_move_of_a_player_out_of_time(moves, default):
    assert played([500, 500], moves, showdown="choose").default_move == default


@pytest.mark.parametrize(
    ("moves", "move", "words"),
    [
        ("", "raise 39", "'raise 39'.*raise to 40 up to 500"),
        ("", "raise 501", "'raise 501'.*raise to 40 up to 500"),
        ("", "raise 0", "'raise 0'"),
        ("", "raise 60.5", "whole number"),
        ("", "check", "call 10"),
        ("", "show", "seat 0 may fold"),
        ("", None, "Unknown move None"),
        ("call, all-in", "all-in", "fold or call 280"),
        ("fold", "call", "the hand is over"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(moves, move, words):
    hand = played([500, 300], moves)
    before = hand.record.tobytes()
    with pytest.raises(IllegalMoveError, match=words):
        hand.play(move)
    assert hand.record.tobytes() == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"rules": 6}, "must be a Rules"),
        ({"button": 2}, "from 0 to 1, not 2"),
        ({"seed": -1}, "seed"),
        ({"hole": ["AsAh"]}, "must list 2 seats"),
        ({"hole": ["As", None]}, "Seat 0 needs two"),
        ({"hole": ["AsXh", None]}, "Unknown card 'Xh'"),
        ({"hole": ["AsAh", None], "board": "As"}, "As appears twice"),
        ({"board": "2c3c4c5c6c7c"}, "at most five"),
    ],
)
def test_a_bad_hand(arguments, words):
    with pytest.raises(InputError, match=words):
        Hand(**arguments)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"num_players": 1}, "from 2 to 10, not 1"),
        ({"num_players": 11}, "from 2 to 10, not 11"),
        *[({"stack": bad}, f"stack.*not {bad}") for bad in (0, -5, 10.5, 10**12 + 1, np.nan, np.inf, True)],
        ({"stack": np.array(0)}, "stack.*not 0"),
        ({"stack": "1000"}, "not '1000'"),
        ({"stack": [100, 100, 100]}, "lists 3 seats"),
        ({"stack": {1: 100, 2: 200}}, "stack"),
        ({"small_blind": 30}, r"small_blind \(30\).*big_blind \(20\)"),
        ({"small_blind": 0}, "small_blind"),
        ({"ante": -1}, "ante"),
        ({"straddle": 39}, "twice the big blind"),
        ({"max_raises": 0}, "max_raises"),
        ({"min_raise": "prev"}, "Did you mean 'previous'"),
        ({"showdown": "muck-losers"}, "Did you mean 'muck_losers'"),
        ({"big_blinds": 50}, "Did you mean 'big_blind'"),
    ],
)
def test_bad_rules(settings, words):
    with pytest.raises(InputError, match=words):
        Rules(**settings)


def test_rules_are_frozen_and_compare_by_value():
    rules = Rules(stack=np.array([100, 200]))
    assert {rules} == {Rules(stack=[100.0, 200]), pickle.loads(pickle.dumps(rules))}
    with pytest.raises(dataclasses.FrozenInstanceError):
        rules.ante = 1


def test_a_hand_is_made_only_of_one_writable_record():
    hand = Hand(seed=1)
    frozen = hand.record.copy()
    frozen.flags.writeable = False
    for record in (hand.record[:0], hand.record[0], frozen, b""):
        with pytest.raises(InputError, match="writable array of one table"):
            Hand.from_record(hand.rules, record)


def test_renamed_constants_keep_their_released_names():
    from holdem_env.core.deck import ACTIONS
    from holdem_env.core.table import ALL_IN

    assert (ACTIONS, ALL_IN) == (3, 4)
