"""`Views.rules` and `Views.sample_hand`."""

import collections
import dataclasses
import pickle

import numpy as np
import pytest

from holdem_env import Hand, InputError, Range, Rules, Subgame, Tables, Views
from holdem_env.core.cards import parse_cards
from tests.encoding.spots import played, raising_war, random_spots

GAMES = [
    dict(variant="limit", num_players=4, showdown="muck_losers", max_raises=[3, 3, 4, 4]),
    dict(variant="flop", num_players=3, ante=2, showdown="choose"),
    dict(variant="leduc", showdown="muck_losers"),
    dict(variant="kuhn", showdown="choose"),
    dict(subgame="turn", showdown="muck_losers"),
    dict(subgame=Subgame(board="KsTh7s", pot=200, stack=300, ranges=["22+,AJo+", "A2s+"])),
    dict(num_players=6, stack_range=(15, 400), episode="series", straddle=40, min_raise="big_blind"),
    dict(num_players=4, episode="match", blind_levels=[(10, 20, 0), (100, 200, 20)], hands_per_level=1),
]
PUBLIC = ("rules", "actor", "pots", "history", "stacks", "bets", "status", "board", "shown", "payoffs")


def check_sample(hand, view, seed):
    seat, sample = view.seat[0], view.sample_hand(seed=seed)
    assert [getattr(sample, name) for name in PUBLIC] == [getattr(hand, name) for name in PUBLIC]
    assert view.rules == hand.rules
    assert sample.legal_moves() == hand.legal_moves()
    assert sample.hole_seen_by(seat) == hand.hole_seen_by(seat)
    assert hand.status[seat] == "out" or sample.key(seat) == hand.key(seat)
    table, shape = sample.record[0], hand.rules.shape
    cards = [*parse_cards("".join(filter(None, sample.hole))), *table["board"][: shape.board_sizes[-1]]]
    assert len(set(cards) & set(shape.deck)) == len(cards)
    rng = np.random.default_rng(seed)
    while not sample.is_over:
        sample.play(str(rng.choice(sample.legal_moves())))
    assert sum(sample.payoffs) == 0


def test_under_every_house_rule_a_sample_is_the_same_spot_and_plays_to_its_end():
    for number, hand in enumerate(random_spots()[::2]):
        seat = number % hand.rules.num_players if number % 2 or hand.is_over else None
        check_sample(hand, Views.of(hand, seat), number)


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_in_every_game_a_sample_is_the_same_spot_and_tells_nothing_hidden(game):
    tables = Tables(2, keep_finished=True, **game)
    tables.reset(seed=0)
    for number in range(40):
        turn, seat = tables.step(tables.sample_actions()), number % tables.num_players
        spots = [(tables.hand(1), tables.views(seat=seat)[1])]
        if turn.hand_over[0]:
            spots.append((tables.finished_hand(0), tables.finished_views(seat)[0]))
        for hand, view in spots:
            check_sample(hand, view, number)
            one, other = (Views.of(each, seat) for each in (hand, hand.resample(seat, number)))
            assert pickle.dumps(one.sample_hand(seed=1)) == pickle.dumps(other.sample_hand(seed=1))
            bare = Views.from_records(*view.seen).rules  # Only the record tells these.
            assert dataclasses.replace(bare, stack=1) == dataclasses.replace(hand.rules, stack=1)


def test_hands_that_differ_only_in_hidden_cards_give_the_same_sample():
    for number, hand in enumerate(random_spots()[::3]):
        seat = number % hand.rules.num_players
        one, other = (Views.of(each, seat) for each in (hand, hand.resample(seat, number + 1)))
        ranges = {(seat + 1) % hand.rules.num_players: "random"} if number % 2 else None
        assert (
            one.sample_hand(0, 7, ranges).record.tobytes() == other.sample_hand(0, 7, ranges).record.tobytes()
        )


def test_the_seed_of_the_real_deal_does_not_bring_it_back():
    hands = [Hand(seed=seed) for seed in range(40)]
    samples = [Views.of(hand).sample_hand(seed=seed) for seed, hand in enumerate(hands)]
    assert sum(hand.hole == sample.hole for hand, sample in zip(hands, samples, strict=True)) <= 1


@pytest.mark.parametrize("raises", [63, 64, 65, 128, 140])
def test_a_long_history_is_whole(raises):
    hand, tables = raising_war(raises), Tables(2, stack=10_000)
    tables.reset(seed=0, options={"button": 0})
    for move in hand.history:
        tables.play([move.amount] * 2)
    check_sample(hand, pickle.loads(pickle.dumps(Views.of([Hand(), hand])[1])), 0)
    check_sample(tables.hand(1), tables.views([1]), 0)
    check_sample(tables.hand(1), tables.save([1]).views(), 0)
    if raises > 64:
        with pytest.raises(InputError, match="only its last 64 moves"):
            Views.from_records(*Views.of(hand).seen).sample_hand()


