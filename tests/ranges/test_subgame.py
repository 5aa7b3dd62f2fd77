import copy
import json
import pickle

import numpy as np
import pytest

from holdem_env import InputError, Range, Subgame
from holdem_env.core.cards import parse_cards
from holdem_env.core.deck import CARDS, new_stream
from holdem_env.core.table import new_tables
from holdem_env.ranges.deals import deal_from_ranges
from holdem_env.ranges.holdings import HOLDING_OF
from holdem_env.ranges.matchups import compatible
from holdem_env.support.jit import kernel

RIVER = dict(board="KsTh7s4d2c", pot=200, stack=900, ranges=["22+,AJo+:0.5", "random"], bet_sizes=[0.5, 1])


@kernel
def _deal(tables, deals, seed, cards):
    table = tables[0]
    for hand in range(len(cards)):
        table.button = hand % 2
        deal_from_ranges(table, deals[0], new_stream(seed, 0, hand, CARDS))
        for slot in range(2):
            cards[hand, slot] = table.hole[1 - table.button, slot]
            cards[hand, 2 + slot] = table.hole[table.button, slot]
        for slot in range(5):
            cards[hand, 4 + slot] = table.board[slot]


def deal(subgame, hands, seed=0):
    """A row for each hand: the first player's cards, the second's, and the board."""
    cards = np.zeros((hands, 9), np.int64)
    with np.errstate(over="ignore"):
        _deal(new_tables(1), subgame.record, np.uint64(seed), cards)
    return cards


def assert_follows(counts, weights):
    """Pearson's test, at four standard deviations."""
    assert not counts[weights == 0].any()
    expected = weights[weights > 0] / weights.sum() * counts.sum()
    cells = len(expected) - 1
    assert ((counts[weights > 0] - expected) ** 2 / expected).sum() < cells + 4 * (2 * cells) ** 0.5


@pytest.mark.parametrize(
    "ranges",
    [
        ["AA,KK:0.5,AKs:0.2", "AK,QQ:0.3,AA:0.7"],
        ["AsAh,AsQs:0.5,JcJd:1e-12", "AsAd,AsJs:0.4,QcQd:1e-12,QsQh:3e-12,AhQc:2e-12"],
    ],
    ids=["overlapping", "nearly exclusive"],
)
def test_deals_follow_the_weights_with_card_removal(ranges):
    subgame = Subgame(board="KsTh7s", pot=200, stack=900, ranges=ranges)
    cards = deal(subgame, 40_000)
    counts = np.zeros((1326, 1326))
    np.add.at(counts, (HOLDING_OF[cards[:, 0], cards[:, 1]], HOLDING_OF[cards[:, 2], cards[:, 3]]), 1)
    first, second = (Range(text).without("KsTh7s").weights for text in ranges)
    assert_follows(counts, np.outer(first, second) * compatible())
    assert (cards[:, 4:7] == parse_cards("KsTh7s")).all()
    assert (np.diff(np.sort(cards)) > 0).all()


def test_a_random_board_is_uniform_over_the_rest_of_the_deck():
    cards = deal(Subgame(street="river", pot=2, stack=1, ranges=["AsAh", "KsKh"]), 10_000)
    rest = np.isin(np.arange(52), parse_cards("AsAhKsKh"), invert=True).astype(float)
    for slot in range(4, 9):
        assert_follows(np.bincount(cards[:, slot], minlength=52), rest)


def test_a_seed_fixes_the_deals():
    river = Subgame.load("river")
    assert (deal(river, 50, seed=1) == deal(river, 50, seed=1)).all()
    assert (deal(river, 50, seed=1) != deal(river, 50, seed=2)).any()


def test_the_built_in_subgames():
    plain = dict(pot=200, stack=900, ranges=["random", "random"], bet_sizes=[0.5, 1])
    for street in ("river", "turn"):
        assert Subgame.load(street).to_dict() == dict(name=street, street=street, **plain)
    assert Subgame.load("turn").on_board("ks th 7s 4d") == Subgame(board="KsTh7s4d", **plain)


def test_a_subgame_survives_files_and_copies(tmp_path):
    subgame, file = Subgame(**RIVER), tmp_path / "spot.toml"
    file.write_text("\n".join(f"{key} = {json.dumps(value)}" for key, value in RIVER.items()), "utf-16")
    as_json = json.loads(json.dumps(subgame.to_dict()))
    copies = [*map(Subgame.load, (file, str(file), as_json)), pickle.loads(pickle.dumps(subgame))]
    assert {*copies, copy.deepcopy(subgame)} == {subgame}
    assert (as_json, copies[0].name) == (RIVER, "spot")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (dict(ranges=["KsKh,Th9h", "random"]), "'KsKh,Th9h' holds a card of 'KsTh7s4d2c'"),
        (dict(ranges=["AsAh,AsQs", "AsAd"]), "no deal in common"),
        (dict(ranges=["random"] * 3), "two players"),
        (dict(ranges="AA"), "two players"),
        (dict(board="KsTh"), "three, four or five"),
        (dict(board=None), "street='flop'"),
        (dict(board="KsKs7s"), "twice"),
        (dict(board="KsTh7x"), "Unknown card '7x'"),
        (dict(street="turn"), "is a river, not a turn"),
        (dict(street="rivr", board=None), "Did you mean 'river'"),
        (dict(pot=201), "even"),
        (dict(stack=0), "stack"),
        (dict(bet_sizes=[-1]), "bet size"),
        (dict(bet_sizes=0.5), "list"),
        (dict(bet_size=[1]), "Did you mean 'bet_sizes'"),
    ],
)
def test_bad_subgames(change, message):
    with pytest.raises(InputError, match=message):
        Subgame.load(RIVER | change)


def test_bad_names_and_files(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'river'"):
        Subgame.load("rivers")
    for text, message in [("pot = ", "spot.toml"), ("board = 'KsTh7s'", "needs its pot and stack")]:
        (tmp_path / "spot.toml").write_text(text)
        with pytest.raises(InputError, match=message):
            Subgame.load(tmp_path / "spot.toml")
