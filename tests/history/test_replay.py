"""The format, case by case."""

import decimal
from decimal import Decimal

import pytest

from holdem_env import Hand
from holdem_env.history import replay_text, to_phh
from tests.history.hands import BOARD, replayed

ALL_IN = "p3 f, p1 cbr 1000, p2 cc"
FOUR = "AsAh KdKc QdQc 5h4h"
HIDDEN = "???? ???? ????"
TIE = "AsKh AdKc QdQc"
TIE_ACTIONS = f"p3 cbr 45, p1 cbr 100, p2 cbr 1000, p3 f, p1 cc, p1 sm -, p2 sm -, {BOARD}"


def amounts(text):
    return [Decimal(word) for word in text.split()]


@pytest.mark.parametrize(
    ("actions", "fields", "stacks"),
    [
        ("p2 cbr 60, p1 f", dict(hole="AsAh KdKc"), [980, 1020]),
        ("p2 f", dict(hole="AsAh KdKc", antes=[0, 3]), [1010, 990]),
        ("p2 cbr 40, p1 f", dict(hole="AsAh KdKc", antes=[0, 3]), [977, 1023]),
        ("p3 f, p1 f", dict(antes=[5, 5, 5]), [985, 1020, 995]),
        ("p3 cbr 40, p1 f, p2 f", dict(antes=[0, 20, 0]), [990, 960, 1050]),
        ("p3 f, p1 f", dict(antes=[0, 0, 30]), [990, 1040, 970]),
        ("p1 cbr 20, p2 f, p3 f", dict(antes=[5, 5, 5], blinds_or_straddles=[0, 0, 0]), [1010, 995, 995]),
        ("p4 f, p1 f, p2 f", dict(hole=FOUR, blinds_or_straddles=[10, 20, 40, 0]), [990, 980, 1030, 1000]),
        ("p1 f, p2 f, p3 f", dict(hole=FOUR, blinds_or_straddles=[10, 20, 0, 40]), [990, 980, 1000, 1030]),
        ("p1 f, p2 f, p3 f", dict(hole=FOUR, blinds_or_straddles=[10, 20, 40, 80]), [990, 980, 960, 1070]),
        (
            "p3 f, p4 cc, p1 f, p2 f",
            dict(hole=FOUR, blinds_or_straddles=[10, 20, 0, -20]),
            [990, 980, 1000, 1030],
        ),
        ("p3 f, p4 f, p1 f", dict(hole=FOUR, blinds_or_straddles=[10, 20, 0, -10]), [990, 1020, 1000, 990]),
        ("p2 f, p3 cbr 40, p1 f", dict(blinds_or_straddles=[20, 0, 0]), [980, 1000, 1020]),
        ("p3 cbr 40, p1 f, p2 f", dict(blinds_or_straddles=[0, 20, 0]), [1000, 980, 1020]),
        ("p3 f, p1 f, p2 sm KdKc", {}, [990, 1010, 1000]),
        ("p3 f, p1 f, p2 sm", {}, [990, 1010, 1000]),
        ("# hello, p3 f # why,  , p1   f#tight", {}, [990, 1010, 1000]),
        (f"{ALL_IN}, p1 sm -, p2 sm -, {BOARD}", {}, [2000, 0, 1000]),
        (f"{ALL_IN}, {BOARD}, p2 sm KdKc, p1 sm AhAs", {}, [2000, 0, 1000]),
        (f"{ALL_IN}, {BOARD}, p2 sm KdKc, p1 sm", {}, [0, 2000, 1000]),
        (f"{ALL_IN}, p1 sm, p2 sm", dict(hole=HIDDEN), [0, 2000, 1000]),
        (f"{ALL_IN}, p1 sm ????, p2 sm 5h4h, {BOARD}", dict(hole=HIDDEN), [0, 2000, 1000]),
        (
            f"{ALL_IN}, p1 sm ????, p2 sm ????, {BOARD}, p1 sm AsAh, p2 sm 5h4h",
            dict(hole=HIDDEN),
            [2000, 0, 1000],
        ),
        (f"{ALL_IN}, {BOARD}, p1 sm As, p2 sm -", dict(hole="??Ah KdKc ????"), [2000, 0, 1000]),
        ("p3 cc, p1 f, p2 cc, d db ??????, p2 cbr 20, p3 f", {}, [990, 1030, 980]),
        ("P3 CBR 6e1, p1 F, p02 cc, D DB 10h 2C 3d, p2 f", {}, [990, 940, 1070]),
    ],
)
def test_hands_that_replay_cleanly(actions, fields, stacks):
    result = replayed(actions, **fields)
    assert (result.status, result.warnings, result.finishing_stacks) == ("ok", (), stacks)


