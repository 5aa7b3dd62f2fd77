import numpy as np
import pytest

from holdem_env import Rules
from tests.training.scripts import load


def test_it_soon_calls_with_aces_more_than_with_low_cards():
    script = load("mccfr")
    solver = script.Solver(Rules(stack=20, small_blind=1, big_blind=2), seed=0)
    for _ in range(3000):
        solver.iterate()
    _, calls = script.all_in_chances(solver)
    highest = np.array([high[0] for high, _ in script.HOLES])
    assert calls[highest == "A"].mean() > calls[np.isin(highest, [*"765"])].mean() + 0.1


@pytest.mark.long
def test_it_learns(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["mccfr.py"])
    load("mccfr").main()
    before, after = (float(line.split()[-2]) for line in capsys.readouterr().out.splitlines())
    assert before > 48
    assert 0 < after < 8


@pytest.mark.long
def test_the_measure_on_a_strategy_whose_answer_is_known():
    # Against one who nearly always folds, the small blind wins a big blind and the big blind half of one.
    rarely = np.full(1326, 0.001)
    assert load("mccfr").exploitability(rarely, rarely, 10) == pytest.approx(75, abs=0.2)
