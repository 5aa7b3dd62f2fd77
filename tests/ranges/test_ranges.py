import pickle
import random

import numpy as np
import pytest

from holdem_env import InputError, Range, equity
from holdem_env.core.cards import format_cards
from holdem_env.ranges.holdings import CHART_CELL, STARTING_HANDS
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
        ("AA,[50]AKs,KQs[/50]", "AA,AKs:0.5,KQs:0.5"),
        ("[50.0]AKs, AsKd[/50.0], [25]22[/25][10]33[/10] 44", "AKs:.5,AsKd:.5,22:.25,33:.1,44"),
        ("QQ@50", "QQ:0.5"),
        ("AK-87s", "AKs,KQs,QJs,JTs,T9s,98s,87s"),
        ("QsQh+", "QsQh,KsKh,AsAh"),
        ("AhJd+", "AhJd,AhQd,AhKd"),
        ("AhKh-QhJh", "AhKh,KhQh,QhJh"),
        ("4.2%", "77+,AKs,AQs"),
        ("1%-2%@50", "QQ-JJ:0.5"),
        ("22, 0.5%", "22,AA"),
        ("100%", "random"),
    ],
)
def test_spellings(text, same):
    assert parse_range(text) == parse_range(same)


@pytest.mark.parametrize(("text", "both"), [("98s+", "'98s'.*'AKs-98s'"), ("9h8d+", "'9h8d'.*'AhKd-9h8d'")])
def test_a_plus_that_adds_nothing_names_both_spellings(text, both):
    with pytest.warns(UserWarning, match=both):
        assert parse_range(text) == parse_range(text[:-1])


def test_a_percentage_takes_the_nearest_whole_starting_hands():
    assert all(abs(len(Range(f"{share}%")) - 13.26 * share) <= 6 for share in range(1, 101))
    assert "32o" not in Range("99%")


def test_the_chart_names_its_cells():
    assert STARTING_HANDS[:2] + STARTING_HANDS[13:15] == ("AA", "AKs", "AKo", "KK")
    assert all(Range(name) == Range(cell == CHART_CELL) for cell, name in enumerate(STARTING_HANDS))


def test_a_range_survives_text_and_pickling():
    hands = Range(np.random.default_rng(0).random(1326) ** 20).without("AsKd")
    assert len(hands) == 1225
    assert {Range(str(hands)), Range(hands), pickle.loads(pickle.dumps(hands))} == {hands}
    assert equity([Range("AsAh"), Range(Range("KK").weights)]) == pytest.approx(equity(["AsAh", "KK"]))


@pytest.mark.parametrize("weights", [None, 3, [1, 2], [0] * 1326, [2] * 1326, [np.nan] * 1326, ["AA"] * 1326])
def test_bad_weights(weights):
    with pytest.raises(InputError):
        Range(weights)


def test_a_seed_samples_what_it_did_in_the_first_release():
    shares = equity(["KQo:0.5,QQ+,A5s-A2s", "random", "AsKd,77"], exact=False, samples=1000, seed=1)
    assert shares == pytest.approx([0.46615874420400083, 0.17689668484083498, 0.35694457095516413], abs=1e-12)


def test_every_hand_listed_with_its_own_weight():
    rng = random.Random(0)
    weights = {combo: rng.random() ** 4 for combo in parse_range("random")}
    assert parse_range(", ".join(f"{format_cards(combo)}: {w}" for combo, w in weights.items())) == weights


@pytest.mark.parametrize(
    "text",
    ["", "A", "As", "AsKdQh", "AsAs", "AAs", "AKx", "AKs-QJo", "A5s-K2s", "AA-AK", "AK:2", "AK:-1", "AK:nan",
     "AK:0", "QQ++", "101%", "9%-5%", "AKs 50%", "QQ@0.5", "QQ@101", "[50]AA", "AA[/50]", "[50]AA[/25]",
     "[50]AA,[25]KK[/25]", "[50]AA:1[/50]", "[200]AA[/200]", "AA-77s", "AsKs-QhJh", "AK-8s7s",
     pytest.param("AA," * 20_000, id="too long")],
)  # fmt: skip
def test_bad_ranges(text):
    with pytest.raises(InputError):
        parse_range(text)


@pytest.mark.filterwarnings("ignore:.*is read as")
def test_fuzzed_ranges_are_read_or_refused():
    rng, read = random.Random(0), 0
    pieces = [
        "AK",
        "T9",
        "22",
        "10",
        "As",
        "K♦",
        "random",
        "0.5",
        "e-9",
        "[5]",
        "[/5]",
        *"@Aso+-,:% .9?\n\0٣İ\ud800",
    ]
    for _ in range(20_000):
        try:
            weights = parse_range("".join(rng.choices(pieces, k=rng.randint(1, 6))))
        except InputError:
            continue
        read += 1
        assert all(0 <= low < high < 52 and 0 < weight <= 1 for (low, high), weight in weights.items())
    assert read > 300
