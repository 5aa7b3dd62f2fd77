import numpy as np
import pytest

from holdem_env.evaluation.luck.guided_draws import CELLS_PER_WEIGHT, lay_out, look_up


@pytest.mark.parametrize("weights", [[1], [1, 1, 1], [0, 0, 5, 0], [1, *[1e-9] * 30, 2, 0], [1e-200, 3e-200]])
def test_a_guide_finds_what_a_search_finds(weights):
    ends, guide = np.array(weights, float), np.full(CELLS_PER_WEIGHT * len(weights), 999, np.uint16)
    lay_out(ends, guide)
    shares, totals = np.random.default_rng(0).random(500), np.cumsum(weights)
    found = [look_up(ends, guide, len(weights), share) for share in shares]
    assert found == totals.searchsorted(shares * totals[-1], side="right").tolist()