@pytest.mark.parametrize(("trimming", "stacks"), [("true", [9, 970, 1024]), ("false", [23, 970, 1010])])
def test_trimming_decides_what_part_of_an_ante_can_win(trimming, stacks):
    actions = f"p3 cbr 40, p2 f, p1 sm -, p3 sm -, {BOARD}"
    result = replayed(actions, antes=[10] * 3, starting_stacks=[3, 1000, 1000], ante_trimming_status=trimming)
    assert result.finishing_stacks == stacks


@pytest.mark.parametrize(
    ("ending", "stacks"),
    [
        (f"{BOARD}, p1 sm ????, p2 sm KdKc", [0, 2000, 1000]),
        (f"p2 sm -, p1 sm ????, {BOARD}", [0, 2000, 1000]),
        (f"p1 sm ????, p2 sm ????, {BOARD}, p2 sm -", [0, 2000, 1000]),
        (f"{BOARD}, p1 sm As??, p2 sm KdKc", [0, 2000, 1000]),
        (f"{BOARD}, p1 sm As??, p1 sm ??Ah, p2 sm KdKc", [2000, 0, 1000]),
        (f"p1 sm ????, p2 sm KdKc, {BOARD}, p1 sm -", [2000, 0, 1000]),
        (f"p1 sm AsAh, p2 sm KdKc, {BOARD}, p1 sm ????", [2000, 0, 1000]),
    ],
)
def test_aces_beat_shown_kings_only_if_they_are_shown(ending, stacks):
    result = replayed(f"{ALL_IN}, {ending}")
    assert (result.status, result.warnings, result.finishing_stacks) == ("ok", (), stacks)
    assert [pot.winners for pot in result.hand.pots] == [(stacks.index(2000),)]
    assert next(replay_text(to_phh(result.hand))).finishing_stacks == stacks


def test_a_hand_that_is_not_shown_keeps_only_what_nobody_contests():
    actions = f"p3 cbr 100, p1 cbr 300, p2 cc, {BOARD.replace(', ', ', p1 cc, p2 cc, ')}, p1 cbr 50, p2 f"
    result = replayed(f"{actions}, p1 sm ????, p3 sm -", starting_stacks=[1000, 1000, 100])
    assert result.finishing_stacks == [1100, 700, 300]


@pytest.mark.parametrize(
    ("fields", "stacks"),
    [
        (dict(currency="'JPY'"), "1023 1022 955"),
        (dict(currency_symbol="'¥'"), "1023 1022 955"),
        (dict(currency="'krw'"), "1023 1022 955"),
        (dict(currency="'CNY'", currency_symbol="'¥'"), "1022.5 1022.5 955"),
    ],
)
def test_pots_are_split_to_the_currencys_smallest_coin(fields, stacks):
    assert replayed(TIE_ACTIONS, TIE, **fields).finishing_stacks == amounts(stacks)


def test_cents_are_exact_whatever_the_decimal_context():
    fields = dict(
        blinds_or_straddles="[0.1, 0.2, 0]", min_bet=0.2, starting_stacks="[1.15, 4.35, 99999999999.99]"
    )
    with decimal.localcontext(prec=3):
        result = replayed("p3 cbr 0.57, p1 cc, p2 f, d db 2c7d9h, p1 f", **fields)
        assert result.finishing_stacks == amounts("0.58 4.15 100000000000.76")
        assert result.payoffs == amounts("-0.57 -0.20 0.77")


