import csv
import json
import os
import signal
import subprocess
import sys

import pytest

from holdem_env.evaluation import evaluate
from tests.conftest import ROOT

PLAYERS = "tests.evaluation.players:"


def test_json_holds_what_python_gives(holdem):
    status, out, _ = holdem(
        "eval", "random", "all-in", "--hands", 300, "--seed", 3, "--num-players", 3, "--json"
    )
    assert status == 0
    assert json.loads(out) == evaluate(["random", "all-in"], hands=300, seed=3, num_players=3).to_dict()


def test_the_table_names_the_estimator_beside_the_raw_figure(holdem):
    _, out, _ = holdem("eval", "random", "all-in", "--hands", 300, "--seed", 3, "--stats")
    agent = evaluate(["random", "all-in"], hands=300, seed=3).agents[0]
    for text in (
        "aivat-light",
        f"{agent.bb_per_100:+.1f} ± {agent.ci95:.1f}",
        f"{agent.raw_bb_per_100:+.1f}",
        "VPIP",
    ):
        assert text in out
    assert "matches won" in holdem("eval", "random", "all-in", "--matches", 60)[1]


@pytest.mark.parametrize("mode", [(), ("--round-robin",)])
def test_names_stay_text_in_the_terminal_and_in_csv(holdem, tmp_path, mode):
    path = tmp_path / "result.csv"
    _, out, _ = holdem(
        "eval", PLAYERS + "formula", "always-fold", "--hands", 100, "--csv", path, "--stats", *mode
    )
    assert "\x1b" not in out
    assert "[bold]" in out
    with open(path, newline="", encoding="utf-8") as file:
        first, second = csv.DictReader(file)
    assert first["name"].startswith("'=cmd()")
    assert float(second["bb_per_100"]) == -float(first["bb_per_100"]) < 0


def test_ctrl_c_prints_the_result_so_far(holdem):
    status, out, err = holdem("eval", PLAYERS + "tiring", "random", "--hands", 10**6, "--json")
    assert status == 130
    assert "so far" in err
    assert 60 <= json.loads(out)["hands"] < 3000


@pytest.mark.parametrize(
    "command",
    [f"eval {PLAYERS}terminated random", f"exploit {PLAYERS}terminated_in_lbr"],
    ids=["eval", "lbr"],
)
def test_sigterm_keeps_what_ctrl_c_keeps(holdem, tmp_path, command):
    def too_late(*_):
        raise AssertionError("The command did not handle SIGTERM.")

    before = signal.signal(signal.SIGTERM, too_late)
    try:
        status, out, _ = holdem(*command.split(), "--hands", 10**6, "--json", "--report", tmp_path / "r.html")
    finally:
        assert signal.signal(signal.SIGTERM, before) is too_late
    assert (status, json.loads(out)["interrupted"]) == (130, True)
    assert 60 <= json.loads(out)["hands"] < 3000
    assert "stopped early" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    "command",
    ["eval random all-in --hands 60 --csv r.csv", "exploit always-fold --hands 60", "replay hands.phhs"],
)
def test_files_are_written_though_the_reader_has_gone(tmp_path, command):
    evaluate(["random", "random"], hands=60, seed=0, record=tmp_path / "hands.phhs")
    reading, writing = os.pipe()
    os.close(reading)
    program = [sys.executable, "-u", "-c", "from holdem_env.cli import main; main()"]
    flags = [*command.split(), "--report", "r.html"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run([*program, *flags], stdout=writing, stderr=writing, cwd=tmp_path, env=environment)
    os.close(writing)
    assert {path.name for path in tmp_path.glob("r.*")} == {flag for flag in flags if flag.startswith("r.")}


def test_the_result_is_printed_though_a_file_cannot_be_written(holdem, tmp_path):
    status, out, err = holdem("eval", "all-in", "always-fold", "--hands", 60, "--csv", tmp_path / ("x" * 250))
    assert (status, "+75.0" in out, "Error" in err) == (2, True, True)


@pytest.mark.parametrize(
    "command",
    [
        "eval random random --record same --csv ./same",
        "eval random random --record same --report link/same",
        "eval random random --csv same --report same",
        "exploit random --record same --report same",
        "exploit random --method learned --out same --report same",
    ],
)
def test_one_file_for_two_outputs_is_refused(holdem, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to(tmp_path)
    status, out, err = holdem(*command.split())
    assert (status, out) == (2, "")
    assert "both name" in err
    assert not (tmp_path / "same").exists()


@pytest.mark.parametrize(
    ("command", "enough", "unit"),
    [
        ("eval all-in always-fold --hands", 2000, "hands"),
        ("eval all-in always-fold --num-players 3 --hands", 3000, "hands"),
        ("eval all-in always-fold always-call --round-robin --hands", 2000, "hands"),
        ("eval all-in always-call --matches", 200, "matches"),
        ("exploit always-fold --hands", 2000, "hands"),
    ],
)
def test_a_short_run_says_that_it_is_too_short(holdem, tmp_path, command, enough, unit):
    out = holdem(*command.split(), 90, "--report", tmp_path / "r.html")[1]
    (warning,) = json.loads(holdem(*command.split(), 90, "--json")[1])["warnings"]
    assert warning.startswith(f"90 {unit} are too few")
    assert warning.endswith(f"Play at least {enough:,}.")
    assert warning in out
    assert warning in (tmp_path / "r.html").read_text("utf-8")
    assert "too few" not in "".join(holdem(*command.split(), enough)[1:])


@pytest.mark.parametrize("command", ["eval random all-in", "exploit all-in"])
@pytest.mark.parametrize("seed", [(), ("--seed", 2**53 - 1), ("--seed", 2**63 + 1)])
def test_a_reader_with_only_doubles_can_repeat_a_run(holdem, command, seed):
    command = *command.split(), "--hands", 60, "--json"
    out = holdem(*command, *seed)[1]
    assert holdem(*command, "--seed", int(json.loads(out, parse_int=float)["seed"]))[1] == out
    assert isinstance(json.loads(out)["seed"], str) == (2**63 + 1 in seed)


def test_illegal_moves_are_told(holdem):
    assert (
        "moves of 'overbettor' were illegal"
        in holdem("eval", PLAYERS + "overbettor", "random", "--hands", 60)[2]
    )


@pytest.mark.parametrize("flag", ["--csv", "--report"])
@pytest.mark.parametrize(
    ("name", "message"), [("no/file", "missing"), ("", "is a folder"), ("a.phh", "replace")]
)
def test_a_bad_destination_is_refused_before_any_play(holdem, tmp_path, flag, name, message):
    (tmp_path / "a.phh").write_text("kept")
    status, out, err = holdem("eval", "random", "random", "--hands", 10**12, flag, tmp_path / name)
    assert (status, out) == (2, "")
    assert message in err
    assert (tmp_path / "a.phh").read_text() == "kept"
