"""Each rule, spelled out. The button is seat 0 and the blinds are 10 and 20 unless a case says otherwise."""

import tomllib

import pytest

from tests.core.playing import played
from tests.reference import ReferenceHand

DRY = "2d6c8hTsQc"  # pairs nobody and allows no flush
CLOSED = (None, None)

# By rule: stacks, moves, settings, and then who is due, their price and their raises.
TURNS = {
    "heads-up the button is first": ([500, 500], "", {"button": 1}, 1, 10, (40, 500)),
    "heads-up the button is last on the flop": ([500, 500], "raise 50, call", {"button": 1}, 0, 0, (20, 450)),
    "the seat after the big blind opens": ([500] * 5, "", {"button": 3}, 1, 20, (40, 500)),
    "the big blind has its option": ([500] * 4, "call, fold, call", {}, 2, 0, (40, 500)),
    "folded seats are passed over": ([500] * 3, "raise 45, fold, call", {}, 2, 0, (20, 455)),
    "a raise sets the next minimum": ([500] * 3, "raise 47, raise 111", {}, 2, 91, (175, 500)),
    "the minimum starts afresh": ([500, 500], "raise 200, call", {}, 1, 0, (20, 300)),
    "all-in for less than a raise": ([500, 130], "raise 90", {}, 1, 70, (130, 130)),
    "a call costs at most the stack": ([500, 70], "raise 90", {}, 1, 50, CLOSED),
    "a short opponent limits no raise": ([500, 25], "", {}, 0, 10, (40, 500)),
    "nobody is left to raise": ([500, 150], "call, all-in", {}, 0, 130, CLOSED),
    "a short all-in lifts only the bet": ([500, 100, 500], "raise 80, all-in", {}, 2, 80, (160, 500)),
    "a short all-in does not reopen": ([500, 100, 500], "raise 80, all-in, call", {}, 0, 20, CLOSED),
    "nor for a limper": ([500, 33, 500], "call, all-in, call", {}, 0, 13, CLOSED),
    "nor after a check": ([500, 500, 31], "call, call, check, check, all-in, call", {}, 1, 11, CLOSED),
    "three short all-ins add up": (
        [100, 120, 140, 500, 500], "raise 80, call, all-in, all-in, all-in", {}, 3, 60, (200, 500),
    ),
    "they add up for each player apart": (
        [500, 140, 500, 500, 110], "raise 80, all-in, call, all-in, call, call", {}, 0, 30, CLOSED,
    ),
    "a short big blind is a full bet": ([500, 500, 7], "", {}, 0, 20, (40, 500)),
    "a call costs what can be matched": ([500, 500, 14], "fold", {}, 1, 4, CLOSED),
    "antes are no part of the bet": ([500] * 3, "", {"ante": 4}, 0, 20, (40, 496)),
    "nor is the big blind's": ([500] * 3, "call, call", {"big_blind_ante": 30}, 2, 0, (40, 470)),
    "action starts left of the straddle": ([500] * 5, "", {"straddle": 50}, 4, 50, (100, 500)),
    "the straddle has its option": ([500] * 3, "call, call", {"straddle": 40}, 0, 0, (80, 500)),
    "a short straddle is a full bet": ([500, 500, 500, 15], "", {"straddle": 40}, 0, 40, (80, 500)),
    "no straddle heads-up": ([500, 500], "", {"straddle": 40}, 0, 10, (40, 500)),
    "a straddle ends with its round": ([500] * 3, "call, call, check", {"straddle": 40}, 1, 0, (20, 460)),
    "a fixed minimum raise": ([500] * 3, "raise 100", {"min_raise": "big_blind"}, 1, 90, (120, 500)),
    "even over a straddle": ([500] * 4, "", {"min_raise": "big_blind", "straddle": 60}, 0, 60, (80, 500)),
    "the cap counts no blind": ([500] * 4, "", {"max_raises": 1, "straddle": 40}, 0, 40, (80, 500)),
    "at the cap not even all-in": ([500, 500, 95], "raise 40, raise 90", {"max_raises": 2}, 2, 70, CLOSED),
    "the cap counts no short all-in": ([30, 500, 500], "all-in", {"max_raises": 1}, 1, 20, (50, 500)),
    "the cap is per round": ([500, 500], "raise 40, call", {"max_raises": 1}, 1, 0, (20, 460)),
}  # fmt: skip

