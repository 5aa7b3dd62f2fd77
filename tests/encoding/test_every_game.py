"""Views, actions and encodings in the limit games."""

import functools
import random

import numpy as np
import pytest

from holdem_env import Hand, InputError, Rules, Tables, Views
from holdem_env.agents import ALL_IN, CALL, FOLD
from holdem_env.encoding import Actions, get_encoder
from holdem_env.encoding.encoders import BUILT_IN_ENCODINGS
from tests.core.playing import random_hand, random_limit_rules, random_move
from tests.encoding.spots import played
from tests.encoding.test_encodings import observe_in_play, parts

LIMIT_GAMES = ["limit", "flop", "leduc", "kuhn"]
PAIRS = [
    (v, name)
    for v in LIMIT_GAMES
    for name in BUILT_IN_ENCODINGS
    if name != "compact" or v in ("leduc", "kuhn")
]
LEDUC = Rules(variant="leduc")


@functools.cache
def spots(variant):
    rng, found = random.Random(0), []
    for _ in range(50):
        hand = random_hand(rng, random_limit_rules(rng, variant))
        found.append(hand.copy())
        while not hand.is_over:
            hand.play(random_move(rng, hand))
            found.append(hand.copy())
    return found


@pytest.mark.parametrize(("variant", "name"), PAIRS)
def test_hidden_cards_change_no_observation(variant, name):
    hands, encoder = spots(variant), get_encoder(name)
    for seat in (0, 1):
        observations = observe_in_play(name, hands, [seat] * len(hands))
        resampled = [hand.resample(seat, seed) for seed, hand in enumerate(hands)]
        assert (observe_in_play(name, resampled, [seat] * len(hands)) == observations).all()
        assert (encoder.encode(Views.of(hands, seat)) == observations).all()
        assert ((encoder.space.low <= observations) & (observations <= encoder.space.high)).all()


@pytest.mark.parametrize("variant", LIMIT_GAMES)
def test_hidden_cards_change_no_view(variant):
    hands = spots(variant)
    one, other = Views.of(hands, 0), Views.of([hand.resample(0, seed) for seed, hand in enumerate(hands)], 0)
    for field in ("hole", "board", "shown"):
        assert (getattr(one, field) == getattr(other, field)).all()
    assert all(one.text(i) == other.text(i) for i in range(0, len(hands), 3))


@pytest.mark.parametrize("name", BUILT_IN_ENCODINGS)
def test_a_shown_card_is_seen(name):
    ends = [played(["check"] * 4, LEDUC, hole=["Jc", card], board="Jd") for card in ("Qc", "Kc")]
    one, other = get_encoder(name).encode(Views.of(ends, 0))
    assert (one != other).any()


@pytest.mark.parametrize("variant", LIMIT_GAMES)
@pytest.mark.parametrize("kind", ["menu", "exact", "continuous"])
def test_tables_play_every_kind_of_action(variant, kind):
    tables, raises = Tables(16, variant=variant, actions=kind, on_illegal="error"), 0
    turn = tables.reset(seed=0)
    assert turn.action_mask.shape[1] == (1003 if kind == "exact" else 3)
    for _ in range(20):
        assert (turn.action_mask[:, 2:].sum(axis=1) == (tables.views().max_raise_to > 0)).all()
        turn = tables.step(tables.sample_actions())
        raises += (tables.views().history["kind"] == 1).sum()
    assert raises


def test_the_limit_menu():
    views, menu = Views.of(Hand(Rules(variant="limit"))), Actions("menu", [])
    assert menu.moves(views).tolist() == [[FOLD, CALL, 40]]
    assert menu.nearest(views, [[FOLD, CALL, 25, 900, ALL_IN]]).tolist() == [[0, 1, 2, 2, 2]]


def test_compact_holds_what_the_manual_says():
    hand = played(["check", "bet", "raise", "call", "bet"], LEDUC, hole=["Qd", "Jc"], board="Kc")
    assert {part: values.tolist() for part, values in parts("compact", hand).items()} == {
        "spot": [1, 1, 0],
        "hole": [0, 0, 0, 1, 0, 0],
        "board": [0, 0, 0, 0, 1, 0],
        "moves": [1, 1, 1, 0, 0, 0, 1, 0, 0, 0],
        "stacks": [1, 1],
        "shown": [0] * 6,
    }


def test_strength_ranks_a_leduc_card_among_the_other_four():
    hand = played(["check", "check"], LEDUC, hole=["Jc", "Kc"], board="Qc")
    assert parts("strength", hand)["rank"][:3].tolist() == [0.625, 0.25, 0]


def test_the_text_names_the_game_and_its_one_raise():
    assert Views.of(played(["bet"], LEDUC, hole=["Qd", "Jc"])).text().splitlines() == [
        "Leduc hold'em, ante 1. Bets and raises: preflop 2 (at most 2), flop 4 (at most 2). "
        "The deck: Jc Jd Qc Qd Kc Kd.",
        "Seat 0 (you, button): active, stack 999, bet 0.",
        "Seat 1: active, stack 997, bet 2.",
        "Preflop: seat 1 raises to 2.",
        "Your cards: Qd. Board: none. Pot: 4.",
        "Your move: fold, call (costs 2), raise 4.",
    ]


def test_with_hole_takes_one_card_where_the_game_deals_one():
    views = Views.of(played(["check", "check"], LEDUC, board="Kc"))
    assert views.with_hole("Qd").hole.tolist() == views.with_hole([41, -1]).hole.tolist() == [[41, -1]]
    assert views.with_hole(np.array([[36], [37]], np.uint8)).hole.tolist() == [[36, -1], [37, -1]]
    for cards in ("Kc", "As", "JcJd", [-1, -1]):
        with pytest.raises(InputError):
            views.with_hole(cards)
    with pytest.raises(InputError, match="not a holding of its game"):
        Views.of(Hand()).with_hole("As")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"variant": "limit", "bet_sizes": [0.5, 1]}, "bet_sizes.*no meaning in limit"),
        ({"variant": "kuhn", "actions": "push-fold"}, "no meaning in kuhn"),
        ({"observation": "compact"}, "no meaning in no-limit"),
        ({"variant": "leduc", "observation": "compact", "max_raises": 5}, "recalls 4 raises"),
    ],
)
def test_what_has_no_meaning_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        Tables(1, **settings)


def test_compact_refuses_views_of_another_game():
    with pytest.raises(InputError, match="no meaning in flop"):
        get_encoder("compact").encode(Views.of(Hand(Rules(variant="flop"))))