def test_the_unit_is_a_chip_a_cent_or_finer():
    assert replayed(TIE_ACTIONS, TIE).finishing_stacks == [1023, 1022, 955]
    assert replayed(TIE_ACTIONS, TIE, min_bet=20.0).finishing_stacks == [1023, 1022, 955]
    assert replayed(TIE_ACTIONS, TIE, currency="'USD'").finishing_stacks == amounts("1022.5 1022.5 955")
    assert replayed("p3 cbr 40.125, p1 cc, p2 f, d db 2c7d9h, p1 f").payoffs == amounts("-40.125 -20 60.125")
    assert replayed("p3 f, p1 f", starting_stacks=[1000, 1000, 0.1 + 0.2]).scale == 100


def test_unknown_stacks_leave_the_payoffs_known():
    stacks = "[inf, 500, inf]"
    result = replayed("p3 cbr 9000, p1 f, p2 f", starting_stacks=stacks, finishing_stacks="[inf, 480, inf]")
    assert (result.status, result.finishing_stacks, result.payoffs) == (
        "ok",
        [None, 480, None],
        [-10, -20, 30],
    )


@pytest.mark.parametrize(
    ("actions", "fields", "words"),
    [
        ("", {}, "p3 was due"),
        ("p3 cc, p1 cc, p2 cc", {}, "dealer was due, with the flop"),
        (f"{ALL_IN}, p1 sm -, p2 sm -, d db 2c7d9h, d db Js", {}, "with the river"),
        (f"{ALL_IN}, p1 sm -, p2 sm -, d db 2c7d9h, d db Js, d db ??", {}, "board card is unknown"),
        (f"{ALL_IN}, p1 sm ????, p2 sm ????, {BOARD}", dict(hole=HIDDEN), "No hand"),
        (f"{ALL_IN}, {BOARD}, p1 sm AsAh", dict(hole=HIDDEN), "before every player"),
        (f"{ALL_IN}, p1 sm ????, p2 sm ????, {BOARD}, p1 sm AsAh", dict(hole=HIDDEN), "before every player"),
        (f"{ALL_IN}, {BOARD}, p1 sm Jd??, p2 sm 5h4h", dict(hole=HIDDEN), "one card is known"),
        (  # The main pot has a winner, but the side pot has none that is known.
            f"p3 cbr 100, p1 cbr 1000, p2 cc, p1 sm ????, p2 sm ????, p3 sm AsAh, {BOARD}",
            dict(hole=HIDDEN, starting_stacks=[1000, 1000, 100]),
            "No hand",
        ),
    ],
)
def test_no_winner_is_guessed(actions, fields, words):
    result = replayed(actions, **fields)
    assert (result.status, result.finishing_stacks, result.payoffs) == ("undetermined", None, None)
    assert words in result.message


@pytest.mark.parametrize(
    ("actions", "fields", "words", "stacks"),
    [
        ("p3 cbr 100, p1 cbr 120, p2 f, p3 f", {}, "less than a full raise", [1120, 980, 900]),
        (
            "p1 cbr 60, p2 f, p3 f",
            dict(blinds_or_straddles=[10, 20, 40]),
            "less than a full",
            [1060, 980, 960],
        ),
        (
            f"p3 cbr 100, p1 cbr 110, p2 cc, p3 cbr 500, p2 f, p1 sm -, p3 sm -, {BOARD}",
            dict(starting_stacks=[110, 1000, 1000]),
            "betting is closed",
            [330, 890, 890],
        ),
        (
            f"p3 cbr 100, p1 cbr 50, p2 f, p1 sm -, p3 sm -, {BOARD}",
            dict(starting_stacks=[50, 1000, 1000]),
            "replayed as a call",
            [120, 980, 950],
        ),
        (
            f"p3 cc, p1 f, p2 cc, p2 sm -, p3 sm -, {BOARD}",
            dict(starting_stacks=[1000, 1000, 15]),
            "nothing is owed",
            [990, 1025, 0],
        ),
        ("p3 f, p3 sm QdQc, p1 f", {}, "after a fold", [990, 1010, 1000]),
        (f"{ALL_IN}, {BOARD}", {}, "neither shows nor mucks", [2000, 0, 1000]),
        (
            f"{ALL_IN}, p1 sm AsAh, p1 sm 5h4h, p2 sm KdKc, {BOARD}",
            dict(hole=HIDDEN),
            "replaces",
            [0, 2000, 1000],
        ),
        (
            "p3 cbr 40, p1 f, p2 f",
            dict(antes=[0, 20, 0], ante_trimming_status="true"),
            "dead",
            [990, 960, 1050],
        ),
        (
            "p1 cbr 40, p2 f",
            dict(hole="AsAh KdKc", blinds_or_straddles=[20, 20]),
            "p1 acts first",
            [1020, 980],
        ),
    ],
)
def test_what_only_some_rule_books_allow_is_replayed_with_a_warning(actions, fields, words, stacks):
    result = replayed(actions, **fields)
    assert (result.status, result.finishing_stacks) == ("ok", stacks)
    [warning] = result.warnings
    assert words in warning


