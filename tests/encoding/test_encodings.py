import itertools
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from holdem_env import Hand, Rules, Views
from holdem_env.core.cards import parse_cards
from holdem_env.core.hand_names import mask_of
from holdem_env.core.ranking import hand_value
from holdem_env.encoding import get_encoder
from holdem_env.encoding.encoders import BUILT_IN_ENCODINGS, ENCODINGS
from holdem_env.encoding.standing import holdings_ahead
from holdem_env.encoding.tokens import KINDS
from tests.encoding import playthrough
from tests.encoding.spots import played, raising_war, random_spots

ROOT = Path(__file__).parents[2]
each_encoding = pytest.mark.parametrize("name", ENCODINGS)


def encode(name, hand, seat=None):
    return get_encoder(name).encode(Views.of(hand, seat))[0]


def parts(name, hand, seat=None):
    observation = encode(name, hand, seat)
    return {part: observation[at] for part, at in get_encoder(name).slices.items()}


def amount(chips):
    return (chips / 2000) ** 0.5


def observe_in_play(name, hands, seats):
    """As the environments do it: from tables that hold every card."""
    views = Views.of(hands, 0)
    records = np.frombuffer(bytearray().join(hand.record.tobytes() for hand in hands), hands[0].record.dtype)
    return get_encoder(name).observe(views.seen._replace(tables=records, seats=np.array(seats)))


@each_encoding
def test_hidden_cards_change_nothing_and_views_encode_the_same(name):
    hands = random_spots()
    seats = [number % hand.rules.num_players for number, hand in enumerate(hands)]
    observations = observe_in_play(name, hands, seats)
    resampled = [hand.resample(seat, seed=1) for hand, seat in zip(hands, seats, strict=True)]
    assert (observe_in_play(name, resampled, seats) == observations).all()
    assert (
        get_encoder(name).encode(Views.of(hands, 0)) == observe_in_play(name, hands, [0] * len(hands))
    ).all()
    space = get_encoder(name).space
    assert ((space.low <= observations) & (observations <= space.high)).all()


@each_encoding
def test_the_largest_amounts_are_inside_the_space(name):
    hand = played(["all-in"] * 9, Rules(num_players=10, stack=10**12, small_blind=1, big_blind=1))
    assert get_encoder(name).space.contains(encode(name, hand))


@each_encoding
def test_a_bet_size_tells_spots_apart(name):
    # Every line ends with the same pot and stacks, so only the history holds the difference.
    lines = [[f"raise {size}", "raise 400", "call", "check", "check"] for size in range(40, 200)]
    lines += [[f"raise {size}", "call", f"raise {400 - size}", "call"] for size in range(40, 200)]
    observations = get_encoder(name).encode(Views.of([played(line) for line in lines]))
    assert len({observation.tobytes() for observation in observations}) == len(lines)


@each_encoding
def test_which_cards_are_its_own_tells_spots_apart(name):
    cards, seen = ["As", "Kd", "9h", "7c", "4s", "3d", "2h"], set()
    for own in itertools.combinations(cards, 2):
        board = "".join(card for card in cards if card not in own)
        seen.add(encode(name, played(["call"] * 6, hole=[None, "".join(own)], board=board)).tobytes())
    assert len(seen) == 21


@pytest.mark.parametrize(
    ("name", "count"), [("vector", 1326), ("planes", 1326), ("tokens", 1326), ("strength", 169)]
)
def test_starting_hands(name, count):
    views = Views.of(Hand()).with_hole(list(itertools.permutations(range(52), 2)))
    assert len({observation.tobytes() for observation in get_encoder(name).encode(views)}) == count


@each_encoding
def test_the_order_of_the_flop_and_the_seat_numbers_tell_nothing(name):
    rules, moves = Rules(num_players=3), ["raise 60", "fold", "call"]
    one = played(moves, rules, button=0, hole=[None, None, "AsKd"], board="2c7d9h")
    other = played(moves, rules, button=1, hole=["KdAs", None, None], board="9h2c7d")
    assert (encode(name, one) == encode(name, other)).all()


def test_strength_is_blind_to_the_names_of_suits():
    rng = np.random.default_rng(0)
    hands = [hand for hand in random_spots() if not hand.is_over and not hand.at_showdown]
    renamed = [hand.copy() for hand in hands]
    for hand in renamed:
        suits = rng.permutation(4)
        for field in ("hole", "board"):
            hand.record[field] = hand.record[field] // 4 * 4 + suits[hand.record[field] % 4]
    encoder = get_encoder("strength")
    assert (encoder.encode(Views.of(hands)) == encoder.encode(Views.of(renamed))).all()


