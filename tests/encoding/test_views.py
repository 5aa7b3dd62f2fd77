import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

from holdem_env import Hand, InputError, Rules, Views
from holdem_env.agents import CALL
from holdem_env.core.cards import parse_cards
from tests.encoding.spots import played, raising_war, random_spots

FIELDS = [
    name
    for name, value in vars(Views).items()
    if isinstance(value, property) and name not in ("seen", "rules")
]


def test_fields_agree_with_the_hand():
    for hand in random_spots()[::3]:
        if not hand.is_over:
            view = Views.of(hand)
            assert view.hole[0].tolist() == parse_cards(hand.hole[hand.actor])
            assert view.board[0].tolist() == [*parse_cards(hand.board), *[-1] * 5][:5]
            for name in ("stacks", "starting_stacks", "bets", "paid", "pot", "button", "to_call"):
                assert getattr(view, name)[0].tolist() == getattr(hand, name)
            assert view.min_raise_to[0] == (hand.min_raise_to or 0)
            assert view.max_raise_to[0] == (hand.max_raise_to or 0)
            assert (view.small_blind[0], view.big_blind[0]) == (hand.rules.small_blind, hand.rules.big_blind)


def test_cards_that_a_seat_cannot_see_change_nothing_in_its_view():
    for number, hand in enumerate(random_spots()[::2]):
        seat = number % hand.rules.num_players
        one, other = Views.of(hand, seat), Views.of(hand.resample(seat, seed=number + 1), seat)
        assert one.seen.tables.tobytes() == other.seen.tables.tobytes()
        assert (one.hole == other.hole).all()
        assert one.text() == other.text()


def test_shown_cards_reach_the_others_and_mucked_or_folded_ones_never_do():
    rules = Rules(num_players=4, showdown="choose")
    moves = ["fold", "all-in", "call", "call", "show", "muck", "show"]
    view = Views.of(played(moves, rules, hole=["AsAh", "KsKh", "QsQh", "JsJh"], board="2c7d9h3s4c"), seat=0)
    assert view.shown[0].tolist() == [[51, 50], [47, 46], [-1, -1], [-1, -1]]
    assert "shows Ks Kh" in view.text()
    assert "Qs" not in view.text()
    assert "Js" not in view.text()


def test_fields_are_read_only_and_outlive_the_hand():
    hand = Hand()
    view = Views.of(hand)
    hand.play("raise 60")
    assert view.pot[0] == 30
    assert not any(getattr(view, name).flags.writeable for name in FIELDS)


def test_history_holds_the_latest_64_moves():
    short = Views.of(played(["raise 60", "call"])).history[0]
    assert short[:3].tolist() == [(60, 1, 0, 0, 1, False), (60, 0, 1, 0, CALL, False), (0, 0, 0, 0, 0, False)]
    long = Views.of(raising_war(70))
    assert long.history["amount"][0].tolist() == list(range(160, 1440, 20))
    assert "Earlier moves are left out." in long.text()
    assert "left out" not in Views.of(raising_war(64)).text()


def test_text_tells_bet_sizes_and_own_cards_apart():
    spots = [("raise 60", "AsKd", "2c7d9h"), ("raise 61", "AsKd", "2c7d9h"), ("raise 60", "2cKd", "As7d9h")]
    texts = {
        Views.of(played([bet, "call"], hole=[None, own], board=board)).text() for bet, own, board in spots
    }
    assert len(texts) == 3


def test_picking_copying_and_other_hole_cards():
    views = Views.of([Hand(hole=["AsKd", None]), played(["raise 60"], hole=[None, "7c2h"])])
    for same in (pickle.loads(pickle.dumps(views)), copy.deepcopy(views), views[:], views[[True, True]]):
        assert all((getattr(same, name) == getattr(views, name)).all() for name in FIELDS)
    assert views[[1, 1, 0]].to_call.tolist() == [40, 40, 10]
    assert views.with_hole("QsQh").hole.tolist() == [[43, 42]] * 2
    assert views[1].with_hole([[0, 1], [2, 3], [4, 5]]).to_call.tolist() == [40] * 3
    assert views.hole.tolist() == [[51, 45], [20, 2]]
    assert all(len(getattr(views[:0], name)) == 0 for name in FIELDS)


@pytest.mark.parametrize(
    ("cards", "reason"),
    [
        ([0, 52], "0 to 51"),
        ([-1, 3], "0 to 51"),
        ([5, 5], "repeat a card"),
        ("2cAs", "face up"),
        ([1.0, 2.0], "whole numbers"),
        ([1, 2, 3], "shape"),
        ("AsXx", "Unknown card"),
    ],
)
def test_bad_hole_cards(cards, reason):
    with pytest.raises(InputError, match=reason):
        Views.of(played(["call", "check"], board="2c7d9h")).with_hole(cards)


def test_with_hole_does_not_tell_which_cards_are_elsewhere():
    view = Views.of(Hand(hole=["AsKd", "7c2h"], board="QsJsTs"))
    assert view.with_hole(np.array([parse_cards("7c2h"), parse_cards("QsJs")])).hole.shape == (2, 2)


def test_bad_seats():
    with pytest.raises(InputError, match="from 0 to 1, not 2"):
        Views.of(Hand(), seat=2)
    with pytest.raises(InputError, match="Name the seat"):
        Views.of(played(["fold"]))


def test_the_manual_names_every_field():
    page = (Path(__file__).parents[2] / "docs" / "agents.md").read_text("utf-8")
    assert [name for name in FIELDS if f"`{name}`" not in page] == []
