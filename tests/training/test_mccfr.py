import numpy as np
import pytest

from tests.training.scripts import load


@pytest.mark.parametrize(
    ("iterations", "at_most"), [(3000, 40), pytest.param(100_000, 8, marks=pytest.mark.long)]
)
def test_it_learns(monkeypatch, capsys, iterations, at_most):
    monkeypatch.setattr("sys.argv", ["mccfr.py", "--iterations", str(iterations)])
    load("mccfr").main()
    before, after = (float(line.split()[-2]) for line in capsys.readouterr().out.splitlines())
    assert before > 48
    assert 0 < after < at_most


@pytest.mark.long
def test_the_measure_on_a_strategy_whose_answer_is_known():
    # Against one who nearly always folds, the small blind wins a big blind and the big blind half of one.
    rarely = np.full(1326, 0.001)
    assert load("mccfr").exploitability(rarely, rarely, 10) == pytest.approx(75, abs=0.2)