def test_holdings_ahead_agrees_with_counting_them():
    rng = np.random.default_rng(0)
    decks = [np.arange(52), np.arange(32, 52), np.flatnonzero(np.arange(52) % 4 < 2), np.arange(0, 52, 4)]
    deals = [rng.choice(deck, size, replace=False).tolist() for deck in decks for size in [5, 6, 7] * 5]
    for cards in [*deals, parse_cards("AsKd7c7d7h7s"), parse_cards("2c3dAsKsQsJsTs")]:
        hole, board = mask_of(cards[:2]), mask_of(cards[2:])
        unseen = [mask_of([card]) for card in range(52) if card not in cards]
        values = np.array([hand_value(board | a | b) for a, b in itertools.combinations(unseen, 2)])
        own = hand_value(hole | board)
        assert holdings_ahead(hole, board) == pytest.approx(((values > own).mean(), (values == own).mean()))


@pytest.mark.parametrize("name", BUILT_IN_ENCODINGS)
def test_the_manual_gives_each_slice(name):
    page = (ROOT / "docs" / "observations.md").read_text("utf-8")
    section = page.split(f'## `"{name}"`')[1].split("\n## ")[0]
    rows = re.findall(r"^\| `(\w+)` \| (\d+):(\d+) \|", section, re.MULTILINE)
    encoder = get_encoder(name)
    assert {part: slice(int(start), int(stop)) for part, start, stop in rows} == encoder.slices
    assert f"version {encoder.version}, of shape `{encoder.space.shape}`" in section
    if name == "tokens":
        assert [f"{number} {kind}" in section for number, kind in enumerate(KINDS)] == [True] * len(KINDS)


@pytest.fixture
def flop():
    """The button, with top pair and a flush draw, faces a bet of half the pot from the big blind."""
    moves = ["raise 60", "fold", "call", "raise 65"]
    return played(
        moves, Rules(num_players=3, stack=[1000, 500, 800]), hole=["QhAh", None, None], board="7hQs2h"
    )


def test_vector_holds_what_the_manual_says(flop):
    part = parts("vector", flop)
    assert part["street"].tolist() == [0, 1, 0, 0]
    amounts = [amount(chips) for chips in (195, 65, 130, 740)]
    assert part["spot"] == pytest.approx([*amounts, 65 / 260, 195 / 935, 0.2, 0, 1, 1, 1, 0])
    seats = part["seats"].reshape(10, 8)
    assert seats[0] == pytest.approx([1, 1, 0, amount(940), 0, amount(60), 1, 0])
    assert seats[1] == pytest.approx([1, 0, 0, amount(490), 0, amount(10), 0, 0])
    assert seats[2] == pytest.approx([1, 1, 0, amount(675), amount(65), amount(125), 0, 1])
    assert not seats[3:].any()
    raises = part["raises"].reshape(4, 5, 3)
    assert raises[:2, 0].ravel() == pytest.approx([1, 0, 0.8 / 1.8, 0, 0.9, 0.5 / 1.5])
    assert np.count_nonzero(raises) == 4
    assert np.flatnonzero(part["hole"]).tolist() == [12, 13 + 2, 17 + 10, 17 + 13 + 2]
    assert (np.flatnonzero(part["flop"]) % 17).tolist() == [10, 16, 5, 15, 0, 15]
    assert part["hand"][:9].tolist() == [0, 1, 0, 0, 0, 0, 0, 0, 0]
    made = [1, 11 / 13, 1, 0, 1, 0.5, 1, 1, 0.5]
    assert part["hand"][9:] == pytest.approx([*made, 1, 0.8, 1, 0, 0.4, 0, 0.4, 0.2])
    assert not any(part[name].any() for name in ("turn", "river", "shown"))


def test_strength_holds_what_the_manual_says(flop):
    part, vector = parts("strength", flop), parts("vector", flop)
    assert all((part[name] == vector[name]).all() for name in ("street", "spot", "seats", "raises", "hand"))
    assert np.flatnonzero(part["hole"]).tolist() == [12, 13 + 10]
    assert part["board"][[0, 5, 10]].tolist() == [0.25] * 3
    # Ahead: AA 3, KK 6, QQ 1, 77 3, 22 3, Q7 6, Q2 6, 72 9. Level: AQ 6.
    beaten = (37 + 6 / 2) / 1081
    assert part["rank"] == pytest.approx([1 - beaten, 6 / 1081, 0, *[1] * 9, (0.05 - beaten) / 0.02, 0, 0, 0])
    assert part["draws"] == pytest.approx([9 * 2 / 30, 0])
    assert part["texture"] == pytest.approx([11 / 13, 1, 0, 0.25, 0, 1, *[0] * 12])


