"""`holdem play` with its input and output in pipes."""

import io
import os
import re
import subprocess
import sys
import tomllib

import pytest

from holdem_env import agents


@pytest.fixture
def play(holdem, monkeypatch):
    """Plays the typed lines. With two players and seed 2 the person has the first button."""

    def run(lines, *arguments):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(line + "\n" for line in lines)))
        return holdem("play", "--seed", 2, *arguments)

    return run


def saved(path):
    return list(tomllib.loads(path.read_text(encoding="utf-8")).values())


def test_the_default_is_the_shipped_agent_with_1000_chips_and_30_seconds(play):
    status, out, _ = play(["hint", "fold", "cash out"])
    assert status == 0
    for text in ("Blinds 10/20", "raise to 40 up to 1,000", "Pot odds 3.0 to 1", "[30 s]"):
        assert text in out
    assert "heads-up-search would:" in out
    assert "You cashed out 990 chips after 1 hand." in out


def test_slips_cost_nothing_and_any_amount_can_be_bet(play, tmp_path):
    slips = ["rasie 600", "600", "r 39", "r 5000", "check", "", "cash out", "rules", "rankings", "help"]
    _, out, _ = play([*slips, "r 137", "fold"], "always-call", "--save", tmp_path / "hands.phhs")
    [hand] = saved(tmp_path / "hands.phhs")
    assert [action for action in hand["actions"] if action.startswith("p2")] == ["p2 cbr 137", "p2 f"]
    assert hand["finishing_stacks"] == [1137, 863]
    for text in ("the least is 40", "between hands", "Hand rankings", "side pots", "What you can type"):
        assert text in out


def test_the_end_of_input_keeps_the_finished_hands(play, holdem, tmp_path):
    status, out, _ = play(["fold", "", "check"], "always-call", "--save", tmp_path / "hands.phhs")
    assert status == 0
    assert "You left after 1 hand. The unfinished hand does not count." in out
    assert len(saved(tmp_path / "hands.phhs")) == 1
    play(["fold"], "always-call", "--save", tmp_path / "hands.phhs")
    status, out, _ = holdem("replay", tmp_path / "hands.phhs", "--json")
    assert (status, out.count('"ok"')) == (0, 2)


@pytest.mark.parametrize("reveal", [False, True])
def test_folded_cards_are_shown_and_saved_only_on_request(play, tmp_path, reveal):
    flags = ["always-fold", "--save", tmp_path / "hands.phhs", *["--reveal"] * reveal]
    _, out, _ = play(["r 60"], *flags)
    assert ("????" not in saved(tmp_path / "hands.phhs")[0]["actions"][0]) == reveal
    assert ("[" in next(line for line in out.splitlines() if "folded" in line)) == reveal


def test_a_match_is_played_to_its_end(play):
    _, out, _ = play(["all in", "show"], "always-call")
    assert ("You won the match after 1 hand." in out) != ("You ran out of chips after 1 hand." in out)
    assert "2,000" in out.split("Hands won")[1]


def test_a_script_of_calls_plays_hand_after_hand_at_a_full_table(play, holdem, tmp_path):
    rules = ["--num-players", 10, "--ante", 5, "--straddle", 40, "--stack", 500, "--max-raises", 2]
    _, out, _ = play(["call"] * 99, "always-call", *rules, "--hands", 3, "--save", tmp_path / "hands.phhs")
    assert "The match ended after 3 hands." in out
    assert "always-call 9" in out
    assert max(len(line) for line in out.splitlines() if "Saved" not in line) <= 80
    assert holdem("replay", tmp_path / "hands.phhs", "--json")[1].count('"ok"') == 3


def test_names_stay_text(play):
    name = "\x1b[2J[red]<b>"
    _, out, _ = play(["\x1b[31m", "fold"], "always-call", "--name", name)
    assert "\x1b" not in out
    assert r"\x1b[2J[red]<b> folds" in out


