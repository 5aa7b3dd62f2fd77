import pytest

from tests.training.scripts import assert_it_learns, load


@pytest.mark.parametrize(
    ("name", "rounds", "baseline"), [("maskable_ppo", 2, "random"), ("sac", 250, "always-call")]
)
def test_it_learns(capsys, tmp_path, name, rounds, baseline):
    assert_it_learns(load(name), capsys, tmp_path, "--rounds", str(rounds), baseline=baseline)