# By rule: stacks, moves, hole cards on the dry board, settings, and the final stacks.
RESULTS = {
    "all fold to the big blind": ([500] * 3, "fold, fold", None, {}, [500, 490, 510]),
    "an uncalled raise comes back": ([500, 500], "raise 333, fold", None, {}, [520, 480]),
    "folding to no bet is legal": ([500, 500], "call, fold", None, {}, [520, 480]),
    "the blinds end the betting": ([500, 8], "", "3c3d AcAd", {}, [492, 16]),
    "a pot for each stack": (
        [40, 90, 200, 500], "all-in, call, call, call", "AcAd KcKd JcJd 3c3d", {}, [160, 150, 220, 300],
    ),
    "folded chips stay in the pots they reach": (
        [50, 500, 180, 500], "raise 80, call, call, call, raise 100, call, fold", "AcAd KcKd JcJd 3c3d", {},
        [200, 610, 0, 420],
    ),
    "a split side pot": ([30, 100, 100], "all-in, all-in, call", "AcAd KcKd KhKs", {}, [90, 70, 70]),
    "a short big blind wins its share": ([500, 500, 6], "call, fold", "KcKd 3c3d AcAd", {}, [498, 490, 18]),
    "the odd chip goes left of the button": (
        [25, 25, 25], "all-in, call, call", "AcAd 3c3d AhAs", {}, [37, 0, 38],
    ),
    "odd chips go one each": (
        [26] * 4, "all-in, call, call, call", "Ac3c Ad3d 4c5d Ah3h", {}, [34, 35, 0, 35],
    ),
    "odd chips go pot by pot": (
        [21, 50, 50, 22, 21], "all-in, call, call, call, call, check, check, check, check, check, check",
        "3c3d AcAd AhAs 4c4d 5c5d", {}, [0, 83, 81, 0, 0],
    ),
    "a short ante wins its share": ([3, 500, 500], "fold", "AcAd 3c3d KcKd", {"ante": 5}, [9, 485, 509]),
    "the big blind's ante goes whole to the main pot": (
        [5, 500, 500], "call, fold", "AcAd 3c3d KcKd", {"big_blind_ante": 20}, [35, 490, 480],
    ),
    "the blind comes before its ante": ([500, 25], "call", "KcKd AcAd", {"big_blind_ante": 20}, [480, 45]),
    "a muck gives up the best hand": (
        [50, 50], "all-in, call, show, muck", "AcAd 3c3d", {"showdown": "choose"}, [0, 100],
    ),
    "a side pot's last claimant keeps it": (
        [30, 100, 100], "all-in, all-in, call, muck, muck", "3c3d AcAd KcKd", {"showdown": "choose"},
        [90, 0, 140],
    ),
    "the largest stacks": ([10**12] * 2, "all-in, call", "AcAd KcKd", {}, [2 * 10**12, 0]),
}  # fmt: skip


@pytest.mark.parametrize("rule", TURNS)
def test_turn(rule):
    stacks, moves, settings, actor, to_call, raises = TURNS[rule]
    hand = played(stacks, moves, **settings)
    assert (hand.actor, hand.to_call, (hand.min_raise_to, hand.max_raise_to)) == (actor, to_call, raises)


@pytest.mark.parametrize("rule", RESULTS)
def test_result(rule):
    stacks, moves, hole, settings, final_stacks = RESULTS[rule]
    hand = played(stacks, moves, hole, DRY, **settings)
    assert hand.is_over
    assert hand.stacks == final_stacks


@pytest.mark.parametrize(
    ("hole", "board", "winners"),
    [
        pytest.param("Ah2h KcKd", "3c4d5sKh9c", (0,), id="five-high beats three of a kind"),
        pytest.param("Ah2h 6c2d", "3c4d5sKh9c", (1,), id="and loses to six-high"),
        pytest.param("2h3h 8c8d", "QcKdAs7h9c", (1,), id="no straight wraps round"),
        pytest.param("AhAd 2c3d", "5c6d7s8h9c", (0, 1), id="the board plays"),
        pytest.param("4h2c 3hAc", "KhJh9h7h2s", (0,), id="a flush's fifth card"),
        pytest.param("4c4d Jc2d", "KhKs9h9c5d", (1,), id="a third pair is only a kicker"),
        pytest.param("Ac4d Ad3c", "AhKsJh9c6d", (0, 1), id="a sixth card is no kicker"),
        pytest.param("9c9d KcQc", "9hKsKh2c2d", (1,), id="the three decides a full house"),
        pytest.param("2h2s KcKd", "2c2dKh7s8s", (0,), id="four of a kind beats a full house"),
        pytest.param("AsKs 4s5s", "6s7s8s2d2c", (1,), id="a straight flush beats a higher flush"),
    ],
)
def test_showdown(hole, board, winners):
    assert played([50, 50], "all-in, call", hole, board).pots[0].winners == winners


@pytest.mark.parametrize(
    ("showdown", "stacks", "choices", "hole", "shown"),
    [
        ("show", [50] * 3, "", "3c3d AcAd KcKd", [True, True, True]),
        ("muck_losers", [50] * 3, "", "KcKd AcAd 3c3d", [False, True, False]),
        ("muck_losers", [50] * 3, "", "AhAs 3c3d AcAd", [True, True, True]),
        ("muck_losers", [50, 30, 50], "", "3c3d AcAd KcKd", [False, True, True]),
        ("choose", [50] * 3, ", muck, muck", "3c3d AcAd KcKd", [False, False, False]),
        ("choose", [50] * 3, ", show, muck, show", "3c3d AcAd KcKd", [True, True, False]),
    ],
)
def test_who_shows(showdown, stacks, choices, hole, shown):
    hand = played(stacks, "all-in, call, call" + choices, hole, DRY, showdown=showdown)
    assert hand.is_over
    assert hand.shown == shown
    assert [cards != "????" for cards in hand.hole_seen_by(None)] == shown


def test_a_hand_won_by_folds_shows_nothing_more():
    hand = played([500, 500], "call, check, raise 20, fold", board=DRY)
    assert (hand.board, hand.shown) == ("2d6c8h", [False, False])


def test_the_published_cases(shared):
    cases = tomllib.loads((shared / "rules-cases.toml").read_text(encoding="utf-8"))["case"]
    assert cases
    for case in cases:
        settings = {
            key: case[key] for key in ("small_blind", "big_blind", "ante", "button", "board") if key in case
        }
        hand = played(case["stacks"], hole=" ".join(case.get("hole", [])) or None, **settings)
        reference = ReferenceHand.like(hand)
        for move in case["moves"]:
            hand.play(move)
            reference.play(move)
        if "final_stacks" in case:
            assert hand.is_over, case["name"]
            assert hand.stacks == reference.stacks == case["final_stacks"], case["name"]
        else:
            due = (case["actor"], case["to_call"], *(case["raise_to"] or CLOSED))
            assert (hand.actor, hand.to_call, hand.min_raise_to, hand.max_raise_to) == due, case["name"]
            assert (reference.actor, reference.to_call, *reference.raise_limits) == due, case["name"]