@pytest.mark.parametrize(
    ("actions", "fields", "words"),
    [
        ("p1 f", dict(players=["A", "B", "Zoë"]), "Action 4, 'p1 f', is out of turn: p3 ('Zoë') was due"),
        ("p3 cc, p1 cc, d db 2c7d9h", {}, "p2 was due"),
        ("p3 cc, p1 cc, p2 cc, p1 cc", {}, "dealer was due, with the flop"),
        ("p3 cc, p1 cc, p2 cc, d db 2c7d, p1 cc", {}, "dealer was due, with the flop"),
        ("p3 cc, p1 cc, p2 cc, d db 2c7d9hJs", {}, "more than the 3 cards"),
        (f"{ALL_IN}, {BOARD}, d db 4s", {}, "more than the 5 cards"),
        (f"{ALL_IN}, p2 cc", {}, "out of turn"),
        ("p3 f, p1 f, p2 cc", {}, "the hand was over"),
        ("p3 f, p1 f, d db 2c7d9h", {}, "the hand was over"),
        ("p3 sm", {}, "p3 was due"),
        ("p3 cbr 39", {}, "smallest raise was to 40"),
        ("p3 cbr 20", {}, "too small"),
        ("p3 cbr 1001", {}, "1000 at most"),
        ("p3 cbr 99999999999999999999", {}, "1000 at most"),
        ("p4 f", {}, "has 3 players"),
        ("p11 f", {}, "no p11"),
        ("p3 pb", {}, "no action of hold'em"),
        ("p3 cbr 1,000", {}, "no commas"),
        ("p3 cbr -40", {}, "needs an amount"),
        ("p3 cc 20", {}, "Nothing may follow"),
        ("", dict(actions='["d dh p1 AsAh\\nd dh p2 KdKc"]'), "Action 1"),
        ("p3 cc, p1 cc, p2 cc, d db 2c7dAs", {}, "already out"),
        ("d dh p1 2c", {}, "more than two hole cards"),
        (f"{ALL_IN}, p1 sm AsAd", {}, "other cards than p1 was dealt"),
        (f"{ALL_IN}, p1 sm AsAs", dict(hole=HIDDEN), "already out"),
        ("", dict(hole="AsAh KdKx"), "Unknown card 'kx'"),
        ("p2 f", dict(hole="AsAh Kd"), "hole cards for p2"),
        ("", dict(variant="'PO'"), "'PO' (pot-limit Omaha)"),
        ("", dict(min_bet=None), "lacks min_bet"),
        ("", dict(min_bet=0), "min_bet must be"),
        ("", dict(antes=[0, 0]), "antes must list"),
        ("", dict(antes=[0, -1, 0]), "antes must be"),
        ("", dict(antes="[true, 0, 0]"), "antes must list"),
        ("", dict(blinds_or_straddles="[nan, 20, 0]"), "finite"),
        ("", dict(blinds_or_straddles=[0, 0, 0]), "needs a forced bet"),
        ("", dict(starting_stacks=[1000, 0, 1000]), "above 0"),
        ("", dict(starting_stacks=[1000, "1000", 1000]), "starting_stacks must list"),
        ("", dict(starting_stacks=[1000, 10**20, 1000]), "over the limit"),
        ("", dict(starting_stacks=[1000, 1e-12, 1000]), "over the limit"),
        ("", dict(hole="???? " * 11), "2 to 10 players"),
        ("", dict(ante_trimming_status="'no'"), "true or false"),
        ("p3 f, p1 f", dict(finishing_stacks=[990, 1010]), "finishing_stacks must list"),
    ],
)
def test_an_error_says_what_failed(actions, fields, words):
    result = replayed(actions, **fields)
    assert (result.status, result.finishing_stacks) == ("error", None)
    assert words in result.message


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        (dict(finishing_stacks=[1023, 1022, 955]), "ok", ""),
        (dict(finishing_stacks=[1022.5, 1022.5, 955]), "ok", "halves an odd chip"),
        (dict(finishing_stacks=[1022, 1023, 955]), "ok", "another rule for an odd chip"),
        (dict(finishing_stacks=[1025, 1020, 955]), "ok", "another rule for an odd chip"),  # chips of 5
        (dict(finishing_stacks=[1023, 1022, 955], currency="'USD'"), "ok", "odd chip"),
        (dict(finishing_stacks=[1021, 1021, 955]), "ok", "rake of 3"),
        (dict(winnings=[1021, 1021, 0]), "ok", "rake of 3"),
        (dict(winnings=[0, 0, 0]), "ok", ""),
        (
            dict(finishing_stacks=[1035, 1010, 955]),
            "mismatch",
            "p1 has 1035 in the file and 1023 in the replay",
        ),
        (dict(finishing_stacks=[1023, 1022, 954]), "mismatch", "p3 has 954"),
        (dict(finishing_stacks=[1023, 1023, 955]), "mismatch", "p2 has 1023"),
        (dict(finishing_stacks=[500, 500, 955]), "mismatch", "p1 has 500"),
        (dict(finishing_stacks="[1023, 1022, nan]"), "mismatch", "p3 has nan"),
        (dict(finishing_stacks="[1023, 1022, -inf]"), "mismatch", "p3 has -inf"),
        (dict(winnings=[0, 2045, 0]), "mismatch", "winnings differ"),
    ],
)
def test_the_files_own_result_is_checked(fields, status, words):
    result = replayed(TIE_ACTIONS, TIE, **fields)
    assert result.status == status
    assert words in result.message
    assert bool(words) == bool(result.message)
    assert sum(result.finishing_stacks) == 3000