def test_a_sample_keeps_imagined_hole_cards_and_is_the_views_own():
    view = Views.of(Hand(hole=["AsKd", None])).with_hole("7c2h")
    sample = view.sample_hand()
    sample.play("fold")
    assert (sample.hole[0], view.is_due[0]) == ("7c2h", True)


def test_a_hand_that_was_mucked_as_beaten_is_dealt_as_beaten():
    moves, rules = ["call", "call", *["check"] * 10], Rules(num_players=3, showdown="muck_losers")
    hand = played(moves, rules, hole=["AsAh", "7h3h", "4s3d"], board="2c7d9hJsKc")
    assert hand.status == ["active", "active", "mucked"]
    for seed in range(30):
        again = played(moves, rules, hole=Views.of(hand, 0).sample_hand(seed=seed).hole, board=hand.board)
        assert again.key(0) == hand.key(0)


def shares(view, what, ranges=None, count=600):
    rng = np.random.default_rng(0)
    found = collections.Counter(what(view.sample_hand(0, rng, ranges)) for _ in range(count))
    return {key: times / count for key, times in found.items()}


def test_ranges_weight_whole_deals_and_respect_the_cards_that_are_seen():
    view = Views.of(Hand(Rules(num_players=3), hole=["AsKd", None, None]))
    ranges = {1: "QsQh,JsJh:0.5,AsAh", 2: "QsQd,TsTh"}
    found = shares(view, lambda hand: hand.hole[1] + hand.hole[2], ranges)
    assert found == pytest.approx({"QsQhTsTh": 0.5, "JsJhQsQd": 0.25, "JsJhTsTh": 0.25}, abs=0.06)


def test_without_ranges_cards_are_even_and_in_a_subgame_come_from_its_ranges():
    view = Views.of(Hand(Rules(variant="leduc"), hole=["Kc", None]), 0)
    found = shares(view, lambda hand: (hand.hole[1], hand.record["board"][0, 0]), count=1000)
    assert len(found) == 20
    assert max(found.values()) < 0.08
    tables = Tables(2, subgame=Subgame(board="KsTh7s4d2c", pot=200, stack=900, ranges=["AA", "QQ"]))
    tables.reset(seed=0)
    views = tables.views()
    for index, seat in enumerate(views.seat):
        assert views.sample_hand(index).hole[1 - seat][::2] == "QQ"
        assert views.sample_hand(index, ranges="33").hole[1 - seat][::2] == "33"


@pytest.mark.parametrize(
    "ranges",
    [
        "QQ",
        Range("QQ"),
        Range("QQ").weights,
        list(Range("QQ").weights),
        {2: "QQ"},
        [None, None, "QQ"],
        [None, "QQ"],
    ],
)
def test_every_form_of_ranges(ranges):
    view = Views.of(played(["fold"], Rules(num_players=3), hole=[None, "AsKd", None]))
    assert view.sample_hand(ranges=ranges).hole[2][::2] == "QQ"


def test_ranges_of_one_card():
    view = Views.of(Hand(Rules(variant="kuhn"), hole=["Qc", None]), 0)
    assert shares(view, lambda hand: hand.hole[1], "Kc,Qc", 10) == {"Kc": 1}
    assert shares(view, lambda hand: hand.hole[1], [0.25, 1, 0.75]) == pytest.approx(
        {"Jc": 0.25, "Kc": 0.75}, abs=0.06
    )
    with pytest.raises(InputError, match="deck's 3"):
        view.sample_hand(ranges=Range("QQ"))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (dict(index=1), "from -1 to 0, not 1"),
        (dict(seed=-1), "seed must be"),
        (dict(ranges="AsAh"), "range of seat 1"),
        (dict(ranges="QsQh"), "next to no deal"),
        (dict(ranges={3: "QQ"}), "from 0 to 2, not 3"),
        (dict(ranges=["QQ"]), "lists 1 seats"),
        (dict(ranges="QX"), "QX"),
    ],
)
def test_bad_arguments(arguments, reason):
    with pytest.raises(InputError, match=reason):
        Views.of(Hand(Rules(num_players=3), hole=["AsKd", None, None])).sample_hand(**arguments)


def test_views_with_different_rules_say_so():
    views = Views.of([Hand(), Hand(Rules(ante=5))])
    assert views[1].rules == Rules(ante=5)
    with pytest.raises(InputError, match=r"views\[index\]\.rules"):
        _ = views.rules
