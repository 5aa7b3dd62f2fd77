"""The exports of PokerStars and GGPoker."""

import collections
import datetime
import json
import random
import re
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from holdem_env import evaluation
from holdem_env.history import replay, replay_text, to_arrays
from holdem_env.support import files
from tests.history.exports import (
    CAPPED,
    CASES,
    HANDS,
    LIMIT,
    SAMPLE,
    SIDE_POT,
    TEXT,
    THREE_BOARDS,
    TOURNAMENT,
)
from tests.history.hands import one, phh


def net(result):
    assert (result.status, result.warnings) == ("ok", ()), result.message
    return dict(zip(result.players, map(float, result.net_payoffs), strict=True))


def summary(results):
    return [(result.status, result.players, result.finishing_stacks, result.warnings) for result in results]


def test_each_player_has_the_result_that_the_file_gives():
    assert list(map(net, replay(SAMPLE))) == [
        {"Bo :P": 99, "Cy (x) [1]": -120, "Zoë": 18},
        {"a1": -9.34, "Hero": 11.34, "c3": -1},
        {"Bo": 320, "Cy": -400, "Di": 180, "Ann": -100},
        {"Ann": 23.3, "Bo": -40},
        {"Ann": -5, "Bo": 69, "Cy": 0, "Di": -55, "Ed": -15},
    ]


def test_our_own_result_is_before_rake_and_cash_outs():
    _, boards, _, capped, _ = replay(SAMPLE)
    assert (boards.payoffs, boards.rake) == ([-8, 14, -1], 4)
    assert boards.hand.payoffs == [-800, 1400, -100]
    assert next(boards.steps()).hand.pot == 650
    assert (capped.finishing_stacks, capped.payoffs) == ([140, Decimal("35.25")], [40, -40])
    assert next(capped.steps()).hand.starting_stacks == [4000, 4000]
    assert "cash-out changes the result of 'Ann' by -14.70" in capped.message


def test_a_hand_becomes_the_fields_of_phh():
    side_pot, _, tournament, _, limit = replay(SAMPLE)
    about = {"venue": "PokerStars", "hand": 1001, "table": "Lyra II", "seats": [2, 4, 1], "currency": "EUR"}
    assert side_pot.fields.items() >= (about | {"time": datetime.time(6, 36, 47), "day": 9}).items()
    assert (side_pot.source, side_pot.hand.hole) == (f"{SAMPLE}[1001]", ["AsAh", "QdQc", "KdKc"])
    assert (tournament.fields["level"], tournament.scale) == (14, 1)
    assert tournament.fields["blinds_or_straddles"] == [500, 1000, 0, 0]
    assert (limit.variant, limit.fields["big_bet"], limit.fields["antes"]) == ("limit", 20, [0, 0, 0, 5, 5])
    assert (limit.hand.hole[2:4], limit.line) == (["8d4c", "Jh??"], TEXT[: TEXT.index(LIMIT)].count("\n") + 1)
    again = [one(result.to_phh()) for result in replay(SAMPLE)]
    assert summary(again) == summary(replay(SAMPLE))


@pytest.mark.parametrize("case", CASES)
def test_what_sites_do(case):
    text, expected = CASES[case]
    result = one(text)
    assert net(result) == dict(zip("ABCD", expected, strict=False))
    assert summary([one(result.to_phh())]) == summary([result])


@pytest.mark.parametrize(
    "heading",
    [
        "Tournament #5, Moon (Turbo) - Level Up $8 Hold'em No Limit - Level3(1/2(0)) - 2024/01/02 3:04:05",
        "Tournament #5, Final of 2023/12/30 10:00 Hold'em No Limit   - Level3 (1/2) - 2024/01/02 3:04:05",
        "Tournament #5, Banana Split Hold'em No Limit - Level3(1/2) - 2024/01/02 3:04:05",
        "NLH No Limit (1/2) - 2024/01/02 3:04:05",
        "Texas Hold'em NL (1 / 2 ) 2024/01/02 3:04:05 GMT",
        "Hold'em No Limit (1/2) - 2024/01/02",
    ],
)
def test_first_lines(heading):
    text = CASES["a missed blind"][0]
    result = one(f"Poker Hand #TM1: {heading}{text[text.index(chr(10)) :]}")
    assert net(result) == net(one(text))
    assert (result.fields["day"], "time" in result.fields) == (2, "3:04" in heading)


