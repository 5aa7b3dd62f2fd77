"""What we write, we and PokerKit read back."""

import datetime
import io
import pickle
import subprocess
import sys
import tomllib
import warnings
import zoneinfo

import pytest
from pokerkit import HandHistory

from holdem_env import Hand, InputError, Match, Rules
from holdem_env.history import HandWriter, replay, to_phh
from tests.history.hands import BOARD, in_file_order, one, random_hand, replayed

AWKWARD = ["Zoë 李 🂡", "a'b\"c\\", "line\n[2]\nvariant = 'PO'", "\x00\x1b[2J\x7f\u2028", "'''", " # "]


def test_any_hand_reads_back_identically():
    for seed in range(400):
        hand = random_hand(seed)
        result = one(to_phh(hand))
        assert (result.status, result.message, result.warnings) == ("ok", "", ()), seed
        again = result.hand
        for name in ("stacks", "starting_stacks", "hole", "status", "shown", "paid"):
            assert getattr(again, name) == in_file_order(hand, getattr(hand, name)), (seed, name)
        seats = in_file_order(hand, list(range(hand.rules.num_players)))
        assert [move._replace(seat=seats[move.seat]) for move in again.history] == hand.history
        assert again.board == hand.board
        assert one(to_phh(again)).fields | {"seats": []} == result.fields | {"seats": []}


def test_a_seats_view_holds_only_what_it_saw_and_has_the_same_result():
    for seed in range(150):
        hand = random_hand(seed)
        result = one(to_phh(hand, seat=1))
        assert (result.status, result.warnings) == ("ok", ()), seed
        assert result.hand.hole == in_file_order(hand, hand.hole_seen_by(1))
        assert to_phh(hand.resample(1, seed), seat=1) == to_phh(hand, seat=1)


def pokerkit_departs(hand):
    """Which of PokerKit's departures from our rules a hand meets: see docs/histories.md."""
    rules, stacks = hand.rules, in_file_order(hand, hand.starting_stacks)
    big_blind = 0 if rules.num_players == 2 else 1
    return {
        "odd chips": any(pot.amount % len(pot.winners) for pot in hand.pots),
        "short blind": stacks[big_blind] < rules.ante + rules.big_blind
        or (len(stacks) > 2 and stacks[2] < rules.ante + rules.straddle),
        "part of an ante beside a big-blind ante": rules.big_blind_ante and min(stacks) < rules.ante,
        "equal blinds heads-up": len(stacks) == 2 and rules.small_blind == rules.big_blind,
        "mucked winner": any(hand.status[seat] == "mucked" for pot in hand.pots for seat in pot.winners),
    }


@pytest.mark.parametrize("seat", [None, 0])
def test_pokerkit_reads_to_the_same_stacks(seat):
    agreed = 0
    for seed in range(300):
        hand = random_hand(seed, min_raise="previous")
        try:
            with warnings.catch_warnings(action="ignore"):
                *_, state = HandHistory.loads(to_phh(hand, seat))
        except (ValueError, AssertionError):
            state = None
        if state and state.stacks == in_file_order(hand, hand.stacks):
            agreed += 1
        else:
            assert any(pokerkit_departs(hand).values()), seed
    assert agreed > 200


def test_an_unfinished_hand_is_undetermined_and_gives_no_later_card_away():
    hand = Hand(Rules(showdown="choose"), hole=["AsAh", "KdKc"], board="2c7d9hJs3s")
    for move in ["call", "check", "all-in", "call", "show"]:
        assert ("Js" in to_phh(hand)) == hand.at_showdown
        assert one(to_phh(hand)).status == "undetermined"
        hand.play(move)


def test_a_long_hand_keeps_every_move():
    hand = Hand(Rules(stack=5000), seed=0)
    while not hand.is_over:
        hand.play(hand.min_raise_to or "call")
    assert len(hand.history) > 200
    assert list(map(str, one(to_phh(hand)).hand.history)) == list(map(str, hand.history))


def test_seats_without_chips_are_left_out():
    match = Match(Rules(num_players=3), seed=0)
    match.cash_out(1)
    hand = match.deal()
    hand.play("fold")
    result = one(to_phh(hand, players=["A", "B", "C"]))
    assert (result.status, sorted(result.players), sorted(result.fields["seats"])) == (
        "ok",
        ["A", "C"],
        [1, 3],
    )


def test_names_and_commentary_survive_as_text(tmp_path):
    hand = Hand(Rules(num_players=6), button=5, seed=0)
    for move in ["call"] * 6:
        hand.play(move)
    details = dict(event=AWKWARD[2], time=datetime.time(11, 57), _mine={"a b": [1.5, True]})
    with HandWriter(tmp_path / "a.phhs", players=AWKWARD, **details) as writer:
        writer.write(hand, comments=dict(enumerate(AWKWARD)), hand=7)
    [result] = replay(tmp_path / "a.phhs")
    for copy in (result, one(result.to_phh())):
        assert copy.players == AWKWARD
        assert [step.comment for step in copy.steps() if step.seat is not None] == AWKWARD
        assert copy.fields == tomllib.loads((tmp_path / "a.phhs").read_text("utf-8"))["1"]
    assert {name: result.fields[name] for name in details} == details


