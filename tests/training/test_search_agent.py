import re

import numpy as np
import pytest

from holdem_env import Rules, Views, agents
from holdem_env.ranges.range import Range
from tests.encoding.spots import played
from tests.training.scripts import load

SCRIPT = load("search_agent")


def test_it_reads_a_raise_as_strength():
    ranges = SCRIPT.SearchAgent().read_ranges(Views.of(played(["raise 50"])))
    weights = Range(ranges[0])
    assert (list(ranges), weights["AA"], weights["72o"]) == ([0], 1, pytest.approx(SCRIPT.DOUBT))


def test_it_moves_all_in_with_the_nuts_against_a_caller_and_bluffs_one_who_folds():
    river = ["call", *["check"] * 6]
    nuts = Views.of(played(river, hole=["AsKs", None], board="QsJsTs2d3c"))
    assert SCRIPT.SearchAgent(model="always-call").policy(nuts)[0].tolist() == [980]
    air = Views.of(played(river, hole=["7c4d", None], board="QsJsTs2d3c"))
    assert agents.load("tight-aggressive").policy(air)[0].max() < 0
    assert SCRIPT.SearchAgent(model="always-fold").policy(air)[0][0] > 0


@pytest.mark.parametrize(
    "rules", [Rules(variant="leduc"), Rules(3, [300, 500, 80], showdown="choose")], ids=str
)
def test_its_moves_are_legal_in_other_games(rules):
    agent, rng = SCRIPT.SearchAgent(model="always-call", deals=4), np.random.default_rng(0)
    for seed in range(5):
        hand = played([], rules, seed=seed)
        while not hand.is_over:
            hand.play(agents.choose_move(agent, hand, rng))
        assert sum(hand.payoffs) == 0


@pytest.mark.long
def test_it_beats_its_blueprint(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["search_agent.py"])
    SCRIPT.main()
    (alone, alone_ci95), (rate, ci95) = np.array(
        re.findall(r"([+-]\d+) ± (\d+)", capsys.readouterr().out), int
    )
    assert rate - ci95 > alone + alone_ci95