def test_winnings_may_count_an_uncalled_bet_or_not():
    for won in (50, 130):
        result = replayed("p3 cbr 100, p1 f, p2 f", winnings=[0, 0, won])
        assert (result.status, result.rake) == ("ok", 0)


def test_a_result_in_the_file_does_not_decide_an_unknown_showdown():
    actions = f"{ALL_IN}, p1 sm ????, p2 sm ????, {BOARD}"
    assert replayed(actions, HIDDEN, finishing_stacks=[2000, 0, 1000]).status == "undetermined"
    assert replayed(actions, HIDDEN, finishing_stacks=[2000, 100, 900]).status == "mismatch"


def test_steps_give_each_state_with_its_commentary():
    result = replayed(f"p3 f # weak, p1 cbr 1000, # tanks, p2 cc, p1 sm AsAh, p2 sm KdKc, {BOARD}", HIDDEN)
    steps = list(result.steps())
    assert [step.action for step in steps] == [
        "",
        *(a.partition("#")[0].strip() for a in result.fields["actions"]),
    ]
    assert [(step.seat, step.comment) for step in steps[4:7]] == [(2, "weak"), (0, ""), (None, "tanks")]
    assert [step.hand.pot for step in steps[3:8]] == [30, 30, 1020, 1020, 2000]
    assert [step.board for step in steps[-4:]] == ["", "2c7d9h", "2c7d9hJs", "2c7d9hJs3s"]
    assert steps[0].hand.hole == ["AsAh", "KdKc", "????"]
    assert steps[8].hand.shown == [True, False, False]
    assert [step.hand.is_over for step in steps[-2:]] == [False, True]
    assert result.hand.stacks == result.finishing_stacks == [2000, 0, 1000]


def test_a_step_can_be_played_on_and_a_faulty_hand_keeps_its_steps():
    result = replayed("p3 cc, p1 cc, p3 f")
    hand = result.hand
    assert (result.status, isinstance(hand, Hand), hand.actor) == ("error", True, 1)
    while not hand.is_over:
        hand.play("call")
    assert "?" not in hand.board
    assert sum(hand.stacks) == 3000
    assert list(replayed("", variant="'FT'").steps()) == []
