"""`convert`, and the text that we write for trackers."""

import json
import re
import warnings
from decimal import Decimal

import pytest
from pokerkit import HandHistory

from holdem_env import Hand, InputError, Rules
from holdem_env.history import convert, replay, replay_text, to_phh
from tests.history.exports import CASES, SAMPLE, SIDE_POT
from tests.history.hands import BOARD, in_file_order, one, phh, random_hand, replayed


def results(hands):
    return [(hand.status, hand.players, hand.finishing_stacks, hand.rake) for hand in hands]


def written(hands, tmp_path, **options):
    convert(hands, tmp_path / "out.txt", overwrite=True, **options)
    return (tmp_path / "out.txt").read_text("utf-8")


def by_pokerkit(histories):
    with warnings.catch_warnings(action="ignore"):
        return [list(history)[-1].stacks for history in histories]


def test_the_text_is_that_of_pokerstars(tmp_path):
    text = written(one(SIDE_POT), tmp_path)
    ours, theirs = text.split("\n"), SIDE_POT.split("\n")
    assert ours[0] == "PokerStars Hand #1001:  Hold'em No Limit (€1/€2 EUR) - 2024/03/09 6:36:47 CET"
    text = text.replace("Cy__x___1__", "Cy (x) [1]")
    assert sorted(text.split("\n")[1:-4]) == sorted(line for line in theirs[1:] if "Di (" not in line)


@pytest.mark.parametrize("suffix", [".txt", ".phhs"])
def test_sites_hands_read_back_whole(suffix, tmp_path):
    cases = [text for name, (text, _) in CASES.items() if name != "a bomb pot"]
    hands = [*replay(SAMPLE), *map(one, cases)]
    assert convert(hands, tmp_path / f"a{suffix}").left_out == {}
    for before, after in zip(hands, replay(tmp_path), strict=True):
        assert (after.status, after.warnings, after.rake) == ("ok", (), before.rake)
        assert (after.finishing_stacks, after.net_payoffs) == (before.finishing_stacks, before.net_payoffs)
        assert (after.hand.hole, after.hand.history) == (before.hand.hole, before.hand.history)


def test_our_own_hands_read_back_to_the_same_stacks_and_moves(tmp_path):
    hands = [random_hand(seed) for seed in range(200)]
    hands += [random_hand(seed, variant="limit", straddle=0, min_raise="previous") for seed in range(50)]
    # No line can tell of a straddle that the ante left no chip for.
    hands = [
        h
        for h in hands
        if not (h.rules.straddle and in_file_order(h, h.starting_stacks)[2:3] <= [h.rules.ante])
    ]
    assert convert(hands, tmp_path / "a.txt").left_out == {}
    for hand, after in zip(hands, replay(tmp_path), strict=True):
        before = one(to_phh(hand))
        assert results([after]) == results([before])
        bets = [
            [move for move in r.hand.history if move.kind not in ("show", "muck")] for r in (before, after)
        ]
        assert bets[0] == bets[1]


def test_pokerkit_reads_our_text_to_the_same_stacks(tmp_path):
    """Its reader knows no antes or straddles. Even stacks leave no odd chips."""
    plain = {"ante": 0, "big_blind_ante": 0, "straddle": 0, "small_blind": 10, "min_raise": "previous"}
    hands = [random_hand(seed, stack=1000, showdown="show", **plain) for seed in range(40)]
    theirs = by_pokerkit(HandHistory.from_pokerstars(written(hands, tmp_path), error_status=True))
    assert theirs == [result.finishing_stacks for result in replay(tmp_path)]


def test_a_rake_in_phh_is_kept(tmp_path):
    by_stacks = replayed(f"p3 cbr 1000, p1 cc, p2 f, {BOARD}", finishing_stacks=[2000, 980, 0])
    by_winnings = replayed("p3 cbr 100, p1 f, p2 f", winnings=[0, 0, 128])
    again = replay_text(written([by_stacks, by_winnings], tmp_path))
    assert [(result.rake, result.net_payoffs) for result in again] == [
        (20, [1000, -20, -1000]),
        (2, [-10, -20, 28]),
    ]


def test_a_hero_sees_only_its_own_cards(tmp_path):
    hands = [replayed("p3 f, p1 f", players=["A", "B", "C"]), replayed("p3 f, p1 f")]
    assert re.findall(r".*\[.*", written(hands, tmp_path, hero="B")) == ["Dealt to B [Kd Kc]"]
    assert written(hands[0], tmp_path).count("Dealt to") == 3
    assert convert(hands, tmp_path / "b.phh", hero="B").left_out == {"without the hero": 1}
    assert next(replay(tmp_path / "b.phh")).hand.hole == ["????", "KdKc", "????"]