@pytest.mark.parametrize("money", ["${}", "£{}", "¥{}", "Rs. {}", "₹{}", "C${}", "{}€", "{}", "â‚¬{}"])
@pytest.mark.parametrize("marks", [",.", ".,"])
def test_currencies_and_thousands(money, marks):
    def spelled(match):
        return money.format(f"{float(match[1]) * 101:,.2f}".translate(str.maketrans(",.", marks)))

    assert net(one(re.sub(r"€([\d.]*\d)", spelled, SIDE_POT)))["Zoë"] == 18 * 101


@pytest.mark.parametrize(
    "name",
    [
        *(
            "Zoë: folds",
            "Zoë collected €5 from pot",
            "Seat 1",
            "Seat 1: Zoë",
            "*** SUMMARY ***",
            "Dealt to Zoë",
        ),
        *(
            "x (€9 in chips)",
            'Zoë said, "',
            "Poker Hand #1",
            "Total pot €1",
            "won (€3)",
            "folded",
            "李",
            "Zo",
        ),
        *("Uncalled bet (€1) returned to Zoë", "[As Ah]", "is sitting out", "Hand cancelled", "mucked", "7"),
        *("STATE:0:f", "variant = 1", "x is being treated as all-in"),
    ],
)
def test_a_name_is_only_a_name(name):
    assert net(one(SIDE_POT.replace("Bo :P", name))) == {name: 99, "Cy (x) [1]": -120, "Zoë": 18}


def test_chat_and_comings_and_goings_change_nothing():
    asides = [
        'Zoë said, "Zoë: folds"',
        'Zoë said, "PokerStars Hand #5: Hold\'em No Limit ($1/$2) - 2024/01/02 3:04:05 ET"',
        'x [observer] said, "Zoë collected €9 from pot"',
        *("Di: sits out", "Di leaves the table", "Ed joins the table at seat #3", "Zoë is disconnected"),
        *("Zoë has timed out while disconnected", "Ed will be allowed to play after the button"),
    ]
    lines = SIDE_POT.split("\n")
    for at in range(1, lines.index("*** SUMMARY ***")):
        assert net(one("\n".join(lines[:at] + asides + lines[at:]))) == net(one(SIDE_POT))
    strange = one(SIDE_POT.replace("Zoë: bets €20", "Zoë: waves\nZoë: bets €20"))
    assert (strange.status, strange.warnings) == ("ok", ("Line 17, 'Zoë: waves', is not understood.",))