def test_a_replayed_hand_is_written_with_its_own_forced_bets_and_from_a_seats_view():
    actions = f"p3 cbr 100.5 # up, p1 f, p2 cbr 1000, p3 cc, p2 sm -, p3 sm QdQc, {BOARD}"
    result = replayed(
        actions, blinds_or_straddles=[0, 20, -20], antes=[0, 0, 7], starting_stacks=[5, 1000, 2000]
    )
    assert one(to_phh(result.hand)).finishing_stacks == [100 * stack for stack in result.finishing_stacks]
    view = one(result.to_phh(seat=2))
    assert view.hand.hole == ["????", "KdKc", "QdQc"]
    assert view.finishing_stacks == result.finishing_stacks


@pytest.mark.parametrize(
    ("details", "words"),
    [
        (dict(seat=2), "seat must be"),
        (dict(players="AB"), "players must list"),
        (dict(comments={0: "early"}), "comment's index"),
        (dict(evnt="x"), "Did you mean 'event'"),
        (dict(_mine=object()), "cannot hold"),
    ],
)
def test_bad_details_are_refused_and_nothing_is_written(details, words, tmp_path):
    with pytest.raises(InputError, match=words):
        HandWriter(tmp_path / "a.phhs").write(Hand(), **details)
    assert (tmp_path / "a.phhs").read_bytes() == b""


def test_writers_number_on_from_each_other(tmp_path):
    path = tmp_path / "new" / "a.phhs"
    first = HandWriter(path)
    for writer in (first, HandWriter(path), pickle.loads(pickle.dumps(first)), first):
        writer.write(random_hand(0))
    assert [result.key for result in replay(path)] == ["1", "2", "3", "4"]
    assert len(list(HandHistory.load_all(io.BytesIO(path.read_bytes())))) == 4
    first.close()
    with pytest.raises(InputError, match="closed"):
        first.write(random_hand(0))


def test_a_phh_file_holds_one_hand_and_loses_none(tmp_path):
    path, hand = tmp_path / "one.phh", random_hand(0)
    HandWriter(path).write(hand)
    assert HandHistory.load(io.BytesIO(path.read_bytes())).actions == one(to_phh(hand)).fields["actions"]
    writer = HandWriter(path)
    with pytest.warns(UserWarning, match="second hand"):
        writer.write(hand)
    writer.write(hand)
    assert [(result.key, result.status) for result in replay(path)] == [(key, "ok") for key in "123"]
    assert len(list(HandHistory.load_all(io.BytesIO(path.read_bytes())))) == 3


def test_time_banks_follow_the_players(tmp_path):
    writer = HandWriter(tmp_path / "a.phhs", players=["A", "B", "C"], time_banks=[1, 2, 3])
    writer.write(Hand(Rules(num_players=3), button=0))
    [result] = replay(writer.path)
    assert (result.players, result.fields["time_banks"]) == (["B", "C", "A"], [2, 3, 1])
    with pytest.raises(InputError, match="time_banks must list one for each of the 2 seats"):
        to_phh(Hand(), time_banks=[1])


@pytest.mark.parametrize(
    ("zone", "field", "name"),
    [
        (datetime.timezone(datetime.timedelta(hours=9)), "time_zone_abbreviation", "UTC+09:00"),
        (zoneinfo.ZoneInfo("Asia/Tokyo"), "time_zone", "Asia/Tokyo"),
    ],
)
def test_a_times_zone_gets_its_own_field(zone, field, name):
    time = datetime.time(11, 57, tzinfo=zone)
    fields = tomllib.loads(to_phh(Hand(), time=time, _mine=time))
    assert (fields["time"], fields[field]) == (datetime.time(11, 57), name)
    assert fields["_mine"] == f"11:57:00 {name}"


def test_a_writer_leaves_another_kind_of_file_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("Dear diary")
    with pytest.raises(InputError, match="Choose another name"):
        HandWriter(tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "Dear diary"


def test_a_file_cut_at_any_byte_keeps_its_finished_hands_and_takes_more(tmp_path):
    path, hand = tmp_path / "a.phhs", Hand(seed=0)
    hand.play("fold")
    writer = HandWriter(path, players=["Zoë", "李"])
    writer.write(hand)
    whole = path.stat().st_size
    writer.write(hand)
    content = path.read_bytes()
    for size in range(whole, len(content)):
        path.write_bytes(content[:size])
        HandWriter(path).write(hand)
        first, *_, last = replay(path)
        assert (first.status, last.status) == ("ok", "ok"), size


def test_a_killed_process_leaves_every_hand_that_it_wrote(tmp_path):
    script = (
        "import sys; from holdem_env import Hand; from holdem_env.history import HandWriter\n"
        "writer, hand = HandWriter(sys.argv[1]), Hand(); hand.play('fold')\n"
        "for _ in range(25): writer.write(hand)\n"
        "print(flush=True); input()"
    )
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "a.phhs"], **pipes) as process:
        process.stdout.readline()
        process.kill()
    assert [result.status for result in replay(tmp_path / "a.phhs")] == ["ok"] * 25
