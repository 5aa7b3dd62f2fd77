import csv

import pytest

from tests.training.scripts import load


@pytest.mark.long
@pytest.mark.parametrize(("name", "most"), [("planes_cnn", 8), ("tokens_transformer", 60)])
def test_an_example_of_a_module_learns(tmp_path, name, most):
    load(name).main(["--out", str(tmp_path)])
    with (tmp_path / "metrics.csv").open(newline="") as file:
        curve = [float(row["exploitability"]) for row in csv.DictReader(file) if row["exploitability"]]
    assert curve[-1] < min(curve[0] / 2, most)