@pytest.mark.parametrize(
    "content",
    [
        *(TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", " \r\r\n\t").encode(),
        TEXT.replace(" ", "\xa0").encode(),
        "\n".join(HANDS).rstrip().encode(),
        "".join(HANDS).encode(),
        "".join(f"Hand #{number}:\n\n{hand}\n\n" for number, hand in enumerate(HANDS)).encode(),
        b"".join(hand.encode("utf-8-sig") for hand in HANDS),
        (
            "Subject: Your hand history request\n\nTranscript for your last 5 games\n\n"
            + "".join(
                f"*********** # {number} **************\n{hand}\n\n" for number, hand in enumerate(HANDS)
            )
            + "If you have any questions, write to us.\n"
        ).encode(),
    ],
    ids=lambda _: "saved",
)
def test_an_export_as_people_save_it_reads_like_a_clean_one(content, tmp_path, monkeypatch):
    (tmp_path / "saved.phh").write_bytes(content)
    monkeypatch.setattr(files, "_BLOCK", 1000)
    assert summary(replay(tmp_path)) == summary(replay_text(TEXT))


def changed_amounts(text):
    """The hand with each amount that matters raised by one in its last digit, and lowered by one."""
    lines = text.split("\n")
    matters = re.compile(
        r": (posts|calls|bets|raises|straddle|Bet &)| collected |^Uncalled|^Total|^Cash D|won \("
    )
    names = sorted(one(text).players, key=len, reverse=True)
    has_no_uncalled_line = "Uncalled" not in text
    last_bet = max((at for at, line in enumerate(lines) if re.search(": (bets|raises)", line)), default=0)
    for at, line in enumerate(lines):
        if not matters.search(line) or (has_no_uncalled_line and at == last_bet and ": bets" in line):
            continue
        if "Hold'em Limit" in text and "posts small" in line and f"{line.partition(':')[0]}: raises" in text:
            continue  # A limit game does not state its small blind, and a raise takes it in.
        masked = re.sub(
            "|".join([*map(re.escape, names), r"\[.*?\]|^Seat \d+|pot-\d"]), lambda m: "_" * len(m[0]), line
        )
        for amount in re.finditer(r"\d(?![\d,]|\.\d)", masked):
            for digit in {max(int(amount[0]) - 1, 0), min(int(amount[0]) + 1, 9)} - {int(amount[0])}:
                new = f"{line[: amount.start()]}{digit}{line[amount.end() :]}"
                yield new, "\n".join([*lines[:at], new, *lines[at + 1 :]])


def check_changes(hands):
    changes = [change for hand in hands for change in changed_amounts(hand)]
    results = replay_text("\n".join(text for _, text in changes))
    assert [
        line for (line, _), result in zip(changes, results, strict=True) if result.status != "mismatch"
    ] == []
    return len(changes)


def test_any_one_amount_changed_is_a_mismatch():
    assert check_changes(HANDS) > 100


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("As Ah", "8s 4h", "'Bo :P' wins 149.50 in the file and 0.00 in the replay"),
        ("(€50.50 in", "(€51 in", "'Bo :P' is said to have no more to bet, but has 0.5 left"),
        ("(€120 in", "(€100 in", "puts in 20 more than the player has"),
        ("(€1/€2", "(€1/€3", "the first line has a blind of 3"),
        ("Board [2c", "Board [2d", "The summary has the board"),
    ],
)
def test_other_contradictions_are_mismatches(old, new, words):
    result = one(SIDE_POT.replace(old, new))
    assert result.status == "mismatch"
    assert words in result.message


def test_moving_chips_between_those_who_split_a_pot_is_a_mismatch():
    text = CASES["an odd chip that goes to the later seat"][0].replace("Rake 0", "Rake 9")
    fair, unfair = (
        text.replace("100 from", f"{b} from").replace("101 from", f"{192 - b} from") for b in (96, 93)
    )
    assert (one(fair).status, one(unfair).status) == ("ok", "mismatch")


def test_an_odd_chip_of_five_cents_is_all_that_may_move():
    text = CASES["a pot that is split in five-cent chips"][0]
    assert one(text.replace("1.10 from", "1.15 from").replace("1.05 from", "1 from")).status == "mismatch"


def test_a_missing_move_or_a_repeated_card_is_an_error():
    assert "p3 ('Cy') was due" in one(LIMIT.replace("Cy: folds [8d 4c]\n", "")).message
    for card in ("3s", "Ah"):
        result = one(THREE_BOARDS.replace("Ks", card))
        assert (result.status, f"9h{card}4d" in result.message) == ("error", True)


def test_a_hand_that_is_cut_off_anywhere_is_never_a_mismatch_and_hides_no_other():
    whole = one(SIDE_POT).finishing_stacks
    for end in range(SIDE_POT.index("\n"), len(SIDE_POT), 2):
        cut, following = replay_text(f"{SIDE_POT[:end]}\n{CAPPED}")
        assert following.status == "ok"
        assert cut.reason == "cut off" or (cut.status, cut.finishing_stacks, cut.rake) == ("ok", whole, 3), (
            end
        )


