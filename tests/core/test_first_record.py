"""Hands and matches that release 0.1 pickled. The expected figures are what it went on to play."""

import pickle
from pathlib import Path

import pytest

from holdem_env import Match
from holdem_env.core.first_record import FIRST_RECORD
from holdem_env.core.table import TABLE


@pytest.fixture
def matches():
    return pickle.loads((Path(__file__).parents[1] / "samples" / "matches-0.1.pickle").read_bytes())


def test_its_size_tells_the_first_record_from_todays():
    assert FIRST_RECORD.itemsize != TABLE.itemsize


def test_a_match_goes_on_from_the_middle_of_a_hand(matches):
    match = matches["mid_hand"]
    hand = match.hand
    assert (hand.hole, hand.board, hand.stacks) == (["5c8s", "5sJs", "ThAs"], "4c4hAd", [275, 395, 635])
    assert [str(move) for move in hand.history] == ["raise 60", "call", "fold", "check", "raise 40"]
    hand.play("raise 80")
    assert hand.legal_moves() == ["fold", "call"]  # The rules allow two raises.
    hand.play("call")
    while not hand.is_over:
        hand.play("check")
    assert (hand.board, hand.payoffs) == ("4c4hAd5d2c", [-25, -145, 170])
    assert (match.deal().hole, match.hand.button) == (["TcAc", "5c4h", "6sQc"], 2)


def test_a_match_that_had_not_started_deals_by_its_seed(matches):
    match = matches["unstarted"]
    assert match.deal().record.tobytes() == Match(match.rules, seed=7).deal().record.tobytes()