def test_planes_hold_what_the_manual_says(flop):
    part = parts("planes", flop)
    assert np.argwhere(part["hole"][0]).tolist() == [[2, 10], [2, 12]]
    assert np.argwhere(part["flop"][0]).tolist() == [[2, 0], [2, 5], [3, 10]]
    assert (part["all"] == part["hole"] + part["board"]).all()
    preflop = [[0.3, 0.2, 0.1], [0.75, 0.25, 1], [0, 0, 0.8 / 1.8], [0, 0, 0]]
    assert part["moves"][0, :, :3] == pytest.approx(np.array(preflop))
    assert part["moves"][1, :, 0] == pytest.approx([0.3, 1, 1 / 3, 0])
    assert part["seats"][0, :, 2] == pytest.approx([0.75, amount(675), amount(65), amount(125)])
    spot = [[amount(195), amount(65), amount(130)], [0, 1, 0], [1, 0, 0], [1, 0, 0]]
    assert part["spot"][0, :, :3] == pytest.approx(np.array(spot))


def test_tokens_hold_what_the_manual_says(flop):
    rows = [
        ("spot", 0, 1, amount(195), amount(65), amount(130)),
        ("hole", 0, 50, 1, 0, 0),
        ("hole", 0, 42, 11 / 13, 0, 0),
        ("seat", 0, 3, amount(940), 0, amount(60)),
        ("seat", 1, 1, amount(490), 0, amount(10)),
        ("seat", 2, 3, amount(675), amount(65), amount(125)),
        ("board", 1, 43, 11 / 13, 0, 0),
        ("board", 1, 22, 6 / 13, 0, 0),
        ("board", 1, 2, 1 / 13, 0, 0),
        ("raise", 0, 0, amount(60), 0.8 / 1.8, 0),
        ("fold", 1, 0, amount(10), 0, 0),
        ("call", 2, 0, amount(60), 0, 0),
        ("raise", 2, 1, amount(65), 1 / 3, 0),
    ]
    tokens = encode("tokens", flop)
    assert tokens[: len(rows)] == pytest.approx(
        np.array([(KINDS.index(kind), *rest) for kind, *rest in rows])
    )
    assert not tokens[len(rows) :].any()


@each_encoding
def test_cards_that_are_shown_reach_the_other_seat(name):
    def at_showdown(cards):
        rules = Rules(showdown="choose")
        return played(["all-in", "call", "show"], rules, hole=["QsQh", cards], board="2c7d9hJs3s")

    assert (encode(name, at_showdown("KsKh")) != encode(name, at_showdown("KsKd"))).any()
    if name in ("vector", "strength"):
        assert parts(name, at_showdown("KsKh"))["shown"][[0, 1, 18]] == pytest.approx([48 / 52, 47 / 52, 1])
        assert parts(name, at_showdown("TsTh"))["shown"][18] == 0


def test_history_is_cut_off_where_the_manual_says():
    def size(number):  # of a minimum raise, counted from 1
        return 20 / (20 + 40 * number)

    kept = parts("vector", raising_war(9))["raises"].reshape(4, 5, 3)[0, :, 2]
    assert kept == pytest.approx([size(number) for number in (1, 2, 3, 4, 9)])
    kept = parts("vector", raising_war(70))["raises"].reshape(4, 5, 3)[0, :, 2]
    assert kept == pytest.approx([size(number) for number in (7, 8, 9, 10, 70)])
    kept = parts("planes", raising_war(70))["moves"][0, 2]
    assert kept == pytest.approx([size(number) for number in range(70, 57, -1)])
    tokens = encode("tokens", raising_war(70))
    assert tokens[tokens[:, 0] == KINDS.index("raise"), 4] == pytest.approx([size(n) for n in range(7, 71)])


def test_the_longest_hand_fills_the_tokens_exactly():
    hand = raising_war(70, Rules(num_players=10, stack=10_000))
    while not hand.is_over:
        hand.play("call")
    assert encode("tokens", hand, seat=0)[:, 0].all()


def assert_as_pinned(found):
    pinned = json.loads((ROOT / "tests" / "samples" / "encodings.json").read_text("utf-8"))
    assert list(found) == list(pinned)
    for name, sums in pinned.items():
        assert found[name] == pytest.approx(sums, abs=0.005), f"{name} has changed: give it a new version."


def test_encodings_are_as_pinned():
    assert_as_pinned(playthrough.sums())


def test_the_kernels_give_the_same_uncompiled():
    command = [sys.executable, "-m", "tests.encoding.playthrough"]
    run = subprocess.run(command, cwd=ROOT, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    assert_as_pinned(json.loads(run.stdout))