def test_other_games_are_named_and_counted(holdem, tmp_path):
    games = ["Omaha Pot Limit", "Omaha Pot Limit", "Hold'em Pot Limit", "6+ Hold'em No Limit", "Razz Limit"]
    others = [TOURNAMENT.replace("Hold'em No Limit", game) for game in games]
    cancelled = CAPPED.partition("*** HOLE")[0] + "Hand cancelled\n*** SUMMARY ***\nSeat 2: Bo collected ($0)"
    (tmp_path / "a.txt").write_text("\n\n".join([*others, cancelled, LIMIT[:-400], SIDE_POT]), "utf-8")
    status, out, err = holdem("replay", tmp_path, "--json")
    lines = [json.loads(line) for line in out.splitlines()]
    assert [line["reason"] for line in lines] == [*games, "cancelled", "cut off", ""]
    assert (status, lines[-1]["net_payoffs"]) == (1, [99, -120, 18])
    assert "2 Omaha Pot Limit, 1 Hold'em Pot Limit" in err
    assert to_arrays(tmp_path).skipped["Omaha Pot Limit"] == 2


@pytest.mark.parametrize(
    ("line", "reason"),
    [("*** HAND CANCELLED ***", "cancelled"), ("Zoë is being treated as all-in", "with all-in protection")],
)
def test_a_hand_that_the_site_broke_off_is_named(line, reason):
    assert one(SIDE_POT.replace("Zoë: bets €20", line)).reason == reason


def test_other_games_do_not_bury_a_fault(holdem, tmp_path):
    omaha = TOURNAMENT.replace("Hold'em No Limit", "Omaha Pot Limit")
    (tmp_path / "a.txt").write_text("\n\n".join([omaha, omaha, omaha, LIMIT]), "utf-8")
    example, tally = holdem("replay", tmp_path, "--quiet")[1].splitlines()
    assert "The game is Omaha" in example
    assert tally.endswith("3 Omaha Pot Limit. The errors are only hands that are not played here")
    (tmp_path / "b.txt").write_text(SIDE_POT.replace("As Ah", "8s 4h"), "utf-8")
    _, fault, tally = holdem("replay", tmp_path, "--quiet")[1].splitlines()
    assert (fault.split()[0], tally.endswith("3 Omaha Pot Limit")) == ("mismatch", True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("BetOnline Poker Game #1: Hold'em No Limit ($1/2)\nSeat 1: Ann (5 in chips)", "BetOnline"),
        (
            "Mão PokerStars #123456789: Hold'em\nLugar 1: Ann (500 em fichas)",
            "PokerStars history in Portuguese",
        ),
        ("PokerStars Hand #1: Hold'em No Limit (1/2)\nTisch 'A'\nPlatz 1: Ann (9 in Chips)", "in German"),
        ("Раздача PokerStars №123456789: Холдем", "other than English"),
        ("Winamax Poker - CashGame - HandId: #1\nSeat 1: Ann (5€)", "Winamax"),
        ("PokerStars Tournament #77, No Limit Hold'em\nBuy-In: $1", "tournament's summary"),
        ("Table 'A' 6-max\nSeat 1: Ann (5 in chips)\nAnn: folds", "hand"),
    ],
)
def test_what_is_not_read_is_refused_by_name(text, words):
    assert (one(text).status, words in one(text).message, "TOML" in one(text).message) == (
        "error",
        True,
        False,
    )
    if "summary" not in words:
        results = list(replay_text(f"{CAPPED}\n\n{text}\n\n{LIMIT}"))
        assert [result.status for result in results] == ["ok", "error", "ok"]


def test_rich_text_is_refused_by_name():
    assert "Save it as plain text" in one("{\\rtf1\\ansi\n" + SIDE_POT.replace("\n", "\\par\n")).message