@pytest.mark.parametrize(
    "name",
    [
        *(
            "x\nB: folds",
            "x\rPokerStars Hand #9: Hold'em",
            "x\u2028y",
            "\x1b[2J",
            "B: raises 5 to 9",
            "B",
            " B ",
        ),
        *("*** SUMMARY ***", "Seat 2", "x (5 in chips)", "x collected 9 from pot", "{}", " ", "y" * 5000),
    ],
)
def test_a_name_forges_no_line(name, tmp_path):
    hand = Hand(Rules(num_players=3), hole=["AsAh", "7c2d", "KdKc"])
    for move in ["raise 60", "fold", "fold"]:
        hand.play(move)
    clean = written(one(to_phh(hand, players=["A", "B", "C"])), tmp_path)
    result = one(to_phh(hand, players=[name, "B", "C"], table=name, event=name, currency_symbol=name))
    text = written(result, tmp_path)
    assert len(text.splitlines()) == len(clean.splitlines())
    assert text.replace("\n", "").isprintable()
    assert one(text).finishing_stacks == [990, 980, 1030]
    assert by_pokerkit(HandHistory.from_pokerstars(text, error_status=True)) == [[990, 980, 1030]]


def test_what_a_format_cannot_hold_is_refused_or_reported(holdem, tmp_path):
    leduc = Hand(Rules(variant="leduc"))
    leduc.play("raise"), leduc.play("fold")
    hands = [
        phh("p3 f # tight, p1 f", author="'Ann'", players=["a", "a", "b"]),
        phh("p3 f"),
        phh("p3 f, p1 f", starting_stacks="[inf, 100, 100]"),
        to_phh(leduc),
        phh("p1 f"),
    ]
    (tmp_path / "in.phhs").write_text("".join(f"[{number}]\n{hand}" for number, hand in enumerate(hands)))
    status, out, err = holdem("convert", tmp_path / "in.phhs", "--out", tmp_path / "a.txt", "--json")
    assert (status, json.loads(out)["left_out"]) == (1, {"that the format cannot hold": 3, "error": 1})
    assert json.loads(out)["losses"].keys() == {"the field author", "a name, which was changed", "commentary"}
    for words in ("needs a result", "one is unknown", "no game of leduc", "out of turn", "commentary"):
        assert words in err


def test_the_command_goes_between_all_formats(holdem, tmp_path):
    path = tmp_path / "0.phh"
    path.write_text(phh(f"p3 cbr 60, p1 f, p2 cbr 1000, p3 cc, {BOARD}", players=["A", "B", "C"]))
    expected = results(replay(path))
    for number, suffix in enumerate([".txt", ".log", ".phhs", ".log", ".txt", ".phh"], 1):
        source, path = path, tmp_path / f"{number}{suffix}"
        assert holdem("convert", source, "--out", path)[:2] == (0, f"Wrote 1 hand to {path}\n")
        assert results(replay(path)) == expected


def test_no_failure_changes_a_file(tmp_path):
    out, source, broken = tmp_path / "mine.txt", tmp_path / "a.phh", tmp_path / "b.phh"
    out.write_text(SIDE_POT, "utf-8"), source.write_text(phh("p3 f, p1 f")), broken.write_text("variant = ")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for histories, target, options, words in [
        (source, out, {}, "exists"),
        (tmp_path, out, {"overwrite": True}, "one of the files to convert"),
        (tmp_path / "missing", out, {"overwrite": True}, "No hand can be written"),
        ([source, broken], out, {"overwrite": True}, "left as it was"),
        ([source, source], tmp_path / "c.phh", {}, "holds one hand"),
        (source, tmp_path / "c.csv", {}, "does not tell a format"),
        (source, tmp_path / "c.txt", {"to": "stars"}, "Did you mean 'pokerstars'"),
        (source, tmp_path / "c.txt", {"hero": "Nobody"}, "No player is named 'Nobody'"),
        (source, tmp_path / "no" / "c.txt", {}, "a folder that exists"),
        (3, tmp_path / "c.txt", {}, "path of a file"),
    ]:
        with pytest.raises(InputError, match=words):
            convert(histories, target, **options)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert convert(source, out, overwrite=True).written == 1


def test_the_public_exports_read_back_by_us_and_by_pokerkit(shared, tmp_path):
    hands = [
        hand
        for hand in replay([shared / "hands/pokerstars", shared / "hands/ggpoker"])
        if hand.status == "ok"
    ]
    assert results(replay_text(written(hands, tmp_path))) == results(hands)
    plain = [hand for hand in hands if not hand.fields["_site"].keys() & {"boards", "cash_drop"}][:110]
    convert(plain, tmp_path / "a.phhs")
    with open(tmp_path / "a.phhs", "rb") as file, warnings.catch_warnings(action="ignore"):
        for theirs, hand in zip(by_pokerkit(HandHistory.load_all(file)), plain, strict=True):
            assert theirs == pytest.approx(hand.finishing_stacks, abs=Decimal("0.005"))  # It halves a cent.
    # Its reader of the text knows only no-limit hands with two blinds.
    plain = [hand for hand in plain if hand.variant == "no-limit" and not any(hand.fields["antes"])]
    plain = [hand for hand in plain if sum(map(bool, hand.fields["blinds_or_straddles"])) == 2][:70]
    histories = HandHistory.from_pokerstars(written(plain, tmp_path), error_status=True)
    for theirs, hand in zip(by_pokerkit(histories), plain, strict=True):
        assert theirs == pytest.approx(hand.finishing_stacks, abs=Decimal("0.005"))
