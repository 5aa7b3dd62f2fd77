import random

import numpy as np
import pytest

from holdem_env import IllegalMoveError, InputError
from holdem_env.core.cards import format_cards, parse_cards
from holdem_env.core.moves import format_move, parse_move
from tests.core.playing import played

ODDITIES = [*" ,-.?\t\n\0\x1b٣²İ\ud800\ufe0f", "9" * 30]


@pytest.mark.parametrize("text", ["AsTh", "As Th", "asTH", "As 10h", "A♠T♥", "A♠\ufe0f 10♡", " As,\tTh,\r\n"])
def test_cards_as_people_type_them(text):
    assert parse_cards(text) == [51, 34]


def test_every_card_reads_back():
    assert parse_cards(format_cards(range(52))) == list(range(52))


@pytest.mark.parametrize("text", ["A", "1s", "Ax", "sA", "AsK", "AsAs", "??", "11h", None, 51, ["As"]])
def test_bad_cards(text):
    with pytest.raises(InputError):
        parse_cards(text)


@pytest.mark.parametrize(
    ("move", "plain"),
    [
        (" Fold ", "fold"),
        ("ALL IN", "all-in"),
        ("bet 60", "raise 60"),
        ("Raise to 1,200", "raise 1200"),
        (np.int32(60), "raise 60"),
    ],
)
def test_moves_as_people_type_them(move, plain):
    assert format_move(parse_move(move)) == plain


@pytest.mark.parametrize(
    "move",
    [
        "",
        "raise",
        "raise -5",
        "raise 1e3",
        "call 20",
        0,
        -7,
        2**63,
        60.0,
        True,
        b"call",
        np.array([60, 70]),
        np.array(1.5),
    ],
)
def test_bad_moves(move):
    with pytest.raises(IllegalMoveError):
        parse_move(move)


def fuzzed(pieces):
    rng = random.Random(0)
    return ["".join(rng.choices(pieces * 3 + ODDITIES, k=rng.randint(0, 5))) for _ in range(10_000)]


def test_fuzzed_cards_are_read_or_refused():
    read = 0
    for text in fuzzed(["As", "kD", "10", "2", "h", "♣", "T"]):
        try:
            cards = parse_cards(text)
        except InputError:
            continue
        read += bool(cards)
        assert parse_cards(format_cards(cards)) == cards
    assert read > 300


def test_fuzzed_moves_are_played_or_change_nothing():
    start, read = played([500, 500]), 0
    for text in fuzzed(["raise ", "bet ", "to ", "call", "all", "in", "6", "0", "45"]):
        hand = start.copy()
        try:
            hand.play(text)
        except IllegalMoveError:
            assert hand.record.tobytes() == start.record.tobytes()
        else:
            read += 1
            assert len(hand.history) == 1
    assert read > 100


@pytest.mark.parametrize("parse", [parse_cards, parse_move])
def test_a_huge_text_gets_a_short_error(parse):
    with pytest.raises(InputError) as refusal:
        parse("raise " + " " * 100_000 + "9" * 100_000)
    assert len(str(refusal.value)) < 300