def test_an_agent_that_fails_loses_no_finished_hand(play, monkeypatch, tmp_path):
    monkeypatch.setattr(type(agents.load("always-call")), "policy", lambda self, views: 1 / 0)
    status, out, err = play(["fold", ""], "always-call", "--save", tmp_path / "hands.phhs")
    assert status == 2
    assert "'always-call' failed: ZeroDivisionError" in err
    assert "Saved 1 hand" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["alwayscall"], "Did you mean 'always-call'"),
        (["random", "random", "--num-players", 6], "--num-players is 6"),
        (["random"] * 10, "at most 9 agents"),
        (["--clock", "-1"], "--clock takes seconds"),
        (["--clock", "nan"], "--clock takes seconds"),
        (["--pace", "slow"], "--pace takes seconds"),
        (["--small-blind", 50], "small_blind (50)"),
        (["--hands", 0], "--hands"),
    ],
)
def test_bad_flags_are_refused_before_a_file_is_made(play, tmp_path, arguments, message):
    status, out, err = play([], *arguments, "--save", tmp_path / "hands.phhs")
    assert (status, out, list(tmp_path.iterdir())) == (2, "", [])
    assert message in err


def test_another_kind_of_file_is_not_written_to(play, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    status, _, err = play(["fold"], "random", "--save", tmp_path / "notes.txt")
    assert (status, (tmp_path / "notes.txt").read_text()) == (2, "mine")
    assert "notes.txt" in err


def test_the_clock_runs_on_a_silent_pipe_and_any_encoding_will_do():
    command = [sys.executable, "-m", "holdem_env", "play", "always-call", "--seed", "2", "--hands", "1"]
    with subprocess.Popen(
        [*command, "--clock", "0.1", "--name", "Zoë"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    ) as process:
        out = process.stdout.read().decode()
        assert process.wait() == 0
    assert r"Zo\xeb folds (out of time)" in out


@pytest.mark.parametrize("variant", ["limit", "flop", "leduc", "kuhn"])
def test_each_variant_is_played_with_hints_and_saved(play, holdem, tmp_path, variant):
    lines = ["rules", "rankings", "help", "hint", "all in", "r 7", "bet", *["hint", "call"] * 30]
    status, out, _ = play(lines, "--variant", variant, "--hands", 3, "--save", tmp_path / "hands.phhs")
    assert status == 0
    for text in ("adds exactly", "tight-aggressive would:", "cannot go all in", "The match ended after 3"):
        assert text in out
    assert "(all in)" not in out
    assert "half pot" not in out
    assert holdem("replay", tmp_path / "hands.phhs", "--json")[1].count('"ok"') == 3


@pytest.mark.parametrize(("flags", "start"), [(["--subgame", "river"], "Pot 200"), (["--series"], "Pot 30")])
def test_a_series_goes_on_after_all_chips_are_lost(play, flags, start):
    status, out, _ = play(["all in", "show"] * 3, "always-call", "--hands", 3, *flags)
    assert status == 0
    assert start in out
    assert "The series ended after 3 hands." in out


def test_a_tournament_ends_with_places_and_prizes(play):
    levels = ["--blind-levels", "10/20/0,50/100/5", "--hands-per-level", 1, "--payouts", "70,30"]
    _, out, _ = play(["fold", "cash out", "", "fold", "fold", "fold"], "all-in", "--hands", 2, *levels)
    for text in ("Level 1, last hand", "cannot be cashed", "The stakes go up. Blinds 50/100, ante 5."):
        assert text in out
    assert "You finished in place 2 of 2 after 2 hands, and won a prize of 30." in out
    [row] = [line for line in out.split("Hands won")[1].splitlines() if "all-in" in line]
    assert re.findall(r"[\d,]+", row) == ["2", "1,115", "115", "1", "70"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["heads-up", "--variant", "leduc"], "cannot play leduc"),
        (["--variant", "kuhn", "--subgame", "river"], "no meaning in kuhn"),
        (["--subgame", "river", "--payouts", "1"], "--payouts has no meaning"),
    ],
)
def test_a_game_without_meaning_is_refused_before_the_deal(play, flags, cause):
    status, out, error = play(["call"], *flags)
    assert (status > 0, out) == (True, "")
    assert cause in " ".join(error.split())