FULL_TILT = SAMPLE.with_name("full-tilt.txt").read_text("utf-8")
PARTY = """***** Hand History for Game 7 *****
$200 USD NL Texas Hold'em - Wednesday, July 01, 01:02:03 EDT 2009
Table Elm (Real Money)
Seat 3 is the button
Seat 1: Ann ( $100 USD )
Seat 2: Bo ( $100 USD )
Seat 3: Cy ( $100 USD )
Ann posts small blind [$1 USD].
Bo posts big blind [$2 USD].
Cy raises [$6 USD]
Ann folds
Bo folds
Cy wins $9 USD
"""
ABSOLUTE = """Stage #7: Holdem  No Limit $2 - 2009-07-01 01:02:03 (ET)
Table: ELM (Real Money) Seat #3 is the dealer
Seat 1 - Ann ($100 in chips)
Seat 2 - Bo ($100 in chips)
Seat 3 - Cy ($100 in chips)
Ann - Posts small blind $1
Bo - Posts big blind $2
Cy - Raises $6 to $6
Ann - Folds
Bo - Folds
Seat 3: Cy (dealer) collected Total ($5)
"""
ONGAME = """***** History for hand R5-7 *****
Start hand: Wed Jul 01 01:02:03 PDT 2009
Table: Elm [1] (NO_LIMIT TEXAS_HOLDEM $1/$2, Real money)
Button: seat 3
Seat 1: Ann ($100)\x20
Seat 2: Bo ($100)\x20
Seat 3: Cy ($100)\x20
Ann posts small blind ($1)
Bo posts big blind ($2)
Cy raises $6 to $6
Ann folds
Bo folds
Main pot: $5 won by Cy ($5)
"""


@pytest.mark.parametrize("text", [FULL_TILT, PARTY, ABSOLUTE, ONGAME], ids=lambda text: text[:12])
def test_each_of_pokerkits_readers_gives_a_checked_hand(text):
    assert [(r.status, r.payoffs, r.warnings) for r in replay_text(text * 2)] == [("ok", [-1, -2, 3], ())] * 2


def test_what_pokerkit_would_misread_is_refused(monkeypatch, capsys):
    with_ante = FULL_TILT.replace("Ann posts", "Ann antes $1\nAnn posts")
    hands = [
        FULL_TILT,
        with_ante,
        FULL_TILT.replace("No Limit", "Limit"),
        FULL_TILT.replace("($5),", "($6),"),
    ]
    results = list(replay_text("".join(hands)))
    assert [result.status for result in results] == ["ok", "error", "error", "mismatch"]
    assert (results[0].payoffs, capsys.readouterr().err) == ([-1, -2, 3], "")
    monkeypatch.setitem(sys.modules, "pokerkit", None)
    assert "Full Tilt Poker. To read it" in (message := one(FULL_TILT).message)
    assert 'pip install ".[sites]"' in message


def test_a_folder_of_mixed_formats_gives_statistics_arrays_and_a_report(holdem, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT, "utf-8")
    (tmp_path / "b.phh").write_text(phh("p3 f, p1 f"))
    (tmp_path / "c.txt").write_text("PokerStars Tournament #77, No Limit Hold'em\n")
    assert evaluation.statistics(replay(tmp_path))["Hero"].bb_per_100 == 1400
    assert to_arrays(tmp_path, players="Hero", variant="no-limit").returns.tolist() == [14, 14]
    status, out, _ = holdem("replay", tmp_path, "--quiet", "--report", tmp_path / "r.html")
    assert (status, out) == (0, "6 hands: 6 ok, 0 undetermined, 0 mismatch, 0 error\n")
    assert "wins the share of the board 2c7d9hKs4d" in (tmp_path / "r.html").read_text("utf-8")


def test_a_sites_hand_is_reviewed():
    review = evaluation.review(one(LIMIT), from_street="river", until=5)
    assert [(decision.player, decision.move) for decision in review.decisions] == [("Bo", "check")]


