import random

import pytest

from holdem_env import InputError
from holdem_env.core.cards import format_cards
from holdem_env.ranges.notation import parse_range


@pytest.mark.parametrize(
    ("text", "count"),
    [("AA", 6), ("AKs", 4), ("AKo", 12), ("AK", 16), ("22+", 78), ("AsKd", 1), ("random", 1326)],
)
def test_sizes(text, count):
    assert len(parse_range(text)) == count


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("QQ+", "QQ,KK,AA"),
        ("KTs+", "KTs,KJs,KQs"),
        ("AKo+", "AKo"),
        ("A5s-A3s", "A3s,A4s,A5s"),
        ("77 - 99", "99,88,77"),
        ("T9s-87s", "T9s,98s,87s"),
        ("\ufeff qq+ \r\n kaS; 1010,", "QQ+,AKs,TT"),
        ("A♠ 10h", "AsTh"),
        ("As, Kd", "KdAs"),
        ("AsKd,QhQc", "AsKd QhQc"),
        ("AK, AKo:0", "AKs"),
        ("AKs:50%", "AKs:.5"),
        ("????", "random"),
    ],
)
def test_spellings(text, same):
    assert parse_range(text) == parse_range(same)


def test_every_hand_listed_with_its_own_weight():
    rng = random.Random(0)
    weights = {combo: rng.random() ** 4 for combo in parse_range("random")}
    assert parse_range(", ".join(f"{format_cards(combo)}: {w}" for combo, w in weights.items())) == weights


@pytest.mark.parametrize(
    "text",
    ["", "A", "As", "AsKdQh", "AsAs", "AAs", "AKx", "AKs-QJo", "A5s-K2s", "AA-AK", "AK:2", "AK:-1", "AK:nan",
     "AK:0", "QQ++", "15%", pytest.param("AA," * 20_000, id="too long")],
)  # fmt: skip
def test_bad_ranges(text):
    with pytest.raises(InputError):
        parse_range(text)


def test_fuzzed_ranges_are_read_or_refused():
    rng, read = random.Random(0), 0
    pieces = ["AK", "T9", "22", "10", "As", "K♦", "random", "0.5", "e-9", *"Aso+-,:% .9?\n\0٣İ\ud800"]
    for _ in range(20_000):
        try:
            weights = parse_range("".join(rng.choices(pieces, k=rng.randint(1, 6))))
        except InputError:
            continue
        read += 1
        assert all(0 <= low < high < 52 and 0 < weight <= 1 for (low, high), weight in weights.items())
    assert read > 300
