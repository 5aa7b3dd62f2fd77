import json

import pytest

from holdem_env import agents, solving
from holdem_env.evaluation import evaluate

RIVER = """
board = "KsTh7s4d2c"
pot = 200
stack = 900
ranges = ["22+,A2s+,KTs+,AJo+", "22+,A2s+,K8s+,Q9s+,J9s+,T9s,98s,87s,76s,65s,ATo+,KJo+,QJo"]
bet_sizes = [1.0]
"""


@pytest.fixture
def river(tmp_path):
    (tmp_path / "river.toml").write_text(RIVER)
    return tmp_path / "river.toml"


def test_a_subgame_with_the_default_flags(holdem, river):
    status, out, errors = holdem("solve", "--subgame", river)
    assert status == 0
    assert "The subgame on KsTh7s4d2c" in out
    assert "The first move: check" in out
    assert "exploitability 0.0" in errors


def test_json_and_the_file(holdem, river, tmp_path):
    file = tmp_path / "river.solution"
    for _ in range(2):  # The second run replaces the first one's file.
        status, out, _ = holdem("solve", "--subgame", river, "--until", 0.01, "--out", file, "--json")
        assert status == 0
    found = json.loads(out)
    assert found["values"] == pytest.approx([102.4986, 97.5014], abs=0.01)
    assert 0 < found["exploitability_pct"] <= 0.01
    assert found["iterations"] > 0 < found["seconds"]
    assert solving.load(file).values == found["values"]
    assert agents.load(file).name == str(file)


@pytest.mark.parametrize(("variant", "value"), [("kuhn", "-0.05"), ("leduc", "-0.08")])
def test_the_small_games(holdem, variant, value):
    status, out, _ = holdem("solve", "--variant", variant)
    assert status == 0
    assert value in out


@pytest.mark.long
def test_flop_holdem_is_solved_whole_and_its_solution_plays(holdem, tmp_path):
    file = tmp_path / "flop.safetensors"
    status, out, _ = holdem("solve", "--variant", "flop", "--max-iterations", 8, "--out", file)
    assert (status, out.splitlines()[0].strip()) == (0, "Flop hold'em")
    result = evaluate([file, "random"], variant="flop", hands=2000, seed=0, estimator="raw").agents[0]
    assert result.bb_per_100 > result.ci95


def test_a_built_in_subgame(holdem):
    status, out, _ = holdem("solve", "--subgame", "river", "--boards", 2, "--seed", 1)
    assert (status, "2 random boards (seed 1)" in out) == (0, True)
    found = json.loads(holdem("solve", "--subgame", "river", "--board", "Ad9d6c6s3h", "--json")[1])
    assert found["values"][0] == pytest.approx(93.309, abs=0.1)


def test_sizes_by_street(holdem, river):
    flags = ["--bet-sizes", "river=0.3,2", "--bet-sizes", "0.7", "--raise-sizes", "all-in", "--json"]
    sizes = json.loads(holdem("solve", "--subgame", river, *flags)[1])["sizes"]
    assert (sizes["bets"]["river"], sizes["bets"]["turn"], sizes["raises"]["river"]) == ([0.3, 2], [0.7], [])


def test_bad_input_loses_nothing(holdem, river):
    for flags, message in [
        ([], "Say what to solve"),
        (["--subgame", river, "--out", river], "is no solution"),
        (["--subgame", river, "--out", river.parent / "none" / "x"], "folder is missing"),
        (["--subgame", river, "--until", "1e-9"], "float32"),
        (["--subgame", river, "--bet-sizes", "big"], "takes numbers"),
        (["--subgame", river, "--bet-sizes", "1", "--bet-sizes", "2"], "has its sizes"),
        (["--subgame", river, "--num-players", 3], "two players"),
        (["--subgame", "missing.toml"], "missing.toml"),
        (
            ["--subgame", "river", "--board", "KsTh7s"],
            "A river has 5 board cards, and --board 'KsTh7s' has 3.",
        ),
    ]:
        status, out, errors = holdem("solve", *flags)
        assert (status, out) == (2, "")
        assert message in errors
    assert river.read_text() == RIVER