def test_fuzzed_exports_give_a_status_and_never_a_traceback():
    rng, seen = random.Random(0), set()
    hands = [*HANDS, *(text for text, _ in CASES.values())]
    lines = [line for hand in hands for line in hand.split("\n")]
    words = [
        *" ".join(lines).split(),
        "0",
        "9" * 20,
        "1.2.3",
        "0.000000001",
        "[]",
        "[?? ??]",
        "\0",
        "٣",
        "\n",
    ]
    for _ in range(2500):
        hand = rng.choice(hands).split("\n")
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(hand))
            parts = hand[at].split(" ")
            parts[rng.randrange(len(parts))] = rng.choice(words + words[-9:] * 100)
            hand[at : at + 1] = rng.choice(
                [[], [rng.choice(hand), hand[at]], [rng.choice(lines)], [" ".join(parts)]]
            )
        for result in replay_text("\n".join(hand)):
            seen.add(result.status)
            assert result.status == "ok" or result.message
            if result.status == "ok":
                terms = result.fields["_site"]
                change = terms.get("cash_drop", 0) + sum(terms.get("cash_outs", [])) - terms["rake"]
                assert float(sum(result.net_payoffs)) == pytest.approx(change)
    assert seen == {"ok", "undetermined", "mismatch", "error"}


@pytest.mark.parametrize(
    "unit", ["(", "[", " ", "1", "1,", "#", ": ", "Hand #1: H", " (1", 'said, "', "€", "\n"]
)
def test_huge_lines_are_read_at_once(unit):
    for start in ("", "Seat 7: ", "Zoë: shows ", "Dealt to ", "*** FLOP *** ", "PokerStars Hand #2: H"):
        results = replay_text(SIDE_POT.replace("Zoë: bets €20", start + unit * 50_000) + "\n" + CAPPED)
        assert [result.status == "ok" for result in results][-2:] == [False, True]


@pytest.mark.parametrize(
    "terms", ["{rake = -1}", "{rake = 0, boards = ['x']}", "{rake = 0, cap = nan}", "{rake = 0}"]
)
def test_a_broken_field_of_a_site_is_an_error(terms):
    assert one(phh("p3 f, p1 f", _site=terms)).status == "error"
    assert one(phh("p3 f, p1 f", _site="{rake = 1, name = 'mine'}")).status == "ok"


def public_hands(shared):
    paths = [*shared.glob("hands/pokerstars/*.txt"), *shared.glob("hands/ggpoker/*.txt")]
    return {path: re.split(r"\n(?=Poker(?:Stars)? )", files.read_text(path)) for path in sorted(paths)}


def test_the_public_exports_are_ok_wherever_their_amounts_add_up(shared):
    results = list(replay(public_hands(shared)))
    kinds = collections.Counter(result.reason or result.status for result in results)
    assert (kinds["ok"], kinds["cut off"], kinds["Hold'em Pot Limit"], kinds["mismatch"]) == (291, 1, 1, 3)
    assert sum(count for kind, count in kinds.items() if "Omaha" in kind) == 16
    # In these three the pot that is paid out is less than the sum of the bets.
    assert {Path(result.path).stem: result.message for result in results if result.status == "mismatch"} == {
        "ExtraHands-UncontestedWinnerFlash": "The total pot is 0.2 in the file, but the bets come to 0.25.",
        "Limits-AnteTable": "The total pot is 0.5 in the file, but the bets come to 0.9.",
        "GeneralHands-MultiplePosts": "The total pot is 13.3 in the file, but the bets come to 14.3.",
    }


def test_any_one_amount_changed_in_a_public_hand_is_a_mismatch(shared):
    hands = [hand for hands in public_hands(shared).values() for hand in hands if one(hand).status == "ok"]
    assert check_changes(hands) > 6900


def test_a_hand_that_stops_at_the_showdown_has_pots_and_a_report(holdem, tmp_path):
    (tmp_path / "a.txt").write_text(SIDE_POT.partition("Zoë: shows")[0], "utf-8")
    [result] = replay(tmp_path)
    assert [pot.amount for pot in result.hand.copy().pots] == [15150, 13900]
    assert holdem("replay", tmp_path, "--report", tmp_path / "r.html")[0] == 0
