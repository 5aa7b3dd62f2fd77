import csv
import json

import pytest

from holdem_env.evaluation import evaluate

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
